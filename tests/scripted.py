"""A scripted model behind a real HTTP server, speaking three services' protocols."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from conftest import page

KEY = "sk-planted-7f3a9c1e5b2d4086"
BROKEN = page(
    '<h1>Orders</h1><p id="total">Loading</p><p class="note">Prices include tax.</p><button id="add">Add</button>\n'
    '<script src="app.js"></script>'
)
SCRIPT = """let items = 2;
const show = () => (document.getElementById("totl").textContent = `${items} items`);
document.getElementById("add").onclick = () => { items += 1; show(); };
show();
"""
SITE = {"site/index.html": BROKEN, "site/app.js": SCRIPT}


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def edit(path, old_text, new_text):
    return call("edit_file", path=path, old_text=old_text, new_text=new_text)


def bash(command):
    return call("bash", command=command)


DONE = call("mark_complete", summary="Mended.")
MEND = edit("app.js", "totl", "total")


@dataclass
class Failure:
    status: int
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


class Script:
    """Each reply is prose, a list of calls, a Failure, or a function of the request. The last one repeats."""

    def __init__(self, serve, *replies):
        self.replies = list(replies)
        self.requests, self.keys = [], []
        routes = {"/v1/chat/completions": _chat, "/v1/messages": _messages, "/v1/responses": _responses}
        self.server = serve({path: self._route(shape) for path, shape in routes.items()})
        self.url = f"{self.server.url}/v1"

    def results(self):
        """What the tools told the model, as the last chat request has it."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    def _route(self, shape):
        def answer(handler, closing):
            body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
            self.requests.append(body)
            self.keys.append(handler.headers.get("Authorization") or handler.headers.get("X-Api-Key"))
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            reply = reply(body) if callable(reply) else reply
            status, headers, kind = 200, {}, "application/json"
            if isinstance(reply, Failure):
                status, headers = reply.status, reply.headers
                text = json.dumps({"error": {"message": f"UPSTREAM-WORDS about {self.keys[-1]} at {self.url}"}})
            elif isinstance(reply, bytes):
                text = reply.decode()
            else:
                prose, calls = (reply, []) if isinstance(reply, str) else ("", reply)
                calls = [(f"c{len(self.requests)}x{number}", each) for number, each in enumerate(calls)]
                kind, text = shape(prose, calls, body)
            handler.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                handler.send_header(name, value)
            handler.end_headers()
            handler.wfile.write(text.encode())

        return answer


def _arguments(each):
    return each["arguments"] if isinstance(each["arguments"], str) else json.dumps(each["arguments"])


def _events(events):
    return "text/event-stream", "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


def _chat(prose, calls, body):
    tool_calls = [
        {"id": key, "type": "function", "function": {"name": each["tool"], "arguments": _arguments(each)}}
        for key, each in calls
    ]
    message = {"role": "assistant", "content": prose or None, "tool_calls": tool_calls or None}
    if thought := "".join(each.get("thought", "") for _, each in calls):
        message["reasoning_content"] = thought
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    head = {"id": "r", "object": "chat.completion", "created": 1, "model": "scripted"}
    return "application/json", json.dumps(head | {"choices": [choice], "usage": usage})


def _messages(prose, calls, body):
    uses = [{"type": "tool_use", "id": key, "name": each["tool"], "input": each["arguments"]} for key, each in calls]
    blocks, reason = uses or [{"type": "text", "text": prose}], "tool_use" if uses else "end_turn"
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "scripted", "usage": usage}
    if not body.get("stream"):
        return "application/json", json.dumps(message | {"content": blocks, "stop_reason": reason})
    events = [{"type": "message_start", "message": message | {"content": []}}]
    for index, block in enumerate(blocks):
        start = block | ({"input": {}} if uses else {"text": ""})
        delta = {"type": "text_delta", "text": prose}
        if uses:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    return _events(
        [*events, {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}, {"type": "message_stop"}]
    )


def _responses(prose, calls, body):
    items = [
        {
            "type": "function_call",
            "id": f"fc_{key}",
            "name": each["tool"],
            "call_id": key,
            "arguments": _arguments(each),
        }
        for key, each in calls
    ]
    said = [{"type": "output_text", "text": prose, "annotations": []}]
    items = items or [{"type": "message", "role": "assistant", "id": "m", "status": "completed", "content": said}]
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response = {
        "id": "r",
        "object": "response",
        "created_at": 1,
        "model": "scripted",
        "status": "completed",
        "usage": usage,
    }
    if not body.get("stream"):
        return "application/json", json.dumps(response | {"output": items})
    done = [{"type": "response.output_item.done", "item": item} for item in items]
    return _events(
        [
            {"type": "response.created", "response": {"id": "r"}},
            *done,
            {"type": "response.completed", "response": response},
        ]
    )


def files_in(folder="site"):
    return {path.as_posix(): path.read_bytes().decode() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def holding(text, *folders):
    """The files under these folders that hold the text."""
    files = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]
