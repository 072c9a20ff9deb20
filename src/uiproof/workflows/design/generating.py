"""Writes a bound tree as an ES module. That is a derived file: no revision or stage changes for it."""

import html
import io
import json
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template
from urllib.parse import quote

from PIL import Image

from uiproof.designs import BlockedError
from uiproof.suffixes import PAGE_SUFFIXES
from uiproof.workflows.design import assets
from uiproof.workflows.design.layout import Part, laid_out
from uiproof.workflows.design.lettering import advances_in, fitted_size, is_one_line
from uiproof.workflows.design.project import Asset, Project
from uiproof.workflows.design.sprites import margin_to_cut
from uiproof.workflows.design.state import BINDING, State
from uiproof.workflows.design.tree import Node
from uiproof.workspace.stored import write_whole

# A wide design is scaled down to this share of its width, and reflows below that. A phone's design is only scaled.
LEAST_SCALE, WIDEST_PHONE, DESKTOP = 0.72, 480, 1440
GENERIC_FONTS = {"serif": '"Times New Roman", Times, serif', "monospace": '"Courier New", monospace'}
TOGGLES = ("checkbox", "radio", "range")
TAGS = ("h1", "h2", "h3", "header", "nav", "main", "aside", "footer")


def module_path(state: State) -> str:
    return f"ui/generated-{state.page_id}.js"


def screen_of(state: State) -> tuple[int, int]:
    """The screen that the design is of, in CSS pixels: the image may have two or three of its own to each."""
    width, height = state.images[0].width, state.images[0].height
    of_phone = width <= WIDEST_PHONE or (height > 1.5 * width and width < 1300)
    shown = (width if width <= WIDEST_PHONE else 390) if of_phone else width if width <= 1920 else DESKTOP
    return max(200, shown), min(max(200, round(height * shown / width)), 8000)


def generate(project: Project, asset: Asset, state: State) -> str:
    if state.stage() != BINDING:
        raise BlockedError("NOT_BOUND", "Its tree is not bound yet, so there is no code to generate.", "Run recognize.")
    _write(project, module_path(state), _Module(project, asset, state).text())
    return module_path(state)


def make_host(project: Project, name: str, pages: Sequence[State]) -> bool:
    """A page that mounts them, unless that file exists or is no HTML."""
    if project.path(name).exists() or not name.lower().endswith(PAGE_SUFFIXES[:2]):
        return False
    _write(project, name, _host(name, pages))
    return True


def standalone(project: Project, asset: Asset, state: State) -> dict[str, bytes]:
    """The module and an index.html for it, at whatever stage the tree is."""
    texts = {"index.html": _host("index.html", [state]), module_path(state): _Module(project, asset, state).text()}
    return {name: text.encode() for name, text in texts.items()}


def _host(name: str, pages: Sequence[State]) -> str:
    paths = [posixpath.relpath(module_path(page), posixpath.dirname(name) or ".") for page in pages]
    imports = [
        f"import * as page{n} from {_js(path if path[:3] == '../' else f'./{path}')};"
        for n, path in enumerate(paths, 1)
    ]
    entries = ", ".join(f"[{_js(page.page_id)}, page{number}]" for number, page in enumerate(pages, 1))
    return _filled("host.txt", title=html.escape(pages[0].title), imports="\n".join(imports), entries=entries)


