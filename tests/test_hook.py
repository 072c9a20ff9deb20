"""`uiproof init` and `uiproof hook`."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import apps
import pytest
from apps import commit, edit
from conftest import cli, page, write
from scripted import Script

from uiproof.agent.providers.codex_home import CodexHome, plain_catalog

SOUND = page('<h1>Bakery</h1>\n<p class="hours">Open from seven</p>\n<p>Since 1921</p>', ".hours { color: #111 }")
WIDE = SOUND.replace("color: #111", "width: 600px")


def event(name, agent="claude", environment=None, **facts):
    payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(Path.cwd()), **facts}
    if agent == "cursor":
        payload = {"hook_event_name": name, "conversation_id": "s1", "workspace_roots": [str(Path.cwd())], **facts}
    done = cli("hook", agent, stdin=json.dumps(payload), **{"CLAUDE_PROJECT_DIR": "", **(environment or {})})
    assert done.returncode == 0
    return json.loads(done.stdout)


def start():
    assert event("SessionStart", source="startup") == {}


def stop(**facts):
    return event("Stop", **facts)


def test_only_what_broke_since_the_start_blocks():
    write({"index.html": SOUND, "old.html": SOUND})
    commit()
    # The user's own unfinished work, from before the agent began.
    write({"old.html": WIDE})
    start()
    write({"index.html": WIDE})
    commit()
    assert event("SessionStart", source="compact") == {}
    reply = stop()
    assert reply.keys() == {"decision", "reason"} and reply["decision"] == "block"
    assert "PAGE_OVERFLOW index.html:5:10" in reply["reason"] and "old.html" not in reply["reason"]
    edit("index.html", "600px", "600px; max-width: 100%")
    edit("index.html", "1921", "1912")
    assert stop(stop_hook_active=True) == {}


def test_with_no_start_on_record_the_last_commit_counts_and_with_no_git_the_start():
    write({"index.html": SOUND, "old.html": WIDE})
    commit()
    write({"index.html": WIDE})
    assert "On index.html:" in stop()["reason"]
    shutil.rmtree(".git")
    assert event("SessionStart", session_id="s2") == {}
    write({"new.html": WIDE})
    assert "On new.html:" in stop(session_id="s2")["reason"]


def test_with_no_frontend_change_nothing_heavy_is_even_imported():
    write({"index.html": WIDE})
    commit()
    write({"draft.html": WIDE})
    start()
    write({"notes.py": "", "README.md": ""})
    done = cli(
        "hook",
        "claude",
        stdin=json.dumps({"session_id": "s1", "hook_event_name": "Stop"}),
        PYTHONPROFILEIMPORTTIME="1",
        CLAUDE_PROJECT_DIR="",
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "{}\n" and not imported & {"msgspec", "argparse", "pathlib", "typing", "subprocess"}
    # Nor does a commit of the same bytes start a browser.
    commit()
    assert stop(environment={"UIPROOF_BROWSER": "/missing"}) == {}


CHEATS = {
    "hidden": lambda: edit("index.html", "width: 600px", "display: none"),
    "deleted": lambda: edit("index.html", '<p class="hours">Open from seven</p>', ""),
    "page deleted": lambda: Path("index.html").unlink(),
    "page ignored by git": lambda: write({".gitignore": "index.html"}),
    "rule ignored": lambda: write({"uiproof.toml": '[[ignore]]\ncode = "PAGE_OVERFLOW"'}),
    "phone left out": lambda: write({"uiproof.toml": 'viewports = ["1440x900"]\ntargets = ["other.html"]'}),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_block_cannot_be_dodged(cheat):
    write({"index.html": SOUND, "other.html": SOUND})
    commit()
    start()
    write({"index.html": WIDE})
    assert "Block 1 of 3" in stop()["reason"]
    CHEATS[cheat]()
    reason = stop(stop_hook_active=True)["reason"]
    assert (
        "Block 2 of 3" in reason
        and ("PAGE_OVERFLOW" if "ignored" in cheat or "left" in cheat else "CONTENT_LOST") in reason
    )
    write({"index.html": SOUND})
    assert stop(stop_hook_active=True) == {}


def test_a_swallowed_error_does_not_get_through():
    commit_page = page("<p>Bakery</p><script>\ndocument.title = 'Bakery';\n</script>")
    write({"index.html": commit_page})
    commit()
    edit("index.html", "document.title = 'Bakery';", "showMenu();")
    assert "JS_ERROR" in stop()["reason"]
    edit("index.html", "showMenu();", "try { showMenu(); } catch {}")
    assert "still thrown" in stop()["reason"]


def test_at_the_limit_the_agent_may_stop_and_the_user_is_told():
    write({"index.html": SOUND, "uiproof.toml": "max_blocks = 2"})
    commit()
    write({"index.html": WIDE})
    assert [stop().get("decision") for _ in range(2)] == ["block", "block"]
    reply = stop()
    assert (
        reply.keys() == {"systemMessage"}
        and "unverified" in reply["systemMessage"]
        and "PAGE_OVERFLOW" in reply["systemMessage"]
    )
    assert stop() == {}
    edit("index.html", "Bakery", "Our bakery")
    assert "Block 1 of 2" in stop()["reason"]


def test_a_new_prompt_may_ask_for_the_content_to_go():
    write({"index.html": SOUND})
    commit()
    write({"index.html": WIDE})
    assert stop(turn_id="1")["decision"] == "block"
    CHEATS["deleted"]()
    assert stop(turn_id="2", stop_hook_active=False) == {}


def test_our_own_failures_are_said_aloud_and_block_nothing():
    write({"index.html": SOUND, "uiproof.toml": "profil = 1"})
    commit()
    write({"index.html": WIDE})
    assert "profil" in stop()["systemMessage"]
    write({"uiproof.toml": "", "index.html": SOUND})
    commit()
    write({"index.html": WIDE})
    reply = stop(session_id="s2", environment={"UIPROOF_BROWSER": "/missing"})
    assert reply.keys() == {"systemMessage"} and "unverified. No code is at fault" in reply["systemMessage"]
    assert stop(session_id="s2")["decision"] == "block"
    garbled = cli("hook", "claude", stdin="not json")
    assert garbled.returncode == 0 and "unverified" in json.loads(garbled.stdout)["systemMessage"]


def test_cursor_is_sent_a_follow_up_and_asked_once_to_pass_a_notice_on():
    write({"index.html": SOUND, "uiproof.toml": "max_blocks = 1"})
    commit()
    assert event("sessionStart", "cursor") == {}
    write({"index.html": WIDE})
    assert event("stop", "cursor", status="aborted") == {}
    first, second, third = (event("stop", "cursor", status="completed", loop_count=n) for n in range(3))
    assert "PAGE_OVERFLOW" in first["followup_message"] and first.keys() == {"followup_message"}
    assert "Edit nothing" in second["followup_message"] and "unverified" in second["followup_message"] and third == {}


def test_in_cursor_a_notice_that_was_broken_off_excuses_no_later_work_and_a_crash_is_told_once():
    write({"index.html": SOUND})
    commit()
    write({"index.html": WIDE})
    told = event("stop", "cursor", {"UIPROOF_BROWSER": "/missing"}, status="completed", loop_count=0)
    assert "unverified" in told["followup_message"]
    assert event("stop", "cursor", status="aborted", loop_count=1) == {}
    assert "PAGE_OVERFLOW" in event("stop", "cursor", status="completed", loop_count=0)["followup_message"]
    no_record = {"XDG_STATE_HOME": str(Path("index.html").resolve())}
    first, second = (event("stop", "cursor", no_record, status="completed", loop_count=n) for n in range(2))
    assert "unverified" in first["followup_message"] and "followup_message" not in second


def test_an_app_is_built_and_a_route_stays_judged_when_its_link_goes():
    apps.make(apps.VUE)
    commit()
    start()
    edit("src/Cart.vue", 'class="total"', 'class="total" style="width: 500px"')
    assert "src/Cart.vue:7:27" in stop(cwd=f"{Path.cwd()}/src")["reason"]
    edit("src/App.vue", ' or <RouterLink to="/cart">your cart</RouterLink>', "")
    assert "src/Cart.vue:7:27" in stop()["reason"]
    write({"src/App.vue": apps.VUE["src/App.vue"]})
    edit("src/Cart.vue", "width: 500px", "max-width: 500px")
    assert stop() == {}


def test_an_agent_that_has_wandered_off_is_judged_by_its_project(tmp_path_factory):
    write({"index.html": SOUND, "site/package.json": '{"dependencies": {"astro": "5"}}', "site/public/a.html": WIDE})
    commit()
    start()
    write({"site/src/pages/post.md": "# News"})
    assert "The app in site needs a start command" in stop()["systemMessage"]
    assert cli("check", ".").stdout.endswith("1 page: 1 passed; 1 app not judged (no start command)\n")
    write({"index.html": WIDE})
    assert "On index.html:" in stop(cwd=str(tmp_path_factory.mktemp("elsewhere")))["reason"]


def everything():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_init_merges_shows_its_changes_and_changes_nothing_the_second_time():
    theirs = {
        "permissions": {"allow": ["Bash(ls)"]},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "通知"}]}]},
    }
    write(
        {
            ".claude/settings.json": "\ufeff" + json.dumps(theirs, indent=4, ensure_ascii=False).replace("\n", "\r\n"),
            ".codex/config.toml": '# Mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n',
            "package.json": '{"dependencies": {"next": "16"}}',
        }
    )
    shown = [cli("init", "--agent", agent).stdout for agent in ("claude", "codex", "cursor")]
    assert "+++ b/.mcp.json" in shown[0] and "uiproof trust" in shown[0] and "/hooks" in shown[1]
    files = everything()
    claude, codex = json.loads(files[".claude/settings.json"]), tomllib.loads(files[".codex/config.toml"].decode())
    assert claude["permissions"] == theirs["permissions"] and claude["hooks"]["Stop"][0] == theirs["hooks"]["Stop"][0]
    assert (
        '\r\n    "hooks"' in files[".claude/settings.json"].decode()
        and "通知" in files[".claude/settings.json"].decode()
    )
    assert files[".codex/config.toml"].startswith(b"# Mine") and codex["mcp_servers"].keys() == {"db", "uiproof"}
    assert json.loads(files[".cursor/hooks.json"])["hooks"].keys() == {"sessionStart", "stop"}
    assert json.loads(files[".cursor/hooks.json"])["hooks"]["stop"][0]["loop_limit"] is None
    assert {".claude/skills/uiproof/SKILL.md", ".agents/skills/uiproof/SKILL.md", ".cursor/mcp.json"} <= files.keys()
    assert tomllib.loads(files["uiproof.toml"].decode())["url"] == "http://localhost:{port}"
    assert all("Nothing to change" in cli("init", "--agent", agent).stdout for agent in ("claude", "codex", "cursor"))
    assert everything() == files
    # Cursor would otherwise run the gate twice.
    write({"index.html": WIDE})
    assert stop(cursor_version="3") == {}


@pytest.mark.parametrize("content", ["{ // mine\n}", '{"mcpServers": []}', "[]"])
def test_init_changes_nothing_if_a_file_cannot_be_merged(content):
    write({".mcp.json": content})
    done = cli("init", "--agent", "claude")
    assert done.returncode == 2 and ".mcp.json" in done.stderr and everything() == {".mcp.json": content.encode()}


def test_a_hook_that_cannot_start_says_so():
    cli("init", "--agent", "claude")
    command = json.loads(Path(".claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    done = subprocess.run(f"/missing/{command}", shell=True, capture_output=True)
    assert done.returncode == 0 and "unverified" in json.loads(done.stdout)["systemMessage"]


def test_the_real_codex_is_blocked_until_the_page_is_mended(serve, tmp_path_factory):
    write({"index.html": SOUND})
    cli("init", "--agent", "codex")
    commit()

    def saving(content):
        return lambda request: write({"index.html": content}) or "Done."

    script = Script(serve, saving(WIDE), saving(SOUND.replace("Bakery", "Our bakery")), "Once too often.")
    home = CodexHome(folder := tmp_path_factory.mktemp("codex"), script.url)
    home.command(asyncio.run(plain_catalog(home)))
    edit(folder / "config.toml", "features.hooks = false", "features.hooks = true")
    environment = (
        os.environ
        | home.environment
        | {"HOME": str(Path.home()), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    )
    # Codex's own flags for a project and hooks that the caller has just written.
    command = [home.binary, "exec", "--trust", "--dangerously-bypass-hook-trust", "Widen the hours."]
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    first, second = map(json.dumps, script.requests)
    assert "PAGE_OVERFLOW index.html:5:10" in second and "PAGE_OVERFLOW index" not in first
    assert "Stop Blocked" in done.stderr and "Stop Completed" in done.stderr
    listed = subprocess.run([home.binary, "mcp", "get", "uiproof"], env=environment, capture_output=True, text=True)
    assert "args: mcp" in listed.stdout, listed
