"""What this user has agreed to. It is kept with the user, so nothing in a checkout can vouch for itself."""

import hashlib
import re
from pathlib import Path

import msgspec
from platformdirs import user_state_path

from uiproof.errors import InputError
from uiproof.settings import FILE_NAME, Settings
from uiproof.verdict import quote
from uiproof.workspace.apps import PORT, App
from uiproof.workspace.fence import on_this_machine


def grant(subject: object) -> None:
    mark = _mark(subject)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()


def revoke(subject: object) -> None:
    _mark(subject).unlink(missing_ok=True)


def holds(subject: object) -> bool:
    return _mark(subject).exists()


def file_subject(settings: Settings) -> object:
    """Trust is for these values in this folder: a change to either needs it again."""
    return [bytes(Path(settings.base).resolve()), settings.guarded]


def with_guarded(settings: Settings) -> Settings:
    """The settings, with the model and endpoint that uiproof.toml gives where nothing else does."""
    wanted = {name: value for name, value in settings.guarded.items() if getattr(settings, name, "") is None}
    # The caller is reached through no endpoint and no command.
    if (settings.model or wanted.get("model")) in (None, "caller"):
        wanted.pop("base_url", None)
    elif wanted and not holds(file_subject(settings)):
        raise InputError(
            f"{FILE_NAME} sets {' and '.join(wanted)}, which decides where your files and your key are sent. "
            "Read it, and run `uiproof trust` if you agree."
        )
    return msgspec.structs.replace(settings, **wanted)


def started_app(settings: Settings) -> App | None:
    """The app that uiproof.toml says how to start. `require_start` must pass before it is."""
    if not settings.url:
        return None
    if not re.match(r"https?://", settings.url) or not on_this_machine(settings.url.replace(PORT, "1")):
        raise InputError(f"`url` in {FILE_NAME} must be on this machine, such as http://localhost:3000.")
    return App(Path(settings.base).resolve(), settings.guarded["start"], settings.url)


def require_start(settings: Settings) -> None:
    if not holds(file_subject(settings)):
        command = quote(settings.guarded["start"], 200)
        raise InputError(f"{FILE_NAME} would run {command}. Read it, and run `uiproof trust` if you agree.")


def _mark(subject: object) -> Path:
    name = hashlib.sha256(msgspec.json.encode(subject, order="sorted")).hexdigest()
    return user_state_path("uiproof") / "trusted.v1" / name
