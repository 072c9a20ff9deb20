"""Holds the targets that a model names within one folder, and its URLs to this machine."""

import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from uiproof.errors import InputError
from uiproof.verdict import quote
from uiproof.workspace.snapshot import jailed_path, real_path

if TYPE_CHECKING:
    from uiproof.workspace.targets import Page

APage = TypeVar("APage", bound="Page | None")


@dataclass(frozen=True)
class Fence:
    """With no folder, it lets everything through."""

    folder: Path | None = None

    def admit(self, targets: Iterable[str]) -> None:
        for target in targets if self.folder else ():
            if not self._holds(target):
                raise InputError(
                    f"{quote(target, 100)} is out of reach. Name files within the folder where the server was started, "
                    "outside dot folders, or a URL on localhost."
                )

    def around(self, page: APage) -> APage:
        """The page, with nothing beyond the fence served for it."""
        from uiproof.workspace.targets import LocalPage

        return replace(page, fence=self.folder) if isinstance(page, LocalPage) else page

    def _holds(self, target: str) -> bool:
        assert self.folder
        if re.match(r"https?://", target, re.IGNORECASE):
            # A browser takes a backslash for a slash, and would find another host than urlsplit does.
            return "\\" not in target and on_this_machine(target)
        if "\0" in target or target.lower().startswith("file://"):
            return False
        return bool((path := real_path(target)) and jailed_path(self.folder, path))


def port_of(url: str) -> int:
    return urlsplit(url).port or (443 if url.lower().startswith("https") else 80)


def on_this_machine(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
