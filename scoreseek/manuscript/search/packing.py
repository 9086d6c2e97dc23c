"""A reading as compact bytes that need no model or project to be understood.

The bytes are a header, the names of the shapes, and arrays of slots, choices and spots. Those arrays can be
joined across staves and read by numpy at once. If any slot has details, a zero byte follows the names, and
then a byte for each slot with a bit for each of `DETAILS`.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from scoreseek.errors import InputError, decoding, require
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.notation.details import DETAILS
from scoreseek.notation.tokens import GAP, split_token, token_of

CERTAIN = 65535  # probabilities are stored as parts of this

SLOT = np.dtype([("left", "<u2"), ("right", "<u2"), ("choices", "u1"), ("best", "u1")])
CHOICE = np.dtype([("shape", "u1"), ("step", "i1"), ("probability", "<u2")])
SPOT = np.dtype([*CHOICE.descr, ("left", "<u2"), ("right", "<u2")])
_HEADER = struct.Struct("<3I")  # where the slots, the choices and the spots begin
_DETAILS = [frozenset(name for bit, name in enumerate(DETAILS) if bits >> bit & 1) for bits in range(256)]


def pack(reading: Reading) -> bytes:
    listed = [_choices(slot) for slot in reading.slots]
    choices, spots = [choice for each in listed for choice in each.items()], sorted(reading.spots.items())
    tokens = [token for token, _ in (*choices, *spots)]
    places = {token: (GAP, 0) if token == GAP else split_token(token) for token in set(tokens)}
    shapes = {shape: code for code, shape in enumerate(sorted({shape for shape, _ in places.values()}))}
    codes, steps = [shapes[places[token][0]] for token in tokens], [places[token][1] for token in tokens]
    counts, split = [len(each) for each in listed], len(choices)
    bests = [list(each).index(slot.best) for each, slot in zip(listed, reading.slots, strict=True)]
    shares = _shares([probability for _, probability in choices] + [spot.probability for _, spot in spots])
    # The likeliest choice of a slot takes up the rounding, so that the sum stays exact.
    firsts = np.cumsum([0, *counts])[:-1]
    shares[firsts] += CERTAIN - np.add.reduceat(shares[:split], firsts)
    try:
        arrays = (
            _records(SLOT, *_extents(reading.slots), counts, bests),
            _records(CHOICE, codes[:split], steps[:split], shares[:split].tolist()),
            _records(
                SPOT, codes[split:], steps[split:], shares[split:].tolist(), *_extents([s for _, s in spots])
            ),
        )
    except OverflowError:
        raise InputError("a symbol lies too far from the staff, or the staff is too long to store") from None
    details = bytes(sum(1 << DETAILS.index(name) for name in slot.details) for slot in reading.slots)
    parts = [
        "\n".join(shapes).encode() + (b"\0" + details) * any(details),
        *(array.tobytes() for array in arrays),
    ]
    starts = _HEADER.size + np.cumsum([len(part) for part in parts[:-1]])
    return b"".join([_HEADER.pack(*starts), *parts])


@decoding("reading")
def unpack(packed: bytes) -> Reading:
    names, slot_bytes, choice_bytes, spot_bytes = sections(packed)
    shapes = shape_names(names)
    choices = [
        (stored_token(shapes[shape], step), share / CERTAIN)
        for shape, step, share in np.frombuffer(choice_bytes, CHOICE).tolist()
    ]
    slots, start = [], 0
    details = packed[_HEADER.size + len(names) + 1 : _HEADER.unpack_from(packed)[0]]
    for (left, right, count, best), bits in zip(
        np.frombuffer(slot_bytes, SLOT).tolist(), chain(details, repeat(0)), strict=False
    ):
        require(best < count)
        slots.append(
            Slot(left, right, tuple(choices[start : start + count]), choices[start + best][0], _DETAILS[bits])
        )
        start += count
    spots = {
        stored_token(shapes[shape], step): Spot(share / CERTAIN, left, right)
        for shape, step, share, left, right in np.frombuffer(spot_bytes, SPOT).tolist()
    }
    return Reading(tuple(slots), spots)


def sections(packed: bytes) -> tuple[bytes, bytes, bytes, bytes]:
    """The bytes of the shapes' names, the slots, the choices and the spots."""
    require(len(packed) >= _HEADER.size)
    slots, choices, spots = _HEADER.unpack_from(packed)
    require(_HEADER.size <= slots <= choices <= spots <= len(packed))
    names = packed[_HEADER.size : slots].partition(b"\0")[0]
    return names, packed[slots:choices], packed[choices:spots], packed[spots:]


def shape_names(section: bytes) -> list[str]:
    return section.decode().split("\n")


@lru_cache(maxsize=8192)
def stored_token(shape: str, step: int) -> str:
    return GAP if shape == GAP else token_of(shape, step)


def _choices(slot: Slot) -> dict[str, float]:
    """The best reading's symbol is kept even if it was too unlikely to be listed."""
    choices = dict(slot.choices)
    choices.setdefault(slot.best, 0.0)
    return choices


def _extents(places: Sequence[Slot | Spot]) -> list[list[int]]:
    columns = np.array([[place.left for place in places], [place.right for place in places]], int)
    return np.maximum(columns, 0).tolist()


def _shares(probabilities: Sequence[float]) -> NDArray[np.int64]:
    """What is possible stays possible."""
    parts = np.array(probabilities) * CERTAIN
    return np.clip(np.rint(parts), parts > 0, CERTAIN).astype(np.int64)


def _records(layout: np.dtype, *fields: list[int]) -> NDArray[np.void]:
    """From lists, since numpy checks the range of Python's integers but wraps its own round."""
    records = np.empty(len(fields[0]), layout)
    for name, values in zip(layout.names or (), fields, strict=True):
        records[name] = values
    return records
