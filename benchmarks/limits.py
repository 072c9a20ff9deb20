"""Tries every row of docs/limits.md through the real command, just below the limit and far past it.

python benchmarks/limits.py [WORD...]     only the trials whose row or name has one of the words

Memory is the peak proportional set size of all that a trial starts, the browser included. A trial is stopped at
1.5 GiB or 120 s, beyond any time-out that it sits out. Those that sit one out run beside the others. The exit code is 1
if any is stopped, prints a traceback, leaves a process, or does not end as it should.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

# Importing them lists their trials.
from limit_trials import agents, checks, designs, files, generation, models, projects, queues, repairs, workspaces  # noqa: F401
from limit_trials.kit import ENDINGS, GIB, MIB, PAGE, TRIALS, put

MOST_MEMORY, MOST_SECONDS = 1.5 * GIB, 120
# Whatever needs more than this to refuse a file of 1 GiB has read too much of it.
MOST_MEMORY_TO_REFUSE = 600 * MIB
# So that those which wait do not all start up at once.
SECONDS_APART = 5


def attempt(number, size):
    """In a process and a folder of its own."""
    put(".git/HEAD", "")
    put("index.html", PAGE)
    said = TRIALS[number].work(size)
    put(".outcome", json.dumps([*ENDINGS[-1], said[:MIB]]))


def is_alive(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def watched(trial, size, folder):
    """The peak bytes, and what is wrong with the way that it ended."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "ANTHROPIC_"))}
    command = [sys.executable, Path(__file__).resolve(), "--attempt", str(TRIALS.index(trial)), str(size)]
    with (folder / ".errors").open("w") as errors:
        process = psutil.Popen(command, cwd=folder, stderr=errors, env=own | {"XDG_STATE_HOME": str(folder / ".state")})
    deadline, peak, seen, fault = time.monotonic() + MOST_SECONDS + trial.waits, 0, {process}, None
    while process.poll() is None and not fault:
        with contextlib.suppress(psutil.Error):
            seen.update(tree := process.children(recursive=True))
            peak = max(peak, sum(each.memory_full_info().pss for each in tree))
        fault = "out of memory" if peak > MOST_MEMORY else "out of time" if time.monotonic() > deadline else None
        time.sleep(1 if trial.waits else 0.05)
    deadline = time.monotonic() + 3
    while not fault and any(map(is_alive, seen)) and time.monotonic() < deadline:
        time.sleep(0.05)
    for each in filter(is_alive, seen):
        with contextlib.suppress(psutil.Error):
            fault = fault or f"left {each.name()}"
            each.kill()
    return peak, fault or ("traceback" if process.wait() else None)


def fault_in(trial, size, peak, code, said):
    if size == trial.past:
        if not re.search(trial.past_says or "", said):
            return "not as stated"
        return "read too much" if code == 2 and peak > MOST_MEMORY_TO_REFUSE else None
    if trial.below_says:
        return None if re.search(trial.below_says, said) else "not as stated"
    return "refused" if code in (2, 3) or re.search(trial.past_says or "ERR_", said) else None


def is_faulty(trial, size):
    folder = Path(tempfile.mkdtemp())
    peak, fault = watched(trial, size, folder)
    if (folder / ".outcome").exists():
        seconds, code, said = json.loads((folder / ".outcome").read_text())
    else:
        seconds, code, said = 0, "", (folder / ".errors").read_text()[-170:]
    # shutil.rmtree recurses, and the deepest folders are beyond it.
    subprocess.run(["rm", "-rf", folder], check=True)
    fault = fault or fault_in(trial, size, peak, code, said)
    figures = f"{size:,} | {seconds:.1f} | {peak / MIB:.0f} | {code} | {fault or ''}"
    print(
        f"| {trial.row[:40]}: {trial.name} | {figures} | {' '.join(said.split())[: 500 if fault else 170]} |",
        flush=True,
    )
    return bool(fault)


def main(words):
    named = (each for each in TRIALS if any(word in f"{each.row} {each.name}" for word in words or [""]))
    chosen = [(trial, size) for trial in named for size in (trial.below, trial.past) if size]
    print("| Trial | Size | Seconds | MiB | Exit | Fault | Message |\n|---|---|---|---|---|---|---|")
    with ThreadPoolExecutor(len(chosen) + 1) as pool:
        waiting = []
        for trial, size in sorted((each for each in chosen if each[0].waits), key=lambda each: -each[0].waits):
            waiting.append(pool.submit(is_faulty, trial, size))
            time.sleep(SECONDS_APART)
        faults = sum(is_faulty(trial, size) for trial, size in chosen if not trial.waits)
        faults += sum(each.result() for each in waiting)
    print(f"{len(chosen)} trials of {len({trial.row for trial, _ in chosen})} rows: {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(attempt(*map(int, sys.argv[2:])) if sys.argv[1:2] == ["--attempt"] else main(sys.argv[1:]))
