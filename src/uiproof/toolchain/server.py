"""Starts an app's own server, waits for it, and stops it."""

import asyncio
import contextlib
import http.client
import socket
import ssl
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from uiproof.errors import UnavailableError
from uiproof.toolchain import install
from uiproof.toolchain.messages import explained, require_packages
from uiproof.toolchain.workplace import SCRIPTS, Workplace
from uiproof.verdict import quote, shorten
from uiproof.workspace.apps import PORT
from uiproof.workspace.built import Built, Fault
from uiproof.workspace.fence import port_of
from uiproof.workspace.tree import Tree

START_SECONDS = 180
POLL_SECONDS = 0.05
LARGEST_BODY = 64 * 2**20
# The relay, then the user's own command.
_RELAYED = '"$1" "$2" "$3" "$4" "$5" & eval "$6"'


@contextlib.asynccontextmanager
async def serving(tree: Tree, place: Workplace) -> AsyncIterator[Built]:
    app = tree.app
    assert app.start and app.url
    start, url = app.start, app.url
    if PORT in url:
        free = str(_free_port())
        start, url = start.replace(PORT, free), url.replace(PORT, free)
    parts, built = urlsplit(url), Built(app.folder, tree.sources, url=url)
    host, port = parts.hostname or "", port_of(url)
    if not place.confined and await asyncio.to_thread(fetch, url) is not None:
        if place.folder != app.folder or not is_served_from(app.folder, url):
            message = f"A program that does not run in this project already answers at {url}."
            raise UnavailableError("START_FAILED", message, f"Stop it, or write {PORT} in `start` and `url`.")
        yield built
        return
    async with contextlib.AsyncExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command: list[str] | str = start
        shared: list[int] = []
        if sys.platform != "win32" and place.confined:
            from uiproof.toolchain.relay import relayed

            outer, listener = await stack.enter_async_context(relayed())
            shared.append(listener)
            relay = map(str, (install.node(), SCRIPTS / "relay.mjs", *shared, host, port))
            command = ["/bin/sh", "-c", _RELAYED, "sh", *relay, start]
            built.url = parts._replace(netloc=f"{host if host != '::1' else 'localhost'}:{outer}").geturl()
        process = await stack.enter_async_context(place.running(command, log, *shared, PORT=str(port)))
        deadline = asyncio.get_running_loop().time() + START_SECONDS
        while await asyncio.to_thread(fetch, built.url or url) is None:
            if process.returncode is not None or asyncio.get_running_loop().time() > deadline:
                log.seek(0)
                built.faults = [
                    _fault(tree, built, place.plain(log.read().decode(errors="replace")), process.returncode)
                ]
                break
            await asyncio.sleep(POLL_SECONDS)
        yield built


def fetch(url: str) -> bytes | None:
    """The body of any answer from a server on this machine. A dev server compiles a page before it answers."""
    parts = urlsplit(url)
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=START_SECONDS, context=ssl.create_default_context())
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=START_SECONDS)
    )
    try:
        connection.request("GET", parts._replace(scheme="", netloc="", fragment="").geturl() or "/")
        return connection.getresponse().read(LARGEST_BODY)
    except (OSError, ValueError, http.client.HTTPException):
        return None
    finally:
        connection.close()


def _fault(tree: Tree, built: Built, printed: str, status: int | None) -> Fault:
    """Raises, unless the command has blamed a place in the source."""
    app, last = tree.app, printed[-3000:]
    require_packages(app, [name for name in app.missing_packages() if name in last])
    paragraphs = [each for each in last.split("\n\n") if each.strip()]
    for index, paragraph in enumerate(paragraphs if status else []):
        if "error" in paragraph.lower() and (fault := explained(Fault("\n\n".join(paragraphs[index:])), built)).line:
            return fault
    ending = f"did not answer at {app.url} in {START_SECONDS} s" if status is None else f"ended with {status}"
    message = f"{quote(app.start or '', 80)} {ending}. It printed: {shorten(last[-300:], 300) or 'nothing'}"
    raise UnavailableError("START_FAILED", message, "Run the command yourself, and check `start` and `url`.")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_served_from(folder: Path, url: str) -> bool:
    """Whether the server is the developer's own, for this project. Any other would earn it a false pass."""
    import psutil

    port = port_of(url)
    for process in psutil.process_iter(["cwd"]):
        with contextlib.suppress(psutil.Error):
            inside = process.info["cwd"] and Path(process.info["cwd"]).is_relative_to(folder)
            sockets = process.net_connections() if inside else []
            if any(each.status == psutil.CONN_LISTEN and each.laddr.port == port for each in sockets):
                return True
    return False
