"""Tries the limits of docs/limits.md through the real command, just below each and far past it.

python benchmarks/limits.py [WORD...]     only the trials whose name has one of the words

Memory is the peak proportional set size of the whole process tree, the browser included. A trial is stopped at
1.5 GiB or 120 s. The exit code is 1 if any is stopped, prints a traceback, or does not end as it should.
"""

import contextlib
import http.client
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from pages import shop
from PIL import Image, ImageDraw
from vite_app import ViteApp

KIB, MIB, GIB = 2**10, 2**20, 2**30
MOST_MEMORY, MOST_SECONDS = 1.5 * GIB, 120
# Whatever needs more than this to refuse a file of 1 GiB has read too much of it.
MOST_MEMORY_TO_REFUSE = 600 * MIB
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PAGE = '<!doctype html><meta name="viewport" content="width=device-width"><title>T</title><p>Hello</p>'
SCENARIO = {"steps": [{"action": "expect", "text": "Hello"}]}
CHECK = ["check", "index.html", "--offline"]
BUILD = ["build", "--out", "out", "--model", "caller"]
COMPONENT = "<template><p>Hello</p></template>"
DISCOVER = ["design", "discover", "--source", "prototype-home-7ec17c"]
TRIALS = []


def trial(name, below, past, refusal):
    """The function writes an input of a given size into the working folder, and returns the command's arguments."""
    return lambda make: TRIALS.append((name, make, below, past, refusal)) or make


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


def padded_file(name, file, text, command, below, refusal="limit of"):
    trial(name, below, GIB, refusal)(lambda size: put(file, text, size) and command)


def nested_file(name, file, form, command):
    trial(name, None, 100_000, "(?i)deep|recursion|nest")(lambda depth: put(file, form % nested(depth)) and command)


padded_file("page, bytes", "index.html", f"{PAGE}<!--", CHECK, 31 * MIB)
padded_file("page in a folder, bytes", "index.html", f"{PAGE}<!--", ["check", "."], 31 * MIB)
padded_file("settings, bytes", "uiproof.toml", "", CHECK, MIB - 1)
padded_file(".gitignore, bytes", ".gitignore", "", ["check", "."], 31 * MIB)
padded_file(
    "scenarios, bytes",
    "s.json",
    json.dumps({"pages": [{"route": "", "required_text": ["Hello"]}]}),
    [*CHECK, "--scenarios", "s.json"],
    31 * MIB,
)
padded_file("storage state, bytes", "s.json", "{}", [*CHECK, "--storage-state", "s.json"], None)
padded_file("plan, bytes", "p.json", "{}", [*BUILD, "A shop", "--plan", "p.json"], None)
padded_file("replay, bytes", "r.jsonl", "", ["fix", "index.html", "--task", "Greet", "--model", "replay:r.jsonl"], None)
padded_file("answer, bytes", "stdin", "[]", ["answer", "run.1"], None)
padded_file("agent's settings, bytes", ".claude/settings.json", "{}", ["init", "--agent", "claude"], 31 * MIB)
padded_file("brief, bytes", "brief.md", "A shop", [*BUILD, "brief.md"], 20_000, "20,000 characters")
padded_file("component file, bytes", "A.vue", COMPONENT, ["component", "check", "A.vue"], 256 * KIB)
nested_file("settings, nesting", "uiproof.toml", "routes = %s", CHECK)
nested_file("scenarios, nesting", "s.json", '{"pages": %s}', [*CHECK, "--scenarios", "s.json"])
nested_file(
    "replay, nesting", "r.jsonl", '{"x": %s}', ["fix", "index.html", "--task", "Greet", "--model", "replay:r.jsonl"]
)
nested_file("answer, nesting", "stdin", '{"tool": "bash", "arguments": {"x": %s}}', ["answer", "run.1"])
nested_file("agent's settings, nesting", ".claude/settings.json", '{"x": %s}', ["init", "--agent", "claude"])
nested_file("workspace settings, nesting", "uiproof-workspace.toml", "allow = %s", ["component", "list"])
nested_file("design manifest, nesting", "uiproof-design.json", '{"x": %s}', ["design", "list"])
padded_file("workspace settings, bytes", "uiproof-workspace.toml", "format_version = 1", ["component", "list"], MIB - 1)
padded_file("design manifest, bytes", "uiproof-design.json", "{}", ["design", "list"], None)


@trial("page that is slow to parse, bytes", 31 * MIB, None, None)
def slow_page(size):
    return put("index.html", PAGE, size) and [*CHECK, "--timeout", "60"]


