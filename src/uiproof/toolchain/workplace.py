"""Where an app's own tools run: in its folder, in a copy, or in a copy inside the sandbox."""

import asyncio
import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from uiproof.errors import UnavailableError
from uiproof.scratch import scratch_folder
from uiproof.system import system
from uiproof.toolchain import install
from uiproof.toolchain.confinement import ENVIRONMENT, confinement, why_no_sandbox
from uiproof.workspace.tree import Tree

SCRIPTS = Path(__file__).with_name("project")
SCRATCH_BYTES = 2**30
QUIET = {
    **dict.fromkeys(
        (
            "NO_COLOR",
            "DO_NOT_TRACK",
            *(f"{each}_TELEMETRY_DISABLED" for each in ("NEXT", "NUXT", "ASTRO", "GATSBY", "TURBO")),
        ),
        "1",
    ),
    "NG_CLI_ANALYTICS": "false",
    "BROWSER": "none",
    "npm_config_update_notifier": "false",
}


@dataclass
class Workplace:
    folder: Path
    # A folder of its own, which the sandbox shares.
    scratch: Path
    confined: bool = False
    prefix: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)

    def running(
        self, command: Sequence[str] | str, log: IO[bytes], /, *descriptors: int, **variables: str
    ) -> contextlib.AbstractAsyncContextManager[asyncio.subprocess.Process]:
        """A string goes to the system's shell, and so never into the sandbox."""
        assert not (self.confined and isinstance(command, str))
        return system.running(
            [*self.prefix, *command] if self.confined else command,
            cwd=self.folder,
            env=self.environment | QUIET | variables,
            stdout=log,
            stderr=log,
            pass_fds=descriptors,
        )

    def plain(self, printed: str) -> str:
        """A tool's words, with files named from the app's folder."""
        text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", printed).replace("\r\n", "\n")
        spellings = (self.folder.as_uri(), f"file://{self.folder}", self.folder.as_posix(), str(self.folder))
        folder = "|".join(map(re.escape, spellings))
        text = re.sub(rf"(?:{folder})[/\\]([^\s'\"]*)", lambda found: found[1].replace(os.sep, "/"), text)
        return re.sub(folder, ".", text)


@contextlib.contextmanager
def workplace(tree: Tree, *, in_place: bool, confined: bool) -> Iterator[Workplace]:
    if confined and (reason := why_no_sandbox()):
        message = f"This version of the app may only run in a sandbox, and {reason}."
        raise UnavailableError("TOOLCHAIN_UNAVAILABLE", message, "Install bubblewrap, which needs Linux.")
    inherited = {name: value for name, value in os.environ.items() if name not in ("NODE_ENV", "FORCE_COLOR")}
    with scratch_folder("app") as scratch:
        if in_place:
            yield Workplace(tree.app.folder, scratch, environment=inherited)
            return
        folder, packages = tree.write(scratch / "copy", confined=confined)
        if not confined:
            for link, real in packages.items():
                link.symlink_to(real)
            yield Workplace(folder, scratch, environment=inherited)
            return
        (hosts := scratch / "hosts").write_bytes(b"127.0.0.1 localhost\n::1 localhost\n")
        tools = _tools(tree.app.start)
        shown = {Path("/etc/hosts"): hosts, **{each: each for each in (SCRIPTS, install.node(), *tools)}, **packages}
        mounts = ["--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--bind", str(scratch), str(scratch)]
        mounts += [flag for place, real in shown.items() for flag in ("--ro-bind", str(real), str(place))]
        path = os.pathsep.join([*(str(each) for each in tools if each.name == "bin"), ENVIRONMENT["PATH"]])
        yield Workplace(
            folder, scratch, True, confinement(tree.app.folder, mounts, folder), ENVIRONMENT | {"PATH": path}
        )


def _tools(start: str | None) -> list[Path]:
    """Node and npm as a version manager installs them, outside the system's folders."""
    node = Path(shutil.which("node") or "/usr/bin/node").resolve()
    packages = node.parent.parent / "lib/node_modules"
    return [node.parent, packages] if start and not node.is_relative_to("/usr") and packages.is_dir() else []
