"""Windows. `posix.py` says what each name is for."""

import _winapi
import asyncio
import contextlib
import ctypes
import msvcrt
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import IO, Any

import psutil

assert sys.platform == "win32"

NODE = "node.exe"
BARE_ENVIRONMENT = {"SYSTEMROOT": os.environ.get("SYSTEMROOT", r"C:\Windows")}
APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
# No installer puts a browser on PATH, and a search of it would begin in the project's own folder.
BROWSER_COMMANDS = ()
BROWSER_PLACES = tuple(
    rf"{os.environ[base]}\{maker}\Application\{name}.exe"
    for maker, name in ((r"Google\Chrome", "chrome"), ("Chromium", "chrome"), (r"Microsoft\Edge", "msedge"))
    for base in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
    if base in os.environ
)
# Without these a browser may start itself anew, and the new process has no pipe.
_NO_RELAUNCH = ("--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")
_CREATE_SUSPENDED, _KILL_ON_JOB_CLOSE, _EXTENDED_LIMITS = 0x4, 0x2000, 9
_SUSPENDED: dict[str, Any] = {"creationflags": APART["creationflags"] | _CREATE_SUSPENDED}
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = ctypes.c_void_p

command_line = subprocess.list2cmdline


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, of which only the flags are set."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", ctypes.c_uint32), ("others", ctypes.c_int64 * 15))


def is_root() -> bool:
    return False


def start_browser(command: Sequence[str], log: IO[bytes]) -> tuple[int, socket.socket, Callable[[], None]]:
    # Chromium reads and writes its handles synchronously, so one duplex pipe would block itself.
    (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
    handles = [msvcrt.get_osfhandle(each) for each in (their_input, their_output)]
    ours, bridge = socket.socketpair()
    for end in (ours, bridge):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=_to_browser, args=(bridge.dup(), our_output), daemon=True).start()
    threading.Thread(target=_from_browser, args=(our_input, bridge), daemon=True).start()
    try:
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        process = subprocess.Popen(
            [*command, *_NO_RELAUNCH, "--remote-debugging-io-pipes={},{}".format(*handles)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            **_SUSPENDED,
        )
    finally:
        os.close(their_input)
        os.close(their_output)
    job = _resumed_in_job(process.pid)

    def kill() -> None:
        job.close()
        process.wait()

    return process.pid, ours, kill


@contextlib.asynccontextmanager
async def running(command: Sequence[str] | str, **options: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    # Dev servers end when their stdin does.
    options |= {"stdin": subprocess.PIPE, **_SUSPENDED}
    if isinstance(command, str):
        process = await asyncio.create_subprocess_shell(command, **options)
    else:
        process = await asyncio.create_subprocess_exec(*command, **options)
    try:
        with _resumed_in_job(process.pid):
            yield process
    finally:
        await process.communicate()


def when_told_to_stop(stop: Callable[[], object]) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))


def hold(folder: Path) -> int:
    # An open file cannot be deleted, and the temporary folder is the user's own.
    (file := folder / ".held").unlink(missing_ok=True)
    return os.open(file, os.O_CREAT | os.O_EXCL)


def _resumed_in_job(pid: int) -> contextlib.ExitStack:
    """Closing the job, as our death does too, kills the process and all that it has started."""
    with contextlib.ExitStack() as stack, contextlib.ExitStack() as opened:
        process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
        opened.callback(_winapi.CloseHandle, process)
        job, limits = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None)), _Limits(flags=_KILL_ON_JOB_CLOSE)
        stack.callback(_kernel.CloseHandle, job)
        if not (
            _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
            and _kernel.AssignProcessToJobObject(job, ctypes.c_void_p(process))
        ):
            error = ctypes.WinError(ctypes.get_last_error())
            _winapi.TerminateProcess(process, 1)
            raise error
        psutil.Process(pid).resume()
        return stack.pop_all()


def _to_browser(bridge: socket.socket, pipe: int) -> None:
    with contextlib.suppress(OSError), bridge, open(pipe, "wb") as writing:
        while data := bridge.recv(2**16):
            writing.write(data)
            writing.flush()


def _from_browser(pipe: int, bridge: socket.socket) -> None:
    with contextlib.suppress(OSError), bridge, open(pipe, "rb", buffering=0) as reading:
        try:
            while data := reading.read(2**16):
                bridge.sendall(data)
        finally:
            bridge.shutdown(socket.SHUT_WR)
