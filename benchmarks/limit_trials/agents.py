"""The stop hook, MCP and Studio."""

import contextlib
import http.client
import json
import time
from pathlib import Path

from scripted import call

from limit_trials.kit import GIB, MIB, NEVER, PAGE, begin, finish, image_server, over_mcp, put, run, studio, trial
from limit_trials.models import BROKEN, MEND, fixing

BLOCKS, REQUEST = "Blocks in a turn", "A request to Studio"
SHOWN = "A patch or a log that Studio shows"


def hook(name):
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(Path.cwd()), "stop_hook_active": True}
    return json.loads(run("hook", "claude", stdin=put(".git/event", json.dumps(event)), CLAUDE_PROJECT_DIR=""))


@trial("Judging", "seconds", 500, NEVER, "unverified.*540 s", "^{}$", waits=540)
def slow_verdict(seconds):
    put("uiproof.toml", "timeout = 3600")
    hook("SessionStart")
    ready = time.monotonic() + seconds
    put("index.html", f'{PAGE}<img alt="" src="{image_server(lambda: time.sleep(max(0, ready - time.monotonic())))}">')
    return str(hook("Stop"))


@trial(BLOCKS, "stops", 3, 4, "sent back 3 times", "Block 3 of 3")
def blocks(count):
    hook("SessionStart")
    put("index.html", BROKEN)
    return str([hook("Stop") for _ in range(count)][-1])


@trial(BLOCKS, "max_blocks", 4, 10**9, "<= 4")
def most_blocks(count):
    put("uiproof.toml", f"max_blocks = {count}")
    return run("check", "index.html")


@trial("The errors that it quotes", "long errors", 3, 60, r"^6\d{3} characters", r"^[0-5]?\d{3} characters")
def reason(count):
    hook("SessionStart")
    for number in range(count):
        put(f"{'deep/' * 100}{number}.html", f"{PAGE}<script>throw new Error('{number} {'long ' * 2000}')</script>")
    return f"{len(hook('Stop')['reason'])} characters"


@trial("An MCP token", "characters", 16, 1, "at least 16", "/mcp")
def token(length):
    process = begin("mcp", "--http", 0, UIPROOF_MCP_TOKEN="t" * length)
    said = process.stderr.readline()
    process.terminate()
    return said + finish(process)


@trial("Screenshots in a result", "pages", 2, 60, "^4 pictures, first of site/z", "^4 pictures, first of site/z")
def screenshots(count):
    for number in range(count - 1):
        put(f"site/{number}.html", PAGE)
    put("site/z.html", BROKEN)
    (content,) = over_mcp(("check", {"targets": ["site"], "screenshots": True}))
    return f"{sum(each.type == 'image' for each in content)} pictures, first of {content[1].text}"


def long_patch(size):
    """A line that is changed stands in the patch twice."""
    return put("index.html", f'{PAGE}\n<p style="width: 600px">Wide</p><!-- {"x" * (size // 2)} -->\n')


@trial("A patch in a result", "characters", 39_000, 10**7, "too long to show", "max-width")
def patch(size):
    arguments = {"targets": [long_patch(size)], "diff": True, "no_model": True}
    return over_mcp(("fix", arguments))[0][0].text.replace("xx", "")


def sent(path, size):
    """httpx gives up on an answer that comes before the whole request has gone."""
    with studio() as client:
        connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port)
        with contextlib.suppress(ConnectionError):
            connection.request(
                "POST", client.base_url.path + path, [b"{}".ljust(MIB), *[b" " * MIB] * (size // MIB - 1)]
            )
        answer = connection.getresponse()
        return f"{answer.status} {answer.read(200).decode()}"


trial(REQUEST, "bytes", 2 * MIB, GIB, "^413.*2 MiB")(lambda size: sent("api/do/list_components", size))
trial(REQUEST, "upload, bytes", 6 * MIB, GIB, "^413.*6 MiB", "^200")(lambda size: sent("api/uploads", size))


@trial("Studio's runs at once", "count", 8, 200, "^8 began, 192 got 409", "^8 began, 0 got")
def runs_at_once(count):
    put("uiproof.toml", "timeout = 600")
    put("index.html", f'{PAGE}<img alt="" src="{image_server(lambda: time.sleep(NEVER))}">')
    with studio() as client:
        order = {"operation": "check", "arguments": {"targets": ["index.html"]}}
        statuses = [client.post("api/jobs", json=order).status_code for _ in range(count)]
    return f"{statuses.count(200)} began, {statuses.count(409)} got 409"


@trial("Uploads that are kept", "count", 16, 200, "^16 kept, the last: True", "^16 kept, the last: True")
def uploads(count):
    with studio() as client:
        paths = [client.post("api/uploads", content=b"%d" % number).json()["path"] for number in range(count)]
    return f"{sum(Path(each).exists() for each in paths)} kept, the last: {Path(paths[-1]).exists()}"


def shown(part):
    with studio() as client:
        (folder,) = Path(".uiproof/runs").iterdir()
        return f"{len(client.get(f'api/runs/{folder.name}/0').json()[part])} characters"


@trial(SHOWN, "patch, characters", 190_000, 10**7, "^200000 ", r"^19\d{4} ")
def shown_patch(size):
    run("fix", long_patch(size), "--offline", "--no-model")
    return shown("patch")


@trial(SHOWN, "log, characters", 190_000, 10**7, "^200000 ", r"^19\d{4} ")
def shown_log(size):
    fixing([call("read_file", path="index.html", start_line="1".ljust(size))], MEND)
    return shown("transcript")
