"""`uiproof undo`."""

import sys
from argparse import Namespace

from uiproof import settings
from uiproof.cli.main import EXIT_CODES
from uiproof.runs.store import Runs, StaleRunError
from uiproof.verdict import SCHEMA_VERSION, to_json


def run(arguments: Namespace) -> int:
    result: dict[str, object]
    try:
        record = Runs(settings.load().base).undo(arguments.run).record
        status, result = "passed", {"run": record.id, "restored": record.files}
        text = f"Restored {', '.join(record.files)} as before run {record.id}."
    except StaleRunError as refusal:
        status, result, text = "failed", {"message": str(refusal)}, str(refusal)
    if arguments.format == "json":
        print(to_json({"schema_version": SCHEMA_VERSION, "status": status, **result}))
    else:
        print(text, file=sys.stdout if status == "passed" else sys.stderr)
    return EXIT_CODES[status]
