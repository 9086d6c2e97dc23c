"""Cross-validation: how often a method names the song of a variation that it has not seen."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import tee
from typing import Literal

import numpy as np

from scoreseek import metrics
from scoreseek.errors import InputError
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import Method, probabilities_of
from scoreseek.progress import Progress, silent

DEFAULT_FOLDS = 3

FoldCount = int | Literal["loo"] | None
"""A number of folds, "loo" to leave one out, or None for the labels' own folds, or else `DEFAULT_FOLDS`."""


@dataclass(frozen=True)
class Outcome:
    """What became of one variation. In a tie the true song comes last."""

    id: int
    song: str
    chosen: str
    rank: int  # of the true song, from 1
    probability: float  # of the chosen song
    none_probability: float
    fold: int  # index into `Evaluation.folds`


@dataclass(frozen=True)
class Evaluation:
    method: Method
    k: int
    songs: tuple[str, ...]
    folds: tuple[frozenset[int], ...]
    outcomes: tuple[Outcome, ...]

    @property
    def caption(self) -> str:
        return self.method.caption(self.k)

    @property
    def leave_one_out(self) -> bool:
        return all(len(fold) == 1 for fold in self.folds)

    @property
    def untested(self) -> int:
        """How many variations were not asked, because no other fold holds their song."""
        return sum(map(len, self.folds)) - len(self.outcomes)

    @property
    def fold_rates(self) -> list[float]:
        asked = Counter(outcome.fold for outcome in self.outcomes)
        missed = Counter(outcome.fold for outcome in self.misses)
        return [1 - missed[fold] / count for fold, count in asked.items()]

    @property
    def success(self) -> float:
        """The mean over the folds, from 0 to 1."""
        return float(np.mean(self.fold_rates))

    @property
    def dispersion(self) -> float:
        """NaN for leave-one-out, where each fold is simply right or wrong."""
        return float("nan") if self.leave_one_out else metrics.dispersion(self.fold_rates)

    @property
    def top_n(self) -> metrics.Floats:
        """Success within the first n songs, for n = 1 … len(songs)."""
        return metrics.top_n([outcome.rank for outcome in self.outcomes], len(self.songs))

    @property
    def misses(self) -> tuple[Outcome, ...]:
        return tuple(outcome for outcome in self.outcomes if outcome.rank > 1)


def make_folds(
    collection: Collection, count: FoldCount, fixed: Mapping[int, int]
) -> tuple[frozenset[int], ...]:
    """The `fixed` folds, unless another number is asked for. Other variations are dealt out song by song."""
    ids = [entry.id for song in sorted(collection.songs) for entry in collection.songs[song]]
    if count == "loo":
        return tuple(frozenset([id]) for id in ids)
    if count is not None and count < 2:
        raise InputError("cross-validation needs at least two folds")
    names = sorted(set(fixed.values()))
    if len(names) < 2 or count not in (None, len(names)):
        fixed, names = {}, list(range(min(count or DEFAULT_FOLDS, len(ids))))
    dealt = {id: names[turn % len(names)] for turn, id in enumerate(id for id in ids if id not in fixed)}
    fold_of = dealt | dict(fixed)
    return tuple(frozenset(id for id in ids if fold_of[id] == name) for name in names)


def cross_validate(
    collection: Collection,
    folds: tuple[frozenset[int], ...],
    method: Method,
    k: int,
    progress: Progress = silent,
    as_query: Callable[[Entry], Features] = lambda entry: entry.features,
) -> Evaluation:
    outcomes: list[Outcome] = []
    for number, fold in enumerate(folds):
        held_out = Counter(collection.entries[id].song for id in fold)
        entries = [collection.entries[id] for id in sorted(fold)]
        queries = [entry for entry in entries if held_out[entry.song] < len(collection.songs[entry.song])]
        if not queries:
            continue
        scorer = method.scorer(collection.changed(removed=fold), k)
        described, asked = tee(map(as_query, queries))
        for query, features, scores in zip(queries, described, scorer.score_all(asked), strict=True):
            progress(len(outcomes), len(collection.entries), f"Evaluating: {method.caption(k)}")
            *probabilities, none = probabilities_of(scorer, features, scores).tolist()
            own = scores.get(query.song, -np.inf)
            ahead = sorted(song for song, score in scores.items() if score >= own and song != query.song)
            place = len(ahead) + 1 if query.song in scores else len(collection.songs)
            chosen = max(ahead, key=scores.__getitem__, default=query.song)
            outcomes.append(Outcome(query.id, query.song, chosen, place, max(probabilities), none, number))
    if not outcomes:
        raise InputError("there is nothing to evaluate: no song has variations in two folds")
    return Evaluation(method, k, tuple(sorted(collection.songs)), folds, tuple(outcomes))
