"""A conversation with a scripted model, and its tools."""

import contextlib
import itertools
import json
import time

import loopback
from scripted import DONE, Failure, Script, bash, call, edit

from limit_trials.kit import GIB, MIB, NEVER, PAGE, put, run, trial

BROKEN = f"{PAGE}<script>document.titel.length</script>"
MEND = [edit("index.html", "titel", "title"), DONE]
READ = call("read_file", path="index.html")
ROUNDS, COPY = "Rounds for a page", "Files in the copy, beside the page's own"


def model(*replies):
    """The script, and the flags that name it."""
    script = Script(loopback.start, *replies)
    return script, ["--model", "openai-chat:m", "--base-url", script.url]


def fixing(*replies, target="index.html", flags=()):
    """The script, and what `fix` printed."""
    put("index.html", BROKEN)
    script, named = model(*replies)
    return script, run("fix", target, "--offline", *named, *flags)


def after(count, reply, **more):
    """The page is mended once a reply has been given so many times."""
    script, printed = fixing(*[reply] * count, MEND, **more)
    return f"{len(script.requests)} requests. {printed}"


def told(*calls):
    """What the model hears of its calls."""
    return "\n".join(fixing(list(calls), MEND)[0].results())


trial(ROUNDS, "count", 59, 1000, "^60 requests(?s:.*)60 rounds", "^60 requests(?s:.*)fixed")(lambda n: after(n, [READ]))
trial(ROUNDS, "--max-rounds", 1000, 10**9, "<= 1000")(lambda n: after(0, [], flags=("--max-rounds", n)))


@trial("Tokens for a page", "count", 490_000, 10**9, "500,000 tokens", "fixed")
def tokens(count):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hm."}}
    usage = {"prompt_tokens": count, "completion_tokens": 1, "total_tokens": count + 1}
    head = {"id": "r", "object": "chat.completion", "created": 1, "model": "m"}
    return after(1, json.dumps(head | {"choices": [choice], "usage": usage}).encode())


trial("Rejections for one reason", "count", 3, 1000, "^4 requests(?s:.*)4 times", "fixed")(lambda n: after(n, [DONE]))
trial("Tool calls in a round", "count", 20, 10_000, "At most 20 calls")(lambda count: told(*[READ] * count))


@trial("History that is sent whole", "characters", 55_000, 2_500_000, r"trimmed: True, in 1?\d{5} ", "trimmed: False")
def history(size):
    script, _ = fixing(*[[call("write_file", path="a.js", content="/" * (size // 50))]] * 50, MEND)
    sent = json.dumps(script.requests[-1]["messages"])
    return f"trimmed: {'(trimmed)' in sent}, in {len(sent)} characters"


@trial("A request to the model", "seconds", 570, NEVER, "^2 requests(?s:.*)fixed", "^1 requests(?s:.*)fixed", waits=600)
def slow_reply(seconds):
    return after(1, lambda _: time.sleep(seconds) or MEND)


@trial("Tries of a request", "failures", 3, 1000, "^4 requests(?s:.*)MODEL_UNAVAILABLE", "fixed")
def tries(count):
    return after(count, Failure(503))


def five_pages(*replies):
    for name in "abcde":
        put(f"site/{name}.html", BROKEN)
    script, printed = fixing(*replies, mending, target="site", flags=("--jobs", 1))
    return f"{len(script.requests)} requests. {printed[printed.index('5 pages') :]}"


def mending(request):
    return [edit(request["messages"][1]["content"].partition(":")[0], "titel", "title"), DONE]


@trial("`Retry-After`", "seconds", 115, 10**6, "^1 requests(?s:.*)MODEL_UNAVAILABLE", "fixed", waits=120)
def retry_after(seconds):
    return after(1, Failure(503, {"Retry-After": str(seconds)}))


@trial("Failed requests in a row", "count", 2, 1000, "^12 requests.*5 unavailable", "^11 requests.*3 fixed")
def failed_requests(count):
    return five_pages(*[Failure(503)] * 4 * count)


@trial("A reply", "bytes", 63 * MIB, 2 * GIB, "MODEL_UNAVAILABLE.*64 MiB", "2 rounds was reached")
def long_reply(size):
    def answer(handler, _):
        handler.rfile.read(int(handler.headers["Content-Length"]))
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hm."}}
        reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
        handler.send_response(200)
        handler.send_header("Content-Type", "application/json")
        handler.end_headers()
        with contextlib.suppress(ConnectionError):
            handler.wfile.writelines([json.dumps(reply).encode(), *itertools.repeat(b" " * MIB, size // MIB)])

    named = ["--model", "openai-chat:m", "--base-url", loopback.start({"/chat/completions": answer}).url]
    return run("fix", put("index.html", BROKEN), "--offline", "--max-rounds", 2, *named)


def in_the_copy(*sizes):
    for number, size in enumerate(sizes):
        put(f"more/{number}.js", "", size)
    return told(bash("echo $(find . -name '*.js' | wc -l) files"))


trial(COPY, "count", 1990, 50_000, "^(1999|2000) files", "^1990 files")(lambda count: in_the_copy(*[1] * count))
trial(COPY, "bytes of one", MIB, GIB, "^1 files", "^2 files")(lambda size: in_the_copy(size, 1))
trial(COPY, "MiB in all", 15, 500, "^1[56] files", "^15 files")(lambda count: in_the_copy(*[MIB] * count))


def reading(text):
    put("a.js", text)
    return told(call("read_file", path="a.js"))[-200:]


trial("`read_file`", "characters", 22_000, MIB, "go on with start_line")(
    lambda n: reading(f"{'/' * 99}\n" * (n // 100))
)
trial("`read_file`", "characters of a line", 2000, MIB, "more characters")(lambda length: reading("/" * length))


@trial("`read_file`", "names", 200, 1900, "of 1900 files")
def listing(count):
    for number in range(count):
        put(f"more/{number}.js", "")
    return told(call("read_file", path="more"))[-200:]


trial("A `bash` command", "characters", 30_000, 10**7, "30000 char")(lambda size: told(bash("echo done".ljust(size))))
trial("Its time", "seconds", 18, NEVER, "20 s", "done", waits=20)(
    lambda seconds: told(bash(f"sleep {seconds}; echo done"))
)
trial("Its output", "bytes", 11_000, GIB, "cut at")(lambda size: told(bash(f"yes | head -c {size}"))[-200:])


@trial("Its memory", "MiB", 900, 4000, "memory exhausted", "done")
def bash_memory(size):
    return told(bash(f"head -c {size}M /dev/zero | tail -c {size}M >/dev/null && echo done"))


def writing(size, file):
    return told(bash(f"said=$(head -c {size} /dev/zero 2>&1 >{file} && echo done); rm {file}; echo $said"))


trial("Its files", "bytes in the copy", 120 * MIB, 2 * GIB, "No space", "done")(lambda size: writing(size, "big.txt"))
trial("Its files", "bytes in /tmp", 15 * MIB, 2 * GIB, "No space", "done")(lambda size: writing(size, "/tmp/big"))
