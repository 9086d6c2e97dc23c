"""Finding the places of a book that a correction probably fits too, and the least typical of a shape."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import log

import numpy as np

from scoreseek.manuscript import likeness
from scoreseek.manuscript.correction import Fix, placed
from scoreseek.manuscript.likeness import Floats
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.notation.tokens import GAP, shape_of, split_token, token_of

_FLOOR = 1e-4  # added to probabilities, so that no look-alike is ruled out by the recogniser alone
_RIVAL = 0.005  # the probability from which a choice competes for its slot
_CONSIDERED = 1500  # places where the new shape competes best
_LIKEST = 300  # and places that are considered whatever the recogniser says of them
# A logistic regression on: the recogniser's log odds for the change; the likeness to the corrected place; the
# part of the recogniser's misjudgement there that a close likeness inherits; and being read as another shape.
_WEIGHTS, _BIAS = np.array([0.85, 0.8, 0.65, -0.25]), -0.75
_CLOSENESS = 4  # the power of the likeness that is inherited
_LEAST_ODDS = -3  # logarithm: about one chance in twenty
_UNFORESEEN = -6  # the log odds of a correction that the recogniser never considered
# Then places of this likeness are offered too, and at least so many of the likest: for a shape that it reads
# elsewhere in the book, and for one that it does not.
_BY_SIGHT = {True: (0.8, 5), False: (0.4, 20)}
_NEIGHBOURS, _COMPARED = 5, 2000
_DOUBT_WEIGHT = 0.5


@dataclass(frozen=True)
class Place:
    """A slot of a staff, given by id, and the symbol proposed for it."""

    staff: int
    slot: Slot
    token: str  # GAP to delete it

    @property
    def fix(self) -> Fix:
        return Fix(self.slot.left, self.slot.right, self.slot.best, self.token)


class StaffLooks:
    """The slots of a staff that may be changed, and their looks."""

    def __init__(self, slots: Iterable[Slot], tracing: bytes) -> None:
        self.slots = tuple(slot for slot in slots if slot.likeliest_symbol)
        self.looks = likeness.slot_looks(tracing, self.slots)
        self.total = self.looks.sum(axis=0)
        self.read_as: dict[str, list[int]] = {}  # indices of slots, by shape
        # By a shape, and whether they are read as it already: slots where it competes, with its odds.
        self.rivals: dict[tuple[str, bool], list[tuple[float, int]]] = {}
        for index, slot in enumerate(self.slots):
            own, confidence = shape_of(slot.best), slot.confidence + _FLOOR
            self.read_as.setdefault(own, []).append(index)
            others = {shape_of(it): p for it, p in reversed(slot.choices) if p >= _RIVAL and it != slot.best}
            for shape, probability in others.items():
                self.rivals.setdefault((shape, shape == own), []).append((probability / confidence, index))


def like(book: Mapping[int, StaffLooks], was: Slot, token: str, tracing: bytes) -> list[Place]:
    """The places that may need the same change, the likeliest first.

    `token` is what the user made of `was`, on the staff with that tracing.
    """
    old, new, usual = shape_of(was.best), shape_of(token), _usual(book)
    step = split_token(was.likeliest_symbol or token)[1]
    rise = split_token(token)[1] - step if token != GAP else 0
    example = likeness.normalised(likeness.looks(tracing, [was.centre], [step]), usual)[0]

    rivals = (
        (odds, id, index) for id, it in book.items() for odds, index in it.rivals.get((new, new == old), ())
    )
    read_alike, looks = _read_as(book, old, usual)
    found = {(id, index) for _, id, index in heapq.nlargest(_CONSIDERED, rivals)}
    found |= {read_alike[rank] for rank in np.argsort(-(looks @ example))[:_LIKEST]}
    slots = [(id, book[id].slots[index], book[id].looks[index]) for id, index in sorted(found)]
    places = [Place(id, slot, _changed(slot, new, rise)) for id, slot, _ in slots]

    alike = likeness.normalised(np.vstack([usual[:0], *(look for *_, look in slots)]), usual) @ example
    same = np.array([shape_of(place.slot.best) == old for place in places], bool)
    own, foreseen = [_log_odds(place.slot, place.token) for place in places], _log_odds(was, token)
    inherited = same * np.maximum(alike, 0) ** _CLOSENESS * max(-foreseen, 0)
    odds = _BIAS + _WEIGHTS @ np.array([own, alike, inherited, ~same])
    if foreseen < _UNFORESEEN:
        enough, fewest = _BY_SIGHT[new == GAP or any(new in staff.read_as for staff in book.values())]
        least = min([enough, *np.sort(alike[same])[-fewest:]])
        odds = np.maximum(odds, np.where(same, _LEAST_ODDS + (alike - least), -np.inf))
    return [places[index] for index in np.argsort(-odds, kind="stable") if odds[index] >= _LEAST_ODDS]


def least_typical(book: Mapping[int, StaffLooks], shape: str, most: int) -> list[Place]:
    """The symbols of a shape, first those that look least like the others and were read least surely."""
    found, looks = _read_as(book, shape, _usual(book))
    slots = [(id, book[id].slots[index]) for id, index in found]
    stride, every = len(slots) // _COMPARED + 1, np.arange(len(slots))
    own = np.where(every % stride, -1, every // stride)
    _, likenesses = likeness.nearest(looks, looks[::stride], _NEIGHBOURS, own)
    confidences = np.array([slot.confidence for _, slot in slots])
    order = np.argsort(likenesses.mean(axis=1) + _DOUBT_WEIGHT * confidences, kind="stable")[:most]
    return [Place(id, slot, slot.best) for id, slot in (slots[index] for index in order)]


def open_slots(reading: Reading, recognised: Reading) -> list[Slot]:
    """The slots of a corrected reading that the user has not decided."""
    read = set(recognised.slots)
    settled = [slot for slot in reading.slots if len(slot.choices) == 1 and slot not in read]
    return [
        slot
        for slot in reading.slots
        if slot not in settled and not (slot.best == GAP and any(_covers(it, slot) for it in settled))
    ]


def correction_at(slot: Slot, reading: Reading, recognised: Reading) -> tuple[Slot, str] | None:
    """The recogniser's slot in that place, and what the user has made of it if that is different."""
    now, was = (
        next((it for it in each.slots if (it.left, it.right) == (slot.left, slot.right)), None)
        for each in (reading, recognised)
    )
    token = now.best if now else GAP
    if was is None:  # inserted, or the staff has been read again since it was first corrected
        others = [it.centre for it in reading.symbols if it is not now]
        near = [
            it
            for it in recognised.slots
            if _covers(slot, it)
            and all(abs(it.centre - slot.centre) <= abs(it.centre - other) for other in others)
        ]
        nothing = Slot(slot.left, slot.right, ((GAP, 1.0),), GAP)
        was = max(near, key=lambda it: (it.best != GAP, _log_odds(it, token)), default=nothing)
    return (was, token) if was.best != token else None


