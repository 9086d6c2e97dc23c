"""The readings of many staves, end to end in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoreseek.errors import decoding, require
from scoreseek.manuscript.search import packing

Array = NDArray[Any]

_MAX_TOKENS = 1 << 16
_AT_ONCE = 1 << 16
_STEPS = 256  # how many a stored step can tell apart


@dataclass(frozen=True)
class Table:
    """Tokens are numbers given by the table's owner, and probabilities are parts of `packing.CERTAIN`."""

    slot_counts: Array  # for each staff
    spot_counts: Array
    choice_counts: Array  # for each slot
    slot_columns: Array  # (slots, 2): left and right
    choice_tokens: Array  # for each choice, likeliest first within its slot
    choice_shares: Array
    spot_tokens: Array  # for each spot
    spot_shares: Array
    spot_columns: Array

    @cached_property
    def first_slot(self) -> Array:
        """Staff i has the slots from `first_slot[i]` up to `first_slot[i + 1]`; likewise below."""
        return _starts(self.slot_counts)

    @cached_property
    def first_spot(self) -> Array:
        return _starts(self.spot_counts)

    @cached_property
    def first_choice(self) -> Array:
        return _starts(self.choice_counts)

    @property
    def lattices(self) -> tuple[Array, Array, Array, Array]:
        """The arrays that the compiled loops walk."""
        return self.first_slot, self.first_choice, self.choice_tokens, self.choice_shares

    def staff_of(self, slot: int) -> int:
        return int(self.first_slot.searchsorted(slot, side="right")) - 1

    def staves(self, start: int, stop: int) -> "Table":
        slots = slice(self.first_slot[start], self.first_slot[stop])
        spots = slice(self.first_spot[start], self.first_spot[stop])
        choices = slice(self.first_choice[slots.start], self.first_choice[slots.stop])
        return Table(
            self.slot_counts[start:stop],
            self.spot_counts[start:stop],
            self.choice_counts[slots],
            self.slot_columns[slots],
            self.choice_tokens[choices],
            self.choice_shares[choices],
            self.spot_tokens[spots],
            self.spot_shares[spots],
            self.spot_columns[spots],
        )


def joined(tables: Sequence[Table]) -> Table:
    fields = Table.__dataclass_fields__
    return Table(*(np.concatenate([getattr(table, field) for table in tables]) for field in fields))


@decoding("reading")
def read_table(readings: Sequence[bytes], numbers: dict[str, int]) -> Table:
    """Unpack readings all at once. Tokens that `numbers` lacks are added to it.

    Sizes are checked here because the compiled loops trust them.
    """
    sections = [packing.sections(packed) for packed in readings]
    shapes: dict[str, int] = {}
    renumbered: list[int] = []  # each distinct list of shape names in turn, as numbers in `shapes`
    spans: dict[bytes, tuple[int, int]] = {}  # where each of those lists begins there, and its length
    for names in dict.fromkeys(section[0] for section in sections):
        listed = [shapes.setdefault(name, len(shapes)) for name in packing.shape_names(names)]
        spans[names] = len(renumbered), len(listed)
        renumbered += listed
    require(len(shapes) <= _MAX_TOKENS)
    offsets, lengths = np.array([spans[section[0]] for section in sections], np.int32).reshape(-1, 2).T
    shape_names = list(shapes)

    def records(part: int, layout: np.dtype) -> tuple[Array, Array]:
        counts, spare = np.divmod(
            np.array([len(section[part]) for section in sections], np.int32), layout.itemsize
        )
        require(not spare.any())
        return np.frombuffer(b"".join([section[part] for section in sections]), layout), counts

    def tokens(symbols: Array, counts: Array) -> Array:
        require(bool((symbols["shape"] < np.repeat(lengths, counts)).all()))
        shape = np.array(renumbered, np.intp)[np.repeat(offsets, counts) + symbols["shape"]]
        codes = shape * _STEPS + symbols["step"] + _STEPS // 2
        number_of = np.zeros(len(shapes) * _STEPS, np.uint16)
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            token = packing.stored_token(shape_names[code // _STEPS], code % _STEPS - _STEPS // 2)
            require(len(numbers) < _MAX_TOKENS)
            number_of[code] = numbers.setdefault(token, len(numbers))
        return number_of[codes]

    slots, slot_counts = records(1, packing.SLOT)
    choices, choices_a_staff = records(2, packing.CHOICE)
    spots, spot_counts = records(3, packing.SPOT)
    require(slots["choices"].all())
    require(np.array_equal(_starts(slots["choices"])[_starts(slot_counts)], _starts(choices_a_staff)))
    return Table(
        slot_counts,
        spot_counts,
        slots["choices"].copy(),
        np.column_stack([slots["left"], slots["right"]]),
        tokens(choices, choices_a_staff),
        choices["probability"].copy(),
        tokens(spots, spot_counts),
        spots["probability"].copy(),
        np.column_stack([spots["left"], spots["right"]]),
    )


def _starts(counts: Array) -> Array:
    """`cumsum` would hold the interpreter's lock all the while, so a large table is summed in pieces."""
    starts = np.zeros(len(counts) + 1, np.int32)
    for first in range(0, len(counts), _AT_ONCE):
        piece = np.cumsum(counts[first : first + _AT_ONCE], dtype=np.int32)
        starts[first + 1 : first + 1 + _AT_ONCE] = starts[first] + piece
    return starts
