"""Finds where in the sources a remedy is to be written, and under which selector."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from uiproof.browser.cdp import Json
from uiproof.judge.cause.cascade import Declaration
from uiproof.judge.cause.sources import Source
from uiproof.judge.cause.stylesheets import nested_in
from uiproof.judge.visit import Visit
from uiproof.workflows.fix.patch import Patch, Widths
from uiproof.workflows.fix.remedies import AUTHORED, Remedy

# A selector that reaches more kinds of element than this is a utility or a base rule, and not the element's own.
MOST_KINDS = 3
SELF_EXPLAINING_TAGS = ("pre", "img", "video", "iframe", "textarea", "fieldset", "body", "h1", "h2", "select", "object")
LONGEST_HANDWRITTEN_LINE = 600
GENERATED = re.compile(r"tailwindcss v\d|/\*# sourceMappingURL=")


class Placer:
    def __init__(self, visit: Visit, may_edit: Callable[[Path], bool]) -> None:
        self._view = visit.view
        self._explainer = visit.explainer
        self._may_edit = may_edit

    def path_of(self, source: Source) -> Path | None:
        """The file behind a source, if it is the user's own, written by hand, and free to change."""
        mount, path = self._view.tab.mount, source.path
        is_page = mount and path == mount.site.path(mount.site.page)
        minified = not is_page and any(
            len(line) > LONGEST_HANDWRITTEN_LINE and line.count("{") > 5 for line in source.text.splitlines()
        )
        generated = source.vendored or minified or GENERATED.search(source.text)
        return path if path and (is_page or not generated) and self._may_edit(path) else None

    async def place(self, remedy: Remedy, widths: Widths, *, by_rule: bool) -> list[Patch]:
        """With the rule that styles the element now, or as a new one. Empty if it cannot be written safely."""
        if not (patch := await self._place(remedy, widths, by_rule=by_rule)):
            return []
        if not remedy.until_shown:
            return [patch]
        shown = await self._view.tab.probe("selectorThatShows", remedy.suspect.id)
        return (
            [
                patch,
                replace(
                    patch, declarations={"pointer-events": "auto"}, selector=shown, full_selector=shown, anchor=None
                ),
            ]
            if shown
            else []
        )

    async def _place(self, remedy: Remedy, widths: Widths, *, by_rule: bool) -> Patch | None:
        it, cascade = remedy.suspect, self._explainer.cascade
        if remedy.wraps:
            tag = await self._explainer.markup.tag(it.id)
            editable = tag and tag.end and self.path_of(tag.span.source)
            return Patch(remedy, remedy.declarations, "", "", widths, tag=tag) if editable else None
        blamed = await cascade.winner(it.id, remedy.blame[0], it.pseudo) if remedy.blame else None
        authored = (
            blamed.value if blamed and blamed.name == remedy.blame[0] else it[remedy.blame[0]] if remedy.blame else ""
        )
        declarations = {name: value.replace(AUTHORED, authored) for name, value in remedy.declarations.items()}
        selector = await self._selector_for(remedy)
        patch = Patch(remedy, declarations, selector, selector, widths)
        if remedy.replaces:
            patch.also_unset = {remedy.blame[0]: "auto"}
        if not by_rule:
            return patch
        # To take effect where it stands, it must follow the declaration that wins now.
        rivals = [await cascade.winner(it.id, name, it.pseudo) for name in (*declarations, *remedy.blame)]
        own = [each for each in rivals if each and each.depth == 0]
        for declaration in [*own, *await cascade.own_declarations(it.id, it.pseudo)][:2]:
            if await self._anchor(patch, declaration) or declaration in own:
                break
        return patch

    async def _anchor(self, patch: Patch, declaration: Declaration) -> bool:
        it, rule = patch.remedy.suspect, declaration.rule
        if rule:
            if not (selectors := selectors_of(rule)):
                return False
            plain = re.sub(r"::?(before|after)\b", "", selectors[1])
            # A rule for a list of selectors is shared on purpose; only what it itself gets wrong is mended there.
            if "," in plain and declaration.name not in patch.declarations:
                return False
            if "*" in plain or await self._view.tab.probe("kindsMatched", it.id, plain) > MOST_KINDS:
                return False
            patch.selector = patch.full_selector = selectors[1]
        span = await self._explainer.cascade.place(declaration)
        written = span and re.match(
            rf"{re.escape(declaration.name)}\s*:", span.source.text[span.start : span.end], re.IGNORECASE
        )
        if not span or not written or not self.path_of(span.source):
            return bool(rule)
        patch.anchor, patch.anchor_name, patch.in_attribute = span, declaration.name, not rule
        if rule and selectors:
            patch.selector = selectors[0]
        return True

    async def _selector_for(self, remedy: Remedy) -> str:
        it = remedy.suspect
        if it.name == it.tag and remedy.declarations == {"overflow-wrap": "break-word"}:
            return "body"  # Inherited, and idle until a word is longer than its line.
        if it.name.removesuffix(it.pseudo) != it.tag and not it.pseudo:
            return it.name.removeprefix(it.tag) if it.tag in ("div", "span", "section") or "#" in it.name else it.name
        if it.tag in SELF_EXPLAINING_TAGS:
            return it.tag
        selector: str = await self._view.tab.probe("selectorWithin", it.id)
        return selector + it.pseudo


def selectors_of(rule: Json) -> tuple[str, str] | None:
    """The rule's selector as written, and with its nesting resolved."""
    written = full = " ".join(rule["selectorList"]["text"].split())
    for parent in rule.get("nestingSelectors", ()):
        outer = f":is({parent})" if "," in parent else parent
        full = nested_in(outer, f":is({full})" if "," in full and "&" not in full else full)
    return (written, full) if written else None
