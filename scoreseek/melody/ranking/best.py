"""The default method: alignment with every variation, and the tree models to settle close calls."""

from collections.abc import Sequence
from math import exp, log

import numpy as np

from scoreseek.melody.ranking.alignment import note_scores, similarity
from scoreseek.melody.ranking.automaton import Smoothed
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import Forest
from scoreseek.melody.ranking.scorers import Scorer
from scoreseek.melody.ranking.traits import BAR
from scoreseek.melody.ranking.tree_scorer import TreeScorer
from scoreseek.melody.ranking.weights import CALIBRATION
from scoreseek.metrics import Floats

FOCUS = 16.0  # how much more a song's nearer variations count: 0 is their mean, infinity the nearest alone
CONTENDERS, CLOSE = 4, 0.25  # the trees judge at most this many songs, of those this near the first
TREES = 0.25  # the weight of the trees' score against the alignment's


class BestScorer(Scorer):
    """A score is a log-score for each query note, so that one threshold serves long and short queries."""

    def __init__(self, collection: Collection, k: int) -> None:
        super().__init__(collection, k)
        self._trees = TreeScorer(collection, k)

    def scores(self, query: Features) -> dict[str, float]:
        aligned = self._aligned(query, self.collection.shortlist(query))
        verdicts, worst = self._tree_verdicts(query, aligned)
        losses, most = {song: bars.sum() for song, bars in verdicts.items()}, worst.sum()
        return {song: float(score + losses.get(song, most)) for song, score in aligned.items()}

    def bar_scores(self, query: Features, song: str) -> Floats:
        shortlist = self.collection.shortlist(query)
        verdicts, worst = self._tree_verdicts(query, self._aligned(query, shortlist))
        entries = shortlist.get(song) or self.collection.songs[song]
        notes = (
            np.array([note_scores(query.traits, entry.features.traits) for entry in entries]) / query.notes
        )
        similarities = notes.sum(axis=1)
        weights = np.exp(FOCUS * (similarities - similarities.max()))
        shares = weights @ notes / weights.sum()
        # The soft maximum differs a little from this weighted mean. The notes share the difference equally.
        shares += (self._pooled(similarities.tolist(), song) - shares.sum()) / query.notes
        return np.bincount(query.traits[BAR].astype(int), shares, len(query.forest)) + verdicts.get(
            song, worst
        )

    def log_odds(self, query: Features, scores: Floats) -> tuple[Floats, float]:
        return CALIBRATION.log_odds(scores, query.notes, len(self.collection.songs)), 0.0

    def tree_view(self, query: Features, song: str) -> tuple[Smoothed, Forest]:
        return self._trees.tree_view(query, song)

    def _aligned(self, query: Features, songs: dict[str, list[Entry]]) -> dict[str, float]:
        return {
            song: self._pooled([similarity(query.traits, entry.features.traits) for entry in entries], song)
            for song, entries in songs.items()
        }

    def _pooled(self, similarities: Sequence[float], song: str) -> float:
        """A soft maximum, lowered for a song of many variations, one of which may match by chance."""
        top = max(similarities)
        spread = sum(exp(FOCUS * (value - top)) for value in similarities)
        return top + log(spread / len(self.collection.songs[song])) / FOCUS

    def _tree_verdicts(self, query: Features, aligned: dict[str, float]) -> tuple[dict[str, Floats], Floats]:
        """By bar, what each contender loses against the one that the trees prefer; and what the rest lose."""
        leaders = sorted(aligned, key=aligned.__getitem__, reverse=True)[:CONTENDERS]
        contenders = [song for song in leaders if aligned[song] > aligned[leaders[0]] - CLOSE]
        if len(contenders) == 1:
            return {}, np.zeros(len(query.forest))
        bars = self._trees.compare(query, contenders)
        preferred = max(bars.values(), key=np.sum)
        verdicts = {song: (scores - preferred) * TREES / query.notes for song, scores in bars.items()}
        return verdicts, min(verdicts.values(), key=np.sum)
