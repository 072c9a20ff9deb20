"""Walks a folder as git would see it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from uiproof.errors import InputError
from uiproof.workspace.patterns import Patterns
from uiproof.workspace.snapshot import display_name, read_given

DEEPEST_FOLDER = 256


def files_under(
    folder: Path, suffixes: tuple[str, ...] | None, ignores: Sequence[tuple[Path, Patterns]] = ()
) -> Iterator[Path]:
    """Leaves out dotfiles, node_modules, and what a .gitignore beneath the folder names."""
    if len(folder.parts) > DEEPEST_FOLDER:
        raise InputError(f"Folders are nested more than {DEEPEST_FOLDER} deep, at {display_name(folder)[:80]}...")
    if (gitignore := folder / ".gitignore").is_file():
        lines = read_given(gitignore).decode("utf-8-sig", errors="replace").splitlines()
        ignores = [(folder, Patterns(lines)), *ignores]
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name == "node_modules":
            continue
        is_folder = entry.is_dir() and not entry.is_symlink()
        if not is_folder and not ((suffixes is None or entry.suffix.lower() in suffixes) and entry.is_file()):
            continue
        # The nearest .gitignore that speaks of a path decides.
        opinions = (
            patterns.opinion_of(entry.relative_to(base).as_posix() + "/" * is_folder) for base, patterns in ignores
        )
        if not next((opinion for opinion in opinions if opinion is not None), False):
            yield from files_under(entry, suffixes, ignores) if is_folder else [entry]
