"""A throw-away home for one Codex process: its settings, its login and its images."""

import asyncio
import json
import os
from collections.abc import Sequence
from pathlib import Path

from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Image
from uiproof.system import system
from uiproof.workspace.stored import write_whole

KEY_VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY")
NETWORK_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")
# Whatever would give the model a tool that is not ours, retry unseen, or call home.
SWITCHED_OFF = (
    *("analytics.enabled", "feedback.enabled", "check_for_update_on_startup", "agents.enabled"),
    *("include_environment_context", "include_permissions_instructions"),
    *("skills.include_instructions", "skills.bundled.enabled", "tools.experimental_request_user_input.enabled"),
)
FEATURES_OFF = (
    *("api_key_model_discovery", "apps", "browser_use", "code_mode_host", "computer_use", "daemon_auto_start"),
    *("daemon_updates", "enable_request_compression", "goals", "hooks", "image_generation", "multi_agent", "plugins"),
    *("remote_plugin", "shell_snapshot", "shell_tool", "skill_search", "sleep_tool", "tool_suggest"),
    *("unbounded_connection_retries", "unified_exec", "view_image"),
)
# Most of Codex's models would otherwise reach tools only through JavaScript, and have a patch tool besides.
PLAIN_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "supports_search_tool": False,
    "experimental_supported_tools": [],
}


class CodexHome:
    def __init__(self, folder: Path, base_url: str | None, given_key: str | None = None) -> None:
        try:
            from codex_cli_bin import bundled_codex_path
        except ImportError:
            raise ModelError("misconfigured", detail="Install uiproof with its extra `codex`.") from None
        self.binary = os.fspath(bundled_codex_path())
        self.environment = {name: value for name, value in os.environ.items() if name.upper() in NETWORK_VARIABLES}
        self.environment |= system.BARE_ENVIRONMENT
        self.environment |= {"CODEX_HOME": os.fspath(folder), "HOME": os.fspath(folder), "RUST_LOG": "off"}
        self._folder = folder
        self._login = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "auth.json").resolve()
        self._provider: dict[str, object] = {"name": "uiproof", "request_max_retries": 0, "stream_max_retries": 0}
        key = given_key or next(filter(None, map(os.environ.get, KEY_VARIABLES)), None)
        # The login goes to OpenAI alone, never to another endpoint.
        if not base_url and not given_key and self._login.is_file():
            (folder / "auth.json").symlink_to(self._login)
            self._provider["requires_openai_auth"] = True
        elif key or base_url:
            self._provider |= {"base_url": base_url or "https://api.openai.com/v1", "env_key": "UIPROOF_KEY"}
            self.environment["UIPROOF_KEY"] = key or "none"
        else:
            raise ModelError("misconfigured", detail="run `codex login`, or set OPENAI_API_KEY.")

    def command(self, catalog: bytes) -> list[str]:
        (self._folder / "models.json").write_bytes(catalog)
        settings: dict[str, object] = {
            **dict.fromkeys([*SWITCHED_OFF, *(f"features.{name}" for name in FEATURES_OFF)], False),
            **{f"model_providers.uiproof.{name}": value for name, value in self._provider.items()},
            "model_provider": "uiproof",
            "model_catalog_json": "models.json",
            "project_doc_max_bytes": 0,
            "web_search": "disabled",
        }
        lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items()]
        (self._folder / "config.toml").write_text("".join(lines), encoding="utf-8")
        return [self.binary, "app-server"]

    def stage(self, images: Sequence[Image]) -> list[Path]:
        """Their paths within this folder: Codex shows the model each path as it is given."""
        (self._folder / "input-images").mkdir()
        paths = [Path("input-images", f"{number}{image.suffix}") for number, image in enumerate(images, 1)]
        for path, image in zip(paths, images, strict=True):
            (self._folder / path).write_bytes(image.content)
        return paths

    def hand_back_login(self) -> None:
        """A refreshed login makes the old one void, so it must not vanish with this folder."""
        own = self._folder / "auth.json"
        if own.is_file() and not own.is_symlink() and self._provider.get("requires_openai_auth"):
            write_whole(self._login, own.read_bytes())


async def plain_catalog(home: CodexHome) -> bytes:
    process = await asyncio.create_subprocess_exec(
        *(home.binary, "debug", "models", "--bundled"),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env=home.environment,
    )
    printed, _ = await process.communicate()
    if process.returncode:
        raise ModelError("misconfigured", detail="the Codex program does not start on this machine.")
    return json.dumps({"models": [model | PLAIN_TOOLS for model in json.loads(printed)["models"]]}).encode()
