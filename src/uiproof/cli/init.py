"""`uiproof init`."""

from argparse import Namespace
from pathlib import Path

from uiproof import settings
from uiproof.cli.hook import HOOK_FILES
from uiproof.errors import InputError
from uiproof.verdict import SCHEMA_VERSION, to_json
from uiproof.workflows.hook.setup import files_for, program
from uiproof.workspace import trust
from uiproof.workspace.edits import unified_diff
from uiproof.workspace.snapshot import Snapshot, display_name
from uiproof.workspace.stored import write_whole

APPROVALS = {
    "claude": "Start a new Claude Code session, and approve the uiproof server when it asks.",
    "codex": "Start Codex, trust this folder, and trust the new hooks in /hooks. Until then it skips them silently.",
    "cursor": "Start a new Cursor chat, and approve the uiproof server when it asks.",
}


def run(arguments: Namespace) -> int:
    agent, folder = arguments.agent, Path.cwd()
    if folder == Path.home():
        raise InputError(
            "Run this in a project. In your home folder it would change the agent's settings for all of them."
        )
    files = files_for(agent, HOOK_FILES[agent], folder)
    patch = unified_diff({path: Snapshot().read(path) for path in files}, files).decode(errors="replace")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path.resolve(), content)
    chosen, steps = settings.load(), [APPROVALS[agent]] * bool(files)
    if chosen.url and not trust.holds(trust.file_subject(chosen)):
        steps.insert(0, f"Read `start` in {settings.FILE_NAME}, and run `uiproof trust`.")
    if files and program() != ["uiproof"]:
        steps.append(
            "The files name uiproof by its path on this machine. To share them, install it as a tool and edit that."
        )
    if arguments.format == "json":
        changed = [display_name(path) for path in files]
        print(to_json({"schema_version": SCHEMA_VERSION, "changed": changed, "patch": patch, "next": steps}))
    else:
        print("\n".join([patch or f"Nothing to change: {agent} is set up.", *steps]))
    return 0
