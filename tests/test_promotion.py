"""Replacing files: whole, together, and only if they are as they were."""

import multiprocessing
import os
import random
import signal
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uiproof.workspace.edits import Edit, apply_edits
from uiproof.workspace.promotion import Change, Promoter, StaleError

# Forked from a clean server, since this process has threads.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["uiproof.workspace.promotion", "filelock", "platformdirs", "pytest", "hypothesis"])
OLD, NEW = b"old " * 5000, b"new " * 6000


def make_files(project, number=6):
    paths = [project / f"{index}.css" for index in range(number)]
    for path in paths:
        path.write_bytes(OLD)
    return paths


def flip_for_ever(project, paths, started):
    started.set()
    while True:
        for before, after in ((OLD, NEW), (NEW, OLD)):
            Promoter(project).promote([Change(path, before, after) for path in paths], {})


def test_killed_at_a_hundred_random_points(project):
    chance, interrupted = random.Random(1), 0
    for _ in range(100):
        paths, started = make_files(project), PROCESSES.Event()
        process = PROCESSES.Process(target=flip_for_ever, args=(project, paths, started))
        process.start()
        started.wait()
        time.sleep(chance.uniform(0.002, 0.03))
        os.kill(process.pid, signal.SIGKILL)
        process.join()
        assert {path.read_bytes() for path in paths} <= {OLD, NEW}
        interrupted += bool(Promoter(project).recover())
        assert len({path.read_bytes() for path in paths}) == 1
        assert not list(project.glob(".*draft"))
    assert interrupted > 10


def test_an_interrupted_set_is_rolled_back_around_a_users_edit(project, monkeypatch):
    paths, promoter = make_files(project, 3), Promoter(project)
    real_replace = Path.replace

    def die_at_the_second(draft, target):
        if target == paths[1]:
            raise KeyboardInterrupt
        return real_replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", die_at_the_second)
        promoter.promote([Change(path, OLD, NEW) for path in paths], {})
    paths[2].write_bytes(b"mine")
    assert "rolled back" in promoter.recover()
    assert [path.read_bytes() for path in paths] == [OLD, OLD, b"mine"]


def test_a_changed_dependency_stops_the_promotion(project):
    page, sheet = make_files(project, 2)
    with pytest.raises(StaleError, match=r"1\.css"):
        Promoter(project).promote([Change(page, OLD, NEW)], {sheet: b"as it was judged"})
    assert page.read_bytes() == OLD


@given(
    st.lists(st.text("ab 中\t", max_size=5), min_size=2),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    st.data(),
)
def test_an_edit_changes_only_its_own_range(lines, line_end, encoding, data):
    text = line_end.join(lines)
    start = data.draw(st.integers(0, len(text)))
    edited = apply_edits(
        text.encode(encoding), "gbk" if encoding == "gbk" else "utf-8", [Edit(Path(), start, start, "x\ny")]
    )
    assert edited == f"{text[:start]}x{line_end}y{text[start:]}".encode(encoding)


def test_bytes_that_are_not_text_are_left_alone():
    assert apply_edits(b"a\xffb", "utf-8", [Edit(Path(), 0, 0, "x")]) is None
