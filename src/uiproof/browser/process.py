"""Starts and ends one Chromium process."""

import asyncio
import contextlib
import sys
from pathlib import Path

from uiproof.browser.cdp import Connection, TargetGoneError
from uiproof.browser.server import DOMAIN
from uiproof.errors import UnavailableError
from uiproof.scratch import scratch_folder
from uiproof.system import system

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
    # Left to itself, V8 lets the garbage of our probes pile up: hundreds of megabytes on a large page.
    "--js-flags=--heap-growing-percent=30",
    # A smooth scroll runs in real time, so it would end at another step on each visit.
    "--disable-smooth-scrolling",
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
NO_SANDBOX_REMEDY = (
    "Its sandbox needs user namespaces, which this system denies it. "
    "Allow them, or name an installed Google Chrome with --browser."
)


class BrowserProcess:
    """Chromium exits when its pipe closes, so it cannot outlive us even if we are killed."""

    def __init__(self, executable: Path, *, offline: bool, logged_in: bool = False) -> None:
        self.connection = Connection()
        self.version = ""
        self._executable = executable
        flags = [*FLAGS, f"--host-resolver-rules={OWN_HOSTS}" + (f", {NO_OTHER_HOSTS}" if offline else "")]
        # A login's cookies would otherwise go to every port of its host.
        features = ["EnablePortBoundCookies"] * logged_in
        # If the network's own process dies, a script's request can look merely cancelled, and the page pass without it.
        # Only on macOS does that process have a sandbox to lose.
        features += ["NetworkServiceInProcess2"] * (sys.platform != "darwin")
        flags.append(f"--enable-features={','.join(features)}")
        if system.is_root():
            flags.append("--no-sandbox")  # Chromium's sandbox refuses to start as root.
        with contextlib.ExitStack() as stack:
            profile = stack.enter_context(scratch_folder("browser"))
            self._log = profile / "stderr.log"
            with self._log.open("wb") as log:
                command = [str(executable), *flags, f"--user-data-dir={profile}"]
                self.pid, self._socket, kill = system.start_browser(command, log)
            stack.callback(_remove_singleton, profile)
            stack.callback(self.connection.close)
            # The profile is thrown away, so there is nothing to shut down gently.
            stack.callback(kill)
            self._held = stack.pop_all()

    async def connect(self) -> None:
        await asyncio.get_running_loop().create_connection(lambda: self.connection, sock=self._socket)
        try:
            async with asyncio.timeout(START_LIMIT_SECONDS):
                self.version = (await self.connection.browser.send("Browser.getVersion"))["product"]
        except (TargetGoneError, TimeoutError):
            said = self._log.read_text("utf-8", "replace").strip().splitlines() or ["it printed nothing"]
            reason = next((line for line in said if "FATAL" in line), said[-1])
            raise UnavailableError(
                "BROWSER_UNAVAILABLE",
                f"{self._executable.name} did not start: {reason[:300]}",
                NO_SANDBOX_REMEDY if "sandbox" in reason.lower() else "Run `uiproof doctor`.",
            ) from None

    def kill(self) -> None:
        self._held.close()


def _remove_singleton(profile: Path) -> None:
    """A full browser keeps this socket in a temporary folder apart from its profile, which a kill leaves behind."""
    with contextlib.suppress(OSError):
        folder = (profile / "SingletonSocket").readlink().parent
        for name in ("SingletonSocket", "SingletonCookie"):
            (folder / name).unlink(missing_ok=True)
        folder.rmdir()
