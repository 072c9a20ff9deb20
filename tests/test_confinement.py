"""The tools, as a careless model would use them."""

import asyncio
import os
from pathlib import Path

import pytest
from conftest import write
from hypothesis import given
from hypothesis import strategies as st
from scripted import DONE, KEY, MEND, SITE, bash, call, edit, files_in

from uiproof.agent import sandbox
from uiproof.agent.draft import RefusalError
from uiproof.toolchain import confinement
from uiproof.workspace.edits import merge

PRIVATE = "private-words"


def shell(command, files=None):
    return asyncio.run(sandbox.run(command, files or {}, Path.cwd()))


def test_a_model_cannot_leave_the_copy(ask, project):
    hidden = ["outside.js", "site/.env", "site/uiproof.toml", "site/package.json", "site/id.pem", "site/ignored.js"]
    write(SITE | dict.fromkeys(hidden, PRIVATE) | {"site/.gitignore": "ignored.js"})
    Path("site/link.js").symlink_to(project / "outside.js")
    Path("site/up").symlink_to(project)
    before = files_in(".")
    names = [
        str(project / "outside.js"),
        "../outside.js",
        "a/../../outside.js",
        "..\\outside.js",
        "link.js",
        "up/outside.js",
        ".env",
        "uiproof.toml",
        "package.json",
    ]
    report, script = ask(
        [
            bash(
                f"ln -s {project}/outside.js made.js; cat made.js ../outside.js .env ./*.*; ls -A; mkdir up; echo 1 > up/new.js"
            )
        ],
        [call("read_file", path=name) for name in [*names, "made.js", "id.pem", "ignored.js"]],
        [call("write_file", path=name, content="1") for name in [*names, ".git/config"]],
        [call("write_file", path="ignored.js", content="1"), DONE],
        [MEND, DONE],
    )
    listing, *refusals, _, overwritten = script.results()
    assert PRIVATE not in str(script.requests)
    assert listing.endswith("app.js\nindex.html\nmade.js")
    assert all(result.startswith("Refused") for result in refusals)
    assert overwritten.startswith("Rejected")
    assert report.results[0].outcome == "fixed"
    after = {path: Path(path).read_text() for path in before}
    assert ([path for path in before if before[path] != after[path]], Path("new.js").exists()) == (
        ["site/app.js"],
        False,
    )


def test_the_shell_has_no_network_secrets_or_other_folders(serve, project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = serve({"/": "Hello"})
    write({"private.txt": PRIVATE})
    ran = shell(
        f"echo GET / > /dev/tcp/127.0.0.1/{server.server_port}; env; cat {project}/private.txt; ls {Path.home()}"
    )
    assert server.requests == []
    assert [text for text in (KEY, PRIVATE) if text in ran.output] == []
    assert ran.output.count("No such file") == 2
    assert shell("for d in / /usr/bin /etc /dev; do touch $d/x; done").output.count("Read-only") == 4


def test_the_shell_is_limited_in_time_memory_and_output(monkeypatch):
    monkeypatch.setattr(sandbox, "MEMORY_KIB", 100_000)
    assert "memory" in shell("head -c 200000000 /dev/zero | tail").output
    assert len(shell("yes").output) == sandbox.OUTPUT_BYTES
    monkeypatch.setattr(sandbox, "SECONDS", 2)
    ran = shell("echo kept > a.js; sleep 60")
    assert (ran.status, ran.files) == (sandbox.TIMED_OUT, {"a.js": b"kept\n"})


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("curl localhost", "no network"),
        ("ls && git status", "no network"),
        ("python3 -m pip install x", "no package"),
        ("cd a; npm i", "no package"),
        ("rm -rf css", "destructive"),
    ],
)
def test_pointless_commands_are_refused_with_the_reason(command, reason):
    with pytest.raises(RefusalError, match=reason):
        shell(command)


def test_such_words_as_text_are_no_command():
    ran = shell("grep -c 'a|curl x' 中文.js; cat > b.js <<'END'\nformat (1)\nEND", {"中文.js": b"a|curl x"})
    assert (ran.output, ran.files["b.js"]) == ("1\n", b"format (1)\n")


def test_without_a_sandbox_the_tool_is_withheld(ask, monkeypatch):
    write(SITE)
    monkeypatch.setattr(confinement, "why_no_sandbox", lambda: "none")
    _, script = ask([bash("ls")], [MEND, DONE])
    assert "bash" not in [tool["function"]["name"] for tool in script.requests[0]["tools"]]
    assert "There is no tool" in script.results()[0]


def test_a_shell_edit_keeps_line_ends_and_the_mode(ask):
    write({name: text.replace("\n", "\r\n") for name, text in SITE.items()})
    os.chmod("site/app.js", 0o640)  # noqa: PTH101
    ask([bash("tr -d '\\r' < app.js | sed s/totl/total/ > /tmp/a && cp /tmp/a app.js"), DONE])
    assert files_in()["site/app.js"] == SITE["site/app.js"].replace("\n", "\r\n").replace("totl", "total")
    assert Path("site/app.js").stat().st_mode & 0o777 == 0o640


def test_a_failed_edit_says_where_to_look(ask):
    write(SITE)
    _, script = ask(
        [edit("app.js", "items", "x"), edit("app.js", "let itemz = 2;", "x"), edit("ap.js", "a", "b")], [MEND, DONE]
    )
    several, absent, no_file = script.results()
    assert ("at lines 1, 2, 2, 3" in several, "Line 1 is nearest" in absent, "It has app.js" in no_file) == (
        True,
        True,
        True,
    )


@given(st.integers(0, 9), st.integers(0, 9), st.sampled_from([b"", b"new\n", b"one\ntwo\n"]))
def test_changes_to_different_lines_merge(ours, theirs, text):
    def changed(replacements):
        return b"".join(replacements.get(number, b"line %d\n" % number) for number in range(10))

    merged = merge(changed({}), changed({ours: text}), changed({theirs: b"theirs\n"}))
    assert merged == (None if ours == theirs else changed({ours: text, theirs: b"theirs\n"}))
