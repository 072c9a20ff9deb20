"""Follows a finding's leads to a place in the source."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from uiproof.browser.journal import Request, frames_of
from uiproof.judge.cause.cascade import Cascade
from uiproof.judge.cause.experiment import prove
from uiproof.judge.cause.hypotheses import Hypothesis
from uiproof.judge.cause.markup import Markup
from uiproof.judge.cause.sources import Sources, Span
from uiproof.rules import Finding, View
from uiproof.verdict import shorten

# Spacing tokens are shared by a whole site, so there the place to edit is the use and not the definition.
_SPACING = ("margin", "padding", "gap", "column-gap", "inset")


@dataclass
class Cause:
    span: Span | None = None
    suggestion: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    # The element to change, which may not be the one that suffers.
    selector: str | None = None


class Explainer:
    def __init__(self, view: View) -> None:
        self._view = view
        self.sources = Sources(view)
        self.markup = Markup(view.tab, self.sources)
        self.cascade = Cascade(view.tab, self.sources, self.markup)

    async def explain(self, finding: Finding) -> Cause:
        cause = Cause()
        if finding.defect:
            cause = await self._by_experiment(finding)
        elif finding.style and (declaration := await self.cascade.winner(*finding.style)):
            definition = await self.cascade.definition(declaration)
            cause = Cause(await self.cascade.place(definition), facts={"declaration": shorten(str(definition), 80)})
        elif finding.frames:
            cause.span = await self.sources.in_stack(finding.frames)
        elif finding.request:
            cause.span = await self._reference(finding.request, finding)
        if not cause.span and finding.element:
            cause.span = await self.markup.place(finding.element["id"])
        return cause

    async def _by_experiment(self, finding: Finding) -> Cause:
        assert finding.defect
        cure = await prove(self._view.tab, *finding.defect)
        if not cure:
            return Cause(facts={"proved": False})
        first, *others = [await self._blame(hypothesis) for hypothesis in cure[:4]]
        first.facts["proved"] = True
        first.selector = (await self._view.tab.probe("describeNumber", cure[0].suspect.id))["selector"]
        if others:
            places = [f" ({other.span.location})" if other.span else "" for other in others]
            first.facts["also"] = [f"{other.suggestion}{place}" for other, place in zip(others, places, strict=True)]
            first.suggestion = f"{first.suggestion} Also: {first.facts['also'][0]}"
        return first

    async def _blame(self, hypothesis: Hypothesis) -> Cause:
        suspect, advice = hypothesis.suspect, hypothesis.advice
        cause = Cause(suggestion=f"Change {suspect.name}: {advice}.")
        if hypothesis.missing:
            cause = Cause(
                None, f"Add `{hypothesis.missing}` to {suspect.name}, {advice}.", {"missing": hypothesis.missing}
            )
        for name in hypothesis.blame:
            if not (declaration := await self.cascade.winner(suspect.id, name, suspect.pseudo)):
                continue
            cause.span = await self.cascade.place(declaration)
            if not hypothesis.missing or declaration.name in hypothesis.change:
                cause.facts["declaration"] = written = shorten(str(declaration), 80)
            if hypothesis.missing:
                break
            definition = (
                declaration
                if declaration.name.startswith(_SPACING)
                else await self.cascade.definition(declaration, suspect.pseudo)
            )
            through = ""
            if definition is not declaration and (span := await self.cascade.place(definition)):
                cause.facts |= {
                    "variable": shorten(str(definition), 80),
                    "used_at": cause.span and str(cause.span.location),
                }
                through, cause.span = f", through `{cause.facts['variable']}`", span
            what = f"`{written}`"
            if cause.span and cause.span.is_utility:
                cause.facts["class"] = shorten(cause.span.text, 80)
                what = f"the class `{cause.facts['class']}`"
            cause.suggestion = f"The cause is {what} on {suspect.name}{through}: {advice}."
            break
        else:
            cause.span = await self._where_to_add(hypothesis, cause)
        cause.span = cause.span or await self.markup.place(suspect.id)
        return cause

    async def _where_to_add(self, hypothesis: Hypothesis, cause: Cause) -> Span | None:
        suspect = hypothesis.suspect
        if hypothesis.attribute is None or suspect.pseudo:
            own = next(iter(await self.cascade.own_declarations(suspect.id, suspect.pseudo)), None)
            return await self.cascade.place_of_selector(own, own.rule) if own and own.rule else None
        tag = await self.markup.tag(suspect.id)
        if span := tag and tag.attribute(hypothesis.attribute):
            cause.facts["attribute"] = written = shorten(span.source.text[span.start : span.end], 80)
            if not hypothesis.missing:
                cause.suggestion = f"The cause is `{written}` on {suspect.name}: {hypothesis.advice}."
        return span or None

    async def _reference(self, request: Request, finding: Finding) -> Span | None:
        """Where the failed address is written."""
        if self.sources.authored and (request.status or 0) >= 500:
            return None
        parts = urlsplit(request.url)
        # An image optimiser has the file's own address in its query.
        file = parse_qs(parts.query).get("url", [parts.path])[0].rpartition("/")[2]
        pattern = rf"(?<![\w.-])(?:{re.escape(file)}|{re.escape(unquote(file))})(?![\w.-])"
        tag = await self.markup.tag(finding.element["id"]) if finding.element else None
        # A component is often handed its address.
        handed = self.sources.authored and file and not (tag and re.search(pattern, tag.span.text))
        if handed and (written := await self.sources.only_match(pattern)):
            return written
        if tag:
            return tag.attribute("src") or tag.attribute("href") or tag.span
        frames = frames_of(request.initiator.get("stack"))
        asker = await self.sources.get(request.initiator.get("url") or (frames[0].url if frames else ""))
        if file and asker and not frames and (match := re.search(pattern, asker.text)):
            return Span(asker, *match.span())
        written = await self.sources.only_match(pattern, "Script", "Stylesheet") if file else None
        return written or await self.sources.in_stack(frames)
