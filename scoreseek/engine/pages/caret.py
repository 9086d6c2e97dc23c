"""Correcting a reading symbol by symbol. Each step returns a new caret, and stores nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scoreseek.engine.pages.records import EMPTY, PageStaff
from scoreseek.manuscript import correction
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.staff import MARGIN, SPACING
from scoreseek.notation.tokens import DURATIONS, GAP, Shape, canonical_token, split_token, token_of

_STEPS = range(-6, 15)
_THIRD_CHOICE = 0.05  # the probability from which it is suggested too


class Suggestion(NamedTuple):
    """What a doubtful slot may hold instead. GAP is nothing."""

    slot: Slot
    token: str


def suggestions(reading: Reading) -> list[Suggestion]:
    """From left to right: each doubt's runner-up, and the choice after that if it is not remote."""
    found = []
    for slot in (slot for slot in reading.slots if slot.is_doubtful):
        others = [choice for choice in slot.choices if choice[0] != slot.best]
        likely = others[:1] + [choice for choice in others[1:2] if choice[1] >= _THIRD_CHOICE]
        found += [Suggestion(slot, token) for token, _ in likely]
    return found


@dataclass(frozen=True)
class Caret:
    """A reading, and the index of the slot that is being corrected.

    >>> caret = Caret(staff.reading).stepped(1).moved(-1)
    >>> project.staves.correct(staff.id, caret.reading)
    """

    reading: Reading = EMPTY
    index: int = 0

    @property
    def slot(self) -> Slot | None:
        return self.reading.slots[self.index] if self.index < len(self.reading.slots) else None

    @property
    def token(self) -> str:
        """The best reading's symbol here, else the likeliest, else a minim."""
        return (self.slot and self.slot.likeliest_symbol) or "note.minima-L3"

    def alternatives(self, recognised: Reading) -> list[tuple[str, float]]:
        """The recogniser's tokens for this place, with their probabilities."""
        return correction.alternatives(self.slot, recognised) if self.slot else []

    def changed_from(self, earlier: "Caret") -> Slot | None:
        """The slot that the step from `earlier` changed, inserted or deleted, unless it only accepted it."""
        if self.reading.best == earlier.reading.best:
            return None
        return self.slot if len(self.reading.slots) > len(earlier.reading.slots) else earlier.slot

    def on_a_symbol(self) -> "Caret":
        return replace(
            self, index=min(self._stops, key=lambda stop: (abs(stop - self.index), -stop), default=0)
        )

    def at_column(self, column: float) -> "Caret":
        slots = self.reading.slots
        return replace(self, index=min(self._stops, key=lambda i: abs(slots[i].centre - column), default=0))

    def at_doubt(self) -> "Caret":
        """On the first doubtful slot from here on, if there is one."""
        ahead = enumerate(self.reading.slots[self.index :], self.index)
        return replace(self, index=next((index for index, slot in ahead if slot.is_doubtful), self.index))

    def stepped(self, direction: int) -> "Caret":
        """To the next symbol (1) or the one before (-1), if there is one."""
        ahead = (stop for stop in self._stops[::direction] if (stop - self.index) * direction > 0)
        return replace(self, index=next(ahead, self.index))

    def settled(self, token: str) -> "Caret":
        """With this symbol for certain. GAP deletes it."""
        if self.slot:
            return replace(self, reading=correction.choose(self.reading, self.index, token))
        return self if token == GAP else Caret(correction.insert(self.reading, 0, MARGIN + SPACING, token))

    def accepted(self) -> "Caret":
        if not self.slot:
            return self
        settled = self.settled(self.slot.best)
        return settled if self.slot.best == GAP else settled.stepped(1)

    def typed(self, name: str) -> "Caret":
        return self.settled(canonical_token("".join(name.split())))

    def moved(self, steps: int) -> "Caret":
        """Up by that many lines and spaces."""
        shape, step = split_token(self.token)
        return self.settled(token_of(shape, step + steps)) if step + steps in _STEPS else self

    def reshaped(self, shape: str) -> "Caret":
        return self.settled(correction.placed(shape, split_token(self.token)[1]))

    def redrawn(self) -> "Caret":
        """Drawn in the next way that it can be: a ligature's stems, a sign's dot, a repeat, red ink."""
        if not (self.slot and self.slot.best):
            return self
        return replace(self, reading=correction.redrawn(self.reading, self.index))

    def switched(self) -> "Caret":
        """A note becomes the rest of its value, and a rest the note."""
        family, name, *_ = Shape.of(split_token(self.token)[0])
        return self.reshaped(
            f"{'note' if family == 'rest' else 'rest'}.{name if name in DURATIONS else 'minima'}"
        )

    def inserted(self, direction: int) -> "Caret":
        """With a copy of this symbol after it (1) or before it (-1)."""
        if not self.slot:
            return self.settled(self.token)
        neighbour = self.stepped(direction).slot or self.slot
        reach = min(abs(neighbour.centre - self.slot.centre) / 2 or 2 * SPACING, 2 * SPACING)
        index, column = self.index + (direction > 0), round(self.slot.centre + reach * direction)
        return Caret(correction.insert(self.reading, index, column, self.token), index)

    @property
    def _stops(self) -> list[int]:
        """The slots that hold a symbol, or may well do."""
        return [
            index for index, slot in enumerate(self.reading.slots) if slot.best != GAP or slot.is_doubtful
        ]


def next_doubt(staves: Sequence[PageStaff], number: int, index: int) -> tuple[PageStaff, Caret] | None:
    """The first doubtful slot after that one of the staff with that number, going round the page."""
    doubts = [
        (staff, Caret(staff.reading, place))
        for staff in staves
        for place, slot in enumerate(staff.reading.slots)
        if slot.is_doubtful
    ]
    later = [(staff, caret) for staff, caret in doubts if (staff.number, caret.index) > (number, index)]
    return next(iter(later or doubts), None)
