"""check and compare."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from uiproof.operations.base import Host, Operation, about
from uiproof.verdict import Report, summarise

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.judge.inspection import Judged


class Check(Operation):
    """Judge pages in a real browser.

    Finds overflow, clipped, overlapping or covered content, script errors, missing files and accessibility faults on a
    phone and a desktop, and names the line at fault. Call it before you say that a page is done.
    """

    shows_pages = read_only = True
    targets: Annotated[list[str], about("an HTML file, a folder or a URL", "TARGET", positional=True)]

    async def run(self, judge: "Judge", host: Host) -> Report:
        from uiproof.workspace.targets import find_pages

        host.fence.admit(self.targets)
        pages, skipped = find_pages(self.targets, judge.settings.root)
        pages = [host.fence.around(page) for page in pages]
        return summarise(await judge.judge_all(pages, _each(host, len(pages)), pictures=host.wants_pictures), skipped)


class Compare(Operation):
    """Judge a change: no errors left, and nothing lost."""

    shows_pages = read_only = True
    before: Annotated[str, about("an HTML file or a folder, as it was", "BEFORE", positional=True)]
    after: Annotated[str, about("the same, changed", "AFTER", positional=True)]

    async def run(self, judge: "Judge", host: Host) -> Report:
        from uiproof.judge.compare.pairs import compare_pairs, pair_pages

        host.fence.admit([self.before, self.after])
        pairs, skipped = pair_pages(self.before, self.after, judge.settings.root)
        pairs = [(host.fence.around(old), host.fence.around(new)) for old, new in pairs]
        each = _each(host, len(pairs))
        return summarise(
            await compare_pairs(judge.bench, pairs, judge.turns, each, pictures=host.wants_pictures), skipped
        )


def _each(host: Host, total: int) -> Callable[["Judged"], None]:
    advance = host.stage("Judging", total)

    def each(page: "Judged") -> None:
        advance()
        host.judged(page)

    return each
