"""`codex`: one reply from the Codex app-server, which is left no tool and no file of its own."""

import asyncio
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from uiproof import __version__
from uiproof.agent.failures import Category, ModelError, category_of, too_long
from uiproof.agent.messages import LONGEST_REPLY, REQUEST_SECONDS, Reply, Request, ToolCall, Usage
from uiproof.agent.providers.codex_home import CodexHome, plain_catalog
from uiproof.scratch import scratch_folder

PREFIX = "codex-app-server-"
_REFUSED = re.compile(
    r"\b(?:status|http|code|error)\w*\W{1,4}40[13]\b|unauthori[sz]ed|forbidden|invalid.api.key|sign in again", re.I
)
_STATUS = re.compile(r"(?:httpStatusCode\W+|status:? )([45]\d\d)\b")
# By `codexErrorInfo`. What is not here is taken for a passing fault of the service.
_CATEGORIES: dict[Category, str] = {
    "rate-limited": "rateLimitExceeded",
    "out-of-quota": "LimitExceeded|sessionBudgetExceeded",
    "not-found": "modelNotFound",
    "bad-request": "badRequest|contextWindowExceeded|Policy|inferenceHookDenied",
    "unreachable": "ConnectionFailed",
}

Json = dict[str, Any]


class Codex:
    """Each request gets a process of its own, which is ended at the first reply: the loop is ours, not Codex's."""

    def __init__(self, model: str | None, base_url: str | None, key: str | None = None) -> None:
        self._model = model
        self._base_url, self._key = base_url, key
        self._catalog: bytes | None = None

    async def ask(self, request: Request) -> Reply:
        with scratch_folder("codex") as folder:
            home = CodexHome(folder, self._base_url, self._key)
            self._catalog = self._catalog or await plain_catalog(home)
            process = await asyncio.create_subprocess_exec(
                *home.command(self._catalog),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                cwd=folder,
                env=home.environment,
                limit=LONGEST_REPLY,
            )
            try:
                async with asyncio.timeout(REQUEST_SECONDS):
                    return await self._exchange(_Connection(process), home, request)
            except (TimeoutError, ConnectionError) as error:
                raise ModelError("unreachable", evidence=type(error).__name__, prefix=PREFIX) from None
            finally:
                if process.returncode is None:
                    process.kill()
                await process.communicate()
                home.hand_back_login()

    async def close(self) -> None:
        """Nothing outlives a request."""

    async def _exchange(self, connection: "_Connection", home: CodexHome, request: Request) -> Reply:
        client = {"name": "uiproof", "version": __version__}
        await connection.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        connection.send({"method": "initialized"})
        tools = [
            {"type": "function", "name": tool.name, "description": tool.description, "inputSchema": tool.schema}
            for tool in request.tools
        ]
        started = await connection.call(
            "thread/start",
            model=self._model,
            baseInstructions=request.instructions,
            dynamicTools=tools,
            environments=[],
            ephemeral=True,
            approvalPolicy="never",
            sandbox="read-only",
            # These show every call of a reply at once, malformed ones too.
            experimentalRawEvents=True,
        )
        thread = started["thread"]["id"]
        if request.turns:
            await connection.call("thread/inject_items", threadId=thread, items=list(_history(request)))
        text = {"type": "text", "text": "Go on." if request.turns else request.prompt}
        images = [{"type": "localImage", "path": os.fspath(path)} for path in home.stage(request.images)]
        turn = (await connection.call("turn/start", threadId=thread, input=[text, *images]))["turn"]["id"]
        return await _read_reply(connection, turn)


class _Connection:
    """JSON-RPC, a message a line."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        self._early: list[Json] = []

    def send(self, message: Json) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")

    async def call(self, method: str, **parameters: object) -> Json:
        self.send({"id": method, "method": method, "params": parameters})
        while (message := await self._read()).get("id") != method:
            self._early.append(message)
        if "error" in message:
            raise failure(message["error"])
        return dict(message["result"])

    async def event(self) -> Json:
        return self._early.pop(0) if self._early else await self._read()

    async def _read(self) -> Json:
        try:
            line = await self._output.readline()
        except ValueError:
            raise too_long() from None
        if not line:
            raise ConnectionError
        return dict(json.loads(line))


async def _read_reply(connection: _Connection, turn: str) -> Reply:
    reply = Reply()
    while True:
        event = await connection.event()
        method, about = event.get("method"), event.get("params") or {}
        if method == "turn/completed":
            if error := about["turn"].get("error"):
                raise failure(error)
            return reply
        if about.get("turnId") != turn:
            continue
        if method == "error":
            raise failure(about["error"])
        if method == "rawResponse/completed":
            usage = about.get("usage") or {}
            reply.usage = Usage(usage.get("inputTokens", 0), usage.get("outputTokens", 0))
            return reply
        item = about["item"] if method == "rawResponseItem/completed" else {}
        if item.get("type") == "function_call":
            reply.calls.append(ToolCall.parsed(item["name"], item["arguments"], item["call_id"]))
        elif item.get("role") == "assistant":
            reply.text += "".join(part.get("text", "") for part in item["content"])


def _history(request: Request) -> Iterator[Json]:
    def message(role: str, text: str) -> Json:
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    yield message("user", request.prompt)
    for turn in request.turns:
        if turn.reply.text:
            yield message("assistant", turn.reply.text)
        if not turn.reply.calls:
            yield message("user", turn.results[0])
        for call, result in zip(turn.reply.calls, turn.results, strict=False):
            arguments = json.dumps(call.sound_arguments, ensure_ascii=False)
            yield {"type": "function_call", "name": call.tool, "call_id": call.id, "arguments": arguments}
            yield {"type": "function_call_output", "call_id": call.id, "output": result}


def failure(error: Json) -> ModelError:
    """Codex may file a refused key under `other`, with the status only in the text."""
    evidence = json.dumps(error)
    if _REFUSED.search(evidence):
        category: Category = "unauthorized"
    elif status := _STATUS.search(evidence):
        category = category_of(int(status[1]))
    else:
        kind = json.dumps(error.get("codexErrorInfo"))
        category = next((each for each, names in _CATEGORIES.items() if re.search(names, kind)), "server-error")
    return ModelError(category, evidence=evidence, prefix=PREFIX)
