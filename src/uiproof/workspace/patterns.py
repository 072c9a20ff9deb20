"""Paths matched by gitignore patterns, from a .gitignore or from uiproof.toml."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        sound: list[GitIgnoreSpecPattern] = []
        # Git takes a line that is no pattern, such as `bin\`, to match nothing.
        self.unsound: list[str] = []
        for line in lines:
            try:
                sound += GitIgnoreSpec.from_lines([_composed(line)]).patterns
            except (ValueError, re.error):
                self.unsound.append(line)
        self._spec = GitIgnoreSpec(sound)

    def opinion_of(self, path: str) -> bool | None:
        """Whether it is ignored; None if no pattern speaks of it."""
        return self._spec.check_file(_composed(path)).include


def _composed(text: str) -> str:
    """macOS may store é as two characters, and people type it as one."""
    return unicodedata.normalize("NFC", text)
