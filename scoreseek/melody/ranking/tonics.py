"""Scoring melodies from whichever tonic suits each song.

A melody's own tonic competes with the one under which its labels alone are likeliest.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoreseek.melody.ranking.forks import LABEL, Event, Forest, labels_in, moved
from scoreseek.melody.ranking.interpolated import Models, places
from scoreseek.melody.ranking.numbering import Numbering, Numbers
from scoreseek.melody.trees import LABELS
from scoreseek.metrics import Floats

OTHER_TONIC = -5.0  # the log-odds of counting a melody's labels from a tonic that is not its own

_DEGREES = LABELS[:12]
_MOVED = (np.arange(12)[:, None] + np.arange(12)) % 12


class Fit(NamedTuple):
    """One melody's events, under each song's model."""

    shifts: Numbers  # by song: how far the labels were raised
    probabilities: Floats  # by event and song
    weights: Floats  # by event
    bar_starts: Numbers  # each bar's first event


def fit(forests: Sequence[Forest], k: int, models: Models) -> Iterator[Fit]:
    degrees = np.array([models.numbering[Event(1, LABEL, label)] for label in _DEGREES])
    fits = np.log(models.anywhere(degrees)).T[:, _MOVED]
    trials = [_Trial(forest, k, fits, models.numbering) for forest in forests]
    events, sections = np.concatenate([(trial.events, trial.sections) for trial in trials], axis=1)
    ends = np.cumsum([len(trial.events) for trial in trials])
    return map(_Trial.decide, trials, np.split(models.probabilities(events, sections), ends))


class _Trial:
    """A melody's events under its own tonic, and then under each other that some song would try."""

    def __init__(self, forest: Forest, k: int, fits: Floats, numbering: Numbering) -> None:
        labels = labels_in(forest)
        self._shifts = (fits @ [labels[label] for label in _DEGREES]).argmax(axis=1)
        self._tried = sorted({0, *self._shifts.tolist()})
        bars = [numbering.of_bar(moved(bar, shift), k) for shift in self._tried for bar in forest]
        sizes = np.array([*map(len, bars)])
        self._bar_sizes = sizes[: len(forest)]
        self.events = np.fromiter(chain.from_iterable(bars), np.intp)
        self.sections = np.repeat([int(place) + 1 for place in places(forest)] * len(self._tried), sizes)

    def decide(self, probabilities: Floats) -> Fit:
        songs = len(self._shifts)
        tried = probabilities.reshape(len(self._tried), -1, songs)
        own, other = tried[0], tried[np.searchsorted(self._tried, self._shifts), :, np.arange(songs)].T
        events = self.events[: len(own)]
        # A fork that occurs n times counts √n, because a repeated phrase is not new evidence.
        weights = 1 / np.sqrt(np.bincount(events)[events])
        better = weights @ np.log(other / own) + OTHER_TONIC > 0
        bar_starts = self._bar_sizes.cumsum() - self._bar_sizes
        return Fit(self._shifts * better, np.where(better, other, own), weights, bar_starts)