class _Module:
    def __init__(self, project: Project, asset: Asset, state: State) -> None:
        self._project, self._asset, self._state = project, asset, state
        self._fonts = {key: project.asset(key, "font") for node in state.tree if (key := node.font)}
        self._advances = {key: advances_in(assets.verified(project, font)) for key, font in self._fonts.items()}
        self._rules: list[str] = []
        self._groups = 0
        self._designs: dict[int, Image.Image] = {}

    def text(self) -> str:
        state, root = self._state, laid_out(self._state.tree)
        markup = "\n".join(self._markup(root, 2, in_button=False))
        shown, first = screen_of(state)[0], state.tree[0]
        lengths = {"width": f"{root.box[2]:g}", "widest": max(shown, WIDEST_PHONE), "ground": _fill(first) or "#fff"}
        sheets = [_filled("base.css", **lengths), "\n".join(self._rules) + "\n"]
        if shown > WIDEST_PHONE:
            sheets.append(
                _filled("reflow.css", narrowest=round(shown * LEAST_SCALE), unit=f"{shown / root.box[2]:.3g}")
            )
        # One weight covers the range, so that the browser does not embolden a face that was drawn bold.
        faces = [
            [key, quote(font.path), {"weight": "100 900"} if font.font and font.font.weight >= 600 else {}]
            for key, font in self._fonts.items()
        ]
        return _filled(
            "module.txt",
            state_file=_js(self._asset.path),
            hooks=_js(list(dict.fromkeys(filter(None, map(_hook, state.tree))))),
            states=_js(["default", *(reading.state for reading in state.readings[1:] if reading.state)]),
            fonts=_js(faces),
            css="\n".join(sheets).replace("&", f".ui-{state.page_id}"),
            scope=_js(f"ui-{state.page_id}"),
            markup=markup,
        )

    def _markup(self, part: Part, depth: int, *, in_button: bool, as_item: bool = False) -> Iterator[str]:
        node, pad = part.node, "  " * depth
        self._groups += not node
        name = node.id if node else f"_group{self._groups}"
        self._rules.append(f'& [data-part="{name}"] {{ {"; ".join(self._declarations(part))}; }}')
        tag, attributes = self._element(part, in_button=in_button)
        if as_item and tag not in ("div", "p"):
            yield f'{pad}h("li", {{ class: "through" }},'
        listed = ", ".join(
            f"{key if key.isalpha() else _js(key)}: {value}" for key, value in {"part": _js(name), **attributes}.items()
        )
        opening = f"{pad}h({_js('li' if as_item and tag in ('div', 'p') else tag)}, {{ {listed} }}"
        closing = ")" * (1 + (as_item and tag not in ("div", "p"))) + ","
        if not part.parts:
            yield (
                opening
                + (f", {_js(node.text)}" if node and node.text and node.kind not in ("input", "image") else "")
                + closing
            )
            return
        yield opening + ","
        for each in part.parts:
            yield from self._markup(each, depth + 1, in_button=in_button or tag == "button", as_item=tag == "ul")
        yield pad + closing

    def _element(self, part: Part, *, in_button: bool) -> tuple[str, dict[str, str]]:
        """Its tag, and its attributes as JavaScript."""
        node, classes = part.node, [part.flow, "floats" * part.floats]
        tag, given = "div", dict[str, object]()
        if node:
            tag, given = _semantics(node, part)
            classes += ["painted" * bool(node.background or node.border or node.sprite)]
            classes += ["covers" * (part.floats and node.box[2] >= 0.95 * self._state.images[0].width)]
            if node.text and not part.parts and node.kind not in ("input", "image"):
                classes.append("line" if is_one_line(node) else "lines")
            given |= {"action": _hook(node), "shownIn": node.states or None}
            given["texts"] = {"default": node.text, **node.texts} if node.texts and not part.parts else None
        given["class"] = " ".join(filter(None, classes)) or None
        attributes = {key: _js(value) for key, value in given.items() if value is not None}
        if node and node.sprite:
            sprite = self._project.asset(node.sprite, "sprite")
            assets.verified(self._project, sprite)
            attributes["src" if tag == "img" else "sprite"] = f"asset({_js(quote(sprite.path))})"
        return "span" if in_button and tag not in ("img", "input") else tag, attributes

    def _declarations(self, part: Part) -> Iterator[str]:
        yield f"--w: {part.box[2]:g}; --h: {part.box[3]:g}"
        yield from (f"--{axis}: {value:g}" for axis, value in zip("xy", part.offset, strict=True) if value)
        if part.grid:
            columns, across, down, left, top = part.grid
            yield f"--columns: {columns}; gap: {_length(down)} {_length(across)}"
            yield f"padding: {_length(top)} 0 0 {_length(left)}"
        if not (node := part.node):
            return
        plain_picture = node.kind == "image" and not node.sprite
        if fill := _fill(node) or ("#8883" if plain_picture else None):
            yield f"background: {fill}"
        # A ticked box is drawn in its accent, which a reader may well call its background.
        if color := (node.role in TOGGLES and node.checked and node.background) or node.color:
            yield f"{'accent-color' if node.role in TOGGLES else 'color'}: {color}"
        if node.kind == "image" and not part.parts and (margin := self._sprite_margin(node)):
            yield f"object-view-box: inset({' '.join(f'{side:.3g}%' for side in margin)})"
        if node.border:
            yield f"box-shadow: inset 0 0 0 max(1px, {_length(node.border_width)}) {node.border}"
        if node.radius:
            yield f"border-radius: {_length(node.radius)}"
        if node.text or node.texts or node.kind == "input":
            yield from self._lettering(node, holds_others=bool(part.parts))

    def _sprite_margin(self, node: Node) -> list[float] | None:
        project = self._project
        if not node.sprite or len(node.seen_at) != 4 or node.image not in range(len(self._state.images)):
            return None
        if node.image not in self._designs:
            design = project.asset(self._state.images[node.image].asset_id, "ui-prototype")
            self._designs[node.image] = Image.open(io.BytesIO(assets.verified(project, design)))
        sprite = assets.verified(project, project.asset(node.sprite, "sprite"))
        return margin_to_cut(sprite, self._designs[node.image], node.seen_at)

    def _lettering(self, node: Node, *, holds_others: bool) -> Iterator[str]:
        size = fitted_size(node, self._advances.get(node.font or ""))
        yield f"--size: {size:.3g}"
        if node.line_height and size and not is_one_line(node):
            yield f"--leading: {node.line_height / size:.3g}"
        generic = GENERIC_FONTS.get(node.generic_font)
        if node.font or generic:
            yield "font-family: " + ", ".join(
                filter(None, (node.font and f'"{node.font}"', generic or "Arial, sans-serif"))
            )
        traits = {
            "font-weight: 700": node.bold,
            "font-style: italic": node.italic,
            "text-decoration: underline": node.underline,
        }
        yield from (declaration for declaration, wanted in traits.items() if wanted)
        if (align := node.align or ("center" if node.kind == "button" else "left")) != "left" and not holds_others:
            yield f"text-align: {align}; justify-content: {align}"


