"""Runs the command line. Each command's module is imported only when it runs."""

import gc
import io
import os
import sys

from uiproof.errors import CancelledRunError, InputError, UnavailableError, explained

AGENTS = ("claude", "codex", "cursor")
EXIT_CODES = {"passed": 0, "passed_with_warnings": 0, "failed": 1, "unavailable": 3, "waiting": 4}
BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    # The hook runs at every stop of an agent, and cannot wait for the parser.
    if len(words) == 2 and words[0] == "hook" and words[1] in AGENTS:
        gc.disable()
        from uiproof.cli.hook import answer

        answer(words[1])
        # Taking the interpreter down in order would be a tenth of the time.
        os._exit(0)
    try:
        return _run(words)
    except KeyboardInterrupt:
        print("uiproof: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_CODES["failed"]
    except (InputError, UnavailableError, OSError) as error:
        print(f"uiproof: {explained(error)}", file=sys.stderr)
        if isinstance(error, InputError):
            return INTERRUPTED if isinstance(error, CancelledRunError) else BAD_INPUT
        return EXIT_CODES["unavailable"]


def _run(words: list[str]) -> int:
    import importlib

    from uiproof.cli.parser import parse

    arguments = parse(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    code: int = importlib.import_module(f"uiproof.cli.{arguments.module}").run(arguments)
    sys.stdout.flush()
    return code
