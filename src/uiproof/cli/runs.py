"""`uiproof runs`."""

from argparse import Namespace

import msgspec

from uiproof import settings
from uiproof.cli.terminal import print_repairs, print_verdict
from uiproof.errors import InputError
from uiproof.runs.store import Run, Runs
from uiproof.verdict import SCHEMA_VERSION, Repair, Verdict, count, to_json
from uiproof.workspace.snapshot import display_name


def run(arguments: Namespace) -> int:
    runs, as_json = Runs(settings.load().base), arguments.format == "json"
    if arguments.prune is not None:
        if arguments.run or arguments.prune < 0:
            raise InputError("--prune takes the number of runs to keep, and no RUN.")
        removed = runs.prune(arguments.prune)
        print(
            to_json({"schema_version": SCHEMA_VERSION, "removed": removed})
            if as_json
            else f"Removed {count(removed, 'run')}."
        )
    elif arguments.run and as_json:
        print(to_json({"schema_version": SCHEMA_VERSION, **msgspec.to_builtins(runs.find(arguments.run).record)}))
    elif arguments.run:
        _show(runs.find(arguments.run))
    elif as_json:
        records = [msgspec.structs.replace(each.record, results=[]) for each in runs.all()]
        print(to_json({"schema_version": SCHEMA_VERSION, "runs": records}))
    else:
        print("\n".join(map(_line, runs.all())) or "No runs yet. `uiproof fix` makes one.")
    return 0


def _line(run: Run) -> str:
    record = run.record
    files = f"{count(len(record.files), 'file')} changed{', undone' * record.undone}"
    notes = [files] * (record.command == "fix") + ["can be resumed"] * (record.resumable and not record.undone)
    return f"{record.id}  {record.command}  {'; '.join([record.summary or record.status, *notes])}"


def _show(run: Run) -> None:
    print(_line(run))
    if run.record.command == "fix":
        print_repairs(msgspec.convert(run.record.results, list[Repair]))
    for verdict in msgspec.convert(run.record.results, list[Verdict]) if run.record.command != "fix" else ():
        print_verdict(verdict, set())
    print(f"Folder: {display_name(run.folder)}")
