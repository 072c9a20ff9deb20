"""Kills a process of our own browser at evenly spaced protocol messages. The result must be the same, or unavailable.

python benchmarks/kills.py [TRIALS] [JOB or VICTIM]...
"""

import asyncio
import contextlib
import itertools
import re
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

import psutil

import uiproof
from uiproof.browser.cdp import Connection
from uiproof.toolchain import install

HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
PAGE = f'{HEAD}<link rel="stylesheet" href="a.css"><script src="a.js"></script><p>Hello</p><button>Go</button>'
FILES = {
    **{f"{side}/index.html": PAGE for side in ("wide", "sound")},
    **{f"{side}/a.js": "onclick = () => document.body.append('Gone')" for side in ("wide", "sound")},
    "wide/a.css": "p { width: 600px }",
    "sound/a.css": "p { max-width: 600px }",
    "app/package.json": '{"type": "module"}',
    "app/vite.config.js": "export default {}",
    "app/index.html": f'{HEAD}<a href="/wide">Wide</a><p>Hello</p><script type="module" src="/a.js"></script>',
    "app/a.js": "if (location.pathname === '/wide') document.querySelector('p').style.width = '600px'",
}
JOBS = {
    "sound": ("check", {"targets": ["sound"]}),
    "wide": ("check", {"targets": ["wide"]}),
    "app": ("check", {"targets": ["app"]}),
    "compare": ("compare", {"before": "wide", "after": "sound"}),
    "fix": ("fix", {"targets": ["wide"], "diff": True}),
    "component": ("check_component", {"target": "Card.vue"}),
}
VICTIMS = {
    "browser": r"^(?!.*--type=).*--remote-debugging-pipe",
    "renderer": "--type=renderer",
    "network": "mojom.NetworkService",
}


def kill(mark):
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            # Helpers repeat the browser's flags, and a wrapper script may stand above it.
            if re.search(mark, " ".join(child.cmdline())):
                child.kill()
                yield child


async def outcome(job, victim=None, at=None):
    """Also returns the number of messages that were sent."""
    write, sent = Connection.write, itertools.count()
    killed = []

    def counted(*arguments):
        if next(sent) == at:
            killed.extend(kill(VICTIMS[victim]))
        return write(*arguments)

    # A source that has been judged before would be answered from the cache.
    Path("Card.vue").write_text(f"<template><p>{uuid.uuid4()}</p></template>")
    Connection.write = counted
    try:
        async with uiproof.Checker(offline=True, timeout=30) as checker:
            report = await checker.run(JOBS[job][0], **JOBS[job][1])
        verdicts = [getattr(each, "verdict", each) for each in report.results]
        found = report.status, [[(each.code, str(each.location)) for each in one.diagnostics] for one in verdicts]
        unavailable = report.status == "unavailable" or any(each.status == "unavailable" for each in verdicts)
    except uiproof.UnavailableError:
        found, unavailable = None, True
    finally:
        Connection.write = write
    assert not psutil.Process().children(), "A process was left behind."
    return "none to kill" if victim and not killed else "unavailable" if unavailable else found, next(sent)


async def main(trials, *chosen):
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("app/node_modules").symlink_to(install.packages() / "node_modules")
    total = Counter()
    for job in [each for each in JOBS if each in chosen] or JOBS:
        right, messages = await outcome(job)
        for victim in [each for each in VICTIMS if each in chosen] or VICTIMS:
            tally = Counter()
            for at in (messages * (2 * each + 1) // (2 * trials) for each in range(trials)):
                found, _ = await outcome(job, victim, at)
                tally[kind := "same" if found == right else found if isinstance(found, str) else "WRONG"] += 1
                if kind == "WRONG":
                    print(f"  at message {at} of {messages}: {found}")
            print(f"{job}, {victim} killed: {dict(tally)}", flush=True)
            total += tally
    print(dict(total))
    return total["WRONG"] > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 5, *sys.argv[2:])))
