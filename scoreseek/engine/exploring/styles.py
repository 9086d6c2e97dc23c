"""Classifying melodies by one of their fields, such as genre, region, composer or mode."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scoreseek.engine.melodies.subjects import OpenMelody, as_work
from scoreseek.errors import InputError
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import Evaluation, Outcome, cross_validate
from scoreseek.melody.ranking.explanation import Explanation, explain
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import DEFAULT_K, Method, Ranking, rank
from scoreseek.melody.styles.classifier import Classifier, Telling, probabilities
from scoreseek.melody.styles.patterns import Patterns, patterns_of
from scoreseek.melody.styles.validation import grouped_folds, validate
from scoreseek.progress import Progress, silent, tracked

MOST_CLASSES = 100
METHODS = Method.BEST, Method.TREES, Method.PAPER


class Guess(NamedTuple):
    value: str
    probability: float


def classes_of(values: dict[int, str]) -> dict[int, str]:
    """The commonest values, each in its commonest case. Other melodies are left out."""
    spellings: dict[str, str] = {}
    for value, _ in Counter(filter(None, values.values())).most_common():
        spellings.setdefault(value.casefold(), value)
    spelled = {id: spellings[value.casefold()] for id, value in values.items() if value}
    kept = dict(Counter(spelled.values()).most_common(MOST_CLASSES))
    return {id: value for id, value in spelled.items() if value in kept}


class Classification:
    """The melodies that have a field, as they stood when it was made. `Explorer.classification` makes one."""

    def __init__(
        self,
        field: str,
        entries: Sequence[Entry],
        related: Iterable[Iterable[int]],
        patterns: Callable[[Entry], Patterns],
        rare: int,
    ) -> None:
        """An entry's song is its class."""
        self.field = field
        self.rare = rare  # how many melodies are left out, as their value is not among the commonest
        self._collection, self._patterns = Collection(entries), patterns
        self.values = sorted(self._collection.songs)
        if len(self.values) < 2:
            raise InputError(f"there is nothing to tell apart: “{field}” needs at least two different values")
        self.folds = grouped_folds(self._collection, related)
        self._fitted: Classifier | None = None
        self._sharpness: float | None = None

    def evaluate(
        self, method: Method | str = Method.BEST, k: int = DEFAULT_K, progress: Progress = silent
    ) -> Evaluation:
        """Cross-validate in five folds. In the result, a value stands in the place of a song."""
        if not any(fold.tests(self._collection) for fold in self.folds):
            raise InputError(
                f"no value of “{self.field}” has unrelated melodies to learn from and to test on"
            )
        if (method := Method(method)) is not Method.BEST:
            return cross_validate(self._collection, self.folds, method, k, progress)
        outcomes, self._sharpness = validate(
            self._classifier(progress), self._collection, self.folds, progress
        )
        return Evaluation(method, k, tuple(self.values), self.folds, outcomes)

    def guess(
        self,
        melodies: Sequence[OpenMelody],
        method: Method | str = Method.BEST,
        k: int = DEFAULT_K,
        progress: Progress = silent,
    ) -> list[list[Guess]]:
        """For each melody the values, the likeliest first, by a model of all the melodies that have one."""
        features = [Features.of(opened.melody) for opened in melodies]
        if Method(method) is not Method.BEST or not melodies:
            scorer = Method(method).scorer(self._collection, k)
            return [[Guess(c.song, c.probability) for c in rank(scorer, [(1, it)])[0]] for it in features]
        classifier = self._classifier(progress)
        if self._sharpness is None:
            _, self._sharpness = validate(classifier, self._collection, self.folds, progress)
        works = (opened.work or as_work(opened.melody) for opened in melodies)
        asked = classifier.table_of(
            [patterns_of(work, it.traits) for work, it in zip(works, features, strict=True)]
        )
        shares = probabilities(
            classifier.scores(np.arange(len(self._collection.entries)), asked), self._sharpness
        )
        return [
            sorted(map(Guess, self.values, row), key=lambda it: -it.probability) for row in shares.tolist()
        ]

    @cached_property
    def telling(self) -> dict[str, list[Telling]]:
        """The patterns that speak for each value in the default model, the strongest first."""
        return dict(zip(self.values, self._classifier(silent).telling(), strict=True))

    def reasons(self, outcome: Outcome) -> list[tuple[str, list[str]]]:
        """The patterns that spoke for a melody's true value and for the chosen one, in its fold."""
        ids = np.array([*self._collection.entries])
        hidden = next(fold.members for fold in self.folds if fold.number == outcome.fold)
        values = [*dict.fromkeys([outcome.song, outcome.chosen])]
        seen, row = np.flatnonzero(~np.isin(ids, [*hidden])), int(np.searchsorted(ids, outcome.id))
        return [
            *zip(
                values,
                self._classifier(silent).reasons(seen, row, [*map(self.values.index, values)]),
                strict=True,
            )
        ]

    def explain(
        self, evaluation: Evaluation, outcome: Outcome, melody_of: Callable[[int], Melody]
    ) -> Explanation:
        """For the tree models: the true value against its strongest rival, bar by bar."""
        hidden, method, k = evaluation.left_out(outcome), evaluation.method, evaluation.k
        scorer = method.scorer(self._collection.changed(removed=hidden), k)
        candidates, none = rank(scorer, [(1, self._collection.entries[outcome.id].features)])
        rival = next((it.song for it in candidates if it.song != outcome.song), outcome.song)
        ranking = Ranking(melody_of(outcome.id), method, k, candidates, none, hidden)
        return explain(ranking, self._collection, (outcome.song, rival), melody_of)

    def _classifier(self, progress: Progress) -> Classifier:
        if self._fitted is None:
            entries = list(self._collection.entries.values())
            pieces = [*map(self._patterns, tracked(entries, progress, "Finding patterns"))]
            self._fitted = Classifier(pieces, np.array([self.values.index(entry.song) for entry in entries]))
        return self._fitted
