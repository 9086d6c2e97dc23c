"""Scoring by the improved tree models: against the average song, and over a query's plausible barrings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from scoreseek.melody.ranking import tonics
from scoreseek.melody.ranking.automaton import DISCOUNT, Smoothed
from scoreseek.melody.ranking.collection import Collection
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

    def __init__(self, collection: Collection, k: int, discount: float = DISCOUNT) -> None:
        super().__init__(collection, k)
        self._cache, self._discount = collection.count_cache(), discount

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
        counts, numbering = self._counts(song), self._cache.numbering
        (fit,) = tonics.fit([query.forest], self.k, Models([counts], numbering, self._discount))
        return Interpolated(counts, numbering, self._discount), tuple(
            moved(bar, fit.shifts.item()) for bar in query.forest
        )

    def compare(self, query: Features, songs: Sequence[str]) -> dict[str, Floats]:
        """The scores of the query's bars under each song, against the average of these songs."""
        return dict(zip(songs, next(self._compare_all([query], songs)).T, strict=True))

    def _compare_all(self, queries: Sequence[Features], songs: Sequence[str]) -> Iterator[Floats]:
        """For each query, by bar and song. Where its bars are a guess, the mean over its barrings."""
        forests = [features.forest for query in queries for features in (query, *query.rebarred)]
        models = Models([*map(self._counts, songs)], self._cache.numbering, self._discount)
        gains = map(_gains, tonics.fit(forests, self.k, models))
        for query in queries:
            bars = next(gains)
            for other in query.rebarred:
                bars += _in_bars_of(query, other, next(gains)) * query.size / other.size
            yield bars / (1 + len(query.rebarred))

    def _counts(self, song: str) -> Counts:
        return self._cache.counts(self.k, *(entry.features for entry in self.collection.songs[song]))


def _gains(fit: tonics.Fit) -> Floats:
    """By bar and song."""
    ratios = fit.probabilities / fit.probabilities.mean(axis=1, keepdims=True)
    return np.add.reduceat(fit.weights[:, None] * np.log(0.5 + 0.5 * ratios), fit.bar_starts)


def _in_bars_of(query: Features, other: Features, scores: Floats) -> Floats:
    """Scores by bar of `other`, shared among the query's bars by the notes that they have in common."""
    theirs, ours = (np.searchsorted(s.traits[BAR], np.arange(1, len(s.forest))) for s in (other, query))
    notes = [0, *theirs, query.notes]
    so_far = np.transpose([np.interp(ours, notes, [0, *song.cumsum()]) for song in scores.T])
    return np.diff(so_far, axis=0, prepend=0, append=scores.sum(axis=0, keepdims=True))
