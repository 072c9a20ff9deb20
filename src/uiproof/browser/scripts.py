"""The JavaScript that runs in the page, read from its files."""

from functools import cache
from pathlib import Path

REPORT_BINDING = "__uiproofReport"
_HERE = Path(__file__).parent
# Shared tools, each building on those before it. The other probes only use these.
_FIRST = (
    "geometry.js",
    "layout.js",
    "text.js",
    "describe.js",
    "hit.js",
    "intent.js",
    "experiment.js",
    "veils.js",
    "contrast.js",
    "words.js",
    "things.js",
)


@cache
def page_script() -> str:
    """Runs in the page's own world, before its scripts."""
    return "\n".join((_HERE / "page" / name).read_text(encoding="utf-8") for name in ("clock.js", "watch.js"))


@cache
def handlers() -> str:
    return (_HERE / "page" / "handlers.js").read_text(encoding="utf-8")


@cache
def probes() -> str:
    """Run in an isolated world, where the page cannot patch what they measure with."""
    folder = _HERE / "probes"
    paths = [*(folder / name for name in _FIRST), *(p for p in sorted(folder.glob("*.js")) if p.name not in _FIRST)]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


@cache
def axe() -> str:
    return (_HERE / "vendor" / "axe.min.js").read_text(encoding="utf-8")
