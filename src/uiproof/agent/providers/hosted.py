"""Hosted models and compatible endpoints. Nothing is imported until a request is made, as that takes seconds."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from uiproof.agent.messages import Reply, Request

if TYPE_CHECKING:
    from uiproof.agent.providers.service import Service


class Hosted:
    def __init__(self, name: str, base_url: str | None, key: str | None) -> None:
        self._name = name
        self._base_url = base_url
        self._key = key
        self._service: Service | None = None

    async def ask(self, request: Request) -> Reply:
        # In a thread, so that no page's time limit runs out meanwhile.
        module = await asyncio.to_thread(importlib.import_module, "uiproof.agent.providers.service")
        self._service = self._service or module.Service(self._name, self._base_url, self._key)
        return await self._service.ask(request)

    async def close(self) -> None:
        if self._service:
            await self._service.close()