@trial("page, elements", 5000, 50_000, None)
def page_elements(count):
    return put("index.html", shop(count)) and [*CHECK, "--timeout", "60"]


@trial("page, nested tags", 400, 100_000, None)
def page_nested_tags(depth):
    return put("index.html", PAGE + "<div>" * depth + "Deep") and CHECK


@trial("page, nested elements of a script", 400, 1500, None)
def page_nested_elements(depth):
    grow = (
        f"let at = document.body; for (let n = 0; n < {depth}; n++) at = at.appendChild(document.createElement('div'))"
    )
    return put("index.html", f"{PAGE}<script>{grow}; at.append('Deep')</script>") and CHECK


@trial("page's script, bytes", 31 * MIB, GIB, None)
def script_bytes(size):
    put("a.js", "", size)
    return put("index.html", f'{PAGE}<script src="a.js"></script>') and CHECK


@trial("page's video, bytes", 31 * MIB, GIB, None)
def video_bytes(size):
    put("a.mp4", "", size)
    return put("index.html", f'{PAGE}<video src="a.mp4" width="200"></video>') and CHECK


@trial("dialogs", 30, 10**6, "30 dialogs")
def dialogs(count):
    return put("index.html", f"{PAGE}<script>for (let n = 0; n < {count}; n++) alert(n)</script>") and CHECK


@trial("reloads", 6, 10**6, "8 times")
def reloads(count):
    again = f"if ((sessionStorage.n = Number(sessionStorage.n ?? 0) + 1) <= {count}) location.reload()"
    return put("index.html", f"{PAGE}<script>{again}</script>") and CHECK


@trial("requests", 500, 20_000, None)
def requests(count):
    ask = f"(async () => {{ for (let n = 0; n < {count}; n++) await fetch('index.html?' + n) }})()"
    return put("index.html", f"{PAGE}<script>{ask}</script>") and CHECK


@trial("requests before a missing image", 4000, 6000, "gone.png")
def requests_before_a_missing_image(count):
    fifty = "Promise.all(Array.from({ length: 50 }, () => fetch('a.txt').then((answer) => answer.text())))"
    last = "document.body.insertAdjacentHTML('beforeend', '<img alt=Gone src=gone.png>')"
    put("a.txt", "A")
    put(
        "index.html",
        f"{PAGE}<script>(async () => {{ for (let n = 0; n < {count}; n += 50) await {fifty}; {last} }})()</script>",
    )
    return [*CHECK, "--timeout", "100", "--viewport", "1440x900"]


@trial("chained requests before an error", 10, 100, "JS_ERROR")
def chained_requests(count):
    chain = f"for (let n = 0; n < {count}; n++) await (await fetch('index.html')).text(); null.rows"
    return put("index.html", f"{PAGE}<script>(async () => {{ {chain} }})()</script>") and CHECK


@trial("busy script, turns", 10**7, 10**15, "PAGE_UNRESPONSIVE")
def busy_script(turns):
    return put("index.html", f"{PAGE}<script>for (let n = 0; n < {turns}; n++);</script>") and CHECK


@trial("viewport, pixels a side", 8000, 99_999, "200 to 8000")
def viewport(side):
    return [*CHECK, "--viewport", f"{side}x{side}"]


for flag, most in (("timeout", 3600), ("jobs", 64)):
    trial(f"--{flag}", most, 10**9, f"<= {most}")(lambda value, flag=flag: [*CHECK, f"--{flag}", str(value)])
for flag, most in (("max-rounds", 1000), ("workers", 256)):
    trial(f"--{flag}", None, 10**9, f"<= {most}")(
        lambda value, flag=flag: ["fix", "index.html", f"--{flag}", str(value)]
    )


@trial("folders, nesting", 100, 1500, "deep")
def folder_nesting(depth):
    subprocess.run(["mkdir", "-p", "a/" * depth], check=True)
    return ["check", "."]


@trial("scenarios, count", 20, 100_000, "<= 200")
def scenario_count(count):
    scenarios = [{"name": f"Number {number}", **SCENARIO} for number in range(count)]
    return [*CHECK, "--scenarios", put("s.json", json.dumps({"scenarios": scenarios}))]


@trial("scenario, steps", 60, 100_000, "<= 60")
def scenario_steps(count):
    scenario = {"name": "Long", "steps": SCENARIO["steps"] * count}
    return [*CHECK, "--scenarios", put("s.json", json.dumps({"scenarios": [scenario]}))]


def vite_app():
    ViteApp(Path.cwd()).put(COMPONENT)
    put("index.html", PAGE + Path("index.html").read_text())
    return ["check", "."]


