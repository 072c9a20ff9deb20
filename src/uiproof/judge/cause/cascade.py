"""Which declaration gives an element its value for a property, and where that is written."""

import re
from dataclasses import dataclass

from uiproof.browser.cdp import Json
from uiproof.browser.tab import Tab
from uiproof.judge.cause.components import find_class
from uiproof.judge.cause.markup import Markup
from uiproof.judge.cause.sources import Source, Sources, Span, is_vendored
from uiproof.judge.cause.stylesheets import declaration_at, find_declaration

# The other names under which a property can be set.
SET_BY = {
    "width": ("inline-size",),
    "min-width": ("min-inline-size",),
    "height": ("block-size",),
    "min-height": ("min-block-size",),
    "max-height": ("max-block-size",),
    "flex-basis": ("flex",),
    "flex-shrink": ("flex",),
    "flex-wrap": ("flex-flow",),
    "grid-template-columns": ("grid-template", "grid"),
    "grid-template-rows": ("grid-template", "grid"),
    "grid-row-start": ("grid-row", "grid-area"),
    "grid-column-start": ("grid-column", "grid-area"),
    "column-gap": ("gap", "grid-gap", "grid-column-gap"),
    "justify-content": ("place-content",),
    "align-items": ("place-items",),
    "overflow-x": ("overflow",),
    "overflow-y": ("overflow",),
    "white-space": ("text-wrap", "text-wrap-mode"),
    "font-size": ("font",),
    "line-height": ("font",),
    "color": ("-webkit-text-fill-color",),
    **{
        f"{prefix}{side}": (group, f"{group}-{axis}", f"{group}-{axis}-{end}")
        for prefix, group in (("margin-", "margin"), ("padding-", "padding"), ("", "inset"))
        for side, axis, end in (
            ("left", "inline", "start"),
            ("right", "inline", "end"),
            ("top", "block", "start"),
            ("bottom", "block", "end"),
        )
    },
}
TAILWIND = re.compile(r"tailwindcss v\d|--tw-")
INHERITED = ("color", "font-size", "line-height", "white-space", "word-break", "letter-spacing", "visibility")


@dataclass(frozen=True)
class Declaration:
    name: str
    value: str
    important: bool
    # The protocol's record of the property, and of the rule that holds it (None for a style attribute).
    record: Json
    rule: Json | None
    # The element that it applies to: `depth` ancestors above the one that was asked about.
    element: int
    depth: int

    def __str__(self) -> str:
        return f"{self.name}: {self.value}"


