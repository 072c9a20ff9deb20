"""The five tools. Four work on the copy; the fifth belongs to the loop."""

import difflib
import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from uiproof.agent import sandbox
from uiproof.agent.draft import Draft, RefusalError
from uiproof.agent.messages import ToolCall, tool_of
from uiproof.runs.redaction import MARKS
from uiproof.suffixes import SOURCE_SUFFIXES
from uiproof.toolchain import confinement
from uiproof.verdict import count, quote
from uiproof.workspace.edits import Edit, apply_edits, decoded
from uiproof.workspace.protected import is_source

LONGEST_READING, LONGEST_LINE, LONGEST_OUTPUT = 24_000, 2000, 12_000
MOST_LISTED = 200


class ReadFile(msgspec.Struct, forbid_unknown_fields=True):
    """Show a file's lines, numbered from 1, or list a folder."""

    path: str
    start_line: int | None = None
    end_line: int | None = None


class EditFile(msgspec.Struct, forbid_unknown_fields=True):
    """Replace old_text, which must occur exactly once, by new_text."""

    path: str
    old_text: str
    new_text: str


class WriteFile(msgspec.Struct, forbid_unknown_fields=True):
    """Create a file, or replace all of one."""

    path: str
    content: str


class Bash(msgspec.Struct, forbid_unknown_fields=True):
    """Run a shell command in the copy. There is no network and no browser."""

    command: str


class MarkComplete(msgspec.Struct, forbid_unknown_fields=True):
    """Have a browser judge the copy. If it passes, the work ends; if not, you are told why. Sum up in one line."""

    summary: str


Action = ReadFile | EditFile | WriteFile | Bash | MarkComplete


