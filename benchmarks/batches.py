"""The queue on real pages, against a throw-away PostgreSQL. FOLDER is copied, and judged offline.

python benchmarks/batches.py chaos FOLDER        fix, while workers, browsers and the submitter are killed at random
python benchmarks/batches.py cost FOLDER...      a plain check beside a queued one: time, memory, database
python benchmarks/batches.py throughput ROUNDS   1 worker beside 16, with a scripted model that takes 2 s a reply
"""

import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import psycopg

from uiproof.runs.store import Runs
from uiproof.workspace.snapshot import digest
from uiproof.workspace.targets import find_pages

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import scripted
from cluster import running_postgres

UIPROOF = [sys.executable, "-m", "uiproof"]
SECONDS_BETWEEN_KILLS = 15
MODEL_SECONDS = 2


@contextlib.contextmanager
def project(source=None):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path(".git").mkdir()
        if source:
            shutil.copytree(source, "site", ignore=shutil.ignore_patterns(".git"), symlinks=True)
        yield Path(folder)


def start(*arguments, prefix=()):
    with Path("out.json").open("w") if arguments[0] != "worker" else open(os.devnull, "w") as out:  # noqa: PTH123
        return psutil.Popen([*prefix, *UIPROOF, *arguments], stdout=out, stderr=subprocess.DEVNULL)


def family(process):
    with contextlib.suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def fingerprint():
    return digest({str(path): path.read_bytes() for path in Path("site").rglob("*") if path.is_file()})


def chaos(source):
    dice, kills = random.Random(1), Counter()
    with running_postgres("") as server, project(source) as folder:
        names, before = {page.name for page in find_pages(["site"])[0]}, fingerprint()
        url = ("--database-url", server.url())
        # These find the submitter's folder empty.
        apart = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", str(folder), "--chdir", "/"]
        workers = [start("worker", *url, "--jobs", "1", "--offline", prefix=apart) for _ in range(2)]
        began = time.monotonic()
        submitter = start("fix", "site", "--offline", "--remote-only", "--workers", "2", "--format", "json", *url)
        while True:
            with contextlib.suppress(psutil.TimeoutExpired):
                submitter.wait(dice.uniform(0, 2 * SECONDS_BETWEEN_KILLS))
                break
            kind, which = dice.choices(["worker", "browser", "submitter"], [4, 4, 1])[0], dice.randrange(2)
            with contextlib.suppress(psutil.Error, IndexError):
                if kind == "browser":
                    dice.choice([each for each in family(workers[which]) if "chrom" in each.name()]).kill()
                elif kind == "worker":
                    workers[which].children()[0].kill()
                    workers[which].wait()
                    workers[which] = start("worker", *url, "--jobs", "1", "--offline", prefix=apart)
                else:
                    submitter.kill()
                    submitter.wait()
                    submitter = start("resume", "--format", "json", *url)
                kills[kind] += 1
        for worker in workers:
            worker.children()[0].terminate()
            worker.wait()
        report = json.loads(Path("out.json").read_text())
        print(f"{report['summary']} in {time.monotonic() - began:.0f} s. Killed: {dict(kills)}")
        results = Counter(each["target"]["name"] for each in report["results"])
        print(f"Lost: {len(names - results.keys())}. Reported twice: {sum(results.values()) - len(results)}.")
        print("Not judged:", Counter(each["diagnostics"][0]["code"] for each in report["results"] if each["retryable"]))
        changes = [change for each in Runs(".").all()[0].change_sets() for change in each]
        twice = {str(path): n for path, n in Counter(change.path for change in changes).items() if n > 1}
        print(f"Changes: {len(changes)}. Files changed more than once: {twice}")
        if fixed := [each["target"]["name"] for each in report["results"] if each["outcome"] == "fixed"]:
            start("check", *fixed, "--offline", "--format", "json").wait()
            print("The fixed pages, checked afresh:", json.loads(Path("out.json").read_text())["summary"])
        subprocess.run([*UIPROOF, "undo"], stdout=subprocess.DEVNULL)
        print("Undo restores every byte:", fingerprint() == before)


