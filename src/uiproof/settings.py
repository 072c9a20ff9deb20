"""Settings: arguments first, then UIPROOF_* variables, then uiproof.toml."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec

from uiproof.errors import InputError

FILE_NAME = "uiproof.toml"
# Python's TOML parser takes about a second for this much.
LARGEST_TOML = 2**20
SMALLEST_SIDE, LARGEST_SIDE = 200, 8000
JUDGING = (
    "profile",
    "viewports",
    "root",
    "offline",
    "browser",
    "timeout",
    "jobs",
    "workspace",
    "dark",
    "locale",
    "storage_state",
    "headers",
)
MODELLING = ("model", "base_url", "max_rounds", "max_tokens")
QUEUEING = ("workers", "budget", "database_url")
GUARDED = ("model", "base_url", "start")
PREFIX = "UIPROOF_"
VARIABLES = (*JUDGING, *MODELLING, *QUEUEING, "api_key")
# The MCP server's token, and the key that a Codex process is handed.
OTHER_VARIABLES = ("mcp_token", "key")

Profile = Literal["default", "strict", "app"]
# An empty one would be taken for none, and so ignore the rule everywhere.
Filter = Annotated[str, msgspec.Meta(min_length=1)]


class Ignore(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    path: Filter | None = None
    selector: Filter | None = None


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    profile: Profile = "default"
    viewports: tuple[str, ...] = ()
    root: str | None = None
    offline: bool = False
    dark: bool = False
    locale: str | None = None
    browser: str | None = None
    timeout: Annotated[float, msgspec.Meta(gt=0, le=3600)] = 12.0
    jobs: Annotated[int, msgspec.Meta(ge=1, le=64)] = min(os.cpu_count() or 2, 8)
    ignore: tuple[Ignore, ...] = ()
    workspace: str | None = None
    # The app in the folder of uiproof.toml: where its start command makes it answer, and what to judge of it.
    url: str | None = None
    routes: tuple[str, ...] = ()
    max_routes: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 25
    storage_state: str | None = None
    headers: tuple[str, ...] = ()
    # What the stop hook judges, and how often it sends an agent back before it gives up.
    targets: tuple[str, ...] = (".",)
    max_blocks: Annotated[int, msgspec.Meta(ge=1, le=4)] = 3
    model: str | None = None
    base_url: str | None = None
    # In place of the provider's own variable.
    api_key: str | None = None
    max_rounds: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 60
    max_tokens: Annotated[int, msgspec.Meta(ge=1)] = 500_000
    workers: Annotated[int, msgspec.Meta(ge=1, le=256)] | None = None
    budget: Annotated[int, msgspec.Meta(ge=1)] | None = None
    database_url: str | None = None
    # What uiproof.toml says of the model, its endpoint and the start command. It counts only once trusted.
    guarded: dict[str, str] = {}
    # The folder of uiproof.toml, which its paths are relative to.
    base: str = "."


_KEYS = {*Settings.__struct_fields__, "start"} - {"guarded", "base"}


def load(**arguments: object) -> Settings:
    """Arguments that are None count as not given."""
    folder = folder_with(FILE_NAME)
    return _settled((_read(folder / FILE_NAME) if folder else {}) | _from_environment() | _given(arguments))


def load_from(path: Path, content: bytes) -> Settings:
    """With another version of uiproof.toml in place of the one on disk."""
    return _settled(_read(path, content) | _from_environment())


def overridden(settings: Settings, **arguments: object) -> Settings:
    """The settings with one operation's own arguments laid over them."""
    return _settled(msgspec.to_builtins(settings) | _given(arguments))


def folder_with(marker: str, start: Path | None = None, top: Path | None = None) -> Path | None:
    """The folder that holds that file, at or above `start`, within the repository and `top`."""
    here = start or Path.cwd()
    for folder in (here, *here.parents):
        if (folder / marker).is_file():
            return folder
        if (folder / ".git").exists() or folder == top:
            break
    return None


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", text)
    if not match or not all(SMALLEST_SIDE <= int(side) <= LARGEST_SIDE for side in match.groups()):
        raise InputError(
            f"Bad viewport {text!r}: write WIDTHxHEIGHT, such as 375x812, each from {SMALLEST_SIDE} to {LARGEST_SIDE}."
        )
    return int(match[1]), int(match[2])


def _settled(values: Mapping[str, Any]) -> Settings:
    settings = msgspec.convert(values, Settings, strict=False)
    for viewport in settings.viewports:
        parse_size(viewport)
    if settings.locale is not None and not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", settings.locale):
        raise InputError(f"Bad locale {settings.locale!r}: write a language tag, such as de or zh-CN.")
    return settings


