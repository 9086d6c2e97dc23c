"""The default method."""

import numpy as np

from scoreseek.melody.ranking.alignment import align, similarity
from scoreseek.melody.ranking.line import BAR
from scoreseek.melody.ranking.scorers import PaperScorer
from scoreseek.melody.ranking.sketch import Sketch
from scoreseek.metrics import Floats


class BestScorer(PaperScorer):
    def scores(self, query: Sketch) -> dict[str, float]:
        return {
            song: max(similarity(query.line, entry.sketch.line) for entry in entries)
            for song, entries in self.collection.songs.items()
        }

    def bar_scores(self, query: Sketch, song: str) -> Floats:
        shares = max(
            (align(query.line, e.sketch.line).shares for e in self.collection.songs[song]), key=np.sum
        )
        return np.bincount(query.line[:, BAR].astype(int), shares, len(query.forest))

    def log_odds(self, query: Sketch, scores: Floats) -> tuple[Floats, float]:
        return scores * 25, 0.25 * 25
