"""`uiproof cancel`."""

from argparse import Namespace

from uiproof import settings
from uiproof.operations.session import cancel
from uiproof.runs.store import Runs
from uiproof.verdict import SCHEMA_VERSION, count, to_json


def run(arguments: Namespace) -> int:
    chosen = settings.load(database_url=arguments.database_url)
    runs = Runs(chosen.base)
    record = cancel(runs, runs.find(arguments.run) if arguments.run else runs.latest_resumable(), chosen).record
    if arguments.format == "json":
        print(
            to_json(
                {"schema_version": SCHEMA_VERSION, "run": record.id, "status": record.status, "files": record.files}
            )
        )
    else:
        changed = f" It had changed {count(len(record.files), 'file')}: `uiproof undo {record.id}` restores them."
        print(f"Run {record.id} is cancelled.{changed * bool(record.files)}")
    return 0