@trial("app, files", 49_900, 150_000, "50,000 files")
def app_files(count):
    for number in range(count):
        put(f"notes/{number // 1000}/{number}.dat", "")
    return vite_app()


@trial("app's package.json, bytes", 31 * MIB, GIB, "limit of")
def package_bytes(size):
    return vite_app() and put("package.json", '{"type": "module"}', size) and ["check", "."]


@trial("app's package.json, nesting", None, 100_000, "(?i)deep|recursion")
def package_nesting(depth):
    return vite_app() and put("package.json", f'{{"x": {nested(depth)}}}') and ["check", "."]


@trial("app's page, bytes", None, GIB, "limit of")
def app_page_bytes(size):
    return vite_app() and ["check", put("more/page.html", PAGE, size)]


@trial("reference, bytes", 6 * MIB, GIB, "6 MiB")
def reference_bytes(size):
    return [*BUILD, "A shop", "--reference", picture("a.png", 800, 600, size)]


@trial("reference, pixels a side", 5000, 20_000, "25,000,000 pixels")
def reference_pixels(side):
    return [*BUILD, "A shop", "--reference", picture("a.png", side, side)]


@trial("reference 64 wide, height", 390_000, 10**7, "25,000,000 pixels")
def narrow_reference(height):
    return [*BUILD, "A shop", "--reference", picture("a.png", 64, height)]


@trial("references, count", 4, 1000, "limit is 4")
def reference_count(count):
    return [*BUILD, "A shop", *["--reference", picture("a.png", 800, 600)] * count]


