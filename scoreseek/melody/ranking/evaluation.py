"""Cross-validation: how often a method names the song of a variation that it has not seen."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, cycle, takewhile, tee
from typing import Literal, NamedTuple

import numpy as np

from scoreseek import metrics
from scoreseek.errors import InputError
from scoreseek.melody.ranking.automaton import DISCOUNT
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import CONTENDING, Method, probabilities_of
from scoreseek.melody.ranking.twins import twin_groups
from scoreseek.notebook import html_table
from scoreseek.progress import Progress, silent

DEFAULT_FOLDS = 3

FoldCount = int | Literal["loo"] | None
"""A number of folds, "loo" to leave one out, or None for the labels' own folds, or else `DEFAULT_FOLDS`."""


@dataclass(frozen=True)
class Fold:
    """Variations that are tested together."""

    number: int  # as in the labels, or else counted from 1
    members: frozenset[int]  # ids
    twins: Mapping[int, frozenset[int]] = field(default_factory=dict)  # of the members that have any

    def left_out(self, id: int) -> frozenset[int]:
        """What the models may not see while they are asked about a member: the fold, and that one's twins."""
        others = self.twins.get(id, frozenset()) - self.members
        return self.members | others if others else self.members

    def tests(self, collection: Collection) -> dict[frozenset[int], list[Entry]]:
        """The members whose song the models still know, by what is left out for them."""
        held_out = Counter(collection.entries[id].song for id in self.members)
        tests: dict[frozenset[int], list[Entry]] = {}
        for entry in (collection.entries[id] for id in sorted(self.members)):
            twins = self.twins.get(entry.id, frozenset()) - self.members
            hidden = held_out[entry.song] + sum(collection.entries[id].song == entry.song for id in twins)
            if hidden < len(collection.songs[entry.song]):
                tests.setdefault(self.left_out(entry.id), []).append(entry)
        return tests


@dataclass(frozen=True)
class Outcome:
    """What became of one variation. In a tie the true song comes last."""

    id: int
    song: str
    chosen: str  # the song in first place, even if the answer was "none of these"
    rank: int  # of the true song, from 1
    probability: float  # of the chosen song, from 0 to 1
    none_probability: float
    fold: int  # its `Fold.number`
    also: str = ""  # a song that came first and is the same tune as the true one, which counts as right

    @property
    def none_of_these(self) -> bool:
        """Whether the method abstained, finding "none of these" likelier than any song."""
        return self.none_probability > self.probability


class Difference(NamedTuple):
    """How many variations only one of two methods names rightly."""

    first_only: int
    second_only: int

    @property
    def p(self) -> float:
        """The chance of so uneven a split if the two are equally good: McNemar's exact test, two-sided."""
        differing = self.first_only + self.second_only
        ways = accumulate(
            range(min(self)), lambda last, count: last * (differing - count) // (count + 1), initial=1
        )
        return min(2 * sum(ways) / 2**differing, 1.0)

    @property
    def is_significant(self) -> bool:
        return self.p < 0.05


@dataclass(frozen=True)
class Evaluation:
    """One method's cross-validation. `success` counts first places, and `abstentions` stand apart."""

    method: Method
    k: int
    songs: tuple[str, ...]
    folds: tuple[Fold, ...]
    outcomes: tuple[Outcome, ...]
    discount: float = DISCOUNT  # of the tree methods

    @property
    def caption(self) -> str:
        return self.method.caption(self.k)

    @property
    def leave_one_out(self) -> bool:
        return all(len(fold.members) == 1 for fold in self.folds)

    @property
    def untested(self) -> int:
        """How many variations were not asked, because no other fold holds their song, twins aside."""
        return sum(len(fold.members) for fold in self.folds) - len(self.outcomes)

    @property
    def twins(self) -> int:
        """How many variations have a twin, which the models did not see while those were asked."""
        return sum(len(fold.twins) for fold in self.folds)

    @property
    def joined(self) -> int:
        """How many are right because the song that came first is the same tune as their own."""
        return sum(bool(outcome.also) for outcome in self.outcomes)

    @property
    def fold_rates(self) -> list[float]:
        asked = Counter(outcome.fold for outcome in self.outcomes)
        missed = Counter(outcome.fold for outcome in self.misses)
        return [1 - missed[fold] / count for fold, count in asked.items()]

    @property
    def success(self) -> float:
        """How often the true song comes first: the mean over the folds, from 0 to 1."""
        return float(np.mean(self.fold_rates))

    @property
    def accuracy(self) -> float:
        """The same over all the variations together, so that a small fold counts less."""
        return 1 - len(self.misses) / len(self.outcomes)

    @property
    def by_song(self) -> dict[str, tuple[int, int]]:
        """How many of each song's variations were named rightly, and how many were asked."""
        asked, missed = (Counter(it.song for it in outcomes) for outcomes in (self.outcomes, self.misses))
        return {song: (asked[song] - missed[song], asked[song]) for song in sorted(asked)}

    def against(self, other: "Evaluation") -> Difference:
        """Over the variations that both were asked about."""
        ours, theirs = ({it.id: it.rank == 1 for it in both.outcomes} for both in (self, other))
        verdicts = Counter((ours[id], theirs[id]) for id in ours.keys() & theirs.keys())
        return Difference(verdicts[True, False], verdicts[False, True])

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
        """Where another song came first."""
        return tuple(outcome for outcome in self.outcomes if outcome.rank > 1)

    @property
    def abstentions(self) -> tuple[Outcome, ...]:
        """Where the answer was "none of these", whichever song came first."""
        return tuple(outcome for outcome in self.outcomes if outcome.none_of_these)

    def left_out(self, outcome: Outcome) -> frozenset[int]:
        """The ids of the variations that the models behind an outcome did not see."""
        return next(fold for fold in self.folds if fold.number == outcome.fold).left_out(outcome.id)

    def _repr_html_(self) -> str:
        row = f"{self.success:.1%}", len(self.misses), len(self.abstentions), len(self.outcomes)
        return html_table(self.caption, ("First place", "Misses", "None of these", "Variations"), [row])


