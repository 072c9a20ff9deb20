"""Settings: arguments first, then UIPROOF_* variables, then uiproof.toml."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from uiproof.errors import InputError

FILE_NAME = "uiproof.toml"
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


class Ignore(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    path: str | None = None
    selector: str | None = None


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    profile: Literal["default", "strict", "app"] = "default"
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


def load(**arguments: object) -> Settings:
    """Arguments that are None count as not given."""
    given = {name: _plain(value) for name, value in arguments.items() if value is not None}
    return _merged(_from_file(), given)


def load_from(path: Path, content: bytes) -> Settings:
    """With another version of uiproof.toml in place of the one on disk."""
    return _merged((FILE_NAME, _read(path, content)), {})


def _merged(from_file: tuple[str, dict[str, Any]], given: dict[str, Any]) -> Settings:
    merged: dict[str, Any] = {}
    for origin, values in (from_file, ("a UIPROOF_ variable", _from_environment()), ("the arguments", given)):
        try:
            msgspec.convert(values, Settings, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"Bad setting in {origin}: {error}") from None
        merged |= values
    settings = msgspec.convert(merged, Settings, strict=False)
    for viewport in settings.viewports:
        parse_size(viewport)
    if settings.locale is not None and not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", settings.locale):
        raise InputError(f"Bad locale {settings.locale!r}: write a language tag, such as de or zh-CN.")
    return settings


def overridden(settings: Settings, **arguments: object) -> Settings:
    """The settings with one operation's own arguments laid over them."""
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return msgspec.convert(msgspec.to_builtins(settings) | given, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"Bad setting in the arguments: {error}") from None


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", text)
    if not match or not all(SMALLEST_SIDE <= int(side) <= LARGEST_SIDE for side in match.groups()):
        raise InputError(
            f"Bad viewport {text!r}: write WIDTHxHEIGHT, such as 375x812, each from {SMALLEST_SIDE} to {LARGEST_SIDE}."
        )
    return int(match[1]), int(match[2])


def _plain(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _from_environment() -> dict[str, Any]:
    names = (*JUDGING, *MODELLING, *QUEUEING, "api_key")
    values: dict[str, Any] = {name: value for name in names if (value := os.environ.get(f"UIPROOF_{name.upper()}"))}
    if "viewports" in values:
        values["viewports"] = values["viewports"].split(",")
    if "headers" in values:
        values["headers"] = values["headers"].splitlines()
    return values


def _from_file() -> tuple[str, dict[str, Any]]:
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (path := folder / FILE_NAME).is_file():
            return os.path.relpath(path), _read(path)
        if (folder / ".git").exists():
            break
    return FILE_NAME, {}


def _read(path: Path, content: bytes | None = None) -> dict[str, Any]:
    name = os.path.relpath(path)
    try:
        values = tomllib.loads((path.read_bytes() if content is None else content).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"Cannot read {name}: TOML files must be saved as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"Cannot read {name}: {error}") from None
    # The file comes with a checkout, so it may neither name a program to run nor expose files beyond its project.
    if "browser" in values:
        raise InputError(f"{name} cannot choose a program to run. Set UIPROOF_BROWSER or pass --browser.")
    for key in {"headers", "database_url", "api_key"} & values.keys():
        raise InputError(f"{name} is no place for `{key}`, which is secret. Set UIPROOF_{key.upper()}.")
    if ("start" in values) != ("url" in values):
        raise InputError(f"{name} needs both `start` and `url`. A running server is checked by its URL.")
    for key in (key for key in ("root", "workspace", "storage_state") if isinstance(values.get(key), str)):
        folder = (path.parent / values[key]).resolve()
        if not folder.is_relative_to(path.parent.resolve()):
            raise InputError(
                f"`{key}` in {name} must lie inside that file's folder. Pass --{key.replace('_', '-')} for any other."
            )
        values[key] = str(folder)
    guarded = {key: str(values.pop(key)) for key in GUARDED if key in values}
    return values | {"base": str(path.parent), "guarded": guarded}