@trial("references, bytes in all", 18 * MIB, 24 * MIB, "18 MiB")
def reference_total(size):
    return [*BUILD, "A shop", *["--reference", picture("a.png", 800, 600, size // 4)] * 4]


@trial("component --source, bytes", 256 * KIB, GIB, "limit of")
def component_source(size):
    put("uiproof-workspace.toml", "format_version = 1")
    return ["component", "create", "Card", "--type", "atomic", "--source", put("A.vue", COMPONENT, size)]


@trial("component schema, nesting", 28, 100_000, "32 deep")
def schema_nesting(depth):
    schema = f'{{"mocks": {{"rows": {{"default": {nested(depth)}}}}}}}'
    return ["component", "check", put("A.vue", COMPONENT), "--no-render", "--schema", put("s.json", schema)]


@trial("component template, nesting", 100, 20_000, "(?i)deep|stack")
def template_nesting(depth):
    return ["component", "check", put("A.vue", f"<template>{'<div>' * depth}Hello{'</div>' * depth}</template>")]


def design_project():
    shutil.copytree(EXAMPLES / "design", ".", dirs_exist_ok=True)
    return DISCOVER


def design_pages(count):
    alike = {"title": "Page", "description": "", "applicationPath": "game/page.html"}
    return json.dumps([{"pageId": f"p{number}", **alike} for number in range(count)])


@trial("design pages, count", 100, 100_000, "100")
def declared_pages(count):
    return design_project() and put("game/ui-pages.json", design_pages(count)) and DISCOVER


@trial("design --pages, count", 100, 100_000, r"\b100\b(?!,)")
def given_pages(count):
    return [*design_project(), "--pages", put("pages.json", design_pages(count))]


@trial("design pages, bytes", 31 * MIB, GIB, "limit of")
def design_pages_bytes(size):
    return design_project() and put("game/ui-pages.json", design_pages(100), size) and DISCOVER


@trial("design image, pixels a side", 5000, 20_000, "25,000,000 pixels")
def design_image(side):
    return design_project() and ["design", "add", picture("a.png", side, side), "--kind", "sprite"]


@trial("design font, bytes", 31 * MIB, GIB, "limit of")
def design_font(size):
    design_project()
    from fontTools.ttLib import TTFont

    font = TTFont("assets/fonts/fredoka.woff2")
    font.flavor = None
    font.save("a.ttf")
    os.truncate("a.ttf", size)
    return ["design", "add", "a.ttf", "--kind", "font"]


def model_that_sends(message, padding=0):
    """`fix` with a model on loopback that gives this reply. The tools' results are kept in `heard`."""
    heard = Path("heard").resolve()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]
            heard.write_text(last["content"][-150:] if last["role"] == "tool" else "")
            # The command is run once.
            said = {"content": "Hm."} if last["role"] == "tool" else message
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **said}}
            reply = json.dumps(
                {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
            )
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(reply.encode())
                for _ in range(padding // MIB):
                    self.wfile.write(b" " * MIB)

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = ["--model", "openai-chat:m", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
    return [
        "fix",
        "index.html",
        "--offline",
        "--task",
        "Greet",
        "--max-rounds",
        "2",
        "--max-tokens",
        "99999999",
        *model,
    ]


def model_that_runs(command):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return model_that_sends({"tool_calls": [{"id": "1", "type": "function", "function": function}]})


trial("model's reply, bytes", 63 * MIB, 2 * GIB, "limit of")(lambda size: model_that_sends({"content": "Hm."}, size))
trial("bash, characters", 30_000, 10**7, "30000 char")(lambda size: model_that_runs("echo done".ljust(size)))
trial("bash, seconds", 18, 1000, "20 s")(lambda seconds: model_that_runs(f"sleep {seconds}; echo done"))
trial("bash, output", 11_000, GIB, "cut at")(lambda size: model_that_runs(f"yes | head -c {size}"))
trial("bash, bytes written", 100 * MIB, 2 * GIB, "(?i)space|large|MiB")(
    lambda size: model_that_runs(f"head -c {size} /dev/zero > big.txt && echo done; rm big.txt")
)


def studio_that_is_sent(path, size):
    printed, heard, done = (Path(name).resolve() for name in (".printed", "heard", ".done"))

    def send():
        while not (printed.exists() and (found := re.search(r":(\d+)(/\S+)/\n", printed.read_text()))):
            time.sleep(0.1)
        connection = http.client.HTTPConnection("127.0.0.1", int(found[1]))
        with contextlib.suppress(ConnectionError):
            connection.request("POST", found[2] + path, [b"{}".ljust(MIB), *[b" " * MIB] * (size // MIB - 1)])
        heard.write_bytes(connection.getresponse().read()[:200])
        done.touch()

    threading.Thread(target=send, daemon=True).start()
    return ["studio"]


trial("Studio's request, bytes", 2 * MIB, GIB, "2 MiB")(
    lambda size: studio_that_is_sent("/api/do/list_components", size)
)
trial("Studio's upload, bytes", 6 * MIB, GIB, "6 MiB")(lambda size: studio_that_is_sent("/api/uploads", size))


def watched(arguments):
    """Seconds, peak bytes, the exit code or why it was stopped, and what it printed."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "ANTHROPIC_"))}
    given = Path("stdin") if Path("stdin").exists() else Path(os.devnull)
    with given.open("rb") as stdin, Path(".printed").open("w+b") as output:
        start, peak, stopped = time.perf_counter(), 0, None
        process = psutil.Popen(
            [sys.executable, "-m", "uiproof", *arguments],
            stdin=stdin,
            stdout=output,
            stderr=output,
            env=own | {"XDG_STATE_HOME": str(Path(".state").resolve())},
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in tree))
                if peak > MOST_MEMORY or time.perf_counter() - start > MOST_SECONDS:
                    stopped = "out of memory" if peak > MOST_MEMORY else "out of time"
                    for each in tree:
                        with contextlib.suppress(psutil.Error):
                            each.kill()
            if Path(".done").exists():
                Path(".done").unlink()
                process.terminate()
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        output.seek(0)
        heard = Path("heard").read_text() if Path("heard").exists() else ""
        return seconds, peak, stopped or process.returncode, heard or output.read(MIB).decode(errors="replace")


def fault_in(ending, peak, printed, refusal, *, is_past):
    if isinstance(ending, str):
        return ending
    if "Traceback" in printed:
        return "traceback"
    if not is_past:
        return "refused" if ending in (2, 3) or "ERR_" in printed else None
    if not refusal:
        return None
    if not re.search(refusal, printed):
        return "cause not named"
    return "read too much" if ending == 2 and peak > MOST_MEMORY_TO_REFUSE else None


def main(words):
    faults = 0
    print("| Trial | Size | Seconds | MiB | Exit | Fault | Message |\n|---|---|---|---|---|---|---|")
    for name, make, below, past, refusal in TRIALS:
        for size in filter(None, (below, past)) if not words or any(word in name for word in words) else ():
            folder = tempfile.mkdtemp()
            with contextlib.chdir(folder):
                put(".git/HEAD", "")
                put("index.html", PAGE)
                seconds, peak, ending, printed = watched(make(size))
            # shutil.rmtree recurses, and the deepest folders are beyond it.
            subprocess.run(["rm", "-rf", folder], check=True)
            fault = fault_in(ending, peak, printed, refusal, is_past=size == past)
            faults += bool(fault)
            message = " ".join((printed.splitlines()[-1] if fault == "traceback" else printed).split())[:170]
            print(
                f"| {name} | {size:,} | {seconds:.1f} | {peak / MIB:.0f} | {ending} | {fault or ''} | {message} |",
                flush=True,
            )
    print(f"{faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
