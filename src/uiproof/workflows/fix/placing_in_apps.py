"""Where a remedy goes in an app's sources: by the rule that styles the element, into its classes, or into a sheet."""

import re

from uiproof.judge.cause.cascade import Declaration
from uiproof.judge.cause.markup import Tag
from uiproof.judge.cause.sources import Source
from uiproof.judge.cause.stylesheets import declaration_at, declarations_in
from uiproof.workflows.fix.patch import Patch, Widths
from uiproof.workflows.fix.placing import MOST_KINDS, Placer, selectors_of
from uiproof.workflows.fix.remedies import Remedy
from uiproof.workspace.tags import MARKUP_SUFFIXES

_USES_TAILWIND = re.compile(r"""@import\s+["']tailwindcss|@tailwind\s""")


def uses_tailwind(sources: list[Source]) -> bool:
    return any(_USES_TAILWIND.search(source.text) for source in sources)


def _prefix(sources: list[Source]) -> str:
    """What the project's utilities start with: `tw-` in Tailwind 3, `tw:` in 4."""
    for source in sources:
        if "tailwind.config" in source.name and (found := re.search(r"""\bprefix["']?:\s*["']([\w-]+)""", source.text)):
            return found[1]
        if found := re.search(r"""@import\s+["']tailwindcss[^;]*\bprefix\((\w+)\)""", source.text):
            return f"{found[1]}:"
    return ""


class AppPlacer(Placer):
    async def _place(self, remedy: Remedy, widths: Widths, *, by_rule: bool) -> Patch | None:
        patch, sources = await super()._place(remedy, widths, by_rule=by_rule), await self._explainer.sources.all()
        if not patch or remedy.until_shown:
            return None
        patch.prefix = _prefix(sources)
        if patch.tag:
            patch.widths, patch.classes_of = Widths(), patch.tag if uses_tailwind(sources) else None
        if patch.tag or patch.anchor:
            return patch
        it = remedy.suspect
        tag = await self._explainer.markup.tag(it.id)
        if tag and self.path_of(tag.span.source) and uses_tailwind(sources) and not it.pseudo:
            # A value copied from the generated sheet would make a class that nobody can read.
            return None if "var(" in "".join(patch.declarations.values()) else await self._as_classes(patch, tag)
        patch.selector = patch.full_selector = re.sub(r"\.svelte-\w+", "", await self._selector_for(remedy))
        patch.home = self._home(tag, sources)
        # A name that the build made up will be another after the next.
        names = re.findall(r"[.#]([\w-]+)", patch.selector)
        return patch if patch.home and all(any(name in each.text for each in sources) for name in names) else None

    async def _anchor(self, patch: Patch, declaration: Declaration) -> bool:
        span = await self._explainer.cascade.place(declaration)
        selectors = declaration.rule and selectors_of(declaration.rule)
        if not span or not selectors or not self.path_of(span.source) or not (written := declaration_at(span)):
            return False
        plain = re.sub(r"::?(before|after)\b", "", selectors[1])
        shared = "*" in plain or await self._view.tab.probe("kindsMatched", patch.remedy.suspect.id, plain) > MOST_KINDS
        # A mixin is shared too.
        if shared or written.own_selector.startswith("@") or "," in plain:
            return False
        patch.anchor, patch.anchor_name, patch.home = span, declaration.name, span.source
        patch.selector, patch.full_selector = written.own_selector, selectors[1]
        return True

    async def _as_classes(self, patch: Patch, tag: Tag) -> Patch:
        it, cascade = patch.remedy.suspect, self._explainer.cascade
        patch.classes_of = tag
        value = re.sub(r"""["\\\n]""", lambda letter: f"\\{ord(letter[0]):x} ", tag.attributes.get("class", ""))
        patch.selector = patch.full_selector = f'{it.tag}[class="{value}"]' if value else patch.full_selector
        for name in (*patch.remedy.blame, *patch.declarations):
            rival = await cascade.winner(it.id, name)
            span = await cascade.utility(rival) if rival and rival.name == name and not rival.depth else None
            if span and self.path_of(span.source):
                patch.beside = patch.beside or span
                # One with a variant holds only on some screens, which the new class would not.
                replaced = name in patch.declarations or name in patch.also_unset
                patch.outdone += [span] * (replaced and span not in patch.outdone and ":" not in span.text)
        return patch

    def _home(self, tag: Tag | None, sources: list[Source]) -> Source | None:
        """The component's own style block, else the sheet that styles the page as a whole."""
        own = tag and tag.span.source
        if own and own.name.endswith(MARKUP_SUFFIXES) and re.search(r"<style(?![^<>]*\bmodule)", own.text):
            return own if self.path_of(own) else None
        sheets = (each for each in sources if each.name.endswith((".css", ".scss")) and ".module." not in each.name)
        whole = (
            each for each in sheets if any(re.search(r"\bbody\b|:root", one.selector) for one in declarations_in(each))
        )
        return next((each for each in whole if self.path_of(each)), None)
