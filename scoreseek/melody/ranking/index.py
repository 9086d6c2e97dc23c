"""A first, rough comparison of a query with a whole library.

It is a cut-down `alignment`: a few traits in small integers, the best path alone, and no transpositions.
Melodies of like length lie side by side, so that the processor compares dozens of them at each step.
"""

from collections.abc import Mapping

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
_CAPS = tuple(cap for _, cap in _COSTS.values())
_ABSENT = 1000  # a trait so far from any other that padding matches nothing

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
            block = np.full((members[-1].shape[1], len(_TRAITS), _LANES), _ABSENT, i16)
            for lane, member in enumerate(members):
                block[: member.shape[1], :, lane] = _coarse(member)
            self._blocks.append((block, self._lengths[start : start + _LANES]))

    def likest(self, query: Traits) -> list[int]:
        """Every id, the most promising first. The opening stands for a query, unless that is very long."""
        starts = range(0, query.shape[1], _NOTES) if query.shape[1] > _WINDOW else [0]
        scores = np.max([self._scores(query[:, start : start + _NOTES]) for start in starts], axis=0)
        return list(dict.fromkeys(self._ids[np.argsort(-scores, kind="stable")].tolist()))

    def _scores(self, query: Traits) -> Floats:
        notes = _coarse(query)
        scores = np.concatenate([_best_paths(notes, *block) for block in self._blocks])
        return scores - _CHANCES * len(notes) * np.log(self._lengths)


def _coarse(melody: Traits) -> NDArray[i16]:
    """(notes, traits), scaled so that a difference of one costs one."""
    return np.rint(melody[_TRAITS] * _SCALES).T.astype(i16, order="C")


@kernel()
def _best_paths(query: NDArray[i16], block: NDArray[i16], lengths: NDArray[np.int64]) -> NDArray[i16]:
    """The score of each melody in a block of (notes, traits, lanes).

    Every result is cast back to 16 bits, or numba would widen it and fit fewer lanes in a register.
    """
    old, new = np.zeros((len(block) + 2, _LANES), i16), np.zeros((len(block) + 2, _LANES), i16)
    best, jumping = np.zeros(_LANES, i16), np.zeros(_LANES, i16)
    for lane in range(_LANES):
        old[1, lane] = _ENDS
    for note in query:
        for lane in range(_LANES):
            jumping[lane] = best[lane] - _JUMP
        for j in range(len(block)):
            for lane in range(_LANES):
                gain = i16(_PAIR)
                for trait in range(len(_CAPS)):
                    gain = i16(gain - min(abs(i16(note[trait] - block[j, trait, lane])), i16(_CAPS[trait])))
                reach = max(old[j + 1, lane], i16(old[j, lane] - _SKIP), jumping[lane])
                new[j + 2, lane] = max(i16(reach + gain), i16(old[j + 2, lane] - _EXTRA))
                best[lane] = max(best[lane], new[j + 2, lane])
        old, new = new, old
    for lane, length in enumerate(lengths):
        best[lane] = max(best[lane], old[length + 1, lane] + _ENDS)
    return best[: len(lengths)]
