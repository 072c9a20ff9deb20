"""The resident Node process: one job at a time, a bounded queue, and a fresh process now and then."""

import asyncio
import contextlib
from typing import TypeVar

import msgspec

from uiproof.system import system
from uiproof.toolchain import install
from uiproof.toolchain.install import ToolchainError

MOST_QUEUED = 64
MOST_JOBS, MOST_BYTES = 2000, 700 * 2**20
JOB_SECONDS = 30.0
# V8 otherwise sizes its heap by the machine, and lets garbage pile up to match.
LEAN_HEAP = ("--max-semi-space-size=16", "--max-old-space-size=1024")
LONGEST_ANSWER = 128 * 2**20

T = TypeVar("T")


class _Answer(msgspec.Struct):
    memory: int
    result: msgspec.Raw = msgspec.Raw(b"null")
    crash: str | None = None


class Worker:
    def __init__(self) -> None:
        # The jobs that are running or waiting.
        self.depth = 0
        self.process: asyncio.subprocess.Process | None = None
        self._jobs = 0
        self._turn = asyncio.Lock()

    async def ask(self, job: str, kind: type[T], **parameters: object) -> T:
        if self.depth >= MOST_QUEUED:
            raise ToolchainError(f"The compiler's queue is full: {MOST_QUEUED} jobs are waiting.")
        self.depth += 1
        try:
            async with self._turn:
                answer = await self._run(msgspec.json.encode({"job": job, **parameters}) + b"\n")
        finally:
            self.depth -= 1
        if answer.crash:
            raise ToolchainError(f"The compiler broke off: {answer.crash.partition(':')[0]}.")
        return msgspec.json.decode(answer.result, type=kind)

    async def close(self) -> None:
        if process := self.process:
            self.process = None
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _run(self, line: bytes) -> _Answer:
        try:
            if not self.process or self.process.returncode is not None:
                await self._start()
            assert self.process and self.process.stdin
            self.process.stdin.write(line)
            answer = await self._read()
        # Cancelled too: its answer would otherwise be taken for that of the next job.
        except BaseException:
            await self.close()
            raise
        self._jobs += 1
        if answer.crash or self._jobs >= MOST_JOBS or answer.memory > MOST_BYTES:
            await self.close()
        return answer

    async def _start(self) -> None:
        await self.close()
        script = await asyncio.to_thread(install.worker_script)
        # Node's own permissions keep every parser and plugin from reading or running anything else.
        permissions = ["--permission", "--allow-addons", f"--allow-fs-read={script.parents[1]}"]
        try:
            self.process = await asyncio.create_subprocess_exec(
                *map(str, (install.node(), *permissions, *LEAN_HEAP, "--no-warnings", script)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                cwd=script.parent,
                env=system.BARE_ENVIRONMENT | {"NODE_ENV": "production"},
                limit=LONGEST_ANSWER,
            )
        except OSError as error:
            raise ToolchainError(f"Node does not start: {error.strerror}.") from None
        self._jobs = 0
        await self._read()

    async def _read(self) -> _Answer:
        assert self.process and self.process.stdout
        try:
            async with asyncio.timeout(JOB_SECONDS):
                return msgspec.json.decode(await self.process.stdout.readline(), type=_Answer)
        except TimeoutError:
            raise ToolchainError(f"The compiler did not answer within {JOB_SECONDS:g} s.", timed_out=True) from None
        except ValueError:
            raise ToolchainError("The compiler's process ended before it answered.") from None
