"""Finds a Chromium-based browser: by setting, then PATH and the usual places, then Playwright's download."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from uiproof.errors import UnavailableError

# The headless shells come first: they are two to three times as fast as a full browser.
COMMANDS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge",
)
USUAL_PLACES = (
    "/usr/lib/chromium/chromium-headless-shell",
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
)


@dataclass(frozen=True)
class FoundBrowser:
    path: Path
    found_by: str


def find_browser(setting: str | None) -> FoundBrowser:
    if os.name != "posix":
        raise UnavailableError("BROWSER_UNAVAILABLE", "uiproof runs on Linux and macOS.", "On Windows, use WSL.")
    if setting:
        if path := shutil.which(Path(setting).expanduser()):
            return FoundBrowser(Path(path), "setting")
        raise UnavailableError(
            "BROWSER_UNAVAILABLE",
            f"The browser setting names {Path(setting).name}, which is not a program on this machine.",
            f"Correct UIPROOF_BROWSER or --browser, or drop it and run: {install_command()}",
        )
    for names, found_by in ((COMMANDS, "PATH"), (USUAL_PLACES, "usual place")):
        if path := next(filter(None, map(shutil.which, names)), None):
            return FoundBrowser(Path(path), found_by)
    if downloads := _playwright_downloads():
        return FoundBrowser(max(downloads, key=lambda path: path.stat().st_mtime), "Playwright")
    raise UnavailableError("BROWSER_UNAVAILABLE", "No Chromium-based browser was found.", f"Run: {install_command()}")


def install_command() -> str:
    release = Path("/etc/os-release")
    if release.is_file() and "ID=debian" in release.read_text().splitlines():
        sudo = "sudo " if os.geteuid() else ""
        packages = "chromium-headless-shell fonts-liberation"
        return f"{sudo}apt-get update && {sudo}apt-get install -y --no-install-recommends {packages}"
    return f"{shlex.quote(sys.executable)} -m playwright install --with-deps --only-shell chromium"


def _playwright_downloads() -> list[Path]:
    linux_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path.home() / "Library/Caches" if sys.platform == "darwin" else linux_cache
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright")
    for pattern in ("chromium_headless_shell-*/*/*headless?shell", "chromium-*/*/chrome"):
        if found := list(folder.glob(pattern)):
            return found
    return []
