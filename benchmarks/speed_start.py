"""What every call pays before it does anything: --help, and the stop hook with nothing to check."""

import functools
import json
import subprocess
import sys
from pathlib import Path

from interfaces import UIPROOF
from timing import beside

REPOSITORY = Path(__file__).resolve().parents[1]
ROUNDS = 40


def command(*words, event="Stop"):
    said = json.dumps({"session_id": "s", "hook_event_name": event}).encode()
    return functools.partial(subprocess.run, words, input=said, cwd=REPOSITORY, stdout=subprocess.DEVNULL, check=True)


async def start(bench):
    python, git = command(sys.executable, "-c", ""), command("git", "status")
    helps = {words: command(UIPROOF, *words.split()) for words in ("--help", "--version", "check --help")}
    await beside("Starting", helps, {"bare Python": python}, ROUNDS)
    command(UIPROOF, "hook", "claude", event="SessionStart")()
    idle = {"hook": command(UIPROOF, "hook", "claude")}
    await beside("The idle stop hook", idle, {"Python + git": lambda: (python(), git())}, ROUNDS)
