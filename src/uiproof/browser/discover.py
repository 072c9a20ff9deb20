"""Finds a Chromium-based browser: by setting, then PATH and the usual places, then Playwright's download."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from uiproof.errors import UnavailableError
from uiproof.system import system

# Within Playwright's folder, the fastest first.
DOWNLOADS = (
    *("chromium_headless_shell-*/*/*headless?shell", "chromium_headless_shell-*/*/*headless?shell.exe"),
    *("chromium-*/*/chrome", "chromium-*/*/chrome.exe", "chromium-*/*/*.app/Contents/MacOS/*"),
)


@dataclass(frozen=True)
class FoundBrowser:
    path: Path
    found_by: str


def find_browser(setting: str | None) -> FoundBrowser:
    if setting:
        if path := _program(setting):
            return FoundBrowser(Path(path), "setting")
        raise UnavailableError(
            "BROWSER_UNAVAILABLE",
            f"The browser setting names {Path(setting).name}, which is not a program on this machine.",
            f"Correct UIPROOF_BROWSER or --browser, or drop it and run: {install_command()}",
        )
    for names, found_by in ((system.BROWSER_COMMANDS, "PATH"), (system.BROWSER_PLACES, "usual place")):
        if path := next(filter(None, map(_program, names)), None):
            return FoundBrowser(Path(path), found_by)
    if downloads := _playwright_downloads():
        return FoundBrowser(max(downloads, key=lambda path: path.stat().st_mtime), "Playwright")
    raise UnavailableError("BROWSER_UNAVAILABLE", "No Chromium-based browser was found.", f"Run: {install_command()}")


def install_command() -> str:
    release = Path("/etc/os-release")
    if release.is_file() and "ID=debian" in release.read_text("utf-8").splitlines():
        sudo = "" if system.is_root() else "sudo "
        packages = "chromium-headless-shell fonts-liberation"
        return f"{sudo}apt-get update && {sudo}apt-get install -y --no-install-recommends {packages}"
    return f"{system.command_line([sys.executable])} -m playwright install --with-deps --only-shell chromium"


def _program(name: str) -> str | None:
    found = shutil.which(os.path.expanduser(name))  # noqa: PTH111 - pathlib's raises for a user who has no home.
    # As a Path, ./chrome would lose its dot, and be looked for on the PATH.
    return found and str(Path(found).absolute())


def _playwright_downloads() -> list[Path]:
    import importlib.resources

    from platformdirs import user_cache_path

    usual = user_cache_path("ms-playwright", appauthor=False, opinion=False)
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or usual)
    # Playwright takes 0 to mean its own package.
    if folder == Path("0"):
        folder = Path(str(importlib.resources.files("playwright")), "driver/package/.local-browsers")
    return next(filter(None, (list(folder.glob(pattern)) for pattern in DOWNLOADS)), [])
