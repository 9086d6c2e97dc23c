"""A first, rough comparison of a query with a whole library.

It is a cut-down `alignment`: a few traits in small integers, the best path alone, and no transpositions.
Melodies of like length lie side by side, so that the processor compares dozens of them at each step.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.melody.ranking import traits
from scoreseek.melody.ranking.traits import Traits
from scoreseek.metrics import Floats

_LANES = 256
_NOTES = 128  # of a query, compared at once
_WINDOW = 2000  # notes; a longer melody takes several lanes, which overlap by a query's length

# These were chosen to put first the melodies that the full alignment puts first.
_COSTS = {  # trait: (cost of each unit of difference, most that it may cost)
    traits.INTERVAL: (4.5, 9),
    traits.SPAN: (1, 5),
    traits.HEIGHT: (4.5, 22),
    traits.TREND: (3, 12),
    traits.LENGTH: (6, 9),
    traits.LENGTH_IN: (5.3, 8),
    traits.LENGTH_OUT: (3.3, 5),
    traits.PULSE: (4, 8),
    traits.PHASE: (16, 5),
    traits.PLACE: (14, 4),
}
_PAIR, _EXTRA, _SKIP, _JUMP = 50, 8, 17, 70
_ENDS = 45  # gained by starting where the melody does, and again by ending there
_CHANCES = 0.33  # lost for each query note and each factor of e in the melody's length

_TRAITS = list(_COSTS)
_SCALES = np.array([[cost] for cost, _ in _COSTS.values()], np.float32)
_CAPS = np.array([cap for _, cap in _COSTS.values()], np.uint8)
_MIDDLE, _HIGHEST = 115, 230  # of a trait as a byte
_ABSENT = 255  # so far from any trait that padding matches nothing

u8 = np.uint8
i16 = np.int16


class Index:
    def __init__(self, melodies: Mapping[int, Traits]) -> None:
        windows = [
            (id, traits[:, start : start + _WINDOW])
            for id, traits in melodies.items()
            for start in range(0, max(traits.shape[1] - _NOTES, 1), _WINDOW - _NOTES)
        ]
        windows.sort(key=lambda window: window[1].shape[1])
        self._ids = np.array([id for id, _ in windows])
        self._lengths = np.array([traits.shape[1] for _, traits in windows])
        self._blocks = []
        for start in range(0, len(windows), _LANES):
            members = [traits for _, traits in windows[start : start + _LANES]]
            block = np.full((len(_TRAITS), members[-1].shape[1], _LANES), _ABSENT, u8)
            lengths = self._lengths[start : start + _LANES]
            lanes, notes = np.nonzero(np.arange(block.shape[1]) < lengths[:, None])
            block[:, notes, lanes] = _coarse(np.concatenate(members, axis=1)).T
            self._blocks.append((block, lengths))

    def likest(self, query: Traits) -> Iterator[int]:
        """Every id, the most promising first. The opening stands for a query, unless that is very long."""
        starts = range(0, query.shape[1], _NOTES) if query.shape[1] > _WINDOW else [0]
        scores = np.max([self._scores(query[:, start : start + _NOTES]) for start in starts], axis=0)
        seen: set[int] = set()
        for id in map(int, self._ids[np.argsort(-scores, kind="stable")]):
            if id not in seen:
                seen.add(id)
                yield id

    def _scores(self, query: Traits) -> Floats:
        notes = _coarse(query)
        scores = np.concatenate([_best_paths(notes, *block) for block in self._blocks])
        return scores - _CHANCES * len(notes) * np.log(self._lengths)


def _coarse(melody: Traits) -> NDArray[u8]:
    """(notes, traits), scaled so that a difference of one costs one."""
    return (np.rint(melody[_TRAITS] * _SCALES) + _MIDDLE).clip(0, _HIGHEST).T.astype(u8, order="C")


@kernel()
def _best_paths(query: NDArray[u8], block: NDArray[u8], lengths: NDArray[np.int64]) -> NDArray[i16]:
    """The score of each melody in a block of (traits, notes, lanes).

    Every result is cast back to 8 or 16 bits, or numba would widen it and fit fewer lanes in a register.
    """
    notes, rows = block.shape[1], block.reshape(len(block), -1)
    old, new = np.zeros((notes + 2, _LANES), i16), np.zeros((notes + 2, _LANES), i16)
    best, jumping, losses = np.zeros(_LANES, i16), np.zeros(_LANES, i16), np.empty(notes * _LANES, u8)
    for lane in range(_LANES):
        old[1, lane] = _ENDS
    for note in query:
        for at in range(len(losses)):
            loss = u8(0)
            for trait in range(len(_CAPS)):
                ours, theirs = note[trait], rows[trait, at]
                loss = u8(loss + min(u8(max(ours, theirs) - min(ours, theirs)), _CAPS[trait]))
            losses[at] = loss
        for lane in range(_LANES):
            jumping[lane] = best[lane] - _JUMP
        for j in range(notes):
            lost = losses[j * _LANES :]
            for lane in range(_LANES):
                reach = max(old[j + 1, lane], i16(old[j, lane] - _SKIP), jumping[lane])
                new[j + 2, lane] = max(i16(reach + _PAIR - lost[lane]), i16(old[j + 2, lane] - _EXTRA))
                best[lane] = max(best[lane], new[j + 2, lane])
        old, new = new, old
    for lane, length in enumerate(lengths):
        best[lane] = max(best[lane], old[length + 1, lane] + _ENDS)
    return best[: len(lengths)]
