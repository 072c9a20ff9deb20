"""Batches on PostgreSQL, with workers that cannot see the submitter's files."""

import contextlib
import json
import secrets
import subprocess
from pathlib import Path

import psutil
import psycopg
import pytest
from cluster import PASSWORD, launch, programs, running_postgres, until
from conftest import cli, page, write
from scripted import BROKEN, DONE, KEY, MEND, SCRIPT, Script, files_in, holding
from test_queue import events, outcomes, wide_pages


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def url(postgres):
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {(name := f'test_{secrets.token_hex(4)}')}")
    return postgres.url(name)


@pytest.fixture
def worker(url, project):
    started = []

    def worker(*arguments, **environment):
        started.append(launch("worker", "--database-url", url, *arguments, hiding=project, **environment))
        assert "is waiting for jobs" in started[-1].stderr.readline()
        return psutil.Process(started[-1].pid).children()[0]

    yield worker
    for process in started:
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children():
                child.terminate()
        assert "Traceback" not in process.communicate(timeout=30)[1]


def dump(url):
    return subprocess.run([programs() / "pg_dump", url], capture_output=True, text=True, check=True).stdout


def rows_left(url):
    with psycopg.connect(url) as connection:
        tables = ("workflow_status", "queues", "uiproof_files", "uiproof_results", "uiproof_replies")
        return sum(connection.execute(f"SELECT count(*) FROM uiproof.{table}").fetchone()[0] for table in tables)


def test_files_travel_by_hash_and_the_verdicts_are_the_same(url, worker, monkeypatch):
    late = "<script>fetch('da' + 'ta.j' + 'son').then((r) => r.json()).then((d) => (p.style.width = d.width))</script>"
    write(
        {
            "site/shop/a.html": page(
                f'<link rel="stylesheet" href="/css/a.css"><p id="p">Pale words</p><img alt="Gone" src="gone.png">{late}'
            )
        }
    )
    write(
        {
            "site/css/a.css": '@import "../b 文.css";',
            "site/b 文.css": "p { color: #ccc }",
            "site/shop/data.json": '{"width": "600px"}',
        }
    )
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    worker()
    queued = cli("check", "../site", "--format", "json", "--database-url", url, "--remote-only")
    assert queued.stdout == cli("check", "../site", "--format", "json").stdout and "../site/b 文.css" in queued.stdout
    assert "PAGE_OVERFLOW" in queued.stdout and not rows_left(url)


def test_a_worker_uses_its_own_key_and_the_submitter_alone_writes(url, worker, serve, project):
    write(
        {"site/app.js": SCRIPT, "site/a.html": BROKEN, "site/b.html": BROKEN, "site/private.json": '"unrelated-5ecret"'}
    )
    stored = []
    script = Script(serve, "Let me think.", lambda _: stored.append(dump(url)) or [MEND, DONE])
    worker("--base-url", script.url, OPENAI_API_KEY=KEY)
    done = cli(
        "fix",
        "site",
        "--model",
        "openai-chat:scripted",
        "--remote-only",
        "--format",
        "json",
        UIPROOF_DATABASE_URL=url,
        OPENAI_API_KEY="sk-of-the-submitter",
    )
    assert outcomes(done) == {"a.html": "fixed", "b.html": "fixed"} and set(script.keys) == {f"Bearer {KEY}"}
    assert b"Let me think".hex() in stored[0]
    for secret in (KEY, "sk-of-the-submitter", script.url, str(project), "unrelated-5ecret"):
        assert secret not in stored[0] and secret.encode().hex() not in stored[0]
    assert not holding(PASSWORD, ".uiproof") and not rows_left(url)


def test_a_dead_workers_pages_are_taken_over(url, worker):
    wide_pages(8)
    doomed = worker()
    with launch("fix", "site", "--database-url", url, "--remote-only", "--format", "json") as submitter:
        until(lambda: events("promoted"))
        doomed.kill()
        worker()
        report = json.loads(submitter.communicate(timeout=120)[0])
    assert report["summary"] == "8 pages: 8 fixed" and all(text.count("max-width") == 1 for text in files_in().values())


def test_a_run_outlives_its_submitter_and_a_restart_of_the_database(postgres, url, worker):
    wide_pages(8)
    with launch("fix", "site", "--database-url", url) as submitter:
        until(lambda: events("promoted"))
        postgres.stop(), postgres.start()
        seen = len(events("promoted"))
        until(lambda: len(events("promoted")) > seen)
        submitter.kill()
    assert "Pass --database-url again" in cli("resume").stderr
    worker()
    assert set(outcomes(cli("resume", "--database-url", url, "--format", "json")).values()) == {"fixed"}
    assert all(text.count("max-width") == 1 for text in files_in().values()) and not rows_left(url)


def test_cancelling_takes_the_jobs_out_of_the_database(url):
    wide_pages(2)
    with launch("check", "site", "--database-url", url, "--remote-only") as submitter:
        until(lambda: "check/2/0" in dump(url))
        submitter.kill()
    assert cli("cancel").returncode == 2 and rows_left(url)
    assert cli("cancel", "--database-url", url).returncode == 0 and not rows_left(url)


def test_a_bad_database_is_named_and_its_password_is_not(postgres):
    wide_pages(1)
    for given, code, message in (
        ("sqlite:///a.db", 2, "postgresql://USER"),
        (postgres.url("missing"), 3, '"missing" does not exist'),
    ):
        for command in (("fix", "site"), ("worker",)):
            done = cli(*command, "--database-url", given)
            assert done.returncode == code and message in done.stderr and PASSWORD not in done.stderr
