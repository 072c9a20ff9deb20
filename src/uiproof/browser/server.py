"""Serves sites to the browser on loopback, each visit under a host name of its own."""

import contextlib
import mimetypes
import secrets
import shutil
import socket
import socketserver
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from uiproof.workspace.site import Site

DOMAIN = "uiproof.localhost"
IDLE_SECONDS = 5
# The browser holds a script or a stylesheet in memory several times over.
LARGEST_CODE = 128 * 2**20


@dataclass
class Mount:
    """One visit's view of a site. Its random host is a fresh origin, so no storage carries over, and the key too."""

    site: Site
    origin: str
    served: dict[str, bytes] = field(default_factory=dict)
    missed: set[str] = field(default_factory=set)
    # A Content-Security-Policy for every file.
    policy: str | None = None
    # How many seconds the browser may keep a file.
    lifetime: int = 600


class FileServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    # On Windows this would let two servers have one port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.port: int = self.server_address[1]
        self.mounts: dict[str, Mount] = {}
        # Python's own table: the system's differs between machines, and a wrong type stops a module.
        self.types = mimetypes.MimeTypes()
        self._closing = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @contextlib.contextmanager
    def mount(self, site: Site) -> Iterator[Mount]:
        host = f"{secrets.token_hex(8)}.{DOMAIN}:{self.port}"
        self.mounts[host] = Mount(site, f"http://{host}")
        try:
            yield self.mounts[host]
        finally:
            del self.mounts[host]

    def close(self) -> None:
        # serve_forever() would notice only at its next poll; a connection wakes the thread now.
        self._closing = True
        with socket.create_connection(("127.0.0.1", self.port)):
            self._thread.join()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """Browsers drop connections all the time."""

    def _serve(self) -> None:
        while not self._closing:
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: FileServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_one_request(self) -> None:
        # A finished visit's idle connections would otherwise each keep a thread.
        self.connection.settimeout(IDLE_SECONDS)
        super().handle_one_request()

    def do_GET(self) -> None:
        # A busy browser reads a large file slowly, and one that is cut short would be blamed on the page.
        self.connection.settimeout(None)
        mount = self.server.mounts.get(self.headers.get("Host", ""))
        if not mount:
            return self._begin(HTTPStatus.NOT_FOUND)
        url_path = self.path.partition("?")[0]
        site, name = mount.site, mount.site.file_for(url_path)
        if site.built and site.built.is_proxied(url_path):
            return self._begin(HTTPStatus.BAD_GATEWAY)
        if site.built and self.headers.get("Sec-Fetch-Mode") == "navigate" and site.read(name) is None:
            name = site.built.page_for(unquote(url_path)) or name
        kind = self.server.types.guess_type(f"/{name}")[0] or "application/octet-stream"
        if (content := site.read(name)) is not None:
            mount.served[name] = content
            policy = {"Content-Security-Policy": mount.policy} if mount.policy else {}
            self._begin(
                HTTPStatus.OK,
                len(content),
                {"Content-Type": kind, "Cache-Control": f"max-age={mount.lifetime}", **policy},
            )
            if self.command == "GET":
                self.wfile.write(content)
        elif path := site.path(name):
            if path.stat().st_size > LARGEST_CODE and self.headers.get("Sec-Fetch-Dest") in ("script", "style"):
                return self._begin(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
            with path.open("rb") as file:
                self._begin(HTTPStatus.OK, path.stat().st_size, {"Content-Type": kind})
                if self.command == "GET":
                    shutil.copyfileobj(file, self.wfile)
        elif site.path(f"{name}/index.html"):
            self._begin(HTTPStatus.FOUND, headers={"Location": f"{mount.origin}{url_path}/"})
        else:
            mount.missed.add(name)
            self._begin(HTTPStatus.NOT_FOUND)
        return None

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        """The browser's own record of requests is the one that counts."""

    def _begin(self, status: HTTPStatus, length: int = 0, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(length), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
