"""Projects whose pages are not files: Vite builds them, or a command serves them."""

import itertools
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from uiproof.errors import InputError
from uiproof.settings import FILE_NAME
from uiproof.workspace.snapshot import display_name, read_given

PORT = "{port}"
# Each renders on a server of its own, whether or not it uses Vite.
SERVER_FRAMEWORKS = (
    *("next", "nuxt", "astro", "gatsby", "react-scripts", "@angular/core", "@sveltejs/kit", "@react-router/dev"),
    *("@remix-run/dev", "@tanstack/react-start", "@solidjs/start", "@vue/cli-service"),
)
INSTALLERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


class _Manifest(msgspec.Struct, rename="camel"):
    scripts: dict[str, object] = {}
    dependencies: dict[str, object] = {}
    dev_dependencies: dict[str, object] = {}

    @property
    def packages(self) -> list[str]:
        return [*self.dependencies, *self.dev_dependencies]


@dataclass(frozen=True)
class App:
    folder: Path
    # With these it is served by its own command; without them, built by its own Vite.
    start: str | None = None
    url: str | None = None

    def ancestry(self) -> Iterator[Path]:
        """Its folder, and those above it in its repository or workspace."""
        for folder in (self.folder, *self.folder.parents):
            if folder == self.folder or (folder / "package.json").is_file():
                yield folder
            if (folder / ".git").exists():
                return

    def installed(self, package: str) -> Path | None:
        """Where Node would find it."""
        places = (folder / "node_modules" / package for folder in (self.folder, *self.folder.parents))
        return next((place.resolve() for place in places if (place / "package.json").is_file()), None)

    def server_framework(self) -> str | None:
        packages = _manifest(self.folder).packages
        return next((name for name in SERVER_FRAMEWORKS if name in packages), None)

    def missing_packages(self) -> list[str]:
        return [name for name in _manifest(self.folder).packages if not self.installed(name)]

    def linked_packages(self) -> list[Path]:
        """Those of its own workspace, whose source is the user's too."""
        places = filter(None, map(self.installed, _manifest(self.folder).packages))
        return [place for place in places if "node_modules" not in place.parts]

    def install_command(self) -> str:
        tools = (tool for folder in self.ancestry() for lock, tool in INSTALLERS.items() if (folder / lock).exists())
        return f"{next(tools, 'npm')} install"

    def vite_call(self) -> tuple[dict[str, str], dict[str, str]]:
        """The options and the variables that the project's build script gives Vite."""
        scripts = _manifest(self.folder).scripts
        calls = (
            re.search(r"(?<![^&|;])([^&|;]*)\bvite build\b([^&|;]*)", str(scripts.get(name)))
            for name in ("build", "build-only")
        )
        try:
            before, after = map(shlex.split, next((found.groups() for found in calls if found), ("", "")))
        except ValueError:
            return {}, {}
        words = [part for word in after for part in (word.split("=", 1) if word.startswith("-") else [word])]
        names = {"--mode": "mode", "-m": "mode", "--base": "base", "--config": "configFile", "-c": "configFile"}
        options = {names[flag]: value for flag, value in itertools.pairwise(words) if flag in names}
        roots = (word for last, word in itertools.pairwise(["", *words]) if "-" not in (last[:1], word[:1]))
        options |= {"root": root} if (root := next(roots, None)) else {}
        return options, {found[1]: found[2] for word in before if (found := re.fullmatch(r"(\w+)=([^$]*)", word))}


def vite_app(folder: Path) -> App | None:
    if not (folder / "package.json").is_file() or App(folder).server_framework():
        return None
    manifest = _manifest(folder)
    scripted = any(re.search(r"(?<![\w-])vite(?![\w.-])", str(script)) for script in manifest.scripts.values())
    return App(folder) if scripted or any(folder.glob("vite.config.*")) else None


def refuse_if_served(folder: Path) -> None:
    """Whatever HTML such a project holds is a template or a leftover, and a pass on it would be false."""
    if framework := App(folder).server_framework():
        raise InputError(
            f"{display_name(folder / 'package.json')} uses {framework}, whose pages come from its own server. "
            f"Check that server's URL; or run `uiproof init` there, or write `start` and `url` in its {FILE_NAME}."
        )


def _manifest(folder: Path) -> _Manifest:
    path = folder / "package.json"
    try:
        return msgspec.json.decode(read_given(path).decode("utf-8-sig"), type=_Manifest)
    except FileNotFoundError:
        return _Manifest()
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        if any(folder.glob("vite.config.*")):
            raise InputError(f"Cannot read {display_name(path)}: {error}") from None
        return _Manifest()
