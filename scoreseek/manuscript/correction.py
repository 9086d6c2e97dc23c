"""The user's edits to a reading. Each returns a new reading, in which what the user touched is certain."""

from bisect import bisect
from collections.abc import Iterable
from typing import NamedTuple

from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.staff import SPACING
from scoreseek.notation.details import Details, drawings, parted
from scoreseek.notation.tokens import GAP, Shape, token_of

_LEAST_OFFERED = 0.002
_SAME_PLACE = SPACING / 2  # columns by which two recognisers may differ on a symbol's centre


class Fix(NamedTuple):
    """A change of one slot, which can be laid on any reading of its staff. Either token may be GAP."""

    left: int
    right: int
    was: str
    token: str


def of_slots(slots: Iterable[Slot]) -> Reading:
    """Each symbol's spot is the slot where it is likeliest."""
    slots = tuple(slots)
    spots: dict[str, Spot] = {}
    for slot in slots:
        for token, probability in slot.choices:
            if token != GAP and (token not in spots or probability > spots[token].probability):
                spots[token] = Spot(probability, slot.left, slot.right)
    return Reading(slots, spots)


def alternatives(slot: Slot, recognised: Reading) -> list[tuple[str, float]]:
    """The recogniser's choices at that place, which are still on offer once the slot is settled."""
    place = slot.left, slot.right
    same = (other for other in recognised.slots if (other.left, other.right) == place)
    original = slot if slot.is_doubtful else next(same, slot)
    return [choice for choice in original.choices if choice[1] >= _LEAST_OFFERED]


def placed(shape: str, step: int) -> str:
    """A token near that step, where the shape is written: clefs and rests on a line, dots in a space."""
    family = Shape.of(shape).family
    usual = {
        "clef": step & ~1,
        "rest": step & ~1,
        "dot": step | 1,
        "barline": 0,
        "metersign": 4,
        "fermata": 9,
    }
    return token_of(shape, usual.get(family, step))


def choose(reading: Reading, index: int, token: str) -> Reading:
    """Settle a slot. Choosing GAP deletes it. It keeps its details, unless the token spells others."""
    slot, (token, details) = reading.slots[index], parted(token)
    settled = [_certain(slot.left, slot.right, token, details or slot.details)] if token != GAP else []
    return of_slots([*reading.slots[:index], *settled, *reading.slots[index + 1 :]])


def redrawn(reading: Reading, index: int) -> Reading:
    """Settle a symbol with the next of the details that it may have."""
    slot = reading.slots[index]
    token, details = parted(slot.drawn)
    ways = drawings(token) or [details]
    following = ways[(ways.index(details) + 1) % len(ways)] if details in ways else ways[0]
    settled = _certain(slot.left, slot.right, token, following)
    return of_slots([*reading.slots[:index], settled, *reading.slots[index + 1 :]])


def insert(reading: Reading, index: int, column: int, token: str) -> Reading:
    """A new slot at `index`, centred on a column of the strip."""
    slot = _certain(max(column - SPACING * 3 // 4, 0), column + SPACING * 3 // 4, token)
    return of_slots([*reading.slots[:index], slot, *reading.slots[index:]])


def fixed(reading: Reading, fixes: Iterable[Fix]) -> Reading:
    slots = list(reading.slots)
    made: list[Slot] = []
    for fix in fixes:
        own = _certain(fix.left, fix.right, fix.token)
        claims = [(_claim(slot, fix), -index) for index, slot in enumerate(slots) if slot not in made]
        claim, index = max(claims, default=(0, 0))
        if claim:
            del slots[index := -index]
        else:
            index = bisect([slot.centre for slot in slots], own.centre)
        if fix.token != GAP:
            slots.insert(index, own)
            made.append(own)
    return of_slots(slots)


def _claim(slot: Slot, fix: Fix) -> float:
    """How well a slot passes for the one that was fixed: 0 if not at all."""
    distance = abs(slot.centre - (fix.left + fix.right) / 2)
    if distance > _SAME_PLACE:
        return 0
    if (slot.left, slot.right, slot.best) == fix[:3]:
        return 3
    either = sum(probability for token, probability in slot.choices if token and token in fix[2:])
    if either >= _LEAST_OFFERED:
        return 1 + either
    return float(slot.best != GAP and distance <= 1)  # a third symbol in the very place


def accept_all(reading: Reading) -> Reading:
    return of_slots(_certain(slot.left, slot.right, slot.best, slot.details) for slot in reading.symbols)


def _certain(left: int, right: int, token: str, details: Details = frozenset()) -> Slot:
    return Slot(left, right, ((token, 1.0),), token, details)
