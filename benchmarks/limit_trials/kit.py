"""What a trial is, and the means that trials share."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import loopback
import psutil
from PIL import Image, ImageDraw

KIB, MIB, GIB = 2**10, 2**20, 2**30
UIPROOF = [sys.executable, "-m", "uiproof"]
PAGE = '<!doctype html><meta name="viewport" content="width=device-width"><title>T</title><p>Hello</p>'
COMPONENT = "<template><p>Hello</p></template>"
CHECK = ["check", "index.html", "--offline"]
NEVER = 100_000


@dataclass
class Trial:
    row: str
    name: str
    work: Callable
    below: int | None
    past: int | None
    past_says: str | None
    below_says: str | None
    waits: int


TRIALS = []
# The seconds and exit code of each command that this process has run.
ENDINGS = []


def trial(row, name, below, past, past_says, below_says=None, waits=0):
    """`row` is a row of the table. The function gets a size, in an empty project, and returns what there is to read.

    Past the limit, that must match `past_says`. Below it, it must match `below_says`, or else neither be a refusal nor
    match `past_says`. A time-out is sat out at its full length, and `waits` is added to the seconds allowed.
    """
    return lambda work: TRIALS.append(Trial(row, name, work, below, past, past_says, below_says, waits)) or work


def put(name, text, size=0):
    """Padded to `size`. A file of 1 GiB is padded with a hole, which takes no room on disk."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text if size >= GIB else text.ljust(size))
    if size >= GIB:
        os.truncate(name, size)
    return name


def nested(depth):
    return "[" * depth + "]" * depth


def picture(name, width, height, size=0):
    image = Image.new("1", (width, height), 1)
    for step in range(0, 8, 2):
        ImageDraw.Draw(image).rectangle(
            (width / 8, step * min(height, width) / 8, width / 2, (step + 1) * min(height, width) / 8), 0
        )
    image.save(name)
    os.truncate(name, max(size, Path(name).stat().st_size))
    return name


def begin(*arguments, stdin=os.devnull, **environment):
    with Path(stdin).open("rb") as given:
        process = psutil.Popen(
            [*UIPROOF, *map(str, arguments)],
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
            text=True,
            errors="replace",
        )
    process.began = time.monotonic()
    return process


def finish(process):
    """What it printed, or in the JSON format only its report."""
    printed, complained = process.communicate()
    ENDINGS.append((time.monotonic() - process.began, process.returncode))
    assert "Traceback" not in complained, complained
    return printed if printed.startswith("{") else printed + complained


def run(*arguments, **more):
    return finish(begin(*arguments, **more))


def report_of(*arguments, **more):
    return json.loads(run(*arguments, "--format", "json", **more))


def gist(report):
    """The summary, and the first result's diagnostics."""
    said = (f"{each['code']} {each['message']}" for each in report["results"][0]["diagnostics"])
    return "; ".join([report["summary"], *said])


def padded_file(row, name, file, text, command, below, past_says="limit of"):
    trial(row, f"{name}, bytes", below, GIB, past_says)(
        lambda size: put(file, text, size) and run(*command, stdin=file if file == "stdin" else os.devnull)
    )


def image_server(before_answering):
    """The address of an image, which calls a function each time that it is asked for."""

    def answer(handler, _):
        before_answering()
        with contextlib.suppress(ConnectionError):
            handler.send_response(200)
            handler.send_header("Content-Type", "image/svg+xml")
            handler.send_header("Access-Control-Allow-Origin", "*")
            handler.end_headers()
            handler.wfile.write(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')

    return loopback.start({"/a.svg": answer}).url + "/a.svg"


def over_mcp(*calls):
    """Each call is a tool and its arguments, and all are made at once. Returns the content of each result."""
    from mcp import StdioServerParameters
    from mcp.client import Client

    async def talk():
        server = StdioServerParameters(command=UIPROOF[0], args=[*UIPROOF[1:], "mcp"], env=dict(os.environ))
        async with Client(server) as client:
            return [each.content for each in await asyncio.gather(*(client.call_tool(*call) for call in calls))]

    began, contents = time.monotonic(), asyncio.run(talk())
    ENDINGS.append((time.monotonic() - began, 0))
    return contents


@contextlib.contextmanager
def studio():
    import httpx2

    process = begin("studio")
    try:
        with httpx2.Client(base_url=process.stdout.readline().strip(), trust_env=False, timeout=100) as client:
            yield client
    finally:
        process.terminate()
        finish(process)
