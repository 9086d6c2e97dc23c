"""The paper's two ways to score songs, and what every way has in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from scoreseek.melody.ranking import selkow
from scoreseek.melody.ranking.automaton import DISCOUNT, Smoothed, backed_off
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
        self._models: dict[str, Smoothed] = {}

    def scores(self, query: Features) -> dict[str, float]:
        events = [forest_event(query.forest), *(e for bar in query.forest for e in bar_events(bar, self.k))]
        repeats, songs = Counter(events), self.collection.songs
        probabilities = [[*map(self._model(song).probability, repeats)] for song in songs]
        totals = (np.log(probabilities) * [*repeats.values()]).sum(axis=1)
        return dict(zip(songs, totals.tolist(), strict=True))

    def bar_scores(self, query: Features, song: str) -> Floats:
        model, forest = self.tree_view(query, song)
        scores = np.array([model.log_probability(bar_events(bar, self.k)) for bar in forest])
        scores[0] += model.log_probability([forest_event(forest)])
        return scores

    def tree_view(self, query: Features, song: str) -> tuple[Smoothed, Forest]:
        return self._model(song), query.forest

    def _model(self, song: str) -> Smoothed:
        if song not in self._models:
            self._models[song] = backed_off(self.collection.model(song), self._discount)
        return self._models[song]


class EditScorer(Scorer):
    """Minus Selkow's distance to the song's nearest variation."""

    sharpness = 1.7

    def scores(self, query: Features) -> dict[str, float]:
        return {
            song: -min(selkow.distance(query.nodes, entry.features.nodes) for entry in entries)
            for song, entries in self.collection.songs.items()
        }

    def bar_scores(self, query: Features, song: str) -> Floats:
        costs = (selkow.bar_costs(query.nodes, entry.features.nodes) for entry in self.collection.songs[song])
        return -min(costs, key=np.sum)
