"""The files that put the gate into a coding agent, merged with those that are there."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from uiproof.errors import InputError
from uiproof.settings import FILE_NAME
from uiproof.workspace.apps import App
from uiproof.workspace.snapshot import display_name, read_given

TEXTS = Path(__file__).with_name("texts")
START_SECONDS, STOP_SECONDS = 60, 600
NOT_RUN = json.dumps({"systemMessage": "uiproof did not run, so this work is unverified. Is it installed?"})
# Where each framework's dev server is told its port, and its script.
STARTS = {
    "react-scripts": "npm start",
    "@angular/core": "npm start -- --port {port}",
    "gatsby": "npm run develop -- --port {port}",
    "@vue/cli-service": "npm run serve -- --port {port}",
}

Document = MutableMapping[str, Any]


def program() -> list[str]:
    """By its name, unless it is only in a virtual environment, which an agent's shell need not have activated."""
    script, found = Path(sys.executable).with_name("uiproof"), shutil.which("uiproof")
    if found and (Path(found).parent != script.parent or sys.prefix == sys.base_prefix):
        return ["uiproof"]
    return [str(script)] if script.exists() else [sys.executable, "-m", "uiproof"]


def files_for(agent: str, hook_file: str, folder: Path) -> dict[Path, bytes]:
    """Those that must change. An entry or a file of ours that is there already is the user's, and stays."""
    skill = folder / (".claude" if agent == "claude" else ".agents") / "skills/uiproof/SKILL.md"
    wanted = {folder / FILE_NAME: _settings(folder), skill: (TEXTS / "skill.md").read_bytes()}
    files = {path: content for path, content in wanted.items() if not path.exists()}
    servers = {"claude": ".mcp.json", "codex": ".codex/config.toml", "cursor": ".cursor/mcp.json"}[agent]
    for name, add in ((hook_file, _add_hooks), (servers, _add_server)):
        files |= _merged(folder / name, agent, add)
    return files


def _settings(folder: Path) -> bytes:
    text = (TEXTS / "uiproof.toml").read_text(encoding="utf-8")
    if framework := App(folder).server_framework():
        text += (
            f'start = "{STARTS.get(framework, "npm run dev -- --port {port}")}"\nurl = "http://localhost:{{port}}"\n'
        )
    return text.encode()


def _add_hooks(document: Document, agent: str) -> None:
    command, hooks = shlex.join([*program(), "hook", agent]), document.setdefault("hooks", {})
    for event, seconds in (("SessionStart", START_SECONDS), ("Stop", STOP_SECONDS)):
        entry: dict[str, object]
        if agent == "cursor":
            document.setdefault("version", 1)
            # Cursor would drop a conversation's sixth block without a word. `max_blocks` is the limit.
            unlimited = {"loop_limit": None} if event == "Stop" else {}
            event, entry = event[0].lower() + event[1:], {"command": command, "timeout": seconds, **unlimited}
        else:
            # We always exit with 0, so anything else means that we never ran.
            said = f" || echo {shlex.quote(NOT_RUN)}" * (event == "Stop")
            entry = {"hooks": [{"type": "command", "command": command + said, "timeout": seconds}]}
        if not re.search(rf"uiproof\S* hook {agent}", json.dumps(hooks.setdefault(event, []))):
            hooks[event].append(entry)


def _add_server(document: Document, agent: str) -> None:
    command, *arguments = program()
    server: dict[str, object] = {"command": command, "args": [*arguments, "mcp"]}
    if agent == "codex":
        server["tool_timeout_sec"] = STOP_SECONDS
        servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    else:
        servers = document.setdefault("mcpServers", {})
    servers.setdefault("uiproof", server)


def _merged(path: Path, agent: str, add: Callable[[Document, str], None]) -> Mapping[Path, bytes]:
    is_toml = path.suffix == ".toml"
    try:
        old = read_given(path).decode("utf-8-sig") if os.path.lexists(path) else ""
        before, document = (tomlkit.parse(old) if is_toml else json.loads(old.strip() or "{}") for _ in range(2))
        add(document, agent)
    except (OSError, ValueError, RecursionError, TOMLKitError) as error:
        raise InputError(f"Cannot read {display_name(path)}, so nothing was changed: {error}") from None
    except (AttributeError, TypeError):
        raise InputError(
            f"{display_name(path)} is not in the form that {agent} reads, so nothing was changed."
        ) from None
    if document == before:
        return {}
    indent = found[1] if (found := re.search(r'^([ \t]+)"', old, re.MULTILINE)) else 2
    new = tomlkit.dumps(document) if is_toml else json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
    return {path: re.sub(r"\r?\n", "\r\n" if "\r\n" in old else "\n", new).encode()}
