"""The list of commands. Only the one that is asked for gets its flags, since those take a while to import."""

import argparse
from collections.abc import Sequence

from uiproof import __version__

COMMANDS = {
    "check": "judge pages in a real browser",
    "compare": "judge a change: no errors left, and nothing lost",
    "fix": "repair pages, and apply only what is verified",
    "build": "build a React app from a brief",
    "component": "write Vue components through a gate, and check them",
    "design": "turn design images into UI trees and working pages",
    "init": "put the gate into a coding agent: its stop hook, the MCP server and a skill",
    "hook": "answer a coding agent's start or stop event, which comes on stdin",
    "mcp": "offer the operations to a coding agent",
    "studio": "see and steer every workflow in your browser",
    "runs": "list past runs, show one, or remove old ones",
    "answer": "answer the request that a run waits on",
    "resume": "go on with a run that waits or was broken off",
    "retry": "try again the pages that a run has left",
    "cancel": "end a run that is under way, waits or was broken off",
    "undo": "restore the files that a run changed",
    "worker": "do the jobs of batches that others have submitted",
    "trust": "agree to the model, endpoint and start command that uiproof.toml names",
    "explain": "describe a rule, or list them all",
    "doctor": "show which browser was found, and try it",
}


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="uiproof",
        description="A real browser decides whether a frontend is done, and names the line at fault.",
        epilog="Exit codes: 0 passed, 1 failed, 2 bad input, 3 unavailable, 4 waiting for an answer.",
    )
    parser.add_argument("--version", action="version", version=f"uiproof {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    if name := next((word for word in words[:1] if word in COMMANDS), None):
        from uiproof.cli.flags import add_command

        add_command(commands, name, COMMANDS[name])
    else:
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary, add_help=False)
    return parser.parse_args(words)
