"""The paper's two ways to score songs, and what every way has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.ranking import selkow
from scoreseek.melody.ranking.automaton import DISCOUNT, BackOff, Smoothed
from scoreseek.melody.ranking.batches import Scores
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import Forest, bar_events, forest_event
from scoreseek.metrics import Floats


class Scorer(ABC):
    """Scores any number of queries against one collection. Higher is likelier."""

    sharpness: float  # turns scores into log-odds

    def __init__(self, collection: Collection, k: int) -> None:
        self.collection = collection
        self.k = k

    @abstractmethod
    def scores(self, query: Features) -> dict[str, float]:
        """By song. Songs too unlike the query to be worth scoring may be missing."""

    def score_all(self, queries: Iterable[Features]) -> Iterator[dict[str, float]]:
        """`scores` of each query in turn. Some methods are quicker with several."""
        return map(self.scores, queries)

    @abstractmethod
    def bar_scores(self, query: Features, song: str) -> Floats:
        """The song's score, shared among the query's bars."""

    def log_odds(self, query: Features, scores: Floats) -> tuple[Floats, float]:
        """The log-probabilities, but for a constant, of these songs and of "none of these"."""
        return scores * self.sharpness / np.sqrt(query.size), -np.inf

    def tree_view(self, query: Features, song: str) -> tuple[Smoothed, Forest] | None:
        """The song's tree model and the query as that model reads it, if the method uses one."""
        return None


class PaperScorer(Scorer):
    """The log-likelihood of the paper's equation 2."""

    sharpness = 0.63

    def __init__(self, collection: Collection, k: int, discount: float = DISCOUNT) -> None:
        super().__init__(collection, k)
        self._discount = discount

    @cached_property
    def _likelihoods(self) -> Scores:
        songs = [tuple(entry.features for entry in entries) for entries in self.collection.songs.values()]
        return self.collection.count_cache().likelihoods(self.k, self._discount).scorer(songs)

    def scores(self, query: Features) -> dict[str, float]:
        return dict(zip(self.collection.songs, self._likelihoods(query).tolist(), strict=True))

    def bar_scores(self, query: Features, song: str) -> Floats:
        model, forest = self.tree_view(query, song)
        scores = np.array([model.log_probability(bar_events(bar, self.k)) for bar in forest])
        scores[0] += model.log_probability([forest_event(forest)])
        return scores

    def tree_view(self, query: Features, song: str) -> tuple[Smoothed, Forest]:
        return BackOff(self.collection.model(song).counts, self._discount), query.forest


class EditScorer(Scorer):
    """Minus Selkow's distance to the song's nearest variation."""

    sharpness = 1.7

    @cached_property
    def _distances(self) -> tuple[Scores, NDArray[np.intp]]:
        """To every variation, and where each song's begin."""
        songs = self.collection.songs.values()
        melodies = [entry.features for entries in songs for entry in entries]
        return self.collection.count_cache().distances.scorer(melodies), np.cumsum([0, *map(len, songs)])[:-1]

    def scores(self, query: Features) -> dict[str, float]:
        distances, starts = self._distances
        nearest = np.minimum.reduceat(distances(query), starts).astype(int)
        return dict(zip(self.collection.songs, (-nearest).tolist(), strict=True))

    def bar_scores(self, query: Features, song: str) -> Floats:
        entries = self.collection.songs[song]
        return -min((selkow.bar_costs(query.forest, entry.features.forest) for entry in entries), key=np.sum)
