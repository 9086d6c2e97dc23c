"""Adapting readings to their book, with no labels.

A scribe draws a sign the same way each time. So each symbol that competes for a doubtful place is put to the
vote of the places in the book that look most like it would: a weighted nearest-neighbour rule (Dudani 1976),
multiplied into the recogniser's own probability.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript import likeness
from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.likeness import Floats
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.notation.tokens import GAP, shape_of, split_token

VERSION = 1
"""Raise it when `Hand.adapted` gives other results, so that projects adapt their books again."""

SAMPLE = 150
"""Staves that are enough to know a hand by."""

_FEWEST_SYMBOLS = 100
_LEAST_DOUBT = 0.04  # expected errors a symbol. A book that is read more surely has nothing to gain.
_SURE, _FAINT = 0.98, 0.01  # a place or a choice beyond these is left as it is
_VOTERS = 12
_FADING = 0.1  # the loss of likeness over which a vote falls to 1/e
_EVENNESS = 0.5  # how far a shape's usual votes are discounted, so that common shapes do not swamp rare ones
_GAUGED = 1500  # places from which the usual likeness and votes are taken


def is_adaptable(readings: Sequence[Reading]) -> bool:
    symbols = sum(len(reading.symbols) for reading in readings)
    doubt = sum(1 - slot.confidence for reading in readings for slot in reading.slots)
    return symbols >= _FEWEST_SYMBOLS and doubt >= _LEAST_DOUBT * symbols


class Hand:
    """How a book draws its signs, from the readings and tracings of some of its staves."""

    def __init__(self, staves: Sequence[tuple[Reading, bytes]]) -> None:
        places = [
            [slot for slot in reading.slots if dict(slot.choices).get(GAP, 0) < 1 - _FAINT]
            for reading, _ in staves
        ]
        looks = np.vstack(
            [likeness.slot_looks(tracing, slots) for slots, (_, tracing) in zip(places, staves, strict=True)]
        )
        self._usual = looks.mean(axis=0)
        self._looks = likeness.normalised(looks, self._usual)
        owned = [
            (tracing, slot) for slots, (_, tracing) in zip(places, staves, strict=True) for slot in slots
        ]
        self._own = {
            (tracing, slot.left, slot.right, slot.best): index for index, (tracing, slot) in enumerate(owned)
        }
        beliefs = [_shapes_at_its_step(slot) for _, slot in owned]
        # The last column is for every shape that no place has.
        self._shapes = {shape: index for index, shape in enumerate(sorted(set().union(*beliefs)))}
        self._beliefs = np.zeros((len(owned), len(self._shapes) + 1), np.float32)
        for row, belief in zip(self._beliefs, beliefs, strict=True):
            row[[self._shapes[shape] for shape in belief]] = list(belief.values())

        gauged = np.arange(0, len(owned), -(-len(owned) // _GAUGED))
        voters, likenesses = likeness.nearest(self._looks[gauged], self._looks, _VOTERS, gauged)
        self._close = np.median(likenesses[:, 0])
        shapes, count = self._beliefs[gauged].argmax(axis=1), self._beliefs.shape[1]
        support = self._support(voters, likenesses, shapes)
        self._usual_support = np.bincount(shapes, support, count) / (np.bincount(shapes, minlength=count) + 1)

    def adapted(self, reading: Reading, tracing: bytes) -> Reading:
        """The same slots, with their probabilities weighed by the book. No place votes for itself."""
        slots = list(reading.slots)
        asked = [
            (index, token, split_token(token or slot.likeliest_symbol)[1])
            for index, slot in enumerate(slots)
            if slot.confidence < _SURE
            for token, probability in slot.choices
            if probability > _FAINT
        ]
        if not asked:
            return reading
        # The choices of a slot that stand at one step have the same voters.
        places, place_of = np.unique([(index, step) for index, _, step in asked], axis=0, return_inverse=True)
        there = [slots[index] for index in places[:, 0]]
        looks = likeness.looks(tracing, [slot.centre for slot in there], places[:, 1])
        own = np.array([self._own.get((tracing, slot.left, slot.right, slot.best), -1) for slot in there])
        voters, likenesses = likeness.nearest(
            likeness.normalised(looks, self._usual), self._looks, _VOTERS, own
        )
        shapes = np.array([self._shapes.get(shape_of(token), -1) for _, token, _ in asked])
        support = self._support(voters[place_of], likenesses[place_of], shapes)
        factors = np.exp(support - _EVENNESS * self._usual_support[shapes]).tolist()
        weights: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for (index, token, _), factor in zip(asked, factors, strict=True):
            weights[index][token] = factor
        for index, its_weights in weights.items():
            slots[index] = _weighed(slots[index], its_weights)
        spots = of_slots(slots).spots
        return Reading(
            tuple(slots), {**reading.spots, **{token: spots[token] for _, token, _ in asked if token}}
        )

    def _support(self, voters: NDArray[np.intp], likenesses: Floats, shapes: NDArray[np.intp]) -> Floats:
        """The logarithm of one more than each shape's votes."""
        weights = np.exp((likenesses - self._close) / _FADING)
        return np.log1p((weights * self._beliefs[voters, shapes[:, None]]).sum(axis=1))


def _shapes_at_its_step(slot: Slot) -> dict[str, float]:
    """A place's look is taken at one step, so it speaks only for what may stand there."""
    step = split_token(slot.likeliest_symbol)[1]
    return {shape_of(token): p for token, p in slot.choices if token == GAP or split_token(token)[1] == step}


def _weighed(slot: Slot, weights: dict[str, float]) -> Slot:
    return slot.weighted({token: probability * weights.get(token, 1) for token, probability in slot.choices})
