"""How well a sung lattice fits each of many melodies.

Viterbi's algorithm pairs alternative notes with a melody's notes, beginning anywhere in it. Each path carries
its own estimate of the singer's key and tempo and corrects it at every note, so neither is searched for and
both may drift (per-survivor processing: Raheli, Polydoros and Tzou, 1995). All the melodies lie end to end,
and the processor steps through many of their notes at once, which is quick enough to need no shortlist.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.melody.ranking.traits import Traits
from scoreseek.melody.singing.lattice import Lattice
from scoreseek.melody.singing.terms import RUN, Written, note_terms, pair_terms, unpaired_terms
from scoreseek.melody.singing.weights import FITTED, Weights
from scoreseek.metrics import Floats

f32 = np.float32

NEAR, FAR = f32(1.5), f32(4)  # semitones up to which the two kinds of pitch error grow
UNEVEN = f32(1.5)  # doublings up to which an error of length grows
KEY_PULL, TEMPO_PULL = f32(2.5), f32(0.8)  # the largest errors that an estimate follows
SHORTEST = 0, 0.2, 0.5, 0.8  # seconds, of a sung note that may stand for 1, 2… written ones

_NEVER = -1e9
_WORST_START = -11  # the score of an unpaired opening after which no path begins
_TILE = 512  # written notes that are worked on together, so that their states stay in the cache
_EDGE = 16  # a tile's states are preceded by this many of the tile before
_ROW = _EDGE + _TILE

# Each array is flat, and its parts lie at fixed offsets: only then does numba vectorise the loops.
_SCORE, _KEY, _LAST_KEY, _TEMPO, _WAY, _STATE = range(0, 6 * _ROW, _ROW)
_PITCH, _LENGTH, _GAIN, _ENTRY, _REPEATS, _CLOSE, _WRITTEN = range(0, 7 * _TILE, _TILE)
_UNPAIRED = f32(-1)  # any other way is 2 × (sung note × RUN + written notes − 1), and 1 more for a beginning


@dataclass(frozen=True)
class Step:
    """One sung note, paired with written ones."""

    note: int  # in the lattice
    written: range
    total: float  # the path's score so far


class Fitter:
    def __init__(self, melodies: Sequence[Traits], weights: Weights = FITTED) -> None:
        written, self._weights = Written(melodies), weights
        self._starts, self._notes = written.starts, written.pitch.shape[1]
        gains = weights.total(written.run_terms)
        entries = np.where(written.place >= 0, gains + weights.total(written.entry_terms), _NEVER)
        gains = np.where(written.place > 0, gains, _NEVER)
        parts = written.pitch, written.length, gains, entries, written.repeats, written.close
        rows = np.zeros((RUN, len(parts), self._notes + -self._notes % _TILE), f32)
        for index, part in enumerate(parts):
            rows[:, index, : self._notes] = part
        self._tiles = (
            rows.reshape(RUN, len(parts), -1, _TILE).transpose(2, 0, 1, 3).reshape(-1, RUN, _WRITTEN)
        )
        self._tiles = np.ascontiguousarray(self._tiles)

    def scores(self, lattice: Lattice) -> Floats:
        """Of each melody's best path."""
        ends = self._fit(lattice, keep=False)[:, 0, _EDGE:_ROW].ravel()
        return np.maximum.reduceat(ends[: self._notes], self._starts).astype(float)

    def path(self, lattice: Lattice) -> list[Step]:
        """The best path of all. Sung pieces between its steps have no partner."""
        states = self._fit(lattice, keep=True)
        score, way = (np.hstack([*states[..., at + _EDGE : at + _ROW]]) for at in (_SCORE, _WAY))
        steps, cut, j, first = [], len(score) - 1, int(score[-1, : self._notes].argmax()), 0
        while not first:
            if way[cut, j] == _UNPAIRED:
                cut -= 1
                continue
            pair, first = divmod(int(way[cut, j]), 2)
            note, run = divmod(pair, RUN)
            steps.append(Step(note, range(j - run, j + 1), float(score[cut, j])))
            cut, j = lattice.first[note], j - run - 1
        return steps[::-1]

    def _fit(self, lattice: Lattice, keep: bool) -> NDArray[f32]:
        w, before = self._weights, lattice.steady[lattice.first]
        steady = np.minimum(lattice.during(lattice.steady), 0.4) + 0.01
        sung = [
            lattice.pitch,
            np.log2(lattice.during(lattice.times)),
            w.total(note_terms(lattice)),
            steady / (steady + np.minimum(before, np.exp(w.key_memory))),
            steady / (steady + np.minimum(before + 0.1, np.exp(w.tempo_memory))),
            *map(w.total, pair_terms(lattice)),
        ]
        runs = np.searchsorted(SHORTEST, lattice.during(lattice.times), "right")
        cuts = np.column_stack([lattice.first, lattice.last, runs])
        unpaired = w.total(unpaired_terms(lattice))
        entry = f32(w.usual_length), f32(w.first_length), f32(w.odd_tempo)
        return _fit(cuts, np.column_stack(sung).astype(f32), unpaired.astype(f32), entry, self._tiles, keep)