class Toolbox:
    def __init__(self, draft: Draft, encoding: str, redact: Callable[[str], str]) -> None:
        self.draft = draft
        self._encoding = encoding
        self._redact = redact
        kinds: list[type[Action]] = [ReadFile, EditFile, WriteFile, Bash, MarkComplete]
        self._kinds = {
            tool_of(kind).name: kind for kind in kinds if kind is not Bash or not confinement.why_no_sandbox()
        }
        self.tools = [tool_of(kind) for kind in self._kinds.values()]

    def parse(self, call: ToolCall) -> Action:
        if call.tool not in self._kinds:
            raise RefusalError(f"There is no tool {quote(call.tool)}. The tools are {', '.join(self._kinds)}.")
        if isinstance(call.arguments, str):
            raise RefusalError("The arguments are no JSON object. If they were cut off, make a smaller edit.")
        try:
            return msgspec.convert(call.arguments, self._kinds[call.tool], strict=False)
        except msgspec.ValidationError as error:
            raise RefusalError(f"{error}.") from None

    async def use(self, action: ReadFile | EditFile | WriteFile | Bash) -> str:
        if isinstance(action, ReadFile):
            return self._read(action)
        if isinstance(action, Bash):
            return await self._bash(action.command)
        name = self.draft.name_of(action.path)
        if not is_source(Path(name)):
            raise RefusalError(f"Only these files can be changed: {' '.join(SOURCE_SUFFIXES)}.")
        return self._edit(name, action) if isinstance(action, EditFile) else self._write(name, action.content)

    def _read(self, action: ReadFile) -> str:
        top = action.path.strip("./") == "" and ".." not in action.path and action.path != "/"
        name = "" if top else self.draft.name_of(action.path)
        no_file = top or self.draft.read(name) is None
        if no_file and (inside := [each for each in self.draft.names() if top or each.startswith(f"{name}/")]):
            return "\n".join(inside[:MOST_LISTED]) + f"\n... of {len(inside)} files" * (len(inside) > MOST_LISTED)
        # Before anything is cut, so that no secret is cut in two and missed.
        lines = re.split(r"\r?\n", self._redact(self._text(name)).removesuffix("\n").removesuffix("\r"))
        first, last = max(1, action.start_line or 1), min(len(lines), action.end_line or len(lines))
        if first > len(lines) or 0 < last < first:
            raise RefusalError(f"{name} has {count(len(lines), 'line')}, and that range holds none.")
        shown, size = [f"{name}, {count(len(lines), 'line')}"], 0
        for number, line in enumerate(lines[first - 1 : last if last > 0 else None], first):
            if size > LONGEST_READING:
                return "\n".join([*shown, f"... go on with start_line {number}."])
            rest = len(line) - LONGEST_LINE
            shown.append(f"{number}\t{line[:LONGEST_LINE]}" + f" ... {rest} more characters" * (rest > 0))
            size += len(shown[-1])
        return "\n".join(shown)

    def _edit(self, name: str, action: EditFile) -> str:
        text = self._text(name)
        if not action.old_text:
            raise RefusalError("old_text is empty.")
        pattern = r"\r?\n".join(map(re.escape, re.split(r"\r?\n", action.old_text)))
        found = list(re.finditer(pattern, text))
        lines = [str(text.count("\n", 0, match.start()) + 1) for match in found[:8]]
        if len(found) > 1:
            raise RefusalError(
                f"old_text occurs {len(found)} times in {name}, at lines {', '.join(lines)}. Give more of it."
            )
        if not found:
            self._refuse_marks(action.old_text, text)
            raise RefusalError(f"old_text is not in {name}.{_nearest(action.old_text, self._redact(text))}")
        self._refuse_marks(action.new_text, text)
        self._apply(name, found[0].start(), found[0].end(), action.new_text)
        return f"Edited {name} at line {lines[0]}."

    def _write(self, name: str, content: str) -> str:
        text = "" if self.draft.read(name) is None else self._text(name)
        self._refuse_marks(content, text)
        self._apply(name, 0, len(text), content)
        return f"Wrote {name}."

    def _apply(self, name: str, start: int, end: int, text: str) -> None:
        encoding = self._encoding_of(name)
        content = apply_edits(self.draft.read(name) or b"", encoding, [Edit(Path(name), start, end, text)])
        if content is None:
            raise RefusalError(f"{name} is saved as {encoding}, which cannot hold the text. Use escapes or entities.")
        self.draft.write(name, content)

    async def _bash(self, command: str) -> str:
        self._refuse_marks(command, "")
        given = self.draft.everything()
        ran = await sandbox.run(command, given, self.draft.root)
        self.draft.take(given, ran.files)
        output = self._redact(ran.output).rstrip()
        if len(output) > LONGEST_OUTPUT:
            output = (
                f"{output[:LONGEST_OUTPUT]}\n... cut at {LONGEST_OUTPUT:,} characters. Ask for less, or use read_file."
            )
        notes = [output]
        if ran.status:
            notes.append(
                f"Stopped after {sandbox.SECONDS} s." if ran.status == sandbox.TIMED_OUT else f"Exit code {ran.status}."
            )
        if removed := sorted(given.keys() - ran.files.keys()):
            notes.append(f"Files cannot be removed or made into links. Put back: {', '.join(removed[:10])}.")
        return "\n".join(filter(None, notes)) or "Done, with no output."

    def _text(self, name: str) -> str:
        if (content := self.draft.read(name)) is None:
            close = difflib.get_close_matches(name, self.draft.names(), n=3)
            raise RefusalError(f"The copy has no {name}." + f" It has {', '.join(close)}." * bool(close))
        text = decoded(content, self._encoding_of(name))[0]
        if "\0" in text:
            raise RefusalError(f"{name} is not text.")
        return text

    def _encoding_of(self, name: str) -> str:
        """Sheets and scripts take the page's encoding; data, drawings and modules do not."""
        own = name.lower().endswith((".json", ".svg", ".mjs")) or self._encoding.lower().startswith("utf-16")
        return "utf-8" if own else self._encoding

    def _refuse_marks(self, written: str, text: str) -> None:
        if mark := next((mark for mark in MARKS if mark in written and mark not in text), None):
            raise RefusalError(f"{mark} stands for text that is kept from you. Use edit_file on the text around it.")


def _nearest(wanted: str, text: str) -> str:
    lines = [line.strip()[:200] for line in text.split("\n")]
    missing = next((line for line in map(str.strip, wanted.split("\n")) if line and line not in text), None)
    if missing is None:
        return " Each of its lines is, so look at the white space and the lines between."
    close = difflib.get_close_matches(missing[:200], lines[:5000], n=1)
    return f" Line {lines.index(close[0]) + 1} is nearest: {quote(close[0], 200)}." if close else ""