def measured(*arguments):
    """Seconds, the peak megabytes of each Python process, and the report."""
    began, process, peaks = time.monotonic(), start(*arguments, "--format", "json"), Counter()
    while True:
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(1)
            break
        with contextlib.suppress(psutil.Error):
            for each in (each for each in (process, *process.children()) if "python" in each.name()):
                peaks[each.pid] = max(peaks[each.pid], each.memory_info().rss >> 20)
    return time.monotonic() - began, list(peaks.values()), json.loads(Path("out.json").read_text())


def database_totals(server):
    """Seconds of CPU, transactions, and bytes of log."""
    postmaster = psutil.Process(int((server.folder / "data/postmaster.pid").read_text().split()[0]))
    with psycopg.connect(server.url()) as connection:
        query = "SELECT sum(xact_commit + xact_rollback), pg_current_wal_lsn() - '0/0' FROM pg_stat_database"
        return sum(sum(each.cpu_times()[:4]) for each in family(postmaster)), *map(
            float, connection.execute(query).fetchone()
        )


def cost(*sources):
    """The embedded queue runs on every folder, and PostgreSQL on the first."""
    for source in sources:
        with project(source):
            plain, memory, report = measured("check", "site", "--offline")
            pages = len(report["results"])
            print(f"{pages} pages, plain: {plain:.1f} s, {memory} MB. {report['summary']}", flush=True)
            seconds, memory, report = measured("check", "site", "--offline", "--queue")
            print(
                f"  SQLite: {seconds:.1f} s ({seconds / plain - 1:+.1%}), {memory} MB. {report['summary']}", flush=True
            )
            if source != sources[0]:
                continue
            with running_postgres("") as server:
                # The first run makes the tables.
                start("check", find_pages(["site"])[0][0].name, "--offline", "--database-url", server.url()).wait()
                before = database_totals(server)
                seconds, memory, _ = measured("check", "site", "--offline", "--database-url", server.url())
                cpu, commits, log = (
                    (now - then) / pages for now, then in zip(database_totals(server), before, strict=True)
                )
            print(f"  PostgreSQL: {seconds:.1f} s ({seconds / plain - 1:+.1%}), {memory} MB")
            print(
                f"  A job: {cpu * 1000:.1f} ms of its CPU, {commits:.0f} transactions, {log / 1000:.0f} kB of log",
                flush=True,
            )


def throughput(rounds):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = body["messages"][1]["content"].partition(":")[0]
            last = sum(message["role"] == "assistant" for message in body["messages"]) + 1 >= int(rounds)
            calls = (
                [scripted.edit(name, "totl", "total"), scripted.DONE]
                if last
                else [scripted.call("read_file", path=name)]
            )
            time.sleep(MODEL_SECONDS)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(scripted._chat("", [(f"c{n}", each) for n, each in enumerate(calls)], body)[1].encode())

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ("--model", "openai-chat:scripted", "--base-url", f"http://127.0.0.1:{server.server_port}/v1")
        text, rates = scripted.BROKEN.replace('<script src="app.js">', f"<script>{scripted.SCRIPT}"), []
        # Enough for each that starting up is a like share of the time.
        for workers, pages in ((1, 6), (16, 96)):
            with project():
                Path("site").mkdir()
                for number in range(pages):
                    Path(f"site/{number}.html").write_text(text)
                seconds, _, report = measured("fix", "site", "--offline", "--workers", str(workers), *model)
            rates.append(pages / seconds)
            print(f"{workers} workers: {report['summary']} in {seconds:.1f} s", flush=True)
        print(f"{rates[1] / rates[0]:.1f} times the throughput, at {rounds} replies a page")


if __name__ == "__main__":
    mode, *given = sys.argv[1:]
    {"chaos": chaos, "cost": cost, "throughput": throughput}[mode](
        *(each if each.isdigit() else Path(each).resolve() for each in given)
    )
