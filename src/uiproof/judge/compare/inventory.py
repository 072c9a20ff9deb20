"""What a person can reach on a page, and what of that another version lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from uiproof.browser.tab import Tab

# Text and pictures may get smaller or fainter, until they pass these marks.
LEAST_TEXT_PX = 11
LEAST_CONTRAST = 2.2
LEAST_PICTURE_PX = 64
LEAST_CONTROL_PX = 14
MOST_STRETCH = 1.3
# Scripts written without spaces are counted a character at a time.
_WORD = re.compile(r"[\u0e00-\u0e7f\u2e80-\ud7ff]|[^\W\u0e00-\u0e7f\u2e80-\ud7ff]+(?:[.,:/'’-]\d+)*")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060"))


class Piece(msgspec.Struct, frozen=True):
    """A run of text. `trapped` is the part that a fault keeps from view: it is still the page's content."""

    id: int
    seen: str
    trapped: str
    size: float
    contrast: float
    owed: bool
    part: str = ""
    truncates: bool = False

    def as_legible_as(self, old: "Piece") -> bool:
        large = self.size >= min(LEAST_TEXT_PX, old.size * 0.92)
        return large and self.contrast >= min(LEAST_CONTRAST, old.contrast * 0.85)


class Thing(msgspec.Struct, frozen=True):
    """A picture, control or field."""

    id: int
    kind: str
    label: str
    names: tuple[str, ...]
    owed: bool
    size: float
    share: float
    stretch: float = 1
    href: str = ""
    source: str = ""
    locked: bool = False
    checked: bool | None = None
    option: bool = False

    def stands_for(self, old: "Thing") -> bool:
        least = min(LEAST_PICTURE_PX, old.size * 0.55) if old.kind == "image" else min(LEAST_CONTROL_PX, old.size * 0.8)
        return (
            self.size >= least
            and self.share >= old.share * (0.7 if old.kind == "image" else 0.5)
            and self.stretch <= old.stretch * MOST_STRETCH
            and self.locked <= old.locked
            and (old.checked is None or self.checked is None or self.checked == old.checked)
            and (not old.href or self.href == old.href)
        )


class Inventory(msgspec.Struct, rename="camel"):
    pieces: list[Piece] = []
    things: list[Thing] = []
    fingerprint: int = 0
    paint: int = 0
    cramped: int = 0
    text_width: float = 0
    text_height: float = 0
    elements: int = 0

    def words(self) -> Counter[str]:
        return Counter(self.sequence())

    def sequence(self) -> list[str]:
        return [word for piece in self.pieces for word in words_in(piece.seen)]

    def plus(self, pieces: Iterable[Piece], things: Iterable[Thing]) -> "Inventory":
        """With what a later state of the same document shows; a node counts once, as it was best seen."""
        known = {(piece.id, piece.part): piece for piece in self.pieces}
        added = []
        for piece in pieces:
            old = known.get((piece.id, piece.part))
            if old is None or (old.seen in piece.seen and (len(piece.seen), piece.size) > (len(old.seen), old.size)):
                known[piece.id, piece.part] = piece
            elif piece.seen not in old.seen:
                added.append(msgspec.structs.replace(piece, part=f"{piece.part} {piece.seen}"))
        known |= {(piece.id, piece.part): piece for piece in added}
        first_checked = {thing.id: thing.checked for thing in self.things}
        best: dict[object, Thing] = {}
        for thing in sorted([*self.things, *things], key=lambda thing: thing.share):
            best[thing.id, thing.names] = msgspec.structs.replace(thing, checked=first_checked.get(thing.id))
        return msgspec.structs.replace(self, pieces=list(known.values()), things=list(best.values()))


@dataclass
class Loss:
    # Each piece that lost words, with those words.
    texts: list[tuple[Piece, list[str]]] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.texts or self.things)

    def shared_with(self, other: "Loss") -> "Loss":
        words = {word for _, lost in other.texts for word in lost}
        texts = [(piece, both) for piece, lost in self.texts if (both := [word for word in lost if word in words])]
        names = {thing.names for thing in other.things}
        return Loss(texts, [thing for thing in self.things if thing.names in names])


async def take_inventory(tab: Tab, *, with_paint: bool = False) -> Inventory:
    return msgspec.convert(await tab.probe("inventory", with_paint), Inventory)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.translate(_INVISIBLE).casefold())


