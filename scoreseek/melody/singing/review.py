"""A second look at the melodies that fit best, for what only a whole path shows.

A path corrects its key and tempo at every note, and so can bend a wrong melody a little at a time. Here the
errors are measured against one key and one tempo. They count by their logarithm, as they do when a spread is
unknown: a singer with a poor ear is then judged by the rhythm, and one with a free rhythm by the pitches.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.ranking.traits import LENGTH, LENGTH_OUT, LEVEL, PITCH, Traits
from scoreseek.melody.singing.curve import FRAME
from scoreseek.melody.singing.fitting import Fitter, Paths
from scoreseek.melody.singing.lattice import Lattice
from scoreseek.melody.singing.terms import RUN
from scoreseek.melody.singing.transcript import Transcript
from scoreseek.melody.singing.weights import FITTED, REVIEW, Weights
from scoreseek.metrics import Floats

LOOKED_AT = 12_000  # notes, which is about 200 folk songs

_FEWEST = 12  # melodies, however long
_FURTHEST, _LATEST = 3, 0.5  # semitones and seconds, beyond which an error counts no more
_USUAL_PITCH, _USUAL_TIME = 0.4, 0.06  # errors that are neither for a melody nor against it


class Tunes:
    """Melodies, laid out for fitting."""

    def __init__(self, melodies: Sequence[Traits]) -> None:
        self._melodies, self._fitter = melodies, Fitter(melodies)
        self._sizes = np.array([melody.shape[1] for melody in melodies])

    def scores(self, transcript: Transcript, notes: int = LOOKED_AT) -> Floats:
        """All are fitted. The best, up to so many `notes`, are looked at again and stay above the rest."""
        scores = rough(self._fitter, transcript)
        best = leading(scores, self._sizes, notes)
        better = reviewed(transcript, [self._melodies[index] for index in best])
        scores += better.min() - scores[best[-1]]
        scores[best] = better
        return scores


def leading(scores: Floats, sizes: np.ndarray, notes: int = LOOKED_AT) -> NDArray[np.int64]:
    """The melodies that score highest, best first, for as long as their `sizes` add up to `notes`."""
    order = np.argsort(-scores)
    return order[: max(int(np.searchsorted(np.cumsum(sizes[order]), notes, "right")), _FEWEST)]


def rough(fitter: Fitter, transcript: Transcript) -> Floats:
    return np.sum([fitter.scores(lattice) for lattice in transcript.lattices], axis=0)


def reviewed(transcript: Transcript, melodies: Sequence[Traits]) -> Floats:
    return findings(transcript, melodies) @ (1, *REVIEW)


def findings(transcript: Transcript, melodies: Sequence[Traits], weights: Weights = FITTED) -> Floats:
    """For each melody its paths' score, and then what the weights of `Review` multiply.

    They are the mean over two ways of cutting the curve, whose mistakes differ.
    """
    fitter, notes = Fitter(melodies, weights), np.concatenate(melodies, axis=1)
    lattices = *transcript.lattices, *transcript.fine_lattices
    return np.sum([_findings(lattice, fitter.paths(lattice), notes) for lattice in lattices], axis=0) / 2


def _findings(lattice: Lattice, paths: Paths, notes: Traits) -> Floats:
    def total(values: np.ndarray) -> Floats:
        return np.asarray(np.bincount(paths.melody, values), float)

    def mean(values: np.ndarray, weights: np.ndarray) -> Floats:
        return total(values * weights) / total(weights)

    def centred(values: np.ndarray, weights: np.ndarray) -> Floats:
        return np.asarray(values - mean(values, weights)[paths.melody])

    def off_line(ys: np.ndarray, xs: np.ndarray, weights: np.ndarray, pull: float) -> Floats:
        """From each path's own straight line, whose slope is pulled towards one."""
        xs, ys = centred(xs, weights), centred(ys, weights)
        slopes = (mean(xs * ys, weights) + pull) / (mean(xs * xs, weights) + pull)
        return np.asarray(abs(ys - slopes[paths.melody] * xs))

    starts, lengths = lattice.times[lattice.first[paths.note]], lattice.during(lattice.times)[paths.note]
    held, alike = np.sqrt(lattice.during(lattice.steady)[paths.note].clip(1e-3, 0.6)), np.ones(len(starts))
    onsets = np.append(0, np.cumsum(2 ** notes[LENGTH], dtype=float))
    runs = np.maximum(paths.stop[:, None] - 1 - np.arange(RUN), paths.first[:, None])
    written = notes[PITCH, runs[np.arange(len(runs)), notes[LENGTH, runs].argmax(axis=1)]]

    keys = lattice.pitch[paths.note] - written
    usual = np.arctan2(*(total(held * wave(keys * np.pi / 6)) for wave in (np.sin, np.cos))) * 6 / np.pi
    sung = written + (keys - usual[paths.melody] + 6) % 12
    out_of_tune = mean(off_line(sung, written, held, 0.3).clip(max=_FURTHEST), held)
    out_of_time = mean(off_line(starts, onsets[paths.first], alike, 1e-3).clip(max=_LATEST), alike)
    size = np.sqrt(len(lattice.times) * lattice.steady[-1]) / 8  # 1 for a take of about seven seconds

    inner = paths.first[:, None] + np.arange(1, RUN)
    first, stop = onsets[paths.first, None], onsets[paths.stop, None]
    times = starts[:, None] + lengths[:, None] * (onsets.take(inner, mode="clip") - first) / (stop - first)
    dips = (lattice.dips.take((times / FRAME).astype(int), mode="clip") - 0.5) * (inner < paths.stop[:, None])
    breaths = np.minimum(lattice.pause[paths.note] / 0.3, 1)
    return np.column_stack(
        [
            paths.scores,
            size * np.log((out_of_tune + 0.1) / (_USUAL_PITCH + 0.1)),
            size * np.log((out_of_time + 0.03) / (_USUAL_TIME + 0.03)),
            total(dips.sum(axis=1)),
            total(centred(lattice.attack[paths.note], held) * notes[LEVEL, paths.first]),
            total(breaths * notes[LENGTH_OUT, paths.stop - 1].clip(-1.5, 1.5)),
        ]
    )
