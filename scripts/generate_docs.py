"""Writes the parts of the docs that come from the code: the rule reference and each command's --help."""

import contextlib
import io
import os
import re
from pathlib import Path

from uiproof.cli.explain import entries
from uiproof.cli.parser import parse

DOCS = Path(__file__).resolve().parent.parent / "docs"


def rule_reference():
    lines = [
        "# Rules",
        "",
        "`make docs` writes this page from the rule files. `uiproof explain CODE` prints one entry.",
        "",
    ]
    lines += ["| Code | Default | Meaning |", "|---|---|---|"]
    for entry in entries():
        code = entry["code"] if entry["severity"] == "unavailable" else f"[{entry['code']}](#{entry['code'].lower()})"
        lines.append(f"| {code} | {entry['severity']} | {entry['manual'].splitlines()[0]} |")
    for entry in entries():
        if entry["severity"] != "unavailable":
            lines += ["", f"## {entry['code']}", "", entry["manual"]]
    return "\n".join(lines) + "\n"


def help_of(command):
    os.environ["COLUMNS"] = "110"
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        parse([*command.split(), "--help"])
    return printed.getvalue()


def generated():
    pages = {DOCS / "rules.md": rule_reference()}
    for page in DOCS.glob("*.md"):
        block = re.compile(r"(<!-- help: ([\w ]+) -->\n```text\n).*?(```)", re.DOTALL)
        text, found = block.subn(lambda match: match[1] + help_of(match[2]) + match[3], page.read_text())
        if found:
            pages[page] = text
    return pages


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content)
