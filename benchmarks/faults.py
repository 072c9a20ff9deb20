"""Runs each workflow into each mishap, and holds it to three things: a clear message, nothing lost, no process left.

    unshare --map-root-user --mount python benchmarks/faults.py [WORKFLOW...] [MISHAP...]

Linux only: the full disks and read-only folders are real mounts, which `unshare` keeps to this process.
"""

import contextlib
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from interfaces import UIPROOF

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
CARD = '<template><p class="p-4">Hello</p></template>\n'
# The example that each starts from, a command that prepares it, and its own.
WORKFLOWS = {
    "check": ("site", "", "check . --report .report"),
    "fix": ("site", "", "fix ."),
    "batch": ("site", "", "fix . --workers 2"),
    "undo": ("site", "fix .", "undo"),
    "init": ("site", "", "init --agent claude"),
    "component": ("site", "component init", "component create Card --type atomic --source card.vue"),
    "build": ("briefs", "", "build expenses.md --out app --model replay:expenses.replay.jsonl"),
    "design": ("design", "", "design run --source prototype-home-7ec17c --model replay:garden.replay.jsonl"),
}
MOMENTS = (0.15, 0.45, 0.8)


class Trial:
    """A project, a state folder and a temp folder, each on a disk of its own."""

    def __init__(self, top, workflow):
        example, preparation, self.command = WORKFLOWS[workflow]
        self.disks = {name: top / name for name in ("project", "state", "temp")}
        for disk in self.disks.values():
            disk.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=600m", "tmpfs", disk], check=True)
        self.project, self._mark = self.disks["project"], secrets.token_hex(8)
        self._places = {"XDG_STATE_HOME": self.disks["state"], "TMPDIR": self.disks["temp"]}
        shutil.copytree(EXAMPLES / example, self.project, dirs_exist_ok=True)
        (self.project / "card.vue").write_text(CARD.replace("Hello", self._mark))
        subprocess.run(["git", "init", "-q", self.project], check=True)
        if preparation:
            self.start(preparation).communicate()
            time.sleep(1)  # A disk cannot be made read-only while a dying browser has a file open on it.

    def start(self, command=None):
        return psutil.Popen(
            [UIPROOF, *(command or self.command).split()],
            cwd=self.project,
            env=os.environ | self._places | {"UIPROOF_OFFLINE": "true", "TRIAL": self._mark},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def remount(self, disk, options):
        subprocess.run(["mount", "-o", f"remount,{options}", self.disks[disk]], check=True)

    def processes(self):
        everyone = psutil.process_iter(["environ", "cwd", "cmdline"])
        return [
            each
            for each in everyone
            if (each.info["environ"] or {}).get("TRIAL") == self._mark
            or str(self.disks["temp"]) in " ".join([each.info["cwd"] or "", *(each.info["cmdline"] or ())])
        ]

    def files(self):
        paths = (path for path in self.project.rglob("*") if path.is_file())
        named = {path.relative_to(self.project): path for path in paths}
        return {
            name: path.read_bytes().replace(self._mark.encode(), b"")
            for name, path in named.items()
            if name.parts[0] not in (".git", ".uiproof", ".report")
        }


@contextlib.contextmanager
def trial_of(workflow):
    with tempfile.TemporaryDirectory() as top:
        trial = Trial(Path(top), workflow)
        try:
            yield trial
        finally:
            subprocess.run(["umount", "--lazy", *trial.disks.values()], check=True)


def ended(process):
    printed = process.communicate(timeout=300)[0]
    return process.returncode, printed


def full(disk, kilobytes):
    def run(trial, seconds):
        trial.remount(disk, f"size={shutil.disk_usage(trial.disks[disk]).used + max(kilobytes, 4) * 1024}")
        with (filler := trial.disks[disk] / ".filler").open("wb") as file:
            file.write(bytes(0 if kilobytes else 4096))
        result = ended(trial.start())
        filler.unlink()
        trial.remount(disk, "size=600m")
        return result

    return run


def read_only(disk):
    def run(trial, seconds):
        trial.remount(disk, "ro")
        result = ended(trial.start())
        trial.remount(disk, "rw")
        return result

    return run


def midway(moment, act):
    def run(trial, seconds):
        process = trial.start()
        time.sleep(moment * seconds)
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            act(trial, process)
        return ended(process)

    return run


def killing(sign):
    def act(trial, process):
        while not (found := [each for each in process.children(True) if sign in " ".join(each.cmdline())]):
            if process.poll() is not None:
                return
            time.sleep(0.05)
        found[0].kill()

    return act


def beside(command):
    def act(trial, process):
        code, printed = ended(trial.start(command))
        assert "Traceback" not in printed and code in (0, 1, 2), printed

    return act


ACTS = {
    "ctrl-c": lambda trial, process: os.killpg(process.pid, signal.SIGINT),
    "terminate": lambda trial, process: process.terminate(),
    "browser": killing("--remote-debugging-pipe"),
    "node": killing("worker.mjs"),
    "prune": beside("runs --prune 0"),
}
MISHAPS = {
    "full": {
        f"{disk} {kb}k": full(disk, kb)
        for disk, kb in [
            ("project", 0),
            ("project", 12),
            ("project", 60),
            ("project", 400),
            ("state", 0),
            ("state", 4),
            ("temp", 0),
            ("temp", 200),
        ]
    },
    "read-only": {disk: read_only(disk) for disk in ("project", "state", "temp")},
    "twice": {"at once": midway(0, beside(None))},
    **{name: {f"{moment:.0%}": midway(moment, act) for moment in MOMENTS} for name, act in ACTS.items()},
}


def faults_of(trial, before, clean_code, clean_files, code, printed):
    if "Traceback" in printed or "Exception" in printed or "Errno" in printed or (code and not printed.strip()):
        yield "no clear message"
    # Of two commands that write the same files, one rightly says that the other got there first.
    if (
        code in (0, 1)
        and code != clean_code
        and not re.search("changed during|BASELINE_CHANGED|CONFLICT|already", printed)
    ):
        yield f"a false verdict ({code})"
    time.sleep(0.3)
    if left := psutil.wait_procs(trial.processes(), timeout=3)[1]:
        yield f"left {[each.info['cmdline'][:2] for each in left]}"
    if litter := [each.name for each in trial.disks["temp"].iterdir() if each.name.startswith("uiproof")]:
        yield f"litter {litter}"
    now = trial.files()
    # Manifests hold revisions and times, so only their being whole is asked, which the next run shows.
    for name in (name for name in before if name.suffix != ".json"):
        if now.get(name) not in (before[name], clean_files.get(name)):
            yield f"lost {name}"
    if now.keys() != clean_files.keys() or code != clean_code:
        code, printed = ended(trial.start())
        if (code != clean_code and now.keys() != clean_files.keys()) or trial.files().keys() != clean_files.keys():
            yield f"the next run went wrong: {printed[-200:]} {trial.files().keys() ^ clean_files.keys()}"


def main(names):
    # A background job ignores Ctrl-C, and so would all that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    results = []
    for workflow in [name for name in WORKFLOWS if name in names] or WORKFLOWS:
        with trial_of(workflow) as trial:
            began = time.monotonic()
            clean_code, seconds, clean_files = ended(trial.start())[0], time.monotonic() - began, trial.files()
        for mishap in [name for name in MISHAPS if name in names] or MISHAPS:
            if (mishap == "node" and workflow not in ("component", "build")) or (mishap in ACTS and seconds < 0.5):
                continue
            for detail, run in MISHAPS[mishap].items():
                with trial_of(workflow) as trial:
                    before = trial.files()
                    code, printed = run(trial, seconds)
                    faults = list(faults_of(trial, before, clean_code, clean_files, code, printed))
                said = printed.strip().splitlines()[-1][:150] if printed.strip() else ""
                print(
                    f"{'FAULT' if faults else 'ok':<6}{workflow}, {mishap} {detail}: {code} {said}",
                    *faults,
                    sep="\n        ",
                    flush=True,
                )
                results.append(not faults)
    print(f"{sum(results)} of {len(results)} trials held")


if __name__ == "__main__":
    main(sys.argv[1:])
