"""The methods on offer, and the ranking that each gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial

import numpy as np

from scoreseek.errors import InputError
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.automaton import DISCOUNT, DISCOUNTS
from scoreseek.melody.ranking.best import BestScorer
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import ORDERS
from scoreseek.melody.ranking.scorers import EditScorer, PaperScorer, Scorer
from scoreseek.melody.ranking.tree_scorer import TreeScorer
from scoreseek.notebook import html_table

DEFAULT_K = 3
CONTENDING = 0.005  # the probability from which a song may be joined to another that is the same tune


class Method(StrEnum):
    """How songs are scored. Wherever one is taken, its value, such as "trees", will do."""

    BEST = "best"
    TREES = "trees"
    PAPER = "paper"
    EDIT = "edit"

    @property
    def uses_k(self) -> bool:
        return self in (Method.TREES, Method.PAPER)

    @property
    def unit(self) -> str:
        """Of its scores. One nat more is e times as likely."""
        return {Method.BEST: "nats a note", Method.EDIT: "edits"}.get(self, "nats")

    def caption(self, k: int | None = None) -> str:
        """The method's name in tables and menus."""
        name = {
            Method.BEST: "Best",
            Method.TREES: "Trees",
            Method.PAPER: "Trees as published",
            Method.EDIT: "Tree edit distance",
        }[self]
        return f"{name}, K = {k}" if k and self.uses_k else name

    def scorer(self, collection: Collection, k: int, discount: float = DISCOUNT) -> Scorer:
        """The two tree methods take the discount."""
        if not DISCOUNTS[0] <= discount <= DISCOUNTS[1]:
            raise InputError(f"the discount must be from {DISCOUNTS[0]} to {DISCOUNTS[1]}")
        if k not in ORDERS:
            raise InputError(f"K must be from {ORDERS[0]} to {ORDERS[-1]}")
        if not collection.entries:
            raise InputError("there are no melodies to compare with: add some first")
        scorers: dict[Method, Callable[[Collection, int], Scorer]] = {
            Method.BEST: BestScorer,
            Method.TREES: partial(TreeScorer, discount=discount),
            Method.PAPER: partial(PaperScorer, discount=discount),
            Method.EDIT: EditScorer,
        }
        return scorers[self](collection, k if self.uses_k else DEFAULT_K)


TABLE = (
    (Method.EDIT, DEFAULT_K),
    *((method, k) for method in (Method.PAPER, Method.TREES) for k in ORDERS),
    (Method.BEST, DEFAULT_K),
)
"""The paper's table, and then our own methods."""


@dataclass(frozen=True)
class Candidate:
    """A song that the query may be a variation of."""

    song: str
    probability: float  # from 0 to 1
    score: float  # in the method's own units; higher is likelier
    also: tuple[str, ...] = ()  # other songs that are the same tune, whose probability is counted in

    @property
    def names(self) -> str:
        return " = ".join([self.song, *self.also])


@dataclass(frozen=True)
class Ranking:
    """The candidates, best first. Their probabilities and `none_probability` add up to one."""

    query: Melody = field(repr=False)
    method: Method
    k: int
    candidates: tuple[Candidate, ...]
    none_probability: float  # that the song is not in the collection; only `best` can tell
    left_out: frozenset[int] = frozenset()  # the variations that the models were not allowed to see
    rebarred: tuple[Melody, ...] = field(default=(), repr=False)  # other metres and pickups that were tried
    discount: float = DISCOUNT

    @property
    def none_of_these(self) -> bool:
        """Whether that is the answer: it is likelier than the first candidate."""
        return self.none_probability > self.candidates[0].probability

    @property
    def unit(self) -> str:
        """Of the candidates' scores."""
        return self.method.unit

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the ranking shows about the query, besides the query's own warnings."""
        return ()

    def table(self, top: int = 10) -> list[tuple[int | None, str | None, float]]:
        """(place, song, probability) for the first songs, and (None, None, probability) for none."""
        rows: list[tuple[int | None, str | None, float]] = [
            (place, candidate.names, candidate.probability)
            for place, candidate in enumerate(self.candidates[:top], 1)
        ]
        if self.none_probability:
            rows.append((None, None, self.none_probability))
        return sorted(rows, key=lambda row: -row[2])

    def _repr_html_(self) -> str:
        rows = ((place or "", song or "None of these", f"{p:.1%}") for place, song, p in self.table())
        return html_table(
            f"{self.query.title}: {self.method.caption(self.k)}", ("", "Song", "Probability"), rows
        )


def rank(
    scorer: Scorer, alternatives: Sequence[tuple[float, Features]]
) -> tuple[tuple[Candidate, ...], float]:
    """The candidates and the probability of none, averaged over a query's (weight, features) pairs.

    Each candidate's score is that of the first pair.
    """
    total = sum(weight for weight, _ in alternatives)
    scores: dict[str, float] = {}
    probabilities: dict[str, float] = {}
    none = 0.0
    for weight, features in alternatives:
        scored = scorer.scores(features)
        scores = scores or scored
        shares = probabilities_of(scorer, features, scored) * weight / total
        none += float(shares[-1])
        for song, share in zip(scored, shares.tolist(), strict=False):
            probabilities[song] = probabilities.get(song, 0) + share
    candidates = [Candidate(song, p, float(scores.get(song, -np.inf))) for song, p in probabilities.items()]
    return tuple(sorted(candidates, key=lambda c: (-c.probability, -c.score, c.song))), none


def probabilities_of(scorer: Scorer, query: Features, scores: Mapping[str, float]) -> np.ndarray:
    """Of each song, and last of none."""
    log_odds = np.append(*scorer.log_odds(query, np.fromiter(scores.values(), float)))
    odds = np.exp(log_odds - log_odds.max())
    return odds / odds.sum()
