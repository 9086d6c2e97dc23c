"""How well a sung lattice fits each of many melodies.

Viterbi's algorithm pairs alternative notes with a melody's notes, beginning anywhere in it. Each path carries
its own estimate of the singer's key and tempo and corrects it at every note, so neither is searched for and
both may drift (per-survivor processing: Raheli, Polydoros and Tzou, 1995). All the melodies lie end to end,
and the processor steps through many of their notes at once, which is quick enough to need no shortlist.
"""

from collections.abc import Sequence
from typing import NamedTuple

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

LEAP, TURN = f32(8), f32(1.5)  # semitones from which a leap is no harder, and a step no more clearly one

_TEMPOS = -0.7, 0, 0.6  # doublings of the usual length
_USUAL_ERROR, _MARGIN = -1.5, 1.0  # what a paired note loses, and how unlikely one may be at the first look
_MISSED = 6  # notes, at any of which a recording that was started late is as likely to begin
_NEVER = -1e9
_WORST_START = -11  # the score of an unpaired opening after which no path begins
_TILE = 512  # written notes that are worked on together, so that their states stay in the cache
_EDGE = 16  # a tile's states are preceded by this many of the tile before
_ROW = _EDGE + _TILE

# Each array is flat, and its parts lie at fixed offsets: only then does numba vectorise the loops.
_SCORE, _KEY, _LAST_KEY, _TEMPO, _WAY, _STATE = range(0, 6 * _ROW, _ROW)
_PITCH, _LENGTH, _GAIN, _ENTRY, _STEP, _CLOSE, _WRITTEN = range(0, 7 * _TILE, _TILE)
_UNPAIRED = f32(-1)  # any other way is 2 × (sung note × RUN + written notes − 1), and 1 more for a beginning


class Paths(NamedTuple):
    """The best path through each melody. All but `scores` have a value for each step, melody by melody.

    A step pairs one sung note with written ones. Sung pieces between the steps have no partner.
    """

    scores: Floats
    melody: NDArray[np.int64]
    note: NDArray[np.int64]  # in the lattice
    first: NDArray[np.int64]  # written note, counted through all the melodies
    stop: NDArray[np.int64]
    total: Floats  # the path's score so far


class Fitter:
    def __init__(self, melodies: Sequence[Traits], weights: Weights = FITTED) -> None:
        written, self._weights = Written(melodies), weights
        self._starts, self._notes = written.starts, written.pitch.shape[1]
        gains = weights.total(written.run_terms)
        openings = weights.total(written.entry_terms)
        self._openings = openings[0].copy()
        entries = np.where(written.place >= 0, gains + openings, _NEVER)
        gains = np.where(written.place > 0, gains, _NEVER)
        parts = written.pitch, written.length, gains, entries, written.step, written.close
        rows = np.zeros((RUN, len(parts), self._notes + -self._notes % _TILE), f32)
        for index, part in enumerate(parts):
            rows[:, index, : self._notes] = part
        self._tiles = (
            rows.reshape(RUN, len(parts), -1, _TILE).transpose(2, 0, 1, 3).reshape(-1, RUN, _WRITTEN)
        )
        self._tiles = np.ascontiguousarray(self._tiles)

    def scores(self, lattice: Lattice) -> Floats:
        """Of each melody's best path, quickly: from the usual tempo, and through the likelier notes."""
        lattice = lattice.likely(self._weights.total(note_terms(lattice)) + _USUAL_ERROR, _MARGIN)
        return self._best(self._fit(lattice, [0], keep=False))[0]

    def paths(self, lattice: Lattice) -> Paths:
        """From several tempos, since a path that sets out at a wrong one takes some notes to recover."""
        states = self._fit(lattice, _TEMPOS, keep=True)
        scores = self._best(states)
        steps = _trace(states, scores.argmax(axis=0), np.append(self._starts, self._notes), lattice.first)
        melody, note, first, stop = steps[:, :4].T.astype(np.int64)
        totals = np.logaddexp.reduce(scores)
        if lattice.abrupt:  # it was cut, so neither the opening nor a phrase's is likelier than what follows
            opening = first[np.searchsorted(melody, np.arange(len(totals)))]
            late = np.log(np.maximum((opening - self._starts + 1) / _MISSED, 1))
            totals += self._weights.late * late - self._openings[opening]
        return Paths(totals, melody, note, first, stop, steps[:, 4])

    def _best(self, states: NDArray[f32]) -> Floats:
        ends = states[:, :, -1, 0].reshape(len(states), -1)[:, : self._notes]
        return np.maximum.reduceat(ends, self._starts, axis=1).astype(float)

    def _fit(self, lattice: Lattice, tempos: Sequence[float], keep: bool) -> NDArray[f32]:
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
        given = cuts, np.column_stack(sung).astype(f32), w.total(unpaired_terms(lattice)).astype(f32)
        shape = len(tempos), len(self._tiles), *((len(lattice.times), 2) if keep else (1, 1)), _TILE
        states = np.empty(shape, f32)
        for slower, kept in zip(tempos, states, strict=True):
            entry = f32(w.usual_length + slower), f32(w.first_length), f32(w.odd_tempo)
            _fit(*given, entry, (f32(w.leap_ease), f32(w.leap_shrink)), self._tiles, kept)
        return states


