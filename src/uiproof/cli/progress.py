"""How far the work has come, on stderr."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from uiproof.reports import Tally

LOG_SECONDS = 10


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], object]]:
    """Yields the function to call after each page. The bar shows only on a terminal, and for more than one page."""
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextlib.contextmanager
def tallies() -> Iterator[Callable[[str, Tally], None]]:
    """For a queued batch: a bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        logged = time.monotonic()

        def log(label: str, tally: Tally) -> None:
            nonlocal logged
            if time.monotonic() - logged >= LOG_SECONDS:
                logged = time.monotonic()
                print(f"{label}: {tally.text()}", file=sys.stderr, flush=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (TextColumn("{task.description}"), BarColumn(20), TextColumn("{task.fields[text]}"))
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2) as bar:
        task = bar.add_task("", text="")

        def show(label: str, tally: Tally) -> None:
            finished = tally.done + tally.failed
            bar.update(task, description=label, completed=finished, total=finished + tally.left, text=tally.text())

        yield show
