"""Reads a page's images, merges their trees, and binds them. Each reply is stored before the next is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import msgspec

from uiproof.agent import prompts
from uiproof.agent.messages import Image
from uiproof.agent.model import Model
from uiproof.designs import BlockedError, Camel
from uiproof.verdict import quote
from uiproof.workflows.design import assets, pictures
from uiproof.workflows.design import state as states
from uiproof.workflows.design.project import Project, short_hash
from uiproof.workflows.design.state import State
from uiproof.workflows.design.tree import Reading, Words, merged, reading_faults

BATCH = 5
# Begins the notes that binding leaves, which binding the item again takes away.
BINDER = "When binding"


class Binding(Camel):
    item: str
    status: Literal["Bound", "NeedReview", "Blocked"]
    asset_id: str | None = None
    note: Words = ""


class Bindings(Camel):
    bindings: Annotated[list[Binding], msgspec.Meta(max_length=BATCH)]


@dataclass
class Recognition:
    project: Project
    asset_id: str
    state: State
    model: Model | None

    async def run(self) -> None:
        """Raises BlockedError, ModelError, UnsoundOutputError or Waiting. What was finished before that stays."""
        while len(self.state.readings) < len(self.state.images):
            reading = await self._read()
            self._advance(partial(_add_reading, reading))
        if not self.state.tree:
            self._advance(lambda state: setattr(state, "tree", merged(state.readings)))
        while left := [key for key in self.state.items() if key not in self.state.bound]:
            # With no sprite to choose from there is nothing to ask, and a person has to decide.
            bare = [] if self.state.sprite_asset_ids else [key for key in left if key.startswith("sprite:")]
            unbound = [Binding(key, "NeedReview", note="the page has no sprite for it.") for key in bare]
            self._advance(partial(_apply, unbound or await self._bind(left[:BATCH])))

    def _advance(self, edit: Callable[[State], object]) -> None:
        self.state = states.advance(self.project, self.asset_id, self.state, edit)

    def _asker(self) -> Model:
        if not self.model:
            raise BlockedError(
                "NO_PROVIDER", "Recognition needs a model.", "Run recognize with --model; `caller` needs no key."
            )
        return self.model

    def _design(self, number: int) -> Image:
        asset = self.project.asset(self.state.images[number].asset_id, "ui-prototype")
        return Image(assets.verified(self.project, asset), asset.media_type)

    async def _read(self) -> Reading:
        state = self.state
        number, earlier = len(state.readings), state.readings
        image = state.images[number]
        prompt = f"Page {state.page_id}: {state.title}. {state.description}"
        prompt += f"\nThe image is {image.width}x{image.height} pixels."
        if not state.sprite_asset_ids:
            prompt += (
                "\nThe page has no sprites, so a person must review each image. Give a simple mark, such as ▾, as text."
            )
        if earlier:
            known = (
                f"{node.id} {node.kind} {node.box} {quote(node.text or node.label, 30)}" for node in merged(earlier)
            )
            prompt += "\nIt is a further image of the page. So far the page has:\n" + "\n".join(known)

        async def faults(reading: Reading) -> list[str]:
            return reading_faults(reading, image.width, image.height, earlier)

        # The image's hash is in the step's name, so no reply is ever taken for that to another image.
        step = f"{state.page_id} structure {number + 1} {image.hash[-8:]}"
        return await self._asker().structured(
            step, prompts.read("recognize"), prompt, Reading, [self._design(number)], faults
        )

    async def _bind(self, keys: list[str]) -> list[Binding]:
        state, project, items = self.state, self.project, self.state.items()
        sprites = [project.asset(each, "sprite") for each in state.sprite_asset_ids]
        lines = [f"Page {state.page_id}: {state.title}. Items:"]
        for number, key in enumerate(keys, 1):
            first = items[key][0]
            samples = ", ".join(quote(node.text, 30) for node in items[key][:4])
            lines.append(
                f"{number}. {quote(key, 60)}: "
                + (
                    f"{first.kind} {quote(first.label or first.text)}"
                    if key.startswith("sprite:")
                    else f"lettering of {samples}"
                )
            )
        images = []
        boxed = [(number, items[key][0]) for number, key in enumerate(keys, 1) if key.startswith("sprite:")]
        for index in sorted({items[key][0].image for key in keys}):
            boxes = [(number, node.seen_at) for number, node in boxed if node.image == index]
            images.append(pictures.with_boxes(self._design(index).content, boxes))
        if boxed:
            lines += [
                "Sprites:",
                *(f"S{n}. {each.id}, {each.width}x{each.height}" for n, each in enumerate(sprites, 1)),
            ]
            images.append(pictures.contact_sheet([assets.verified(project, each) for each in sprites]))
        if len(boxed) < len(keys):
            fonts = [project.asset(each, "font") for each in state.font_asset_ids]
            lines += ["Fonts:", *(f"{each.id}: {msgspec.json.encode(each.font).decode()}" for each in fonts)]

        async def faults(answer: Bindings) -> list[str]:
            if sorted(each.item for each in answer.bindings) != sorted(keys):
                return [f"Answer for exactly these items: {', '.join(keys)}."]
            return [
                f"{quote(each.asset_id, 80)} is an unknown {kind}."
                for each in answer.bindings
                if each.asset_id
                and each.asset_id not in getattr(state, f"{(kind := each.item.partition(':')[0])}_asset_ids")
            ]

        step = f"{state.page_id} binding {short_hash(state.images[0].hash, *keys)[:8]}"
        return (
            await self._asker().structured(step, prompts.read("bind"), "\n".join(lines), Bindings, images, faults)
        ).bindings


def _add_reading(reading: Reading, state: State) -> None:
    state.readings.append(reading)


def _apply(bindings: list[Binding], state: State) -> None:
    items = state.items()
    for binding in bindings:
        first = items[binding.item][0]
        for node in items[binding.item]:
            setattr(node, binding.item.partition(":")[0], binding.asset_id)
        if first.note.startswith(f"{BINDER} {binding.item},"):
            first.review, first.note = None, ""
        if binding.status != "Bound" and not first.review:
            first.review, first.note = binding.status, f"{BINDER} {binding.item}, {binding.note}"[:2000]
        state.bound.append(binding.item)
