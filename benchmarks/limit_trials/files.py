"""The size and nesting of files."""

import json
import subprocess

from limit_trials.kit import CHECK, GIB, MIB, PAGE, nested, padded_file, put, run, trial

SETTINGS = "`uiproof.toml`, `uiproof-workspace.toml`"
OTHERS = "Other JSON, a `.gitignore`, a font, a command's stdin, a line of a replay"
REPLAY = ["fix", "index.html", "--task", "Greet", "--model", "replay:r.jsonl"]
SCENARIOS = [*CHECK, "--scenarios", "s.json"]
INIT = ["init", "--agent", "claude"]


def nested_file(name, file, form, command):
    trial("Nesting in JSON or TOML", f"{name}, nesting", None, 100_000, "(?i)deep|recursion|nest")(
        lambda depth: run(*command, stdin=put(file, form % nested(depth)))
    )


padded_file(SETTINGS, "settings", "uiproof.toml", "", CHECK, MIB - 1)
padded_file(SETTINGS, "workspace", "uiproof-workspace.toml", "format_version = 1", ["component", "list"], MIB - 1)
padded_file(OTHERS, ".gitignore", ".gitignore", "", ["check", "."], 31 * MIB)
padded_file(
    OTHERS,
    "scenarios",
    "s.json",
    json.dumps({"pages": [{"route": "", "required_text": ["Hello"]}]}),
    SCENARIOS,
    31 * MIB,
)
padded_file(OTHERS, "storage state", "s.json", "{}", [*CHECK, "--storage-state", "s.json"], None)
padded_file(
    OTHERS, "plan", "p.json", "{}", ["build", "A shop", "--out", "out", "--plan", "p.json", "--model", "caller"], None
)
padded_file(OTHERS, "replay", "r.jsonl", "", REPLAY, None)
padded_file(OTHERS, "answer", "stdin", "[]", ["answer", "run.1"], None)
padded_file(OTHERS, "agent's settings", ".claude/settings.json", "{}", INIT, 31 * MIB)
padded_file(OTHERS, "design manifest", "uiproof-design.json", "{}", ["design", "list"], None)
padded_file("A page's size", "page", "index.html", f"{PAGE}<!--", CHECK, 31 * MIB)
padded_file("A page's size", "page in a folder", "index.html", f"{PAGE}<!--", ["check", "."], 31 * MIB)
nested_file("settings", "uiproof.toml", "routes = %s", CHECK)
nested_file("scenarios", "s.json", '{"pages": %s}', SCENARIOS)
nested_file("replay", "r.jsonl", '{"x": %s}', REPLAY)
nested_file("answer", "stdin", '{"tool": "bash", "arguments": {"x": %s}}', ["answer", "run.1"])
nested_file("agent's settings", ".claude/settings.json", '{"x": %s}', INIT)
nested_file("workspace", "uiproof-workspace.toml", "allow = %s", ["component", "list"])
nested_file("design manifest", "uiproof-design.json", '{"x": %s}', ["design", "list"])


@trial("Nesting of folders", "depth", 240, 1500, "deep")
def folder_nesting(depth):
    subprocess.run(["mkdir", "-p", "a/" * depth], check=True)
    return run("check", ".")


@trial("A page's size", "slow to parse, bytes", 31 * MIB, None, None)
def slow_page(size):
    put("index.html", PAGE, size)
    return run(*CHECK, "--timeout", 60)


@trial("A script or a stylesheet", "bytes", 127 * MIB, GIB, "a.js is larger than the limit of 128 MiB")
def script_bytes(size):
    put("a.js", "", size)
    put("index.html", f'{PAGE}<script src="a.js"></script>')
    return run(*CHECK)


@trial("Another file that a page loads", "video, bytes", 31 * MIB, GIB, None)
def video_bytes(size):
    put("a.mp4", "", size)
    put("index.html", f'{PAGE}<video src="a.mp4" width="200"></video>')
    return run(*CHECK)
