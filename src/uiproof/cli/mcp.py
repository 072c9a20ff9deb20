"""`uiproof mcp`."""

import asyncio
from argparse import Namespace

from uiproof import settings
from uiproof.cli.operate import judge_for
from uiproof.mcp.server import build_server
from uiproof.mcp.transports import serve_http, serve_stdio


def run(arguments: Namespace) -> int:
    judge = judge_for(arguments)
    given = {name: getattr(arguments, name) for name in (*settings.MODELLING, *settings.QUEUEING)}
    # With no model named anywhere, the agent at the other end is the model.
    if not (arguments.model or judge.settings.model or "model" in judge.settings.guarded):
        given["model"] = "caller"
    judge.settings = settings.overridden(judge.settings, **given)
    server = build_server(judge, tuple(arguments.may_change or ()))
    asyncio.run(serve_stdio(server) if arguments.http is None else serve_http(server, arguments.http))
    return 0
