"""A file that is too large or too deep is refused by name. benchmarks/limits.py measures what that costs."""

import os

import pytest
from conftest import page, write

from uiproof.cli.main import main

CHECK = ["check", "."]
READERS = {
    "uiproof.toml": CHECK,
    "package.json": CHECK,
    "flows.json": ["check", "index.html", "--scenarios", "flows.json"],
    "uiproof-workspace.toml": ["component", "list"],
    "uiproof-design.json": ["design", "list"],
    ".claude/settings.json": ["init", "--agent", "claude"],
    "run.jsonl": ["fix", "index.html", "--task", "Greet", "--model", "replay:run.jsonl"],
}
ONLY_LARGE = {".gitignore": CHECK, "Card.vue": ["component", "check", "Card.vue"]}


def refusal(capsys, name, arguments):
    assert main(arguments) == 2
    said = capsys.readouterr().err
    assert name in said
    return said


@pytest.mark.parametrize(("name", "arguments"), (READERS | ONLY_LARGE).items())
def test_a_large_file_is_refused(capsys, name, arguments):
    write({"index.html": page("Hello"), name: ""} | ({"vite.config.js": ""} if name == "package.json" else {}))
    os.truncate(name, 33 * 2**20)
    assert "larger than the limit" in refusal(capsys, name, arguments)


@pytest.mark.parametrize(("name", "arguments"), READERS.items())
def test_a_deep_file_is_refused(capsys, name, arguments):
    deep = "[" * 50_000 + "]" * 50_000
    content = f"x = {deep}" if name.endswith(".toml") else f'{{"x": {deep}}}'
    write({"index.html": page("Hello"), name: content} | ({"vite.config.js": ""} if name == "package.json" else {}))
    assert "recursion" in refusal(capsys, name, arguments)


def test_deep_folders_are_refused(capsys):
    write({"a/" * 300 + "index.html": page("Hello")})
    assert "256 deep" in refusal(capsys, "a/a", CHECK)


def test_a_huge_script_is_not_loaded(warm):
    write({"index.html": page('<p>Seeds</p><script src="a.js"></script>'), "a.js": ""})
    os.truncate("a.js", 2**30)
    verdict = warm.check("index.html")
    assert (verdict.status, verdict.errors[0].message) == ("unavailable", "a.js is larger than the limit of 128 MiB.")
