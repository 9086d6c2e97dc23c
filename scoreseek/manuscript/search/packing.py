"""A reading as compact bytes that need no model or project to be understood.

The bytes are a header, the names of the shapes, and arrays of slots, choices and spots. Those arrays can be
joined across staves and read by numpy at once.
"""

import struct
from collections.abc import Sequence

import numpy as np

from scoreseek.errors import InputError, decoding, require
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.symbols import GAP, split_token, token_of

CERTAIN = 65535  # probabilities are stored as parts of this

SLOT = np.dtype([("left", "<u2"), ("right", "<u2"), ("choices", "u1"), ("best", "u1")])
CHOICE = np.dtype([("shape", "u1"), ("step", "i1"), ("probability", "<u2")])
SPOT = np.dtype([*CHOICE.descr, ("left", "<u2"), ("right", "<u2")])
_HEADER = struct.Struct("<3I")  # where the slots, the choices and the spots begin


def pack(reading: Reading) -> bytes:
    tokens = {token for slot in reading.slots for token, _ in _choices(slot)} | set(reading.spots)
    places = {token: split_token(token) for token in tokens - {GAP}} | {GAP: (GAP, 0)}
    shapes = sorted({shape for shape, _ in places.values()})
    codes = {token: (shapes.index(shape), step) for token, (shape, step) in places.items()}
    slots, choices = [], []
    for slot in reading.slots:
        names, probabilities = zip(*_choices(slot), strict=True)
        slots.append((_column(slot.left), _column(slot.right), len(names), names.index(slot.best)))
        choices += [(*codes[name], share) for name, share in zip(names, _shares(probabilities), strict=True)]
    spots = [
        (*codes[token], _share(spot.probability), _column(spot.left), _column(spot.right))
        for token, spot in sorted(reading.spots.items())
    ]
    try:
        arrays = np.array(slots, SLOT), np.array(choices, CHOICE), np.array(spots, SPOT)
    except OverflowError:
        raise InputError("a symbol lies too far from the staff, or the staff is too long to store") from None
    parts = ["\n".join(shapes).encode(), *(array.tobytes() for array in arrays)]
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
    for left, right, count, best in np.frombuffer(slot_bytes, SLOT).tolist():
        require(best < count)
        slots.append(Slot(left, right, tuple(choices[start : start + count]), choices[start + best][0]))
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
    return packed[_HEADER.size : slots], packed[slots:choices], packed[choices:spots], packed[spots:]


def shape_names(section: bytes) -> list[str]:
    return section.decode().split("\n")


def stored_token(shape: str, step: int) -> str:
    return GAP if shape == GAP else token_of(shape, step)


def _choices(slot: Slot) -> tuple[tuple[str, float], ...]:
    """The best reading's symbol is kept even if it was too unlikely to be listed."""
    return slot.choices if slot.best in dict(slot.choices) else (*slot.choices, (slot.best, 0.0))


def _column(column: int) -> int:
    return max(int(column), 0)


def _share(probability: float) -> int:
    """What is possible stays possible."""
    return min(max(round(probability * CERTAIN), int(probability > 0)), CERTAIN)


def _shares(probabilities: Sequence[float]) -> list[int]:
    """The likeliest choice takes up the rounding, so that the sum stays exact."""
    others = [_share(probability) for probability in probabilities[1:]]
    return [CERTAIN - sum(others), *others]
