"""Runs a model's shell command under bubblewrap, on a copy that exists only in the sandbox's memory."""

import asyncio
import contextlib
import io
import posixpath
import re
import shutil
import subprocess
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from uiproof.agent.draft import RefusalError

SECONDS = 20
MEMORY_KIB = 2**20
COPY_BYTES, SCRATCH_BYTES, OUTPUT_BYTES = 128 * 2**20, 16 * 2**20, 2**18
LONGEST_COMMAND = 30_000
TIMED_OUT = 124
# Not all of /usr: projects are often put in /usr/src.
SYSTEM = (
    *("/bin", "/lib", "/lib32", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share"),
    *("/usr/local/bin", "/usr/local/lib", "/etc/alternatives", "/etc/ld.so.cache"),
)
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
}
# The sandbox is the boundary. These only save the model a round of wondering why nothing happened.
REFUSED = {
    r"curl|wget|ssh|scp|sftp|ftp|nc|ncat|telnet|ping|dig|rsync|git": "there is no network, and no repository",
    r"npm|npx|pnpm|yarn|bunx?|pip3?|pipx|uvx?|apt(?:-get)?|brew|python3? -m pip": "no package can be installed",
    r"rm(?= +(?:\S+ +)*?-(?:\w*[rRf]|-recursive|-force))|mkfs\S*|dd|shred|format|sudo|su|shutdown|reboot": (
        "it is destructive, and removed files are never applied"
    ),
}
_QUOTED = re.compile(r"""<<-?\s*['"]?(\w+).*?\n\1\b|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)


@dataclass(frozen=True)
class Ran:
    status: int
    output: str
    files: dict[str, bytes]


@cache
def why_no_sandbox() -> str | None:
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    command = [*_confinement(Path.cwd()), "bash", "-c", "type tar timeout head"]
    try:
        tried = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=ENVIRONMENT, timeout=SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return "bubblewrap does not start"
    return (tried.stderr.decode(errors="replace").strip() or "bubblewrap failed") if tried.returncode else None


async def run(command: str, files: Mapping[str, bytes], root: Path) -> Ran:
    """`root` is the folder that `files` came from, which the command must not see."""
    _refuse_if_pointless(command)
    script = Path(__file__).with_suffix(".sh").read_text(encoding="utf-8")
    limits = map(str, (SECONDS, MEMORY_KIB, OUTPUT_BYTES))
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *(*_confinement(root), "bash", "-c", script, "sandbox", command, *limits),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        env=ENVIRONMENT,
    )
    assert process.stdin and process.stdout and process.stderr
    try:
        async with asyncio.timeout(SECONDS * 1.5):
            process.stdin.write(_packed(files))
            process.stdin.close()
            archive, output = await asyncio.gather(
                _read(process.stdout, COPY_BYTES), _read(process.stderr, OUTPUT_BYTES)
            )
            return Ran(await process.wait(), output.decode(errors="replace"), _unpacked(archive))
    except (TimeoutError, tarfile.TarError):
        raise RefusalError("The command went past the sandbox's limits, and nothing that it did was kept.") from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


def _refuse_if_pointless(command: str) -> None:
    if "\0" in command or len(command) > LONGEST_COMMAND:
        raise RefusalError(f"A command has at most {LONGEST_COMMAND} characters, and no NUL.")
    bare = _QUOTED.sub("", command)
    for programs, reason in REFUSED.items():
        if found := re.search(rf"(?:^|[;&|(`\n]|\b(?:xargs|env|do|then) ) *(?:/[\w/]*/)?({programs})(?=\s|$)", bare):
            raise RefusalError(f"`{found[1]}` is not run: {reason}. Work on the files in the copy.")


def _confinement(root: Path) -> list[str]:
    flags = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    flags += ["--cap-drop", "ALL", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
    bound = [path for path in map(Path, SYSTEM) if path.exists()]
    for path in bound:
        flags += (
            ["--symlink", str(path.readlink()), str(path)] if path.is_symlink() else ["--ro-bind", str(path), str(path)]
        )
    # A site may be served from a system folder, as /usr/share/nginx/html is.
    private = {folder.resolve() for folder in (root, Path.cwd(), Path.home())}
    for folder in private:
        hidden_already = not private.isdisjoint(parent for parent in folder.parents if _lies_in(parent, bound))
        if _lies_in(folder, bound) and not hidden_already:
            flags += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    flags += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    flags += ["--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--size", str(COPY_BYTES), "--tmpfs", "/copy"]
    return [*flags, "--remount-ro", "/", "--chdir", "/copy"]


def _lies_in(folder: Path, others: list[Path]) -> bool:
    return any(other in folder.parents for other in others)


async def _read(stream: asyncio.StreamReader, limit: int) -> bytes:
    try:
        await stream.readexactly(limit + 1)
    except asyncio.IncompleteReadError as ended:
        return ended.partial
    raise TimeoutError


def _packed(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _unpacked(packed: bytes) -> dict[str, bytes]:
    """Plain files alone come back, and only into memory: a link made in the sandbox ends there."""
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
        plain = {posixpath.normpath(entry.name): entry for entry in archive if entry.isreg() and not entry.issparse()}
    return {
        name: packed[entry.offset_data : entry.offset_data + entry.size]
        for name, entry in plain.items()
        if name.isprintable() and not name.startswith(("/", "../"))
    }