class Cascade:
    def __init__(self, tab: Tab, sources: Sources, markup: Markup) -> None:
        self._tab = tab
        self._sources = sources
        self._markup = markup
        self._sheets: dict[str, Json] | None = None
        self._matched: dict[int, Json] = {}
        self._generated: dict[str, bool] = {}

    async def winner(self, element: int, name: str, pseudo: str = "") -> Declaration | None:
        """The author's declaration that takes effect, looking up the tree for a property that is inherited."""
        names = (name, *SET_BY.get(name, ()))
        levels = await self._levels(element, pseudo)
        for level in levels if name in INHERITED or name.startswith("--") else levels[:1]:
            # The protocol lists rules from weakest to strongest, layers included.
            candidates = [declaration for declaration in level if declaration.name in names]
            important = [declaration for declaration in candidates if declaration.important]
            if candidates and (found := (important or candidates)[-1]).value != "inherit":
                return found
        return None

    async def definition(self, declaration: Declaration, pseudo: str = "") -> Declaration:
        """Follow var() to the custom property that holds the value."""
        seen = {declaration.name}
        # A utility's variable is a scale that the whole app shares.
        if await self.utility(declaration):
            return declaration
        while (names := re.findall(r"var\(\s*(--[^\s,)]+)", declaration.value)) and names[0] not in seen:
            seen.add(names[0])
            if not (found := await self.winner(declaration.element, names[0], pseudo)):
                break
            declaration = found
        return declaration

    async def own_declarations(self, element: int, pseudo: str = "") -> list[Declaration]:
        """The last declaration of each rule written for this element in the user's own sheets, strongest first."""
        sheets = await self.sheets()
        last: dict[int, Declaration] = {}
        for declaration in (await self._levels(element, pseudo))[0]:
            if (rule := declaration.rule) and not re.search(r"\*|,", rule["selectorList"]["text"]):
                vendored = is_vendored(sheets.get(rule["styleSheetId"], {}).get("sourceURL", ""))
                # A rule under a media query would hold an addition only for some screens.
                last |= {} if vendored or rule.get("media") else {id(rule): declaration}
        return list(reversed(last.values()))

    async def place(self, declaration: Declaration) -> Span | None:
        if declaration.rule:
            return await self._place_in_rule(declaration, declaration.rule)
        element = await self._tab.probe("ancestor", declaration.element, declaration.depth)
        name = re.escape(declaration.name)
        camel = re.escape(re.sub(r"-(\w)", lambda match: match[1].upper(), declaration.name))
        tag = await self._markup.tag(element)
        if tag and (attribute := tag.attribute("style")):
            text = attribute.source.text[attribute.start : attribute.end]
            ends = ",}" if "{" in text[:10] else ""  # An object, in a component.
            if written := list(re.finditer(rf"""(?<![\w-])(?:{name}|{camel})\s*:[^;"'{ends}]*""", text, re.IGNORECASE)):
                return Span(
                    attribute.source, attribute.start + written[-1].start(), attribute.start + written[-1].end()
                )
        assignment = rf"""style\.{camel}\s*=(?!=)[^;\n]*|setProperty\(\s*["'`]{name}["'`][^;\n]*"""
        return await self._sources.only_match(assignment, "Script") or await self._markup.place(element)

    async def utility(self, declaration: Declaration) -> Span | None:
        """Where the class is written, if the declaration is there only for a class of a generated sheet."""
        span = await self.place(declaration) if declaration.rule else None
        return span if span and span.is_utility else None

    async def is_generated(self, rule: Json) -> bool:
        """Whether Tailwind wrote its sheet."""
        key = rule["styleSheetId"]
        if key not in self._generated:
            text = (await self._tab.session.send("CSS.getStyleSheetText", styleSheetId=key))["text"]
            self._generated[key] = bool(TAILWIND.search(text))
        return self._generated[key]

    async def _place_in_rule(self, declaration: Declaration, rule: Json) -> Span | None:
        record, authored = declaration.record, self._sources.authored.values()
        sheet = (await self.sheets()).get(rule["styleSheetId"], {})
        # An app's public files are served as they are written.
        served = (
            await self._sources.get(sheet["sourceURL"])
            if authored and self._tab.mount and sheet.get("sourceURL")
            else None
        )
        if (served or not authored) and not await self.is_generated(rule):
            return await self.place_in_sheet(rule, record["range"], record["text"])
        file, marked = await self._marked(rule, record["range"])
        if marked and re.match(rf"{re.escape(declaration.name)}\s*:|@apply\b", marked.text):
            return marked
        element = await self._tab.probe("ancestor", declaration.element, declaration.depth)
        leads = await self._tab.probe("leadsOf", element)
        selector = " ".join([*reversed(rule.get("nestingSelectors", ())), rule["selectorList"]["text"]])
        traced = await self._sources.traced(leads[0]["trace"])
        likely = {each.name for each in (file, traced and traced.source) if each}
        wanted = (authored, selector, declaration.name, declaration.value)
        if span := find_declaration(*wanted, likely=likely, by_value=False):
            return span
        if span := find_declaration(authored, selector, "@apply", "", likely=likely, by_value=False):
            return span
        if span := await self._class_of(selector, leads):
            return span
        if span := find_declaration(*wanted, likely=likely, by_value=True):
            return span
        # A place in a bundle would send the user to edit what the next build overwrites.
        return None if authored else await self.place_in_sheet(rule, record["range"], record["text"])

    async def _class_of(self, selector: str, leads: list[Json]) -> Span | None:
        """A utility's selector starts with its class: the element's own, or as for `space-x-4` its parent's."""
        if not (first := re.match(r"(?::where\()?\.((?:\\[0-9a-f]{1,6} ?|\\.|[\w-])+)", selector)):
            return None
        name = re.sub(r"\\([0-9a-f]{1,6}) ?|\\(.)", lambda code: code[2] or chr(int(code[1], 16)), first[1])
        depth = next((depth for depth, lead in enumerate(leads) if name in lead["classes"]), None)
        return None if depth is None else find_class(await self._sources.all("Script"), name, leads[depth:])

    async def _marked(self, rule: Json, where: Json) -> tuple[Source | None, Span | None]:
        """The file, and if it is known the place, that our build wrote just before a selector or a declaration."""
        built, sheet = self._tab.built, (await self.sheets()).get(rule["styleSheetId"])
        served = await self._sources.served(sheet["sourceURL"]) if built and built.places and sheet else None
        start = served.offset(where["startLine"], where["startColumn"]) if served else None
        mark = re.search(r"/\*uiproof (\d+)\*/\s*$", served.text[:start][-200:]) if served and start else None
        if not built or not mark or int(mark[1]) >= len(built.places):
            return None, None
        name, line, column = built.places[int(mark[1])]
        source = self._sources.authored.get(name)
        if not source or (start := source.offset(line - 1, column - 1)) is None:
            return source, None
        rest = re.compile(r"(?:[#$]\{[^{}]*\}|[^;{}\n])*").match(source.text, start)
        return source, Span(source, start, start + len(rest[0].rstrip() if rest else ""))

    async def place_of_selector(self, declaration: Declaration, rule: Json) -> Span | None:
        if self._sources.authored or await self.is_generated(rule):
            span = await self.place(declaration)
            if not span or not (written := declaration_at(span)):
                return None
            return Span(span.source, written.selector_start, written.selector_start + len(written.own_selector))
        selector: Json = next(iter(rule["selectorList"]["selectors"]), {})
        return await self.place_in_sheet(rule, selector["range"], selector["text"]) if "range" in selector else None

    async def place_in_sheet(self, rule: Json, where: Json, written: str) -> Span | None:
        """Where `written`, a declaration or a selector of `rule`, stands in the user's files."""
        sheet = (await self.sheets()).get(rule["styleSheetId"])
        source = await self._sources.get(sheet["sourceURL"]) if sheet and sheet["sourceURL"] else None
        wanted = r"\s*".join(map(re.escape, re.findall(r"[\w-]+|\S", written.rstrip("; "))))
        if sheet and sheet["sourceURL"] and not source:
            return None
        if sheet and source:
            # A <style> element's ranges count from its own start.
            column = where["startColumn"] + (0 if where["startLine"] else int(sheet["startColumn"]))
            start = source.offset(int(sheet["startLine"]) + where["startLine"], column)
            if start is not None and (match := re.compile(wanted).match(source.text, start)):
                return Span(source, *match.span())
        # A sheet that a script made has no true address, so its text is looked for in the page and its scripts.
        selector = r"\s*".join(map(re.escape, rule["selectorList"]["text"].split()))
        for pattern in (rf"{selector}\s*\{{[^{{}}]*?({wanted})", rf"(?<![\w-]){wanted}(?=\s*[;{{}}])"):
            if span := await self._sources.only_match(pattern, "Script"):
                return span
        return None

    async def sheets(self) -> dict[str, Json]:
        if self._sheets is None:
            sheets = self._sheets = {}
            self._tab.session.on(
                "CSS.styleSheetAdded", lambda added: sheets.update({added["header"]["styleSheetId"]: added["header"]})
            )
            await self._tab.session.send("CSS.enable")
        return self._sheets

    async def _levels(self, element: int, pseudo: str) -> list[list[Declaration]]:
        """The declarations that match the element, then those that match each ancestor."""
        if element not in self._matched:
            await self.sheets()
            node = await self._tab.node_id(element)
            self._matched[element] = await self._tab.session.send("CSS.getMatchedStylesForNode", nodeId=node)
        matched = self._matched[element]
        levels = [
            _declarations(level, element, depth) for depth, level in enumerate([matched, *matched.get("inherited", ())])
        ]
        if pseudo:
            own = [
                entry["matches"]
                for entry in matched.get("pseudoElements", ())
                if entry["pseudoType"] == pseudo.strip(":")
            ]
            levels.insert(0, _declarations({"matchedCSSRules": own[0] if own else []}, element, 0))
        return levels


def _declarations(level: Json, element: int, depth: int) -> list[Declaration]:
    rules = [match["rule"] for match in level.get("matchedCSSRules", ()) if match["rule"]["origin"] == "regular"]
    styles: list[tuple[Json, Json | None]] = [(rule["style"], rule) for rule in rules]
    if "inlineStyle" in level:
        styles.append((level["inlineStyle"], None))
    return [
        Declaration(
            name=record["name"] if record["name"].startswith("--") else record["name"].lower(),
            value=re.sub(r"\s*!\s*important$", "", record["value"].strip()),
            important=record.get("important", False),
            record=record,
            rule=rule,
            element=element,
            depth=depth,
        )
        for style, rule in styles
        for record in style["cssProperties"]
        # Entries without a range are longhands that the browser derived, not something written.
        if "range" in record and record.get("parsedOk", True) and not record.get("disabled")
    ]
