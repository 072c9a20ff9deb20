"""`uiproof studio`."""

import asyncio
import mimetypes
import secrets
from argparse import Namespace

from uiproof.cli.operate import judge_for
from uiproof.listening import listen, serve
from uiproof.studio.api import Api
from uiproof.studio.guard import guarded


def run(arguments: Namespace) -> int:
    judge, listener, token = judge_for(arguments), listen(arguments.port), secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    # Windows's registry often calls these plain text, and no browser runs a module of that type.
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(kind, suffix)

    async def work() -> None:
        async with judge:
            api = Api(judge)
            print(f"http://127.0.0.1:{port}/{token}/", flush=True)
            try:
                await serve(guarded(api.app(), token, port), listener, lifespan=False)
            finally:
                await api.jobs.close()
                await api.preview.close()

    asyncio.run(work())
    return 0
