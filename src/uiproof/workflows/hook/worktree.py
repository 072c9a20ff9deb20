"""How a project's frontend files differ from its last commit, and what a session remembers of that.

This runs at every stop of an agent, so it does without pathlib, subprocess and typing, which would double its time.
"""

import os
import sys
import zlib

from uiproof.suffixes import ASSET_SUFFIXES, MEDIA_SUFFIXES, SOURCE_SUFFIXES, TEMPLATE_SUFFIXES

FRONTEND = (*SOURCE_SUFFIXES, *ASSET_SUFFIXES, *MEDIA_SUFFIXES, *TEMPLATE_SUFFIXES, "uiproof.toml", ".gitignore")
# Markdown is a page there, and elsewhere a note.
_CONTENT_FOLDERS = frozenset(("src", "app", "pages", "content", "posts", "_posts"))
_STATUS = ("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "-z")
# By an entry's kind, the number of fields before its name.
_FIELDS = {"1": 8, "u": 10, "?": 1}


class Worktree:
    def __init__(self, project: str) -> None:
        self.project = project
        repository = nearest_with(".git", project)
        listed = _git_status(repository) if repository else None
        self.top = repository if repository and listed else project
        # Without git there is no commit, and every file differs from it.
        self.head, names = listed or (None, _walk(project))
        self.changed = sorted(filter(is_frontend, names))

    def fingerprint(self) -> str:
        return repr([self.head, *((name, _stamp(os.path.join(self.top, name))) for name in self.changed)])


def is_frontend(name: str) -> bool:
    *folders, file = name.lower().split("/")
    is_content = file.endswith(".md") and not _CONTENT_FOLDERS.isdisjoint(folders)
    matters = file.endswith(FRONTEND) or file.startswith(".env") or is_content
    return matters and not any(each[:1] == "." or each == "node_modules" for each in folders)


def nearest_with(name: str, folder: str) -> str | None:
    """Within the repository, and never the home folder, whose settings are the user's and no project's."""
    while folder not in (os.path.expanduser("~"), os.path.dirname(folder)):
        if os.path.exists(os.path.join(folder, name)):
            return folder
        if os.path.exists(os.path.join(folder, ".git")):
            break
        folder = os.path.dirname(folder)
    return None


def session_folder(session: str, project: str) -> str:
    """With the user, out of reach of an agent that is confined to the project."""
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    name = "".join(filter(str.isalnum, session))[:64]
    return os.path.join(home, "uiproof", "sessions", f"{name}-{zlib.crc32(os.fsencode(session + project)):08x}")


def began_in(session: str) -> str | None:
    try:
        with open(session_folder(session, "") + ".project", "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return None


def is_settled(folder: str, tree: Worktree) -> bool:
    """Whether the files are as they were when the agent began, or was last let go."""
    try:
        with open(os.path.join(folder, "settled"), encoding="utf-8") as file:
            return file.read() == tree.fingerprint()
    except OSError:
        return not os.path.isdir(folder) and not tree.changed


def _printed_by(command: list[str]) -> bytes | None:
    """None if it fails."""
    if sys.platform == "win32":
        import subprocess

        done = subprocess.run(command, capture_output=True)
        return None if done.returncode else done.stdout
    reading, writing = os.pipe()
    ends = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reading, "rb") as output:
        try:
            child = os.posix_spawnp(command[0], command, os.environ, file_actions=ends)
        finally:
            os.close(writing)
        printed = output.read()
    return None if os.waitpid(child, 0)[1] else printed


def _git_status(top: str) -> tuple[str | None, list[str]] | None:
    try:
        printed = _printed_by(["git", "--no-optional-locks", "-C", top, *_STATUS])
    except FileNotFoundError:
        return None
    if printed is None:
        return None
    entries = os.fsdecode(printed).split("\0")
    head = next(entry.split()[2] for entry in entries if entry.startswith("# branch.oid"))
    names = [entry.split(" ", _FIELDS[entry[0]])[-1] for entry in entries if entry[:1] in _FIELDS]
    return None if head == "(initial)" else head, names


def _walk(top: str) -> list[str]:
    names = []
    for folder, inner, files in os.walk(top):
        inner[:] = [each for each in inner if each[0] != "." and each != "node_modules"]
        names += [os.path.join(folder, file)[len(top) + 1 :].replace(os.sep, "/") for file in files]
    return names


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    # Unlike the time of writing, the time of change cannot be set back. On Windows it is that of creation.
    return facts.st_ctime_ns, facts.st_mtime_ns, facts.st_size
