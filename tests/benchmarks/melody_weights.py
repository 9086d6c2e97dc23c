"""Fits the constants in `scoreseek.melody.ranking.weights`, on the tuning data alone, and prints them.

python -m tests.benchmarks.melody_weights alignment    then, with those in place:
python -m tests.benchmarks.melody_weights calibration
"""

import sys

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp, softmax

from scoreseek.melody.ranking.alignment import FITTED, similarity
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import Method
from scoreseek.melody.ranking.traits import TRAITS
from scoreseek.melody.ranking.weights import CALIBRATION, CAPS, Calibration, Weights
from tests.benchmarks.melody_data import collection_of, fragment, hummed, library, mtc

STEP = np.append(0.3 / CAPS, np.ones(len(FITTED) - TRAITS))
"""A large change in each weight."""


def tuning(samples):
    return [item for item in samples if item.tuning]


def tasks():
    """(queries, targets, relation, weight, pairs kept for each query).

    The relation is 1 for a pair of one song, 0 for a pair of two, and -1 for a pair to be ignored.
    """
    random = np.random.default_rng(0)
    kern, midi, references = tuning(mtc("krn")), tuning(mtc("midi")), hummed("references")
    takes = tuning(hummed("takes") + hummed("takes-noisy"))[::2]
    family = np.array([[-1 if a is b else a.song == b.song for b in kern] for a in kern], int)
    passage = np.array(
        [[1 if f"_{r.name}_" in t.name else -(r.song == t.song) for r in references] for t in takes]
    )
    fragments = [Features.of(fragment(item.melody, random)).traits for item in kern]
    kern, midi, references, takes = (
        [s.features.traits for s in group] for group in (kern, midi, references, takes)
    )
    return [
        (kern, kern, family, 1.0, 36),
        (midi[::2], midi, family[::2], 0.6, 36),
        (fragments, kern, family, 0.3, 36),
        (takes, references, passage, 1.5, 7),
    ]


def ranking_loss(scores, related):
    """Each related target should beat all unrelated ones; hopeless pairs count less. With its gradient."""
    unrelated = np.where(related, -np.inf, scores)
    losses = np.logaddexp(0, logsumexp(unrelated, axis=1, keepdims=True) - scores)
    shares = related / related.sum(axis=1, keepdims=True) / len(scores)
    pull = shares * (1 - np.exp(-losses)) / (1 + losses / 3)
    return (shares * 3 * np.log1p(losses / 3)).sum(), pull.sum(axis=1, keepdims=True) * softmax(
        unrelated, 1
    ) - pull


def linearised(values, queries, targets, relation, weight, kept):
    """The scores of each query's related and hardest unrelated targets, and their slopes by weight."""

    def scores(values, chosen):
        weights = Weights(*values.tolist())
        return np.array(
            [
                [similarity(query, targets[j], weights) * query.shape[1] ** 0.5 for j in row]
                for query, row in zip(queries, chosen, strict=True)
            ]
        )

    every = scores(values, np.indices(relation.shape)[1])
    chosen = np.argsort(-every - 1e4 * relation)[:, :kept]
    here = np.take_along_axis(every, chosen, 1)
    slopes = np.stack([(scores(values + 0.03 * step, chosen) - here) / 0.03 for step in np.diag(STEP)], -1)
    return here, slopes, np.take_along_axis(relation, chosen, 1) == 1, weight


def objective(variables, models):
    """Of a step in the weights, followed by a log-sharpness for each task."""
    step = variables[: len(STEP)]
    total, gradient = 0.02 * step @ step, np.append(0.04 * step, np.zeros(len(models)))
    for index, (here, slopes, related, weight) in enumerate(models, len(STEP)):
        sharpness = np.exp(variables[index])
        scores = (here + slopes @ step) * sharpness
        loss, by_score = ranking_loss(scores, related)
        total += weight * loss
        gradient[: len(STEP)] += weight * sharpness * np.tensordot(by_score, slopes, 2)
        gradient[index] = weight * (by_score * scores).sum()
    return total, gradient


