"""Writes patches into the source, in the manner of the code around them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from uiproof.judge.cause.markup import Tag
from uiproof.judge.cause.sources import Source, Span
from uiproof.rules.viewport_meta_missing import TAG
from uiproof.workflows.fix.patch import Patch

# A source, the range in it to replace, and the new text.
Splice = tuple[Source, int, int, str]
WRAPPER_CLASS = "scroll-x"
_BRACES = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{}]""", re.DOTALL)
_COMMENT_OR_SCRIPT = re.compile(
    r"<!--.*?-->|<(script|template|noscript|svg|textarea)\b.*?</\1>", re.IGNORECASE | re.DOTALL
)


def splices_for(patches: Sequence[Patch], page: Source, last_sheet: Source | None) -> Iterator[Splice]:
    """New rules that have no rule to follow go to the end of `last_sheet`, or else into the page."""
    loose: defaultdict[str, list[tuple[str, list[str]]]] = defaultdict(list)
    for patch in patches:
        if patch.tag:
            style = " ".join(patch.rule_body()).rstrip(";")
            yield from wrapped(patch.tag, f'<div class="{WRAPPER_CLASS}">' if patch.query else f'<div style="{style}">')
            if patch.query:
                # Elsewhere the wrapper makes no box, so the layout there is as it was.
                loose[""].append((f".{WRAPPER_CLASS}", ["display: contents;"]))
                loose[patch.query].append((f".{WRAPPER_CLASS}", ["display: block;", *patch.rule_body()]))
        elif (
            patch.anchor
            and not patch.query
            and (patch.in_attribute or not patch.important or _is_important(patch.anchor))
        ):
            yield _in_place(patch, patch.anchor)
        elif patch.anchor and not patch.in_attribute and (end := _end_of_rule(patch.anchor)):
            yield _after_rule(patch, patch.anchor, end)
        else:
            loose[patch.query].append((patch.full_selector, patch.rule_body()))
    if loose:
        yield _append(loose, page, last_sheet)


def viewport_tag(page: Source, existing: Span | None) -> Splice:
    if existing:
        return page, existing.start, existing.end, TAG
    markup = _without_inert(page.text)
    for pattern in (r"<meta\b[^<>]*charset[^<>]*>", r"<head\b[^<>]*>", r"<html\b[^<>]*>", r"<!doctype[^<>]*>"):
        if match := re.search(pattern, markup, re.IGNORECASE):
            following = re.match(r"[ \t]*\r?\n(?:[ \t]*\r?\n)*([ \t]*)", page.text[match.end() :])
            indent = _indent_at(page.text, match.start()) if "charset" in pattern else following[1] if following else ""
            tag = TAG.replace(">", " />") if match[0].endswith("/>") else TAG
            return page, match.end(), match.end(), f"\n{indent}{tag}" if following else tag
    return page, 0, 0, f"{TAG}\n"


def _in_place(patch: Patch, anchor: Span) -> Splice:
    text = anchor.source.text
    old = text[anchor.start : anchor.end].rstrip("; \t\r\n")
    colon = ": " if re.match(r"[\w-]+\s*:\s", old) else ":"
    important = " !important" * _is_important(anchor)
    new = [f"{name}{colon}{value}{important}" for name, value in patch.declarations.items()]
    replaced = patch.anchor_name in patch.declarations or (
        patch.remedy.replaces and patch.anchor_name == patch.remedy.blame[0]
    )
    separator = (
        f";\n{_indent_at(text, anchor.start)}" if _starts_line(text, anchor.start) else "; " if colon == ": " else ";"
    )
    end = anchor.start + len(old)
    if replaced:
        return anchor.source, anchor.start, end, separator.join(new)
    return anchor.source, end, end, separator + separator.join(new)


def _after_rule(patch: Patch, anchor: Span, end: int) -> Splice:
    text = anchor.source.text
    spread = _starts_line(text, anchor.start)
    indent = _indent_at(text, end - 1)
    step = _indent_at(text, anchor.start).removeprefix(indent) if spread else ""
    lines = _rule_lines(patch.query, [(patch.selector, patch.rule_body())], (step or "  ") if spread else None)
    alone = re.match(r"[ \t]*\r?\n(\s*?\n)?", text[end:])
    if not alone:
        return anchor.source, end, end, " " + " ".join(line.strip() for line in lines)
    return anchor.source, end, end, "\n" * bool(alone[1]) + "".join(f"\n{indent}{line}" for line in lines)


