"""Confirms that content is lost by trying to bring it back, and says what and how."""

import html
import re

from uiproof.browser.viewport import Viewport
from uiproof.judge.compare.changes import PAGE, Changes
from uiproof.judge.compare.inventory import LEAST_TEXT_PX, Inventory, Loss, Piece, lost_between, words_in
from uiproof.judge.compare.replay import Player
from uiproof.judge.compare.survey import Survey
from uiproof.judge.inspection import together
from uiproof.judge.visit import Visit
from uiproof.rules import Finding, content_lost
from uiproof.rules._base import Family
from uiproof.verdict import Diagnostic, count, quote

MOST_QUOTED = 3
MOST_LISTED = 50
HOW: dict[str, tuple[str, tuple[Family, ...]]] = {
    "hidden": ("hidden, and no control reveals it", ("hidden",)),
    "shrunk": ("too small to read", ("shrunk", "displaced")),
    "cropped": ("cut off or out of reach", ("clipping", "tall", "displaced", "wide")),
    "illegible": ("faded, covered or squashed", ("hidden",)),
}
ADVICE = "Keep it, and let it wrap, stack or scroll, or put it behind a control that opens."
_DEBRIS = {"nan", "undefined", "null", "object"}
_STAND_IN = re.compile(
    r"\b(?:loading|fetching|calculating|connecting|starting|wait(?:ing)?|ready|empty|yet|nothing|will appear)\b|^no\b"
    r"|加载|载入|正在|暂无|为空|稍候|(?:\.\.\.|…)$|^\W*0[\W0]*\w*$",
    re.IGNORECASE,
)


async def lost_content(
    owed: Inventory,
    shown: Inventory,
    surveys: tuple[Survey, Survey],
    viewport: Viewport,
    changes: Changes,
    *,
    mended: bool,
) -> list[Diagnostic]:
    if not (loss := lost_between(owed, shown)):
        return []
    after, unscripted = surveys[1], Loss()
    if mended and loss.texts and changes.beyond_scripts:
        unscripted = lost_between(*await together(survey.without_scripts(viewport) for survey in surveys))
    async with after.reopen(viewport) as visit:
        player = await Player(visit.view.tab).begin()
        fates = await _fates(visit, loss.shared_with(lost_between(owed, player.first)))
        if mended:
            # What goes missing with no script running was not taken away by the mended one.
            edited_out = {piece.seen for piece, _ in unscripted.texts}
            loss.texts = [
                (piece, words)
                for piece, words in loss.texts
                if piece.seen in edited_out or not _was_stand_in(piece, words, fates, changes)
            ]
        # The cause is sought while the page is still untouched; it is reported only if no control brings all back.
        await visit.report(content_lost.RULE, _findings(loss, fates, viewport))
        if loss:
            await player.scroll_through()
            await player.explore(thorough=True, until=lambda reached: not loss.shared_with(lost_between(owed, reached)))
        left = loss.shared_with(lost_between(owed, player.reached))
        reported = list(visit.seen.diagnostics.items())
    remaining = {finding.key: finding for finding in _findings(left, fates, viewport)}
    for (_, key, _), diagnostic in reported:
        if finding := remaining.get(str(key)):
            diagnostic.message, diagnostic.facts = finding.message, diagnostic.facts | finding.facts
    return [diagnostic for (_, key, _), diagnostic in reported if key in remaining]


def written_text(changes: Changes) -> tuple[Inventory, Inventory]:
    """The text in the two pages' markup. It is all that is known of a page that froze."""

    def of(markup: str) -> Inventory:
        text = html.unescape(re.sub(r"(?is)<(script|style)\b.*?</\1>|<!--.*?-->|<[^<>]*>", "\0", markup))
        return Inventory([Piece(0, part, "", 0, 0, owed=True) for part in text.split("\0") if part.strip()])

    return of(changes.old.get(PAGE, "")), of(changes.new.get(PAGE, ""))


def describe(loss: Loss, viewport: Viewport) -> list[Finding]:
    return _findings(loss, {}, viewport)


async def _fates(visit: Visit, loss: Loss) -> dict[Piece, dict[str, object]]:
    """For lost text that is still in the document: its element, and what became of it."""
    fates = {}
    for piece, _ in loss.texts[:MOST_LISTED]:
        text = " ".join((piece.seen.strip() or piece.trapped).split()[:5])
        if fate := await visit.view.tab.probe("findUnread", text, min(LEAST_TEXT_PX, piece.size * 0.92)):
            fates[piece] = fate
    return fates


def _was_stand_in(piece: Piece, words: list[str], fates: dict[Piece, dict[str, object]], changes: Changes) -> bool:
    """Text such as "Loading…", which showed only because the script stopped, and which the mended script takes away."""
    hidden_by_styles = piece in fates and changes.styles_may_hide
    text = piece.seen or piece.trapped
    # The author's own script may take away what it likes. New code may take away only what reads as a stand-in.
    plausible = not changes.scripts_may_hide or bool(_STAND_IN.search(text.strip()))
    return bool(_DEBRIS & set(words)) or (changes.written_after(text) and plausible and not hidden_by_styles)


def _findings(loss: Loss, fates: dict[Piece, dict[str, object]], viewport: Viewport) -> list[Finding]:
    findings = []
    groups: dict[str, list[tuple[Piece, list[str]]]] = {}
    for index, (piece, words) in enumerate(loss.texts):
        # Beyond those that were looked up, a piece goes with the one before it.
        how = str(fates[piece]["how"]) if piece in fates else "gone" if index < MOST_LISTED else next(reversed(groups))
        groups.setdefault(how, []).append((piece, words))
    for how, texts in groups.items():
        excerpts = [_excerpt(piece, words) for piece, words in texts]
        fate = fates.get(texts[0][0], {})
        said, families = HOW.get(how, ("gone", ()))
        element, defect = fate.get("element"), fate.get("defect")
        findings.append(
            Finding(
                f"At {viewport.width}px, this text is now {said}: {_listed(excerpts)}.",
                ADVICE,
                element if isinstance(element, dict) else None,
                {"lost": excerpts[:MOST_LISTED], "how": how},
                defect=(defect, families) if isinstance(defect, int) else None,
                key=how,
            )
        )
    for kind in dict.fromkeys(thing.kind for thing in loss.things):
        labels = [thing.label for thing in loss.things if thing.kind == kind]
        verb = "seen whole" if kind == "image" else "used as before"
        message = f"At {viewport.width}px, {count(len(labels), kind)} can no longer be {verb}: {_listed(labels)}."
        findings.append(Finding(message, ADVICE, facts={"lost": labels[:MOST_LISTED], "how": kind}, key=kind))
    return findings


def _excerpt(piece: Piece, words: list[str]) -> str:
    """The piece from its first lost word on."""
    parts = f"{piece.seen} {piece.trapped}".split()
    start = next((index for index, part in enumerate(parts) if words[0] in words_in(part)), 0)
    return " ".join(parts[start : start + 20])[:120]


def _listed(texts: list[str]) -> str:
    rest = len(texts) - MOST_QUOTED
    return ", ".join(quote(text, 30) for text in texts[:MOST_QUOTED]) + (f" and {rest} more" if rest > 0 else "")