def fit_alignment(rounds=2):
    """Short steps from the present weights. Long ones would only fit the tuning data more closely."""
    values, all_tasks = np.array(FITTED), tasks()
    for _ in range(rounds):
        models = [linearised(values, *task) for task in all_tasks]
        lowest = np.append(np.maximum(-0.8, -values / STEP)[:TRAITS], [-0.8] * (len(STEP) - TRAITS))
        bounds = [(low, 0.8) for low in lowest] + [(-3, 2.2)] * len(models)
        result = minimize(objective, np.zeros(len(bounds)), (models,), jac=True, bounds=bounds)
        values += result.x[: len(STEP)] * STEP
        print(f"loss {result.fun:.3f}", flush=True)
    print(Weights(*values.round(3).tolist()))


def trials(count=160, queries=24):
    """(scores, index of the true song or -1, notes, songs), in collections of many sizes."""
    random = np.random.default_rng(0)
    kern, references = tuning(mtc("krn")), hummed("references")
    takes = tuning(hummed("takes") + hummed("takes-noisy"))
    others = [Features.of(melody) for melody in library("essenFolksong")[::14]]
    for trial in range(count):
        stock, asked = (references, takes) if trial % 5 == 0 else (kern, kern)
        songs = random.permutation(sorted({item.song for item in stock}))[: random.choice([1, 3, 6, 11, 11])]
        examples = 2 if stock is references else random.choice([1, 3, 9, 9])
        members = []
        for song in songs:
            own = [item for item in stock if item.song == song]
            members += [own[i] for i in random.permutation(len(own))[:examples]]
        crowd = others[: random.choice([0, 0, 0, 0, 60, 600])]
        strangers = [Entry(-1 - i, f"other {i}", features) for i, features in enumerate(crowd)]
        collection = Collection([*collection_of(members).entries.values(), *strangers])
        scorer = Method.BEST.scorer(collection, 3)
        names = {item.name for item in members}
        pools = [
            [s for s in asked if (s.song in songs) == present and s.name not in names] for present in (0, 1)
        ]
        for _ in range(queries):
            pool = pools[random.random() >= 0.5]
            item = pool[random.integers(len(pool))]
            whole = stock is references or random.random() < 0.7
            query = item.features if whole else Features.of(fragment(item.melody, random))
            scores = scorer.scores(query)
            truth = list(scores).index(item.song) if item.song in scores else -1
            yield np.array(list(scores.values())), truth, query.notes, len(collection.songs)


def surprise(values, cases):
    calibration, total = Calibration(*values), 0
    for scores, truth, notes, songs in cases:
        log_odds = np.append(calibration.log_odds(scores, notes, songs), 0)
        total += np.logaddexp.reduce(log_odds) - log_odds[truth]
    return total / len(cases)


def fit_sharpness(method):
    """For a method that cannot say "none of these"."""
    kern, cases = tuning(mtc("krn")), []
    for fold in {item.fold for item in kern}:
        scorer = method.scorer(collection_of([item for item in kern if item.fold != fold]), 3)
        for item in (item for item in kern if item.fold == fold):
            scores = scorer.scores(item.features)
            log_odds = scorer.log_odds(item.features, np.array([scores[item.song], *scores.values()], float))[
                0
            ]
            cases.append(log_odds / scorer.sharpness)
    table = np.array(cases)
    return minimize_scalar(
        lambda x: np.mean(logsumexp(x * table[:, 1:], 1) - x * table[:, 0]), bounds=(0, 9)
    ).x


def fit_calibration():
    result = minimize(surprise, CALIBRATION, (list(trials()),), tol=1e-4)
    print(f"loss {result.fun:.4f}", Calibration(*result.x.round(3).tolist()))
    for method in (Method.TREES, Method.PAPER, Method.EDIT):
        print(f"{method} sharpness {fit_sharpness(method):.2f}")


if __name__ == "__main__":
    {"alignment": fit_alignment, "calibration": fit_calibration}[sys.argv[1]]()
