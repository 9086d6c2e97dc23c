"""What is worked out about songs for one query or fold, and kept for the next."""

from collections.abc import Sequence
from functools import lru_cache

from scoreseek.melody.ranking import selkow
from scoreseek.melody.ranking.back_off import BackOffWeights
from scoreseek.melody.ranking.batches import Batches, Scores
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import ORDERS
from scoreseek.melody.ranking.interpolated import Counts
from scoreseek.melody.ranking.numbering import Numbering

Song = tuple[Features, ...]


class CountCache:
    """Songs' counts and tables, and the numbering that they are written in."""

    def __init__(self) -> None:
        numbering = self.numbering = Numbering()

        @lru_cache(maxsize=20_000)
        def counts(k: int, *melodies: Features) -> Counts:
            return Counts.of([melody.forest for melody in melodies], k, numbering)

        @lru_cache(maxsize=len(ORDERS))
        def likelihoods(k: int, discount: float) -> Batches[Song]:
            def prepare(songs: Sequence[Song]) -> Scores:
                weights = BackOffWeights(
                    [[it.forest for it in song] for song in songs], k, discount, numbering
                )
                return lambda query: weights.log_likelihoods(query.forest)

            return Batches(prepare)

        self.counts, self.likelihoods, self.distances = counts, likelihoods, Batches(_distances)


def _distances(melodies: Sequence[Features]) -> Scores:
    forests = selkow.Forests([melody.forest for melody in melodies])
    return lambda query: selkow.distances(query.forest, forests).astype(float)
