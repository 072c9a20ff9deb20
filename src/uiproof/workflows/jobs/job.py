"""One page's work as it travels, and what comes back. Neither holds a key, an endpoint or an absolute path."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

import msgspec

from uiproof.errors import InputError
from uiproof.verdict import Diagnostic, Picture, Verdict
from uiproof.workspace.snapshot import relative_name, working_folder

FORMAT_VERSION = 1
Kind = Literal["check", "search", "model", "verify"]


class ModelOrder(msgspec.Struct, kw_only=True):
    name: str
    # The submitter named an endpoint, so a worker must have one too, or the page would go to the provider itself.
    own_endpoint: bool
    task: str | None
    max_rounds: int
    max_tokens: int
    budget: int | None
    # The page's name in the run's recording.
    step: str = ""


class Job(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Files are named as `name_of` does, and their contents by hash."""

    format_version: Annotated[int, msgspec.Meta(le=FORMAT_VERSION)]
    kind: Kind
    # Its place in the run.
    number: int = 0
    page: str = ""
    root: str = ""
    absolute_bases: dict[str, str] = {}
    settings: dict[str, Any] = {}
    may_change: tuple[str, ...] = ()
    pictures: bool = False
    # All that a worker gets to see. None for one that reads the submitter's disk.
    files: dict[str, str] | None = None
    # What has been verified, but not written.
    unwritten: dict[str, str] = {}
    # The shared files that must be left alone, and the changes to verify.
    frozen: list[str] = []
    changes: dict[str, str] = {}
    # A model wrote some of those.
    fenced: bool = False
    model: ModelOrder | None = None
    standing: msgspec.Raw = msgspec.Raw(b"null")


class Result(msgspec.Struct, kw_only=True):
    # Set when the job could not be done at all.
    failure: Diagnostic | None = None
    # Files that the page asked for and the worker did not have.
    missed: list[str] = []
    # A browser died meanwhile, so something may have been left untried.
    shaken: bool = False
    verdict: Verdict | None = None
    pictures: list[Picture] = []
    worse: bool = False
    # The files that it rests on, by hash; and what it changes, with the hash of each before.
    judged: dict[str, str] = {}
    changes: dict[str, tuple[str | None, bytes]] = {}
    standing: bytes = b""
    # For the run's folder: screenshots, transcripts, events. For its journal: the model's replies.
    kept: dict[str, bytes] = {}
    replies: dict[str, bytes] = {}
    worker: str = ""


def decode_job(packed: str) -> Job:
    try:
        return msgspec.json.decode(packed, type=Job)
    except msgspec.ValidationError:
        raise InputError("The job comes from a newer uiproof. Upgrade this worker.") from None


def name_of(path: Path | str) -> str:
    """From the working folder, and escaped: JSON cannot carry every name that a disk can."""
    return quote(relative_name(path, working_folder()), errors="surrogateescape")


def path_of(name: str) -> Path:
    return Path(os.path.normpath(working_folder() / unquote(name, errors="surrogateescape")))