def _checked(origin: str, values: dict[str, Any]) -> dict[str, Any]:
    try:
        msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        choices = f". The profiles are {', '.join(get_args(Profile))}." * str(error).endswith("`$.profile`")
        raise InputError(f"Bad setting in {origin}: {error}{choices}") from None
    return values


def _given(arguments: Mapping[str, object]) -> dict[str, Any]:
    plain = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in arguments.items()}
    return _checked("the arguments", {name: value for name, value in plain.items() if value is not None})


def _most_like(name: str, known: Collection[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.72)), None)


def _from_environment() -> dict[str, Any]:
    names = {PREFIX + name.upper(): name for name in (*VARIABLES, *OTHER_VARIABLES)}
    values: dict[str, Any] = {}
    for variable, text in os.environ.items():
        if not text or not variable.upper().startswith(PREFIX):
            continue
        if not (name := names.get(variable)):
            _object_to(variable)
        elif name in VARIABLES:
            lists = {"viewports": text.split(","), "headers": text.splitlines()}
            values |= _checked(variable, {name: lists.get(name, text)})
    return values


def kind_of(model: str | None) -> str:
    """The provider's part of a model's name. A key is good for one kind alone."""
    return (model or "").partition(":")[0]


@cache
def _object_to(variable: str) -> None:
    """One that is like no setting stops nothing: CI scripts and Kubernetes make such names for their own ends."""
    import logging

    meant = _most_like(variable[len(PREFIX) :], {*_KEYS, *OTHER_VARIABLES})
    if meant in (*VARIABLES, *OTHER_VARIABLES):
        raise InputError(f"{variable} is no setting. Did you mean {PREFIX}{meant.upper()}?")
    if meant:
        raise InputError(f"{variable} is no setting. `{meant}` can be set only in {FILE_NAME}.")
    logging.getLogger("uiproof").warning("uiproof: %s is no setting, and has no effect.", variable)


def _read(path: Path, content: bytes | None = None) -> dict[str, Any]:
    name = os.path.relpath(path)
    try:
        if (path.stat().st_size if content is None else len(content)) > LARGEST_TOML:
            raise InputError(f"it is larger than the limit of {LARGEST_TOML // 2**20} MiB.")
        values = tomllib.loads((path.read_bytes() if content is None else content).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"Cannot read {name}: TOML files must be saved as UTF-8.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {name}: {error}") from None
    _refuse_unknown_keys(name, values)
    # The file comes with a checkout, so it may neither name a program to run nor expose files beyond its project.
    if "browser" in values:
        raise InputError(f"{name} cannot choose a program to run. Set UIPROOF_BROWSER or pass --browser.")
    for key in {"headers", "database_url", "api_key"} & values.keys():
        raise InputError(f"{name} is no place for `{key}`, which is secret. Set {PREFIX}{key.upper()}.")
    if ("start" in values) != ("url" in values):
        raise InputError(f"{name} needs both `start` and `url`. A running server is checked by its URL.")
    for key in (key for key in ("root", "workspace", "storage_state") if isinstance(values.get(key), str)):
        # A backslash is a slash, as it was to whoever wrote the file on Windows.
        written = values[key].replace("\\", "/")
        if re.search(r"[\0-\x1f]", written):
            raise InputError(f"`{key}` in {name} holds a control character. Write the path with / in place of \\.")
        values[key] = os.path.realpath(path.parent / written)
        # Resolved twice, since realpath follows no link that comes after a loop of links.
        if not Path(os.path.realpath(values[key])).is_relative_to(path.parent.resolve()):
            raise InputError(
                f"`{key}` in {name} must lie inside that file's folder. Pass --{key.replace('_', '-')} for any other."
            )
    guarded = {key: values.pop(key) for key in GUARDED if key in values}
    for key in (key for key, value in guarded.items() if not isinstance(value, str)):
        raise InputError(f"`{key}` in {name} must be one string.")
    return _checked(name, values) | {"base": str(path.parent), "guarded": guarded}


def _refuse_unknown_keys(file: str, values: Mapping[str, Any]) -> None:
    for key in (key for key in values if key not in _KEYS):
        hint = f"Did you mean `{meant}`?" if (meant := _most_like(key, _KEYS)) else ""
        hint = hint or ("Settings stand at the top, under no [table]." if isinstance(values[key], dict) else "")
        raise InputError(f"`{key}` in {file} is no setting. {hint}".strip())
    if isinstance(entries := values.get("ignore"), dict):
        raise InputError(f"{file} has [ignore]. Begin each entry with [[ignore]].")
    for number, entry in enumerate(entries if isinstance(entries, list) else (), 1):
        for key in (key for key in entry if key not in Ignore.__struct_fields__) if isinstance(entry, dict) else ():
            hint = "Move it above the first [[ignore]]." if key in _KEYS else "An entry has code, path and selector."
            raise InputError(f"`{key}` in [[ignore]] {number} of {file} is unknown there. {hint}")