def _append(loose: dict[str, list[tuple[str, list[str]]]], page: Source, sheet: Source | None) -> Splice:
    markup = _without_inert(page.text)
    blocks = list(re.finditer(r"(<style(?![^<>]*\bmedia=)[^<>]*>)(.*?)</style>", markup, re.IGNORECASE | re.DOTALL))
    links = list(re.finditer(r"<link\b[^<>]*stylesheet[^<>]*>", markup, re.IGNORECASE))
    if sheet:
        source, start, end = sheet, 0, len(sheet.text)
    elif blocks and (not links or blocks[-1].start() > links[-1].start()):
        source, (start, end) = page, blocks[-1].span(2)
    else:
        return _new_block(loose, page, markup, links[-1] if links else None)
    css = source.text[start:end].rstrip()
    end = start + len(css)
    spread = re.search(r"^([ \t]*)\S.*\{[ \t]*\r?\n([ \t]+)\S", css, re.MULTILINE)
    one_liners = len(re.findall(r"\{.*\}", css)) * 2 > css.count("}")
    step = None if one_liners or not spread else spread[2].removeprefix(spread[1]) or "  "
    indent = _indent_at(source.text, end - 1) if "\n" in css else ""
    lines = [line for query, rules in sorted(loose.items()) for line in _rule_lines(query, rules, step)]
    return (
        source,
        end,
        end,
        "\n" * bool(step and re.search(r"\}\r?\n\s*\n", css)) + "".join(f"\n{indent}{line}" for line in lines),
    )


def _new_block(
    loose: dict[str, list[tuple[str, list[str]]]], page: Source, markup: str, link: re.Match[str] | None
) -> Splice:
    before = link or re.search(r"</title>|<meta\b[^<>]*viewport[^<>]*>", markup, re.IGNORECASE)
    position = before.end() if before else len(page.text)
    indent = _indent_at(page.text, position)
    lines = [f"  {line}" for query, rules in sorted(loose.items()) for line in _rule_lines(query, rules, None)]
    return page, position, position, "".join(f"\n{indent}{line}" for line in ["<style>", *lines, "</style>"])


def _rule_lines(query: str, rules: list[tuple[str, list[str]]], step: str | None) -> list[str]:
    """`step` is one level of indentation, or None for a line a rule."""
    lines = []
    for selector, body in {(selector, tuple(body)): None for selector, body in rules}:
        lines += (
            [f"{selector} {{", *(step + each for each in body), "}"] if step else [f"{selector} {{ {' '.join(body)} }}"]
        )
    if not query:
        return lines
    if len(lines) == 1:
        return [f"@media {query} {{ {lines[0]} }}"]
    return [f"@media {query} {{", *((step or "  ") + line for line in lines), "}"]


def wrapped(tag: Tag, opening: str) -> Iterator[Splice]:
    """The content keeps its indentation, so that the change is two lines."""
    assert tag.end
    source, start = tag.span.source, tag.span.start
    gap = f"\n{_indent_at(source.text, start)}" if _starts_line(source.text, start) else ""
    yield source, start, start, opening + gap
    yield source, tag.end, tag.end, f"{gap}</div>"


def _end_of_rule(anchor: Span) -> int | None:
    depth = 0
    for match in _BRACES.finditer(anchor.source.text, anchor.end):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth < 0:
            return match.end()
    return None


def _without_inert(markup: str) -> str:
    return _COMMENT_OR_SCRIPT.sub(lambda match: " " * len(match[0]), markup)


def _is_important(anchor: Span) -> bool:
    return "important" in anchor.source.text[anchor.start : anchor.end]


def _line_before(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 : position]


def _starts_line(text: str, position: int) -> bool:
    return not _line_before(text, position).strip()


def _indent_at(text: str, position: int) -> str:
    line = _line_before(text, position)
    return line[: len(line) - len(line.lstrip(" \t"))]