@kernel(fastmath=True)
def _fit(
    cuts: NDArray[np.int64],
    sung: NDArray[f32],
    unpaired: NDArray[f32],
    entry: tuple[f32, f32, f32],
    tiles: NDArray[f32],
    keep: bool,
) -> NDArray[f32]:
    """(tiles, cuts, states) with `keep`; without, only the scores at the last cut."""
    states = np.zeros((len(unpaired), _STATE), f32)
    states[:, :_ROW] = _NEVER
    kept = np.empty((len(tiles), len(states) if keep else 1, _STATE if keep else _ROW), f32)
    for tile in range(len(tiles)):
        for note in range(len(sung)):
            a, b = cuts[note, 0], cuts[note, 1]
            if note == 0 or cuts[note - 1, 1] != b:
                _pass_over(states[b - 1], states[b], unpaired[b] - unpaired[b - 1])
            for run in range(cuts[note, 2]):
                way, written, new = f32(2 * (note * RUN + run)), tiles[tile, run], states[b, _EDGE:]
                _go_on(states[a, _EDGE - 1 - run :], new, sung[note], written, way)
                if unpaired[a] > _WORST_START:
                    _begin(unpaired[a], new, sung[note], written, way + f32(1), entry)
        for cut in range(kept.shape[1]):
            for j in range(kept.shape[2]):
                kept[tile, -1 - cut, j] = states[-1 - cut, j]
    return kept


@kernel(fastmath=True)
def _pass_over(old: NDArray[f32], new: NDArray[f32], cost: f32) -> None:
    """Fill a cut's states by leaving a piece unpaired. They still hold those of the tile before."""
    for at in range(0, _STATE, _ROW):
        for j in range(_EDGE):
            new[at + j] = new[at + _TILE + j]
    for j in range(_EDGE, _ROW):
        new[_SCORE + j], new[_WAY + j] = old[_SCORE + j] + cost, _UNPAIRED
        new[_KEY + j], new[_LAST_KEY + j], new[_TEMPO + j] = (
            old[_KEY + j],
            old[_LAST_KEY + j],
            old[_TEMPO + j],
        )


@kernel(fastmath=True)
def _begin(
    before: f32,
    new: NDArray[f32],
    sung: NDArray[f32],
    written: NDArray[f32],
    way: f32,
    entry: tuple[f32, f32, f32],
) -> None:
    pitch, length, gain = sung[0], sung[1], sung[2] + before
    usual, trust, odd = entry
    for j in range(_TILE):
        key, slow = pitch - written[_PITCH + j], length - written[_LENGTH + j] - usual
        _offer(new, j, gain + written[_ENTRY + j] + odd * abs(slow), key, key, usual + trust * slow, way)


@kernel(fastmath=True)
def _go_on(old: NDArray[f32], new: NDArray[f32], sung: NDArray[f32], written: NDArray[f32], way: f32) -> None:
    pitch, length, gain, key_rate, tempo_rate = sung[0], sung[1], sung[2], sung[3], sung[4]
    off_key, far_off_key, off_step, long = sung[5], sung[6], sung[7], sung[8]
    short, uneven, repeat, close = sung[9], sung[10], sung[11], sung[12]
    for j in range(_TILE):
        key, tempo = old[_KEY + j], old[_TEMPO + j]
        sharp, slow = pitch - written[_PITCH + j] - key, length - written[_LENGTH + j] - tempo
        sharp -= f32(12) * np.rint(sharp * f32(1 / 12))  # singers and trackers both jump octaves
        slow = min(max(slow, -UNEVEN), UNEVEN)
        score = old[_SCORE + j] + gain + written[_GAIN + j]
        score += off_key * min(abs(sharp), NEAR) + far_off_key * min(abs(sharp), FAR)
        score += off_step * min(abs(key + sharp - old[_LAST_KEY + j]), FAR)
        score += long * max(slow, f32(0)) + short * max(-slow, f32(0)) + uneven * slow * slow
        score += repeat * written[_REPEATS + j] + close * written[_CLOSE + j]
        new_key = key + key_rate * min(max(sharp, -KEY_PULL), KEY_PULL)
        new_tempo = tempo + tempo_rate * min(max(slow, -TEMPO_PULL), TEMPO_PULL)
        _offer(new, j, score, new_key, key + sharp, new_tempo, way)


@kernel(fastmath=True)
def _offer(new: NDArray[f32], j: int, score: f32, key: f32, last_key: f32, tempo: f32, way: f32) -> None:
    held = new[_SCORE + j], new[_KEY + j], new[_LAST_KEY + j], new[_TEMPO + j], new[_WAY + j]
    chosen = (score, key, last_key, tempo, way) if score > held[0] else held
    new[_SCORE + j], new[_KEY + j], new[_LAST_KEY + j], new[_TEMPO + j], new[_WAY + j] = chosen
