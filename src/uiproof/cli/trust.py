"""`uiproof trust`."""

from argparse import Namespace

from uiproof import settings
from uiproof.errors import InputError
from uiproof.verdict import SCHEMA_VERSION, quote, to_json
from uiproof.workspace import trust
from uiproof.workspace.targets import without_credentials


def run(arguments: Namespace) -> int:
    chosen = settings.load()
    if not chosen.guarded:
        raise InputError(
            f"No {settings.FILE_NAME} here names a model, an endpoint or a start command, so there is nothing to trust."
        )
    (trust.revoke if arguments.revoke else trust.grant)(trust.file_subject(chosen))
    shown = {name: without_credentials(value) for name, value in chosen.guarded.items()}
    if arguments.format == "json":
        print(to_json({"schema_version": SCHEMA_VERSION, "trusted": not arguments.revoke, "settings": shown}))
    else:
        print("No longer trusted:" if arguments.revoke else "Trusted in this folder, until any of them changes:")
        print("\n".join(f"  {name} = {quote(value, 500)}" for name, value in shown.items()))
    return 0
