"""What must hold for any input: the path jail, redaction, and the merging of a design's trees."""

import json
import os
from pathlib import Path
from urllib.parse import quote

import msgspec
from drawings import node
from hypothesis import example, given
from hypothesis import strategies as st

from uiproof.errors import InputError
from uiproof.runs.redaction import PATH, SECRET, Redactor
from uiproof.workflows.design.layout import laid_out
from uiproof.workflows.design.tree import Node, Reading, merged, reading_faults
from uiproof.workspace.fence import Fence
from uiproof.workspace.site import Site
from uiproof.workspace.snapshot import Snapshot

PARTS = ["..", ".", "", "a", "open.txt", "key", "up", "in", "dot", "loop", ".hidden", "root-2", "%2e%2e", "%2f", "\\"]


@given(st.lists(st.sampled_from([*PARTS, "\0", "\ud800", "x" * 300]), max_size=6).map("/".join))
@example("around")
def test_only_open_files_are_reached(name):
    root = Path.cwd() / "root"
    if not root.exists():
        for file in ("root/a/open.txt", "root/open.txt", "root/.hidden/key", "root-2/key", "key"):
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(Path(file).name)
        for link, target in {"up": "..", "in": "a", "dot": ".hidden", "loop": "loop", "key": "../key"}.items():
            (root / link).symlink_to(target)
        (root / "around").symlink_to("loop/../key")
    site = Site(root, "index.html", Snapshot())
    assert {site.read(name), site.read(site.file_for(f"/{name}"))} <= {None, b"open.txt"}
    try:
        Fence(root).admit([target := f"root/{name}"])
    except InputError:
        assert name not in ("open.txt", "in/open.txt")
    else:
        assert not os.path.isfile(target) or Path(target).read_text() == "open.txt"  # noqa: PTH113


KEY, BLOB = "sk-" + "a1B2" * 8, "QUJDRGVmZ2hpams0" * 30
GAPS = st.sampled_from([" ", "\n", "\t", '"', "=", "密钥是", "\x1b ", "\\ ", ". "])
PASSWORDS = st.text('pq7"\\/é @\n', min_size=8, max_size=12).map(lambda text: f"P{text}7")


@given(st.lists(st.tuples(st.integers(0, 5), GAPS), max_size=6), PASSWORDS, st.booleans())
def test_nothing_private_is_left_however_it_is_written(picks, password, as_json):
    private = [password, quote(password, safe=""), KEY, BLOB, str(Path.cwd()), "plain words"]
    text = "".join(f"{private[index]}{gap}" for index, gap in picks)
    redact = Redactor([password])
    clean = json.loads(redact(json.dumps(text, ensure_ascii=False))) if as_json else redact(text)
    assert not [each for each in private[:5] if each in clean]
    assert (clean.count("plain words"), redact(clean)) == (text.count("plain words"), clean)


def test_secrets_that_overlap_leave_nothing_of_either():
    assert Redactor(["abcd1234", "1234wxyz"])(f"abcd1234wxyz in {Path.cwd()}.") == f"{SECRET} in {PATH}."


BOXES = st.tuples(st.integers(0, 50), st.sampled_from([0, 10, 40, 70]), st.just(50), st.sampled_from([10, 30]))


@st.composite
def readings(draw):
    """Three images of 100x100 that share their nodes' ids."""
    found = []
    for number in range(3):
        nodes = [node("root", "container", [0, 0, 100, 100], None)]
        for key in draw(st.lists(st.sampled_from(["a", "b", "t", "u", "v"]), min_size=1, unique=True)):
            parent = draw(st.sampled_from([each["id"] for each in nodes if each["kind"] == "container"]))
            text = {} if key in "ab" else {"text": draw(st.sampled_from(["One", "One more"]))}
            nodes.append(node(key, "text" if text else "container", draw(BOXES), parent, **text))
        how = (
            draw(st.sampled_from([{"scrolledBy": 60}, {"scrolledBy": 100_000}, {"state": f"state{number}"}]))
            if found
            else {}
        )
        reading = msgspec.convert({"nodes": nodes, **how}, Reading)
        found += [reading] * (not reading_faults(reading, 100, 100, found))
    return found


@given(readings().filter(bool))
def test_accepted_readings_merge_into_a_tree_that_can_be_stored_and_shown(accepted):
    before = msgspec.json.encode(accepted)
    tree = {each.id: each for each in msgspec.json.decode(msgspec.json.encode(merged(accepted)), type=list[Node])}
    assert (set(tree), msgspec.json.encode(accepted)) == ({each.id for one in accepted for each in one.nodes}, before)
    for reading in accepted:
        for seen in reading.nodes:
            assert not tree[seen.id].states or (reading.state or "default") in tree[seen.id].states
            # A scrolled image may show the rest of a text that the screen cut off.
            assert tree[seen.id].texts.get(reading.state, tree[seen.id].text).startswith(seen.text) or not reading.state
    parts = [laid_out(list(tree.values()))]
    for part in parts:
        parts += part.parts
    assert sorted(part.node.id for part in parts if part.node) == sorted(tree)
