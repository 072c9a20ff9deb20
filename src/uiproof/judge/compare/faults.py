"""Whether one version's errors are worse than another's, or fewer."""

import sys
from collections import defaultdict
from dataclasses import dataclass

from uiproof.browser.viewport import Viewport
from uiproof.judge.compare.survey import Survey
from uiproof.rules import Finding
from uiproof.workspace.snapshot import display_name, relative_name

LAYOUT_CODES = (
    "PAGE_OVERFLOW",
    "CONTENT_CLIPPED",
    "TEXT_OVERLAP",
    "CONTROL_OBSCURED",
    "VIEWPORT_META_MISSING",
    "BLANK_PAGE",
)
# A viewport whose text is stretched this much longer, in this much less width, has lost its layout.
LONGER, NARROWER = 1.6, 0.55


@dataclass(frozen=True)
class Worsening:
    code: str
    where: str
    viewport: Viewport


def fault_count(survey: Survey) -> int:
    if survey.errors_of("BUILD_FAILED"):
        return sys.maxsize
    return sum(finding.count for seen in survey.visits for _, finding in seen.faults)


def failing_widths(survey: Survey) -> set[int]:
    ranges = survey.visits[0].ranges if survey.errors_of("PAGE_OVERFLOW") else ()
    return {width for each in ranges for width in range(each.first, each.last + 1)}


def is_sound_at(survey: Survey, viewport: Viewport) -> bool:
    return not any(code in LAYOUT_CODES for code in _faults(survey, viewport))


def worsenings(before: Survey, after: Survey) -> list[Worsening]:
    found = []
    if before.errors_of("BUILD_FAILED"):
        return []
    if after.errors_of("BUILD_FAILED"):
        return [Worsening("BUILD_FAILED", "Everywhere", after.bench.profile.viewports[0])]
    for viewport in after.bench.profile.viewports:
        old, new = _faults(before, viewport), _faults(after, viewport)
        # These kept the other rules from seeing the page, so what shows up now was there all along.
        blind = {"VIEWPORT_META_MISSING", "BLANK_PAGE", "PAGE_UNRESPONSIVE"} & set(old)
        for code, findings in new.items():
            if _is_worse(code, old.get(code, []), findings, before, after) and not (blind and code in LAYOUT_CODES):
                found.append(Worsening(code, f"At {viewport.width}px", viewport))
    if before.swept and (added := sorted(failing_widths(after) - failing_widths(before))):
        viewport = Viewport(added[0], before.visits[0].viewport.height, mobile=True)
        if not any(each.code == "PAGE_OVERFLOW" for each in found):
            found.append(Worsening("PAGE_OVERFLOW", f"From {added[0]}px", viewport))
    return found


def collapsed_viewports(before: Survey, after: Survey) -> list[Viewport]:
    """Viewports that were sound and have no error now, but whose layout was given up."""
    collapsed = []
    for viewport, old in before.inventories.items():
        new = after.inventories.get(viewport)
        if not new or not is_sound_at(before, viewport) or before.errors_of("JS_ERROR", "RESOURCE_FAILED"):
            continue
        squeezed = old.text_width > viewport.width / 2 and new.text_width < old.text_width * NARROWER
        if (squeezed and new.text_height > old.text_height * LONGER) or new.cramped > old.cramped + 2:
            collapsed.append(viewport)
    return collapsed


def _faults(survey: Survey, viewport: Viewport) -> dict[str, list[Finding]]:
    by_code = defaultdict(list)
    for code, finding in (fault for seen in survey.visits if seen.viewport == viewport for fault in seen.faults):
        by_code[code].append(finding)
    return by_code


def _is_worse(code: str, old: list[Finding], new: list[Finding], before: Survey, after: Survey) -> bool:
    if code == "PAGE_OVERFLOW":
        return not old or bool(new[0].facts["overflow_px"] > old[0].facts["overflow_px"] + 2)
    known = {mark for finding in old for mark in _marks(code, finding, before)}
    more = sum(finding.count for finding in new) > sum(finding.count for finding in old)
    return more or any(known.isdisjoint(_marks(code, finding, after)) for finding in new)


def _marks(code: str, finding: Finding, survey: Survey) -> list[str]:
    """Any one of these in common makes two findings the same fault."""
    if code == "RESOURCE_FAILED":
        # The key is a path, and each version may lie in a folder of its own.
        folder = display_name((survey.site.root / survey.site.page).parent)
        return [finding.key, f"from the page: {relative_name(finding.key, folder)}"]
    if finding.key:
        return [finding.key]
    return [mark for mark in (finding.text, finding.element["name"] if finding.element else finding.message) if mark]
