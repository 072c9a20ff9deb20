"""Sets up a checkout with nothing but Python: uv, .venv, a browser and a sandbox. Does nothing twice."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv/bin/python"
TOOLS = ROOT / ".tools"


def run(*command):
    print("+", *command, file=sys.stderr, flush=True)
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Set-up stopped: the command above failed.")


def works(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def may_apt_install():
    if not shutil.which("apt-get"):
        return False
    # `sudo -v` asks for the password, and fails for a user who has no such right.
    return os.geteuid() == 0 or (shutil.which("sudo") and (works("sudo", "-n", "true") or works("sudo", "-v")))


def apt_install(package):
    if not may_apt_install():
        sys.exit(f"Set-up stopped: it needs {package}, which only an administrator can install.")
    sudo = ["sudo"] if os.geteuid() else []
    run(*sudo, "apt-get", "update")
    run(*sudo, "apt-get", "install", "-y", package)


def find_uv():
    if found := shutil.which("uv") or shutil.which(str(TOOLS / "bin/uv")):
        return found
    if works(sys.executable, "-m", "pip", "--version"):
        run(sys.executable, "-m", "pip", "install", "--quiet", "--target", TOOLS, "uv")
    else:
        # Debian ships Python without pip or the means to make an environment that has it.
        if not works(sys.executable, "-c", "import ensurepip"):
            apt_install("python3-venv")
        run(sys.executable, "-m", "venv", TOOLS)
        run(TOOLS / "bin/pip", "install", "--quiet", "uv")
    return TOOLS / "bin/uv"


def install_packages():
    inputs = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    wanted = hashlib.sha256(inputs + bytes(ROOT)).hexdigest()
    stamp = ROOT / ".venv/installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    uv = find_uv()
    run(uv, "venv", "--quiet", "--clear", "--python", sys.executable if sys.version_info >= (3, 11) else ">=3.11")
    install = (uv, "pip", "install", "--quiet", "--python", PYTHON)
    run(*install, "--compile-bytecode", "--require-hashes", "-r", "requirements.txt")
    run(*install, "--no-deps", "--editable", ".")
    stamp.write_text(wanted)


def install_browser():
    if works(PYTHON, "-m", "uiproof", "doctor"):
        return
    if may_apt_install():
        ask = "from uiproof.browser.discover import install_command; print(install_command())"
        run("sh", "-c", subprocess.check_output([PYTHON, "-c", ask], text=True).strip())
    else:
        # Into the user's own cache, without the system's libraries.
        run(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")
    run(PYTHON, "-m", "uiproof", "doctor")


def install_sandbox():
    if sys.platform != "linux" or shutil.which("bwrap"):
        return
    if may_apt_install():
        apt_install("bubblewrap")
    else:
        print("Install bubblewrap with your package manager. Until then, models get no shell.", file=sys.stderr)


if __name__ == "__main__":
    install_packages()
    install_browser()
    install_sandbox()
