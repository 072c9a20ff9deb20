"""Which provider a model's name stands for. Each is imported only when it is chosen."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from uiproof.agent.messages import Provider
from uiproof.errors import InputError
from uiproof.runs.journal import Journal
from uiproof.runs.store import Run
from uiproof.settings import kind_of
from uiproof.verdict import shorten


@dataclass(frozen=True)
class ModelChoice:
    name: str
    base_url: str | None = None
    key: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.name not in ("caller", "codex") and not (self.kind and self.rest):
            raise InputError(
                f"{shorten(self.name, 60)!r} names no model. Write PROVIDER:NAME, as in anthropic:claude-sonnet-4-5 "
                "or openai-chat:qwen3, or else codex, caller or replay:FILE."
            )
        if self.kind == "replay" and not Path(self.rest).is_file():
            raise InputError(f"The replay {self.rest} does not exist.")
        if self.base_url and not _is_web_address(self.base_url):
            raise InputError("The base URL must start with http:// or https://, and name a host.")

    @property
    def kind(self) -> str:
        return kind_of(self.name)

    @property
    def rest(self) -> str:
        return self.name.partition(":")[2]

    @property
    def can_be_shared(self) -> bool:
        """Whether it is a service, which any worker can ask."""
        return self.kind not in ("caller", "replay")

    @property
    def uses_own_endpoint(self) -> bool:
        return bool(self.base_url) and self.can_be_shared

    @property
    def label(self) -> str:
        """For reports, which hold no path of the user's."""
        return f"{self.kind}:{Path(self.rest).name}" if self.kind == "replay" or self.rest[:1] == "/" else self.name

    def provider(self, run: Run, journal: Journal) -> Provider:
        if self.kind == "caller":
            from uiproof.agent.providers.caller import Caller

            return Caller(run, journal)
        if self.kind == "replay":
            from uiproof.agent.providers.replay import Replay

            return Replay(Path(self.rest))
        if self.kind == "codex":
            from uiproof.agent.providers.codex import Codex

            return Codex(self.rest or None, self.base_url, self.key)
        from uiproof.agent.providers.hosted import Hosted

        return Hosted(self.name, self.base_url, self.key)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
