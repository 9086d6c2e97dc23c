"""Why a ranking prefers one song to another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scoreseek.errors import InputError
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.alignment import align, similarity
from scoreseek.melody.ranking.automaton import Smoothed
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import Event, node_events, root, start_event, subtrees
from scoreseek.melody.ranking.methods import Ranking
from scoreseek.melody.ranking.scorers import Scorer


@dataclass(frozen=True)
class Fork:
    """One choice of a song's tree model."""

    outcome: str  # the k-fork, such as "0(0 4(4 7))"
    given: str  # its (k−1)-root; "bar" where the outcome is the top of a bar
    count: int  # how often the song's variations have this outcome…
    total: int  # …out of the times that they have this condition
    k: int
    order: int  # the k to which the model backed off; equal to `k` if it did not
    probability: float

    @property
    def label(self) -> str:
        """Of the top node, as the model took it."""
        return root(self.outcome, 1)


@dataclass(frozen=True)
class BarForks:
    start: Fork  # the choice of the bar's (k−1)-root
    nodes: tuple[Fork | None, ...]  # in the order of `Node.walk`; None where a fork above settles the node


@dataclass(frozen=True)
class Side:
    """The case for one song."""

    song: str
    score: float
    bar_scores: tuple[float, ...]  # one for each bar of the query; they add up to `score`
    variation: int  # the id of the song's nearest variation
    melody: Melody  # that variation
    pairs: tuple[tuple[int, int], ...]  # aligned (query note, variation note); other notes have no partner
    transposition: int  # semitones from the variation up to the query
    forks: tuple[BarForks, ...]  # one for each bar that was compared; none for edit distance


@dataclass(frozen=True)
class Explanation:
    """For a miss, `first` is the true song and `second` the chosen one."""

    query: Melody
    first: Side
    second: Side
    none_of_these: bool = False  # the ranking named no song
    unit: str = ""  # of the scores

    @property
    def difference(self) -> float:
        return self.first.score - self.second.score

    @property
    def bar_shares(self) -> tuple[float, ...]:
        """What each bar adds to `difference`: positive speaks for `first`, negative for `second`."""
        return tuple(a - b for a, b in zip(self.first.bar_scores, self.second.bar_scores, strict=True))

    @property
    def sentence(self) -> str:
        """The explanation in words."""
        return "The answer is “none of these”. Among the songs, " * self.none_of_these + self._comparison()

    def _comparison(self) -> str:
        if np.isclose(self.difference, 0):
            return f"“{self.first.song}” and “{self.second.song}” fit this melody equally well."
        winner, loser = (self.first, self.second) if self.difference > 0 else (self.second, self.first)
        shares = np.array(self.bar_shares) * np.sign(self.difference)
        text = f"“{winner.song}” comes before “{loser.song}”, above all because of {_bars(shares)}"
        if shares.min() < 0 and not np.isclose(shares.min(), 0):
            return f"{text}; “{loser.song}” is closer in {_bars(-shares)}."
        return f"{text}; no bar speaks for “{loser.song}”."


def _bars(shares: np.ndarray) -> str:
    """Up to three bars with the largest shares, by number from 1."""
    leading = [bar for bar in np.argsort(-shares, kind="stable")[:3] if shares[bar] >= shares.max() / 2]
    *others, last = (str(bar + 1) for bar in sorted(leading))
    return f"bars {', '.join(others)} and {last}" if others else f"bar {last}"


def explain(
    ranking: Ranking, collection: Collection, songs: Sequence[str], melody_of: Callable[[int], Melody]
) -> Explanation:
    """Compare two songs, with the models that made the ranking. `melody_of` loads a variation by its id."""
    scorer = ranking.method.scorer(collection.changed(removed=ranking.left_out), ranking.k, ranking.discount)
    features = Features.of(ranking.query, ranking.rebarred)
    first, second = (_side(scorer, features, song, melody_of) for song in songs)
    return Explanation(ranking.query, first, second, ranking.none_of_these, ranking.unit)


def _side(scorer: Scorer, query: Features, song: str, melody_of: Callable[[int], Melody]) -> Side:
    if song not in scorer.collection.songs:
        raise InputError(f"“{song}” has no other variation to compare with")
    nearest = max(
        scorer.collection.songs[song], key=lambda entry: similarity(query.traits, entry.features.traits)
    )
    alignment = align(query.traits, nearest.features.traits)
    bar_scores = scorer.bar_scores(query, song)
    view = scorer.tree_view(query, song)
    forks = tuple(_bar_forks(view[0], bar, scorer.k) for bar in view[1]) if view else ()
    return Side(
        song,
        float(bar_scores.sum()),
        tuple(bar_scores.tolist()),
        nearest.id,
        melody_of(nearest.id),
        alignment.pairs,
        alignment.transposition,
        forks,
    )


def _bar_forks(model: Smoothed, bar: str, k: int) -> BarForks:
    def fork(event: Event) -> Fork:
        counts = model.counts[event], model.total(event)
        return Fork(event.outcome, event.given, *counts, k, model.order(event), model.probability(event))

    nodes = (next(map(fork, node_events(tree, k)), None) for tree in subtrees(bar))
    return BarForks(fork(start_event(bar, k)), tuple(nodes))
