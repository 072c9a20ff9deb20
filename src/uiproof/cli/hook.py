"""`uiproof hook AGENT`: each agent's protocol for its start and stop hooks. It always exits with 0."""

import gc
import json
import os
import sys

from uiproof.workflows.hook.worktree import Worktree, began_in, is_settled, nearest_with, session_folder

HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "cursor": ".cursor/hooks.json"}
PASS_ON = "Tell the user the following in your own words, then stop. Edit nothing for it.\n"


def answer(agent: str) -> None:
    event: dict[str, object] = {}
    try:
        event |= json.loads(sys.stdin.buffer.read())
        reply = _reply(agent, event)
    # An agent takes a crash for leave to stop, and tells nobody.
    except Exception as error:
        notice = f"uiproof's hook failed, so this work is unverified. No code is at fault. {error!r:.300}"
        print(notice, file=sys.stderr)
        # With no record to rely on, only Cursor's own count keeps its follow-ups from going on for ever.
        can_follow_up = event.get("loop_count") == 0 and event.get("status") == "completed"
        reply = {"followup_message": PASS_ON + notice} if can_follow_up else {"systemMessage": notice}
    print(json.dumps(reply), flush=True)


def _reply(agent: str, event: dict[str, object]) -> dict[str, str]:
    session = str(event.get("conversation_id") or event.get("session_id") or "")
    name = str(event.get("hook_event_name", "stop")).lower()
    project = _project(agent, event, session if name == "stop" else None)
    if agent == "claude" and "cursor_version" in event:
        # Cursor runs Claude Code's hooks as well as its own.
        if _has_hook(project, "cursor"):
            return {}
        agent = "cursor"
    if name not in ("sessionstart", "stop"):
        return {}
    folder = session_folder(session, project)
    tree = Worktree(project)
    if name == "stop" and is_settled(folder, tree):
        return {}
    gc.enable()
    from uiproof.workflows.hook.record import Record

    record = Record(folder, tree)
    if name == "sessionstart":
        record.begin(session)
        return {}
    state, turn = record.state, str(event.get("turn_id") or event.get("prompt_id") or "")
    # Cursor's turn was broken off, so the next stop follows a prompt of the user's and none of ours.
    if event.get("status", "completed") != "completed":
        state.blocks, state.passing_on = [], False
        record.save()
        return {}
    if state.passing_on:
        record.settle(tree.fingerprint())
        return {}
    # The user has spoken since the last block, and may have asked for anything.
    if turn != state.turn and not event.get("stop_hook_active"):
        state.blocks = []
    state.turn = turn
    from uiproof.workflows.hook.gate import decide, unverified

    try:
        decision = decide(record, tree)
    except Exception as error:
        decision = unverified(f"{error!r:.300}")
    if decision.block:
        return (
            {"followup_message": decision.block}
            if agent == "cursor"
            else {"decision": "block", "reason": decision.block}
        )
    if not decision.notice:
        return {}
    print(decision.notice, file=sys.stderr)
    if agent != "cursor":
        return {"systemMessage": decision.notice}
    # Cursor shows the user nothing of a hook, so only the agent can tell them.
    state.passing_on = True
    record.save()
    return {"followup_message": PASS_ON + decision.notice}


def _project(agent: str, event: dict[str, object], session: str | None) -> str:
    """Where the hook is set up. An agent may have moved to another folder, or into a worktree."""
    roots = event.get("workspace_roots")
    given = os.environ.get("CLAUDE_PROJECT_DIR") or (roots[0] if isinstance(roots, list) and roots else None)
    here = os.path.realpath(str(event.get("cwd") or given or os.getcwd()))
    marked = nearest_with(HOOK_FILES[agent], here) or given or nearest_with("uiproof.toml", here)
    began, repository = session and began_in(session), nearest_with(".git", here)
    if not marked and began and (not repository or (here + os.sep).startswith(began + os.sep)):
        return began
    return os.path.realpath(marked or repository or here)


def _has_hook(project: str, agent: str) -> bool:
    try:
        with open(os.path.join(project, HOOK_FILES[agent]), "rb") as file:
            return f"hook {agent}".encode() in file.read()
    except OSError:
        return False
