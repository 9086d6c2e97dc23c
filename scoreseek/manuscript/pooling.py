"""One reading from several of the same staff, by their mean probabilities (after ROVER, Fiscus 1997)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoreseek.manuscript.decoding.spans import MOST_CHOICES, MOST_SPOTS, floor_of
from scoreseek.manuscript.pairing import matched
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.notation.tokens import GAP

_SAME_PLACE = 7  # columns by which readings may differ on a symbol's centre
_PLACE_WEIGHT = 0.5  # of standing in the same place, against that of being the same symbol
_EMPTY = ((GAP, 1.0),)


def pooled(readings: Sequence[Reading]) -> Reading:
    """A symbol keeps the columns and the details of the first reading that has it."""
    slots = list(readings[0].slots)
    for count, reading in enumerate(readings[1:], 2):
        slots = _merged(slots, reading.slots, 1 / count)
    floor = floor_of(np.array([p for slot in slots for token, p in slot.choices if token]), MOST_CHOICES)
    kept = (slot.weighted({token: p for token, p in slot.choices if p >= floor}) for slot in slots)
    return Reading(tuple(slot for slot in kept if slot.likeliest_symbol), _spots(readings))


def _merged(ours: Sequence[Slot], theirs: Sequence[Slot], weight: float) -> list[Slot]:
    """`weight` is that of `theirs`."""

    def mean(own: Slot | None, other: Slot | None) -> Slot:
        choices = {token: (1 - weight) * p for token, p in (own.choices if own else _EMPTY)}
        for token, probability in other.choices if other else _EMPTY:
            choices[token] = choices.get(token, 0) + weight * probability
        return max(filter(None, (own, other)), key=lambda slot: slot.best != GAP).weighted(choices)

    slots, i, j = [], 0, 0
    for next_i, next_j in [*matched(_affinities(ours, theirs)), (len(ours), len(theirs))]:
        alone = [*(mean(it, None) for it in ours[i:next_i]), *(mean(None, it) for it in theirs[j:next_j])]
        slots += sorted(alone, key=lambda slot: slot.centre)
        slots += map(mean, ours[next_i : next_i + 1], theirs[next_j : next_j + 1])
        i, j = next_i + 1, next_j + 1
    return slots


def _affinities(ours: Sequence[Slot], theirs: Sequence[Slot]) -> np.ndarray:
    nearness = (
        1 - np.abs(np.subtract.outer(*([it.centre for it in each] for each in (ours, theirs)))) / _SAME_PLACE
    )
    table = np.zeros(nearness.shape)
    for i, j in np.argwhere(nearness > 0).tolist():
        own, other = dict(ours[i].choices), dict(theirs[j].choices)
        shared = sum(min(p, other.get(token, 0)) for token, p in own.items() if token)
        presence = 1 - max(own.get(GAP, 0), other.get(GAP, 0))
        table[i, j] = shared + _PLACE_WEIGHT * presence * nearness[i, j]
    return table


def _spots(readings: Sequence[Reading]) -> dict[str, Spot]:
    everywhere = sorted(
        (it for each in readings for it in each.spots.items()), key=lambda it: it[1].probability
    )
    likeliest = dict(everywhere)
    means = dict.fromkeys(likeliest, 0.0)
    for token, spot in everywhere:
        means[token] += spot.probability / len(readings)
    floor = floor_of(np.array([*means.values()]), MOST_SPOTS)
    return {
        token: replace(spot, probability=means[token])
        for token, spot in likeliest.items()
        if means[token] >= floor
    }