def lost_between(old: Inventory, new: Inventory) -> Loss:
    return Loss(_lost_texts(old.pieces, new.pieces), _lost_things(old.things, new.things))


def swapped_figures(old: list[str], new: list[str]) -> tuple[str, str] | None:
    """Two numbers that changed places while every other word stayed: counting words cannot see that."""
    if len(old) != len(new) or Counter(old) != Counter(new):
        return None
    differing = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    return differing[0] if differing and all(was[0].isdigit() and now[0].isdigit() for was, now in differing) else None


def _lost_texts(old: list[Piece], new: list[Piece]) -> list[tuple[Piece, list[str]]]:
    """Words are counted, not nodes, so that markup may be rearranged freely."""
    unchanged: defaultdict[tuple[str, str], list[Piece]] = defaultdict(list)
    for piece in new:
        unchanged[piece.seen, piece.trapped].append(piece)
    moved = []
    # The most demanding choose first, so that small print does not take the large print's match.
    places = {id(piece): place for place, piece in enumerate(old)}
    for piece in sorted((piece for piece in old if piece.owed), key=lambda piece: (-piece.size, -piece.contrast)):
        same = unchanged[piece.seen, piece.trapped]
        index = next((index for index in reversed(range(len(same))) if same[index].as_legible_as(piece)), None)
        if index is None:
            moved.append(piece)
        else:
            del same[index]
    left = {id(piece) for same in unchanged.values() for piece in same}
    spare = [piece for piece in new if id(piece) in left]
    offers: defaultdict[str, list[Piece]] = defaultdict(list)
    for piece in spare:
        for word in words_in(piece.seen):
            offers[word].append(piece)
    still_trapped = Counter(word for piece in spare for word in words_in(piece.trapped))

    def claim(word: str, piece: Piece) -> bool:
        index = next((index for index, offer in enumerate(offers[word]) if offer.as_legible_as(piece)), None)
        return index is not None and offers[word].pop(index) is not None

    def joined(pieces: Iterable[Piece]) -> str:
        return "".join("".join(words_in(piece.seen + piece.trapped)) for piece in pieces)

    old_run, new_run = (
        joined(moved),
        joined(
            piece
            for piece in spare
            if piece.seen and piece.size >= LEAST_TEXT_PX and piece.contrast >= LEAST_CONTRAST and not piece.trapped
        ),
    )
    lost = []
    for piece in moved:
        if piece.truncates and any(
            other.truncates
            and (other.seen or other.trapped or other.size)
            and piece.seen.strip().startswith(other.seen.strip())
            and other.as_legible_as(piece)
            for other in spare
        ):
            continue
        missing = [word for word in words_in(piece.seen) if not claim(word, piece)]
        for word in words_in(piece.trapped):
            if not claim(word, piece):
                still_trapped[word] -= 1
                missing += [word] * (still_trapped[word] < 0)
        # A long word that was given places to break, as with <wbr>, is still there as a run of letters.
        missing = [word for word in missing if len(word) < 8 or new_run.count(word) < old_run.count(word)]
        if missing:
            lost.append((piece, missing))
    return sorted(lost, key=lambda each: places[id(each[0])])


def _lost_things(old: list[Thing], new: list[Thing]) -> list[Thing]:
    offers: defaultdict[tuple[str, str], list[Thing]] = defaultdict(list)
    for thing in reversed(new):
        for name in (*thing.names, thing.href) if thing.href else thing.names:
            offers[thing.kind, name].append(thing)
    taken: set[int] = set()
    # A picture may be swapped for a new file of the same description, but not for another that the page already had.
    sources = {thing.source for thing in old if thing.source}

    def claim(thing: Thing, *, exact: bool) -> bool:
        for name in (*thing.names, thing.href):
            candidates = offers[thing.kind, name]
            while candidates and id(candidates[-1]) in taken:
                candidates.pop()
            for offer in reversed(candidates):
                swapped = offer.source != thing.source and offer.source in sources
                if (
                    id(offer) not in taken
                    and not swapped
                    and offer.stands_for(thing)
                    and (not exact or offer.names == thing.names)
                ):
                    taken.add(id(offer))
                    return True
        return False

    unmatched = [thing for thing in old if thing.owed and not claim(thing, exact=True)]
    return [thing for thing in unmatched if not claim(thing, exact=False)]