def _covers(slot: Slot, other: Slot) -> bool:
    return slot.left <= other.centre <= slot.right


def _read_as(
    book: Mapping[int, StaffLooks], shape: str, usual: Floats
) -> tuple[list[tuple[int, int]], Floats]:
    """The staff and the index of each slot that is read as a shape, and their normalised looks."""
    found = [(id, staff.read_as[shape]) for id, staff in book.items() if shape in staff.read_as]
    looks = np.vstack([usual[:0], *(book[id].looks[indices] for id, indices in found)])
    return [(id, index) for id, indices in found for index in indices], likeness.normalised(looks, usual)


def _usual(book: Mapping[int, StaffLooks]) -> Floats:
    total = sum((staff.total for staff in book.values()), np.zeros((1, likeness.SIZE), np.float32))
    return total / np.float32(max(sum(len(staff.slots) for staff in book.values()), 1))


def _changed(slot: Slot, shape: str, rise: int) -> str:
    """What a change to this shape, and up by so many steps, makes of a slot."""
    if shape == GAP:
        return GAP
    old, step = split_token(slot.likeliest_symbol)
    if old == shape and slot.best != GAP:
        return token_of(shape, step + rise)
    return next((token for token, _ in slot.choices if shape_of(token) == shape), "") or placed(
        shape, step + rise
    )


def _log_odds(slot: Slot, token: str) -> float:
    choices = dict(slot.choices)
    return log((choices.get(token, 0) + _FLOOR) / (choices[slot.best] + _FLOOR))
