"""Batches: the queue, its workers and its database."""

import contextlib
import itertools
import json
import os
import subprocess
import time
from pathlib import Path

import psutil
import psycopg
from cluster import running_postgres, until
from scripted import Failure

from limit_trials.kit import MIB, PAGE, begin, finish, gist, image_server, put, report_of, run, trial
from limit_trials.models import BROKEN, MEND, after, model
from limit_trials.repairs import LINK


@contextlib.contextmanager
def worker(server, *flags, **environment):
    process = begin("worker", "--database-url", server.url(), *flags, **environment)
    assert "is waiting" in process.stderr.readline()
    try:
        yield process
    finally:
        process.resume()
        process.terminate()
        process.communicate()


def remote(server, *arguments):
    return begin(*arguments, "--database-url", server.url(), "--remote-only", "--format", "json")


def summary_of(process):
    printed = finish(process)
    return gist(json.loads(printed)) if printed.startswith("{") else printed


def jobs_in(server):
    with contextlib.suppress(psycopg.errors.UndefinedTable), psycopg.connect(server.url()) as connection:
        return connection.execute("SELECT count(*) FROM uiproof.workflow_status").fetchone()[0]
    return 0


trial("`workers`", "count", 256, 10**9, "<= 256")(lambda count: run("fix", "index.html", "--workers", count))


@trial("Jobs in the queue at once", "pages", 500, 10_000, "^512 jobs", "^500 jobs")
def window(count):
    for number in range(count):
        put(f"site/{number}.html", PAGE)
    with running_postgres() as server:
        submitter = remote(server, "check", "site")
        until(lambda: jobs_in(server) >= 500)
        time.sleep(5)
        queued = jobs_in(server)
        submitter.terminate()
        finish(submitter)
    return f"{queued} jobs"


@trial("Rate limits with no reply", "seconds asked for", 150, 3700, "^1 requests(?s:.*)paused", "fixed", waits=150)
def rate_limit(seconds):
    return after(1, Failure(429, {"Retry-After": str(seconds)}), flags=("--workers", 1))


@trial("Passes over pages whose changes collide", "pages", 4, 12, "12 fixed, 4 in the sheet", "4 fixed, 4 in the sheet")
def colliding(count):
    put("site/site.css", " ".join(f".w{number} {{ width: 600px }}" for number in range(count)))
    for number in range(count):
        put(f"site/{number}.html", f'{PAGE}{LINK}<p class="w{number}">Wide')
    summary = report_of("fix", "site", "--offline", "--no-model", "--workers", 4)["summary"]
    return f"{summary}, {Path('site/site.css').read_text().count('max-width: 100%')} in the sheet"


@trial("A worker's silence", "seconds", 6, 60, "fixed.*by 2 workers", "fixed.*by 1 workers")
def silence(seconds):
    put("index.html", BROKEN)
    script, named = model(lambda _: first.suspend() or MEND, MEND)
    with running_postgres() as server, worker(server, *named[2:], OPENAI_API_KEY="the-first") as first:
        submitter = remote(server, "fix", "index.html", *named[:2])
        until(lambda: script.requests)
        until_then = time.monotonic() + seconds
        with worker(server, *named[2:], OPENAI_API_KEY="the-second"):
            until(lambda: time.monotonic() > until_then or submitter.poll() is not None)
            first.resume()
            return f"{summary_of(submitter)}, by {len(set(script.keys))} workers"


def deadly_page(times, is_victim):
    """Loading the page kills one of this trial's own processes, so many times."""
    loads = itertools.count()

    def kill():
        for process in submitter.children(recursive=True) if next(loads) < times else ():
            with contextlib.suppress(psutil.Error):
                if is_victim(process.cmdline()):
                    process.kill()

    put("index.html", f'{PAGE}<img alt="" src="{image_server(kill)}">')
    submitter = begin("check", "index.html", "--queue", "--viewport", "800x600", "--format", "json")
    return f"{summary_of(submitter)}; {next(loads)} loads"


@trial("Tries of a page whose browser dies", "deaths", 7, 1000, "unavailable.*; 8 loads", "1 passed")
def dying_browser(times):
    return deadly_page(times, lambda command: "--remote-debugging-pipe" in command)


@trial("Deaths of a page's worker", "count", 3, 1000, "PAGE_SET_ASIDE.*; 4 loads", "1 passed")
def dying_worker(times):
    return deadly_page(times, lambda command: any("python" in word for word in command[:1]))


@trial("The database's absence", "seconds", 105, 200, "uiproof resume", "1 passed", waits=120)
def outage(seconds):
    with running_postgres() as server:
        submitter = remote(server, "check", "index.html")
        until(lambda: jobs_in(server))
        server.stop()
        with contextlib.suppress(psutil.TimeoutExpired):
            submitter.wait(seconds)
        server.start()
        with worker(server):
            return summary_of(submitter)


@trial("A worker's cache of files", "MiB", 480, 1200, r"passed.* (49|50|51)\d MiB", r"passed.* 48\d MiB")
def cache(size):
    for number in range(size // 20):
        put(f"site/{number}.html", f'{PAGE}<video src="{number}.mp4" preload="none" width="200"></video>')
        os.truncate(put(f"site/{number}.mp4", str(number)), 20 * MIB)
    (scratch := Path("scratch").resolve()).mkdir()
    with running_postgres() as server, worker(server, TMPDIR=str(scratch)):
        summary = summary_of(remote(server, "check", "site"))
        kept = subprocess.run(["du", "-sm", "--apparent-size", scratch], capture_output=True, text=True).stdout
    return f"{summary}, and {kept.split()[0]} MiB kept"
