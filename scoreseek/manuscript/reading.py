"""What is kept of a staff's lattice: the alternatives at each place, and the probabilistic index.

Columns are those of the staff's strip.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from scoreseek.notation.details import Details, spelled
from scoreseek.notation.tokens import GAP

_DOUBT = 0.9


@dataclass(frozen=True, slots=True)
class Slot:
    """One place on the staff, with the symbols that compete for it."""

    left: int
    right: int
    choices: tuple[tuple[str, float], ...]  # (token or GAP, probability), likeliest first; they sum to one
    best: str  # what the best reading has here, perhaps GAP
    details: Details = frozenset()

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def drawn(self) -> str:
        """`best` with its details spelled."""
        return spelled(self.best, self.details)

    def weighted(self, weights: Mapping[str, float]) -> "Slot":
        """With these choices in proportion to their weights, and the heaviest as its best."""
        total = sum(weights.values())
        choices = sorted(
            ((token, weight / total) for token, weight in weights.items()), key=lambda it: -it[1]
        )
        return Slot(self.left, self.right, tuple(choices), choices[0][0], self.details)

    def in_detail(self) -> "Slot":
        """With the details spelled in every choice that can have them."""
        if not self.details:
            return self
        choices = tuple((spelled(token, self.details), probability) for token, probability in self.choices)
        return replace(self, choices=choices, best=self.drawn)

    @property
    def confidence(self) -> float:
        """The probability of `best`."""
        return next((probability for token, probability in self.choices if token == self.best), 0.0)

    @property
    def likeliest_symbol(self) -> str:
        """`best` unless that is GAP, else the likeliest other choice, if there is one."""
        return self.best or next((token for token, _ in self.choices if token != GAP), GAP)

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < _DOUBT


@dataclass(frozen=True, slots=True)
class Spot:
    """Where a symbol's posterior peaks on a staff, and how high."""

    probability: float
    left: int
    right: int


@dataclass(frozen=True)
class Reading:
    """Slots run from left to right and are independent: one choice from each is a reading of the staff."""

    slots: tuple[Slot, ...]
    spots: Mapping[str, Spot]

    @property
    def symbols(self) -> list[Slot]:
        """The slots where the best reading has a symbol."""
        return [slot for slot in self.slots if slot.best != GAP]

    @property
    def best(self) -> tuple[str, ...]:
        return tuple(slot.best for slot in self.symbols)

    def in_detail(self) -> "Reading":
        """As it is to be interpreted."""
        return replace(self, slots=tuple(slot.in_detail() for slot in self.slots))

    @property
    def looks_blank(self) -> bool:
        """A stain may pass for one symbol. Even the last staff of a piece holds more."""
        return len(self.best) < 2
