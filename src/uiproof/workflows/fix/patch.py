"""A remedy with the place that it will be written to, and the selector that it will have."""

from dataclasses import dataclass, field

from uiproof.judge.cause.markup import Tag
from uiproof.judge.cause.sources import Source, Span
from uiproof.workflows.fix.remedies import Remedy


@dataclass(frozen=True)
class Widths:
    """The screens that a patch is for; None leaves that end open."""

    first: int | None = None
    last: int | None = None

    @property
    def query(self) -> str:
        ends = (("min", self.first), ("max", self.last))
        return " and ".join(f"({name}-width: {width}px)" for name, width in ends if width is not None)


@dataclass
class Patch:
    remedy: Remedy
    declarations: dict[str, str]
    # As written, which in a nested rule may hold `&`; and as it must be to stand alone.
    selector: str
    full_selector: str
    widths: Widths
    # A declaration of the rule to mend or to follow, in a file that may be edited.
    anchor: Span | None = None
    anchor_name: str = ""
    in_attribute: bool = False
    tag: Tag | None = None
    important: bool = False
    # Whether it changes nothing at the widths that were sound, and so needs no media query.
    inert: bool = False
    also_unset: dict[str, str] = field(default_factory=dict)
    # In an app: the file that takes a new rule; or the tag that takes utility classes, and those that they replace.
    home: Source | None = None
    classes_of: Tag | None = None
    prefix: str = ""
    # The class at fault, whose list may be elsewhere than in the tag: a component is handed its classes.
    beside: Span | None = None
    outdone: list[Span] = field(default_factory=list)

    @property
    def query(self) -> str:
        return "" if self.inert else self.widths.query

    def rule_body(self) -> list[str]:
        """The declarations for a rule that overrides the old one and does not replace it."""
        return [
            f"{name}: {value}{' !important' * self.important};"
            for name, value in (self.also_unset | self.declarations).items()
        ]

    def trial(self, *, scoped: bool) -> tuple[int, str, str]:
        """The arguments of the applyTrial probe."""
        body = " ".join(self.rule_body())
        if self.remedy.wraps:
            return self.remedy.suspect.id, "", body
        css = f"{self.full_selector} {{ {body} }}"
        return (
            self.remedy.suspect.id,
            f"@media {self.widths.query} {{ {css} }}" if scoped and self.widths.query else css,
            "",
        )

    def __str__(self) -> str:
        what = " ".join(
            f"{name}: {value}{' !important' * self.important};" for name, value in self.declarations.items()
        )
        subject = "" if self.classes_of else self.selector if self.home else self.full_selector
        subject = subject or self.remedy.suspect.name
        change = (
            f"wrap {self.remedy.suspect.name} in a box with {what}" if self.remedy.wraps else f"{subject} {{ {what} }}"
        )
        return f"{change} at {self.query}" if self.query else change


def without_repeats(patches: list[Patch]) -> list[Patch]:
    """A later patch that says all that an earlier one does, for the same selector, takes over its widths."""
    kept: list[Patch] = []
    for patch in patches:
        for old in [old for old in kept if not old.tag and old.full_selector == patch.full_selector]:
            if old.declarations.items() <= patch.declarations.items():
                kept.remove(old)
                firsts, lasts = (old.widths.first, patch.widths.first), (old.widths.last, patch.widths.last)
                first = None if None in firsts else min(each for each in firsts if each)
                patch.widths = Widths(first, None if None in lasts else max(each for each in lasts if each))
        kept.append(patch)
    return kept
