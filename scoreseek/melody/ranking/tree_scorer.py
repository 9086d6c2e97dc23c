"""Scoring by the improved tree models: against the average song, and over a query's plausible barrings."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice

import numpy as np

from scoreseek.melody.ranking import tonics
from scoreseek.melody.ranking.automaton import Smoothed
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import Forest, moved
from scoreseek.melody.ranking.interpolated import Counts, Interpolated, Models
from scoreseek.melody.ranking.scorers import Scorer
from scoreseek.melody.ranking.traits import BAR
from scoreseek.metrics import Floats

AT_ONCE = 4000  # queries times songs, which bounds the memory taken


class TreeScorer(Scorer):
    """The log-ratio of the query's probability under a song to that under the average song.

    Each song's model is mixed half and half with that average, so no single fork can rule a song out.
    """

    sharpness = 2.6

    def scores(self, query: Features) -> dict[str, float]:
        return next(self.score_all([query]))

    def score_all(self, queries: Iterable[Features]) -> Iterator[dict[str, float]]:
        for songs, alike in groupby(queries, lambda query: list(self.collection.shortlist(query))):
            while batch := list(islice(alike, 1 + AT_ONCE // len(songs))):
                for bars in self._compare_all(batch, songs):
                    yield dict(zip(songs, bars.sum(axis=0).tolist(), strict=True))

    def bar_scores(self, query: Features, song: str) -> Floats:
        songs = dict.fromkeys([*self.collection.shortlist(query), song])
        return self.compare(query, list(songs))[song]

    def tree_view(self, query: Features, song: str) -> tuple[Smoothed, Forest]:
        counts = self._counts(song)
        (reading,) = tonics.read([query.forest], self.k, Models([counts]))
        return Interpolated(counts), tuple(moved(bar, reading.shifts.item()) for bar in query.forest)

    def compare(self, query: Features, songs: Sequence[str]) -> dict[str, Floats]:
        """The scores of the query's bars under each song, against the average of these songs."""
        return dict(zip(songs, next(self._compare_all([query], songs)).T, strict=True))

    def _compare_all(self, queries: Sequence[Features], songs: Sequence[str]) -> Iterator[Floats]:
        """For each query, by bar and song. Where its bars are a guess, the mean over its barrings."""
        forests = [features.forest for query in queries for features in (query, *query.rebarred)]
        gains = map(_gains, tonics.read(forests, self.k, Models([*map(self._counts, songs)])))
        for query in queries:
            bars = next(gains)
            for other in query.rebarred:
                bars += _in_bars_of(query, other, next(gains)) * query.size / other.size
            yield bars / (1 + len(query.rebarred))

    def _counts(self, song: str) -> Counts:
        return _counted(self.k, *(entry.features for entry in self.collection.songs[song]))


@lru_cache(maxsize=1024)
def _counted(k: int, *features: Features) -> Counts:
    """Kept for the next query or fold, which shares most songs with the last."""
    return Counts.of([features.forest for features in features], k)


def _gains(reading: tonics.Reading) -> Floats:
    """By bar and song."""
    ratios = reading.probabilities / reading.probabilities.mean(axis=1, keepdims=True)
    return np.add.reduceat(reading.weights[:, None] * np.log(0.5 + 0.5 * ratios), reading.bar_starts)


def _in_bars_of(query: Features, other: Features, scores: Floats) -> Floats:
    """Scores by bar of `other`, shared among the query's bars by the notes that they have in common."""
    theirs, ours = (np.searchsorted(s.traits[BAR], np.arange(1, len(s.forest))) for s in (other, query))
    notes = [0, *theirs, query.notes]
    so_far = np.transpose([np.interp(ours, notes, [0, *song.cumsum()]) for song in scores.T])
    return np.diff(so_far, axis=0, prepend=0, append=scores.sum(axis=0, keepdims=True))
