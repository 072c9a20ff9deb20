"""Bubblewrap with no network, and of the machine only its programs, read-only."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TRIAL_SECONDS = 20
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


@cache
def why_no_sandbox() -> str | None:
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed" if sys.platform == "linux" else "bubblewrap exists only for Linux"
    command = [*confinement(Path.cwd(), [], Path("/")), "bash", "-c", "type tar timeout head"]
    try:
        tried = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=ENVIRONMENT, timeout=TRIAL_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return "bubblewrap does not start"
    return (tried.stderr.decode(errors="replace").strip() or "bubblewrap failed") if tried.returncode else None


def confinement(root: Path, mounts: Iterable[str], folder: Path) -> list[str]:
    """The start of a command line. `root` is the user's project, which stays out of sight; `mounts` are more flags."""
    flags = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    flags += ["--cap-drop", "ALL", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
    bound = [path for path in map(Path, SYSTEM) if path.exists()]
    for path in bound:
        flags += (
            ["--symlink", str(path.readlink()), str(path)] if path.is_symlink() else ["--ro-bind", str(path), str(path)]
        )
    # A site may be served from a system folder, as /usr/share/nginx/html is.
    private = {each.resolve() for each in (root, Path.cwd(), Path.home())}
    for each in private:
        hidden_already = not private.isdisjoint(parent for parent in each.parents if _lies_in(parent, bound))
        if _lies_in(each, bound) and not hidden_already:
            flags += ["--tmpfs", str(each), "--remount-ro", str(each)]
    flags += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    return [*flags, *mounts, "--remount-ro", "/", "--chdir", str(folder)]


def _lies_in(folder: Path, others: list[Path]) -> bool:
    return any(other in folder.parents for other in others)
