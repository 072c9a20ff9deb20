"""The MCP server, through the official client."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import psutil
import pytest
from conftest import page, write
from mcp import MCPError, StdioServerParameters
from mcp.client import Client
from mcp.client.streamable_http import streamable_http_client
from scripted import DONE, MEND, SITE, edit

from uiproof.errors import UnavailableError
from uiproof.judge.checker import Judge
from uiproof.mcp.server import build_server
from uiproof.operations import Check

COMMAND = [sys.executable, "-m", "uiproof", "mcp", "--offline"]


def talk(conversation, *flags, folder="."):
    async def work():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], *flags], env=dict(os.environ), cwd=folder
        )
        async with Client(server) as client:

            async def say(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return ("ERROR " if result.is_error else "") + result.content[0].text

            await conversation(client, say)

    asyncio.run(work())


def browsers():
    (server,) = [child for child in psutil.Process().children() if "mcp" in child.cmdline()]
    return [child.pid for child in server.children() if "--remote-debugging-pipe" in child.cmdline()]


def test_an_agent_checks_repairs_and_compares_on_one_browser():
    write(SITE | {name.replace("site", "old"): text for name, text in SITE.items()})

    async def conversation(client, say):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["check", "compare", "fix", "build", "answer", "resume"]
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 5000
        plain = await client.call_tool("check", {"targets": ["site"]})
        assert (len(plain.content), "error JS_ERROR site/app.js:2:" in plain.content[0].text) == (1, True)
        browser = browsers()
        pictured = await client.call_tool("check", {"targets": ["site"], "screenshots": True})
        assert [block.type for block in pictured.content] == ["text", "text", "image", "text", "image"]
        request = await say("fix", targets=["site"])
        assert "mark_complete(summary)" in request
        request = await say("answer", request=request.split()[-1], calls=[DONE])
        assert "EMPTY_DIFF" in request
        assert "fixed (2 rounds" in await say("answer", request=request.split()[-1], calls=[MEND, DONE])
        assert await say("compare", before="old", after="site") == "site/index.html: passed"
        assert (len(browser), browsers()) == (1, browser)

    talk(conversation)


def test_the_server_keeps_to_its_folder_and_leaves_the_users_choices_to_the_user(project):
    reaching = page('<p>Inside</p><script src="../private.js"></script>')
    write(
        {
            "outside.html": page("<p>Outside"),
            "private.js": "throw 'private-words'",
            "work/a.html": reaching,
            "work/.b/c.html": reaching,
        }
    )
    Path("work/link.html").symlink_to(project / "outside.html")

    async def conversation(client, say):
        for target in (
            "../outside.html",
            str(project / "outside.html"),
            "link.html",
            (project / "outside.html").as_uri(),
            ".b",
            "http://host.invalid/",
        ):
            assert "out of reach" in await say("check", targets=[target])
        assert "out of reach" in await say("fix", targets=[".."])
        assert "out of reach" in await say("compare", before="../outside.html", after="a.html")
        assert "RESOURCE_FAILED" in await say("check", targets=["a.html"])
        for name in ("may_change", "model", "base_url"):
            assert await say("fix", targets=["a.html"], **{name: "x"}) == f'ERROR fix takes no "{name}".'
        assert "ERROR Expected `array`" in await say("check", targets="a.html")
        with pytest.raises(MCPError, match="no tool") as refusal:
            await say("chek")
        assert refusal.value.code == -32602

    talk(conversation, folder="work")


def test_the_user_names_what_may_change_when_starting_the_server():
    write({"a.html": page('<p class="promo">Summer sale</p><p>Boots</p>')})

    async def conversation(client, say):
        request = await say("fix", targets=["a.html"], task="Say winter")
        assert "a.html: fixed" in await say(
            "answer", request=request.split()[-1], calls=[edit("a.html", "Summer", "Winter"), DONE]
        )

    talk(conversation, "--may-change", ".promo")


def test_a_cancelled_call_clears_up_and_a_fault_of_the_machine_is_the_tools_error(monkeypatch):
    began, cleared = asyncio.Event(), []

    async def run(operation, judge, host):
        if began.is_set():
            raise UnavailableError("QUEUE_UNAVAILABLE", "The database failed.", "Start it.")
        try:
            began.set()
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            cleared.append(operation.targets)

    async def work():
        async with Client(build_server(Judge(), ()), mode="legacy") as client:
            call = asyncio.create_task(client.call_tool("check", {"targets": ["site"]}))
            await began.wait()
            call.cancel()
            await asyncio.wait([call])
            return await client.call_tool("check", {"targets": ["site"]})

    monkeypatch.setattr(Check, "run", run)
    result = asyncio.run(work())
    assert (result.is_error, result.content[0].text) == (True, "The database failed. Start it.")
    assert cleared == [["site"]]


def test_a_signal_ends_the_server_and_leaves_nothing(project):
    write(SITE)
    (scratch := project / ".scratch").mkdir()
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = {"initialize": client, "tools/call": {"name": "check", "arguments": {"targets": ["site"]}}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(COMMAND, env=os.environ | {"TMPDIR": str(scratch)}, **pipes) as server:
        for method, parameters in requests.items():
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
        assert list(scratch.iterdir())
        server.terminate()
        assert (server.wait(20), list(scratch.iterdir())) == (130, [])


def test_http_needs_the_token():
    write(SITE)

    async def conversation(url, token):
        async with httpx2.AsyncClient(trust_env=False) as http:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert (await http.post(url, json={}, headers=headers)).status_code == 401
            http.headers["Authorization"] = f"Bearer {token}"
            assert (await http.post(url, json={}, headers={"Origin": "http://site.invalid"})).status_code == 403
            async with Client(streamable_http_client(url, http_client=http)) as client:
                assert "JS_ERROR" in (await client.call_tool("check", {"targets": ["site"]})).content[0].text

    with subprocess.Popen([*COMMAND, "--http", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/mcp", server.stderr.readline())[0]
            asyncio.run(conversation(url, server.stderr.readline().split()[-1]))
        finally:
            server.terminate()
