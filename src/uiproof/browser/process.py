"""Starts and ends one Chromium process."""

import asyncio
import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from uiproof.browser.cdp import Connection, TargetGoneError
from uiproof.browser.server import DOMAIN
from uiproof.errors import UnavailableError

START_LIMIT_SECONDS = 30
# A proxy whose name never resolves: whatever is sent through it fails before a socket opens.
DEAD_PROXY = "blocked.invalid"

FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--mute-audio",
    "--block-new-web-contents",
    "--force-color-profile=srgb",
    "--lang=en-US",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-dev-shm-usage",
    "--disable-gpu-compositing",
    "--disable-back-forward-cache",
    "--disable-backgrounding-occluded-windows",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    # Lazy images load at once, so that a broken or oversized one is seen wherever it is.
    "--blink-settings=lazyLoadEnabled=false,defaultTextEncodingName=utf-8",
    # Nothing may call home.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--no-pings",
    # A script parsed on another thread runs some time after its request ends, when the page already looks at rest.
    # The last three would give each page a new renderer or frame, with nothing compiled in it.
    "--disable-features=MediaRouter,OptimizationHints,Translate,AutofillServerCommunication,NetworkTimeServiceQuerying,"
    "PaintHolding,ScriptStreaming,ConsumeCodeCacheOffThread,"
    "OriginAgentClusterDefaultEnable,ProactivelySwapBrowsingInstance,RenderDocument",
    # UDP would pass by the proxy that seals a tab. The headless shell and full Chromium spell the switch differently.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
OWN_HOSTS = f"MAP *.{DOMAIN} 127.0.0.1"
NO_OTHER_HOSTS = "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*.*.*, EXCLUDE ::1"


class BrowserProcess:
    """Chromium exits when its pipe closes, so it cannot outlive us even if we are killed."""

    def __init__(self, executable: Path, *, offline: bool, logged_in: bool = False) -> None:
        self.connection = Connection()
        self.version = ""
        self._executable = executable
        self._profile = tempfile.TemporaryDirectory(prefix="uiproof-browser-", ignore_cleanup_errors=True)
        self._log = Path(self._profile.name, "stderr.log")
        self._socket, theirs = socket.socketpair()
        flags = [*FLAGS, f"--user-data-dir={self._profile.name}"]
        flags.append(f"--host-resolver-rules={OWN_HOSTS}" + (f", {NO_OTHER_HOSTS}" if offline else ""))
        # A login's cookies would otherwise go to every port of its host.
        flags += ["--enable-features=EnablePortBoundCookies"] * logged_in
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium's sandbox refuses to start as root.
        with theirs, self._log.open("wb") as log:
            # Chromium wants the pipe on descriptors 3 and 4, which only a shell can arrange portably.
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null', "sh", executable, *flags],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def pid(self) -> int:
        return self._process.pid

    async def connect(self) -> None:
        await asyncio.get_running_loop().create_connection(lambda: self.connection, sock=self._socket)
        try:
            async with asyncio.timeout(START_LIMIT_SECONDS):
                self.version = (await self.connection.browser.send("Browser.getVersion"))["product"]
        except (TargetGoneError, TimeoutError):
            said = self._log.read_text(errors="replace").strip().splitlines() or ["it printed nothing"]
            reason = next((line for line in said if "FATAL" in line), said[-1])
            raise UnavailableError(
                "BROWSER_UNAVAILABLE",
                f"{self._executable.name} did not start: {reason[:300]}",
                "Run `uiproof doctor`.",
            ) from None

    def kill(self) -> None:
        # The profile is thrown away, so there is nothing to shut down gently.
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self.connection.close()
        self._profile.cleanup()
