"""The manual: its examples run, its links lead somewhere, and what is generated is current."""

import ast
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import cli, write

from uiproof.cli.parser import COMMANDS, parse

ROOT = Path(__file__).parents[1]
PAGES = [*sorted((ROOT / "docs").glob("*.md")), ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
BLOCK = re.compile(r"^(<!-- needs: .*? -->\n)?(`{3,})(\w+)\n(.*?)^\2$", re.MULTILINE | re.DOTALL)


def blocks(page):
    return [(bool(needs), kind, code) for needs, _, kind, code in BLOCK.findall(page.read_text(encoding="utf-8"))]


EXAMPLES = [
    pytest.param(*block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(blocks(page))
    if block[1] in ("sh", "python") and page.parent.name == "docs"
]


@pytest.fixture
def examples(project):
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    author = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    for words in (["init"], ["add", "site"], [*author, "commit", "-m", "Begin"]):
        subprocess.run(["git", *words], check=True, capture_output=True)


@pytest.mark.parametrize(("needs_more", "kind", "code"), EXAMPLES)
def test_an_example_works(request, needs_more, kind, code):
    if needs_more and kind == "python":
        assert ast.parse(code).body
    elif needs_more:
        commands = re.findall(r"(?:^| )uiproof (.*)", code, re.MULTILINE)
        assert all(parse(shlex.split(each, comments=True)).module for each in commands) and commands
    else:
        request.getfixturevalue("examples")
        exits = {line: re.search(r"# exits with (\d)", line) for line in code.splitlines()}
        script = "\n".join(f"{line}\ntest $? = {said[1] if said else 0} || exit 1" for line, said in exits.items())
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        command = ["sh", "-c", script] if kind == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
        assert done.returncode == 0, done.stdout + done.stderr
        assert ("not a live run" in done.stdout) == ("replay:" in code)


def test_the_readme_shows_what_is_printed(examples):
    command, printed = next(code for _, kind, code in blocks(ROOT / "README.md") if kind == "console").split("\n", 1)
    assert cli(*command.split()[2:]).stdout.startswith(printed)


def test_a_rule_is_added_as_contributing_shows():
    rule, fixture, snapshot = (code for _, _, code in blocks(ROOT / "CONTRIBUTING.md"))
    shutil.copytree(ROOT / "src/uiproof", "copy/uiproof")
    write({"copy/uiproof/rules/text_justified.py": rule, "text_justified.html": fixture})
    assert cli("check", "text_justified.html", PYTHONPATH="copy").stdout.strip() == snapshot.strip()
    assert "Text is justified" in cli("explain", "TEXT_JUSTIFIED", PYTHONPATH="copy").stdout


def test_each_command_has_its_page():
    for name in COMMANDS:
        assert f"<!-- help: {name} -->" in (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], file


def test_the_generated_docs_are_current(monkeypatch):
    monkeypatch.setenv("COLUMNS", "110")
    for path, content in runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["generated"]().items():
        assert path.read_text(encoding="utf-8") == content, "Run `make docs`."