def _semantics(node: Node, part: Part) -> tuple[str, dict[str, object]]:
    label = node.label or None
    if node.kind == "input":
        given: dict[str, object] = {"aria-label": label or node.text or node.id}
        if node.role in TOGGLES:
            group = (node.action or node.parent) if node.role == "radio" else None
            return "input", given | {"type": node.role, "name": group, "checked": "" if node.checked else None}
        given["placeholder" if node.placeholder else "value"] = node.text or None
        return "textarea" if node.role == "textarea" else "input", given
    if node.kind == "button":
        return "button", {"type": "button", "aria-label": None if node.text else label}
    if node.kind == "image" and not part.parts:
        return ("img", {"alt": node.label}) if node.sprite else ("div", {"role": label and "img", "aria-label": label})
    if node.kind == "list" and all(each.node for each in part.parts):
        return "ul", {"aria-label": label}
    if node.role == "dialog":
        return "div", {"role": "dialog", "aria-label": label or node.id}
    return node.role if node.role in TAGS else "p" if node.kind == "text" else "div", {}


def _hook(node: Node) -> str | None:
    return node.action or node.id if node.kind in ("button", "input") else None


def _fill(node: Node) -> str | None:
    return (
        f"linear-gradient({node.background}, {node.gradient_to})"
        if node.background and node.gradient_to
        else node.background
    )


def _length(pixels: float) -> str:
    return f"calc({pixels:g} * var(--u))" if pixels else "0px"


def _js(value: object) -> str:
    return (
        json.dumps(value, ensure_ascii=False)
        .replace("<", "\\u003c")
        .replace("\u2028", "\\u2028")
        .replace("\u2029", "\\u2029")
    )


def _filled(template: str, **values: object) -> str:
    return Template((Path(__file__).with_name("templates") / template).read_text(encoding="utf-8")).substitute(values)


def _write(project: Project, name: str, text: str) -> None:
    try:
        (path := project.path(name)).parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, text.encode())
    except OSError as error:
        raise BlockedError(
            "GENERATION_FAILED", f"Cannot write {name}: {error.strerror}.", "Make room for it, and generate again."
        ) from None
