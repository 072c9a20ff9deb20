"""Replacing files: whole, together, and only if they are as they were."""

import contextlib
import multiprocessing
import os
import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import webencodings
from conftest import write
from hypothesis import given, settings
from hypothesis import strategies as st

from uiproof.runs.store import Runs, StaleRunError
from uiproof.workspace.edits import Edit, apply_edits, merge, unified_diff
from uiproof.workspace.promotion import Change, Promoter, StaleError, content_of, save_changes
from uiproof.workspace.stored import draft_of

# Forked from a clean server, since this process has threads.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["uiproof.workspace.promotion", "filelock", "platformdirs", "pytest", "hypothesis", "uiproof.runs.store"]
)
slow = settings(max_examples=settings.default.max_examples // 4)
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
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    st.data(),
)
def test_an_edit_changes_only_its_own_range(lines, line_end, encoding, data):
    text = line_end.join(lines)
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    edited = apply_edits(
        text.encode(encoding), "gbk" if encoding == "gbk" else "utf-8", [Edit(Path(), start, end, "x\ny")]
    )
    assert edited == f"{text[:start]}x{line_end}y{text[end:]}".encode(encoding)


COMMENTS = st.binary(max_size=8).map(lambda raw: b"/* " + raw.replace(b"{", b"") + b"     */")


@given(COMMENTS, COMMENTS, st.sampled_from(["utf-8", "gbk", "big5", "shift_jis", "euc-kr", "windows-1252"]))
def test_bytes_that_are_no_text_stay_as_they_are(before, after, label):
    content = before + b"{old}" + after
    start = webencodings.decode(content, label)[0].index("{old}")
    assert apply_edits(content, label, [Edit(Path(), start + 1, start + 4, "newer")]) == before + b"{newer}" + after


def test_an_edit_over_such_bytes_is_refused():
    assert apply_edits(b"a\xffb", "utf-8", [Edit(Path(), 0, 3, "a\ufffdc")]) is None


LINES = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"-- c\n", b"\xff", b"\r", b"d"]), max_size=8).map(b"".join)


@given(LINES, LINES, LINES)
def test_merging(base, ours, theirs):
    assert merge(base, ours, base) == merge(base, ours, ours) == ours
    assert merge(base, ours, theirs) == merge(base, theirs, ours)


@slow
@given(st.none() | LINES, LINES, st.sampled_from(["a.css", "my site.css", "样式.css", 'a"b.css']))
def test_git_applies_a_patch(before, after, name):
    path = Path(name).resolve()
    path.unlink(missing_ok=True) if before is None else path.write_bytes(before)
    if patch := unified_diff({path: before}, {path: after}):
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, check=True)
    assert (content_of(path) or b"") == after


CONTENTS = st.dictionaries(st.sampled_from(["a.css", "b c.html", "深/d.js"]), st.sampled_from([b"", b"1", b"2"]))


@slow
@given(CONTENTS, st.lists(CONTENTS, min_size=1, max_size=3), CONTENTS)
def test_an_undo_restores_every_file_or_touches_none(first, rounds, by_hand):
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder:

        def files():
            return {path: path.read_bytes() for path in Path(folder).glob("[!.]*") if path.is_file()} | {
                path: path.read_bytes() for path in Path(folder).glob("深/*")
            }

        write({Path(folder, name): content for name, content in first.items()})
        original, runs = files(), Runs(folder)
        run = runs.begin("fix")
        for number, wanted in enumerate(rounds, 1):
            changes = [Change(path := Path(folder, name), content_of(path), new) for name, new in wanted.items()]
            run.changes_file(number).parent.mkdir(exist_ok=True)
            save_changes(run.changes_file(number), Path(folder), changes)
            runs.promoter.promote(changes, {})
            assert all(change.path.read_bytes() == change.after for change in changes)
        run.record.files, changed = ["a.css"], {Path(folder, name) for wanted in rounds for name in wanted}
        run.save()
        mine = {Path(folder, name): b"mine" for name in by_hand}
        write(mine)
        before = files()
        with pytest.raises(StaleRunError) if changed & mine.keys() else contextlib.nullcontext():
            runs.undo()
        assert files() == (before if changed & mine.keys() else original | mine)


def test_a_link_in_a_drafts_place_is_not_followed(project):
    write({"a.css": OLD, "other.txt": "mine"})
    draft_of(project / "a.css").symlink_to("other.txt")
    Promoter(project).promote([Change(project / "a.css", OLD, NEW)], {})
    assert (Path("a.css").read_bytes(), Path("other.txt").read_text()) == (NEW, "mine")
