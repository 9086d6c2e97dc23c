"""The tree models, improved: better smoothing, a sense of place in the melody, and a choice of tonic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from scoreseek.melody.ranking.automaton import DEGREES, Interpolated, Smoothed, smoothed
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.forks import Event, Forest, bar_events, in_section, moved
from scoreseek.melody.ranking.line import BAR
from scoreseek.melody.ranking.scorers import Scorer
from scoreseek.melody.ranking.sketch import Sketch
from scoreseek.metrics import Floats

SECTIONS = 6
REACH = 0.85  # a bar is counted in each section whose middle is this near, in sections
OTHER_TONIC = -5.0  # the log-odds of reading the query from a tonic that is not its own

_MOVED = (np.arange(12)[:, None] + np.arange(12)) % 12


@dataclass(frozen=True)
class Sectioned:
    """Counts each bar's events of order k, once for anywhere and once for each section nearby."""

    k: int

    def __call__(self, forest: Forest) -> list[Event]:
        events: list[Event] = []
        for bar, place in zip(forest, _places(forest), strict=True):
            events += bar_events(bar, self.k)
            for section in range(1, SECTIONS + 1):
                if abs(place + 0.5 - section) <= REACH:
                    events += in_section(bar, self.k, section)
        return events


def _places(forest: Forest) -> list[float]:
    """Of each bar's middle, from 0 to SECTIONS."""
    return [(bar + 0.5) / len(forest) * SECTIONS for bar in range(len(forest))]


class TreeScorer(Scorer):
    """The log-ratio of the query's probability under a song to that under the average song.

    Each song's model is mixed half and half with that average, so no single fork can rule a song out.
    """

    sharpness = 2.6

    def __init__(self, collection: Collection, k: int) -> None:
        super().__init__(collection, k)
        self._models: dict[str, Smoothed] = {}

    def scores(self, query: Sketch) -> dict[str, float]:
        compared = self.compare(query, self.collection.shortlist(query))
        return {song: float(bars.sum()) for song, bars in compared.items()}

    def bar_scores(self, query: Sketch, song: str) -> Floats:
        return self.compare(query, [*self.collection.shortlist(query), song])[song]

    def tree_view(self, query: Sketch, song: str) -> tuple[Smoothed, Forest]:
        (shift,), _ = _Reader(query.forest, self.k).read([self._model(song)])
        return self._model(song), tuple(moved(bar, shift) for bar in query.forest)

    def compare(self, query: Sketch, songs: Iterable[str]) -> dict[str, Floats]:
        """The scores of the query's bars under each song, against the average of these songs.

        Where the bars are only a guess, it is the mean over the plausible ways to draw them.
        """
        result = self._compare(query, songs)
        for other in query.rebarred:
            for song, bars in self._compare(other, list(result)).items():
                result[song] += _in_bars_of(query, other, bars) * query.size / other.size
        return {song: bars / (1 + len(query.rebarred)) for song, bars in result.items()}

    def _compare(self, query: Sketch, songs: Iterable[str]) -> dict[str, Floats]:
        reader = _Reader(query.forest, self.k)
        models = {song: self._model(song) for song in songs}
        probabilities = reader.read(list(models.values()))[1]
        gains = reader.weights * np.log(0.5 + 0.5 * probabilities / probabilities.mean(axis=0))
        return dict(zip(models, np.add.reduceat(gains, reader.bar_starts, axis=1), strict=True))

    def _model(self, song: str) -> Smoothed:
        if song not in self._models:
            self._models[song] = smoothed(self.collection.model(song, Sectioned(self.k)), Interpolated)
        return self._models[song]


def _in_bars_of(query: Sketch, other: Sketch, scores: Floats) -> Floats:
    """Scores by bar of `other`, shared among the query's bars by the notes that they have in common."""
    theirs, ours = (np.searchsorted(s.line[BAR], np.arange(1, len(s.forest))) for s in (other, query))
    so_far = np.interp(ours, [0, *theirs, query.notes], [0, *scores.cumsum()])
    return np.diff(so_far, prepend=0, append=scores.sum())


class _Reader:
    """A query's events, under whichever tonic suits a song."""

    def __init__(self, forest: Forest, k: int) -> None:
        self._forest, self._k = forest, k
        self._events: dict[int, list[Event]] = {}
        events = [bar_events(bar, k) for bar in forest]
        repeats = Counter(event for bar in events for event in bar)
        labels = Counter(event for bar in forest for event in bar_events(bar, 1))
        self._degrees = np.array([labels[degree] for degree in DEGREES])
        self.bar_starts = np.cumsum([0, *map(len, events[:-1])])
        # A fork that comes four times is worth two that come once: melodies repeat themselves.
        self.weights = np.array([repeats[event] for bar in events for event in bar]) ** -0.5

    def read(self, models: Sequence[Smoothed]) -> tuple[list[int], Floats]:
        """For each model, how far to raise the labels, and then each event's probability.

        The query's own tonic competes with the one under which its labels alone are likeliest.
        """
        fits = np.array([model.degree_logs for model in models])[:, _MOVED] @ self._degrees
        shifts, probabilities = [0] * len(models), np.array([self._probabilities(m, 0) for m in models])
        for row, shift in enumerate(fits.argmax(axis=1).tolist()):
            if shift:
                other = self._probabilities(models[row], shift)
                if self.weights @ np.log(other / probabilities[row]) + OTHER_TONIC > 0:
                    shifts[row], probabilities[row] = shift, other
        return shifts, probabilities

    def _probabilities(self, model: Smoothed, shift: int) -> Floats:
        if shift not in self._events:
            bars = zip(self._forest, _places(self._forest), strict=True)
            self._events[shift] = [
                event
                for bar, place in bars
                for event in in_section(moved(bar, shift), self._k, int(place) + 1)
            ]
        return np.fromiter(map(model.probability, self._events[shift]), float)
