"""Cross-validating a classification, with related melodies kept in one fold.

A class stands where a song does in `ranking.evaluation`, so that the same tables, curves and matrix serve.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from scoreseek.melody.families.candidates import components
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.evaluation import Fold, Outcome
from scoreseek.melody.styles.classifier import Classifier, fitted_sharpness, probabilities
from scoreseek.progress import Progress, tracked

FOLDS = 5


def grouped_folds(collection: Collection, related: Iterable[Iterable[int]]) -> tuple[Fold, ...]:
    """Each group of related ids lies in one fold, and each class is spread as evenly as that allows."""
    ids = list(collection.entries)
    rows = {id: row for row, id in enumerate(ids)}
    links = [(rows[first], rows[id]) for first, *rest in map(list, related) for id in rest]
    labels = components(np.array(links, np.int64).reshape(-1, 2), len(ids))
    groups: dict[int, list[int]] = {}
    for row in np.random.default_rng(0).permutation(len(ids)):
        groups.setdefault(labels[row], []).append(ids[row])

    members: list[list[int]] = [[] for _ in range(FOLDS)]
    held: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
    for group in sorted(groups.values(), key=len, reverse=True):
        classes = Counter(collection.entries[id].song for id in group)
        main = max(classes, key=classes.__getitem__)
        emptiest = min(range(FOLDS), key=lambda fold: (held[fold][main], len(members[fold])))
        members[emptiest] += group
        held[emptiest] += classes
    return tuple(Fold(number, frozenset(own)) for number, own in enumerate(filter(None, members), 1))


def validate(
    classifier: Classifier, collection: Collection, folds: tuple[Fold, ...], progress: Progress
) -> tuple[tuple[Outcome, ...], float]:
    """The outcomes, and the sharpness of their probabilities. Classes are numbered by their names."""
    ids, names = np.array([*collection.entries]), sorted(collection.songs)
    numbers = {name: number for number, name in enumerate(names)}
    classes = np.array([numbers[entry.song] for entry in collection.entries.values()])
    scores, fold_numbers = np.empty((len(ids), len(names))), np.empty(len(ids), int)
    for fold in tracked(folds, progress, "Cross-validating"):
        hidden = np.isin(ids, list(fold.members))
        scores[hidden] = classifier.scores(np.flatnonzero(~hidden), classifier.table[hidden])
        fold_numbers[hidden] = fold.number
    own = scores[np.arange(len(ids)), classes]
    tested = np.flatnonzero(own > -np.inf)
    sharpness = fitted_sharpness(scores[tested], classes[tested])
    outcomes = []
    for row, shares in zip(tested, probabilities(scores[tested], sharpness), strict=True):
        rivals = np.flatnonzero((scores[row] >= own[row]) & (np.arange(len(names)) != classes[row]))
        chosen = max(rivals, key=scores[row].__getitem__, default=classes[row])
        answer = names[classes[row]], names[chosen], len(rivals) + 1, float(shares.max())
        outcomes.append(Outcome(int(ids[row]), *answer, 0.0, int(fold_numbers[row])))
    return tuple(outcomes), sharpness
