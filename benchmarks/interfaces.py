"""One operation through each way that users call it. Each call fails loudly unless the operation came to a result."""

import asyncio
import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx2
from mcp import StdioServerParameters
from mcp.client import Client

import uiproof
from uiproof.operations import OPERATIONS

UIPROOF = str(Path(sys.executable).with_name("uiproof"))
IN_STUDIO = ("check", "fix", "build", "design_run")


def words_for(operation, **arguments):
    kind = OPERATIONS[operation]
    words = (kind.command or operation).split()
    for each in (each for each in kind.parameters() if each.name in arguments):
        value = arguments[each.name]
        if each.in_file:
            Path(each.name).write_text(value if isinstance(value, str) else json.dumps(value))
            value = each.name
        flag = [] if each.positional else [f"--{each.flag or each.name.replace('_', '-')}"]
        words += flag + ([] if value is True else value if isinstance(value, list) else [value])
    return [UIPROOF, *words]


def command_line(operation, **arguments):
    done = subprocess.run(words_for(operation, **arguments), capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stdout + done.stderr


async def in_python(checker, operation, **arguments):
    assert (result := await checker.run(operation, **arguments)).status != "unavailable", result.text()


async def over_mcp(client, operation, **arguments):
    if operation == "design_run":
        operation, arguments = "ui_workflow_run", arguments | {"operation": "run"}
    result = await client.call_tool(operation, arguments)
    assert not result.is_error and "unavailable" not in result.content[0].text, result.content[0].text


async def in_studio(http, operation, **arguments):
    """As its forms do it: a check is kept as a run, with screenshots."""
    order = {"operation": operation, "arguments": arguments | {"record": True} if operation == "check" else arguments}
    (await http.post("api/jobs", json=order)).raise_for_status()
    while (job := (await http.get("api/state")).json()["jobs"][-1])["running"]:
        await asyncio.sleep(0.03)
    assert not job["error"], job["error"]


class Interfaces:
    def __init__(self, calls):
        self._calls = calls

    def jobs(self, operation, arguments):
        """`arguments` may be a function, to give each call new ones."""
        given = arguments if callable(arguments) else lambda: arguments
        return {
            name: lambda call=call: call(operation, **given())
            for name, call in self._calls.items()
            if name != "Studio" or operation in IN_STUDIO
        }


@contextlib.asynccontextmanager
async def opened():
    """In the working directory and with the environment's settings. All but the command line stay warm."""
    server = StdioServerParameters(command=UIPROOF, args=["mcp"], env=dict(os.environ), cwd=Path.cwd())
    with subprocess.Popen([UIPROOF, "studio"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as studio:
        try:
            async with (
                uiproof.Checker() as checker,
                Client(server) as client,
                httpx2.AsyncClient(base_url=studio.stdout.readline().strip(), trust_env=False) as http,
            ):
                warm = {"Python": (in_python, checker), "MCP": (over_mcp, client), "Studio": (in_studio, http)}
                yield Interfaces(
                    {"CLI": command_line} | {name: functools.partial(*each) for name, each in warm.items()}
                )
        finally:
            studio.send_signal(signal.SIGINT)