@kernel()
def _trace(
    states: NDArray[f32], tempos: NDArray[np.int64], starts: NDArray[np.int64], firsts: NDArray[np.int64]
) -> Floats:
    """A row for each step, with the columns of `Paths`."""
    steps = np.empty((len(tempos) * states.shape[2], 5))
    row = len(steps)
    for melody in range(len(tempos) - 1, -1, -1):
        kept, cut, j, begun = states[tempos[melody]], states.shape[2] - 1, starts[melody], 0
        for other in range(j, starts[melody + 1]):
            if kept[other // _TILE, cut, 0, other % _TILE] > kept[j // _TILE, cut, 0, j % _TILE]:
                j = other
        while not begun:
            total, way = kept[j // _TILE, cut, 0, j % _TILE], kept[j // _TILE, cut, 1, j % _TILE]
            if way == _UNPAIRED:
                cut -= 1
                continue
            pair, begun = divmod(int(way), 2)
            note, run = divmod(pair, RUN)
            row -= 1
            steps[row, 0], steps[row, 1], steps[row, 4] = melody, note, total
            steps[row, 2], steps[row, 3] = j - run, j + 1
            cut, j = firsts[note], j - run - 1
    return steps[row:]


@kernel(fastmath=True)
def _fit(
    cuts: NDArray[np.int64],
    sung: NDArray[f32],
    unpaired: NDArray[f32],
    entry: tuple[f32, f32, f32],
    leaps: tuple[f32, f32],
    tiles: NDArray[f32],
    kept: NDArray[f32],
) -> None:
    """`kept` is (tiles, the last cuts, the score and perhaps the way, notes)."""
    states = np.zeros((len(unpaired), _STATE), f32)
    states[:, :_ROW] = _NEVER
    for tile in range(len(tiles)):
        for note in range(len(sung)):
            a, b = cuts[note, 0], cuts[note, 1]
            if note == 0 or cuts[note - 1, 1] != b:
                _pass_over(states[b - 1], states[b], unpaired[b] - unpaired[b - 1])
            for run in range(cuts[note, 2]):
                way, written, new = f32(2 * (note * RUN + run)), tiles[tile, run], states[b, _EDGE:]
                _go_on(states[a, _EDGE - 1 - run :], new, sung[note], written, way, leaps)
                if unpaired[a] > _WORST_START:
                    _begin(unpaired[a], new, sung[note], written, way + f32(1), entry)
        for cut in range(kept.shape[1]):
            for part in range(kept.shape[2]):
                into, row = kept[tile, -1 - cut, part], states[-1 - cut, part * _WAY + _EDGE :]
                for j in range(_TILE):
                    into[j] = row[j]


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
def _go_on(
    old: NDArray[f32],
    new: NDArray[f32],
    sung: NDArray[f32],
    written: NDArray[f32],
    way: f32,
    leaps: tuple[f32, f32],
) -> None:
    pitch, length, gain, key_rate, tempo_rate = sung[0], sung[1], sung[2], sung[3], sung[4]
    off_key, far_off_key, off_step, turn, octave = sung[5], sung[6], sung[7], sung[8], sung[9]
    long, short, uneven, repeat, close = sung[10], sung[11], sung[12], sung[13], sung[14]
    ease, shrink = leaps
    for j in range(_TILE):
        key, tempo, step = old[_KEY + j], old[_TEMPO + j], written[_STEP + j]
        own_key, slow = pitch - written[_PITCH + j], length - written[_LENGTH + j] - tempo
        sharp, wide = own_key - key, own_key - old[_LAST_KEY + j]
        sharp -= f32(12) * np.rint(sharp * f32(1 / 12))  # singers and trackers both jump octaves
        octaves = np.rint(wide * f32(1 / 12))
        wide -= f32(12) * octaves
        slow = min(max(slow, -UNEVEN), UNEVEN)
        score = off_key * min(abs(sharp), NEAR) + far_off_key * min(abs(sharp), FAR)
        score += off_step * min(abs(wide + shrink * step), FAR)
        score *= f32(1) - ease * min(abs(step), LEAP)
        score += turn * abs(min(max(step + wide, -TURN), TURN) - min(max(step, -TURN), TURN))
        score += old[_SCORE + j] + gain + written[_GAIN + j] + octave * abs(octaves)
        score += long * max(slow, f32(0)) + short * max(-slow, f32(0)) + uneven * slow * slow
        score += (repeat if step == 0 else f32(0)) + close * written[_CLOSE + j]
        new_key = key + key_rate * min(max(sharp, -KEY_PULL), KEY_PULL)
        new_tempo = tempo + tempo_rate * min(max(slow, -TEMPO_PULL), TEMPO_PULL)
        _offer(new, j, score, new_key, own_key, new_tempo, way)


@kernel(fastmath=True)
def _offer(new: NDArray[f32], j: int, score: f32, key: f32, last_key: f32, tempo: f32, way: f32) -> None:
    held = new[_SCORE + j], new[_KEY + j], new[_LAST_KEY + j], new[_TEMPO + j], new[_WAY + j]
    chosen = (score, key, last_key, tempo, way) if score > held[0] else held
    new[_SCORE + j], new[_KEY + j], new[_LAST_KEY + j], new[_TEMPO + j], new[_WAY + j] = chosen
