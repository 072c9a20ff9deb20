"""Which viewports a check uses, and how much each finding weighs."""

from dataclasses import dataclass, replace

from uiproof.browser.viewport import Viewport
from uiproof.rules import Finding, Rule, all_rules
from uiproof.settings import Settings, parse_size
from uiproof.verdict import Severity

VERSION = "page-profiles.v1"
PHONE = Viewport.of_size(375, 812)
DESKTOP = Viewport.of_size(1440, 900)


@dataclass(frozen=True)
class Profile:
    key: str
    # The narrowest and widest screens to sweep for overflow.
    sweep: tuple[int, int] | None
    viewports: tuple[Viewport, ...] = (PHONE, DESKTOP)
    strict: bool = False
    for_apps: bool = False
    dark: bool = False
    locale: str | None = None

    def rules(self) -> list[Rule]:
        return [rule for rule in all_rules().values() if not rule.is_for_components and self.for_apps >= rule.for_apps]

    def severity(self, rule: Rule, finding: Finding) -> Severity:
        if finding.harmless:
            return "warning"
        return "error" if self.strict and rule.strict else rule.severity


PROFILES = {
    "default": Profile("page-default.v1", sweep=(PHONE.width, DESKTOP.width)),
    "strict": Profile("page-strict.v1", sweep=(320, DESKTOP.width), strict=True),
    "app": Profile("page-app.v1", sweep=(320, DESKTOP.width), strict=True, for_apps=True),
}


def profile_for(settings: Settings) -> Profile:
    profile = replace(PROFILES[settings.profile], dark=settings.dark, locale=settings.locale)
    chosen = tuple(dict.fromkeys(Viewport.of_size(*parse_size(size)) for size in settings.viewports))
    return replace(profile, viewports=chosen, sweep=None) if chosen else profile
