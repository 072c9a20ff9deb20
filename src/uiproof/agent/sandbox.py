"""Runs a model's shell command under bubblewrap, on a copy that exists only in the sandbox's memory."""

import asyncio
import contextlib
import io
import posixpath
import re
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from uiproof.agent.draft import RefusalError
from uiproof.toolchain.confinement import ENVIRONMENT, confinement

SECONDS = 20
MEMORY_KIB = 2**20
COPY_BYTES, SCRATCH_BYTES, OUTPUT_BYTES = 128 * 2**20, 16 * 2**20, 2**18
LONGEST_COMMAND = 30_000
TIMED_OUT = 124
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
    mounts = ["--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--size", str(COPY_BYTES), "--tmpfs", "/copy"]
    return confinement(root, mounts, Path("/copy"))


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