def make_folds(collection: Collection, count: FoldCount, fixed: Mapping[int, int]) -> tuple[Fold, ...]:
    """The `fixed` folds, unless another number is asked for. Other variations are dealt out song by song."""
    ids = [entry.id for song in sorted(collection.songs) for entry in collection.songs[song]]
    twins = twin_groups(collection.entries.values())
    if count == "loo":
        return tuple(_fold(number, {id}, twins) for number, id in enumerate(ids, 1))
    if count is not None and count < 2:
        raise InputError("cross-validation needs at least two folds")
    fixed = {id: fixed[id] for id in ids if id in fixed}
    numbers = sorted(set(fixed.values()))
    if len(numbers) < 2 or count not in (None, len(numbers)):
        fixed, numbers = {}, list(range(1, 1 + min(count or DEFAULT_FOLDS, len(set(twins.values())))))

    members: dict[int, set[int]] = {number: set() for number in numbers}
    group_folds, turns = {twins[id]: number for id, number in fixed.items()}, cycle(numbers)
    for id in ids:
        if twins[id] not in group_folds:
            group_folds[twins[id]] = next(turns)
        members[fixed.get(id, group_folds[twins[id]])].add(id)
    return tuple(_fold(number, own, twins) for number, own in members.items())


def _fold(number: int, members: set[int], twins: Mapping[int, frozenset[int]]) -> Fold:
    return Fold(number, frozenset(members), {id: twins[id] for id in members if len(twins[id]) > 1})


def cross_validate(
    collection: Collection,
    folds: tuple[Fold, ...],
    method: Method,
    k: int,
    progress: Progress = silent,
    as_query: Callable[[Entry], Features] = lambda entry: entry.features,
    discount: float = DISCOUNT,
    one_tune: Callable[[Collection, str, str], bool] = lambda *_: False,
) -> Evaluation:
    """Songs that are `one_tune`, by the variations that the models see, are one answer."""
    outcomes: list[Outcome] = []
    tests = ((fold, *test) for fold in folds for test in fold.tests(collection).items())
    for fold, left_out, queries in tests:
        seen = collection.changed(removed=left_out)
        scorer = method.scorer(seen, k, discount)
        described, asked = tee(map(as_query, queries))
        for query, features, scores in zip(queries, described, scorer.score_all(asked), strict=True):
            progress(len(outcomes), len(collection.entries), f"Evaluating: {method.caption(k)}")
            *shares, none = probabilities_of(scorer, features, scores).tolist()
            own = scores.get(query.song, -np.inf)
            rivals = (song for song, score in scores.items() if score >= own and song != query.song)
            ahead = sorted(rivals, key=lambda song: (-scores[song], song))
            same = [*takewhile(partial(one_tune, seen, query.song), ahead)]
            is_right = query.song in scores and bool(same or not ahead)
            place = 1 if is_right else len(ahead) + 1 if query.song in scores else len(collection.songs)
            chosen, sure = query.song if is_right or not ahead else ahead[0], max(shares)
            if same or none > sure:
                likely = (it for it in zip(scores, shares, strict=True) if it[1] >= CONTENDING)
                sure = max(
                    sure, sum(p for song, p in likely if song == chosen or one_tune(seen, chosen, song))
                )
            also = same[0] if is_right and same else ""
            outcomes.append(Outcome(query.id, query.song, chosen, place, sure, none, fold.number, also))
    if not outcomes:
        raise InputError("there is nothing to evaluate: no song has different variations in two folds")
    return Evaluation(method, k, tuple(sorted(collection.songs)), folds, tuple(outcomes), discount)
