"""The stop hook with nothing to check, beside a bare Python start and `git status`.

python benchmarks/hook.py REPOSITORY...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 100


def main(repository):
    hook = [str(Path(sys.executable).with_name("uiproof")), "hook", "claude"]
    commands = {"python": [sys.executable, "-c", ""], "git status": ["git", "status"], "hook": hook}
    times = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as state:
        options = {"cwd": repository, "env": os.environ | {"XDG_STATE_HOME": state}, "stdout": subprocess.DEVNULL}
        start, stop = (json.dumps({"session_id": "s", "hook_event_name": name}) for name in ("SessionStart", "Stop"))
        subprocess.run(hook, input=start.encode(), check=True, **options)
        for _ in range(ROUNDS):
            for name, command in commands.items():
                began = time.perf_counter()
                subprocess.run(command, input=stop.encode(), check=True, **options)
                times[name].append(time.perf_counter() - began)
    python, git, ours = (statistics.median(each) * 1000 for each in times.values())
    print(f"{repository}: python {python:.1f} ms, git status {git:.1f}, hook {ours:.1f}: {ours / (python + git):.2f}x")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        main(each)
