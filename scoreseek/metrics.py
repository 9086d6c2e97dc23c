"""Measures of ranking, transcription and search. Pure functions: the reference comes first.

Ties count against the method, and a measure of nothing is NaN.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rapidfuzz.distance import Levenshtein

Floats = NDArray[np.float64]


def rank_of(truth: int, scores: ArrayLike) -> int:
    """The place, from 1, of candidate `truth` when higher scores come first."""
    scores = np.asarray(scores)
    return int(np.count_nonzero(~(scores < scores[truth])))


def top_n(ranks: ArrayLike, candidates: int) -> Floats:
    """The share of queries answered within the first n places, for n = 1 … `candidates`."""
    return (np.asarray(ranks)[:, None] <= np.arange(1, candidates + 1)).mean(axis=0)


def dispersion(rates: Sequence[float]) -> float:
    """The paper's measure of spread between folds."""
    return (max(rates) - min(rates)) / 4


def edit_distance(reference: Sequence[Hashable], estimate: Sequence[Hashable]) -> int:
    """The fewest insertions, deletions and substitutions that turn one into the other (Levenshtein's).

    >>> edit_distance(["clef.C-L1", "dot-S2"], ["clef.C-L1"])
    1
    """
    return Levenshtein.distance(reference, estimate)


def symbol_error_rate(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> float:
    """Edits over the length of the truth, summed over (reference, estimate) pairs."""
    counts = [(edit_distance(reference, estimate), len(reference)) for reference, estimate in pairs]
    length = sum(length for _, length in counts)
    return sum(edits for edits, _ in counts) / length if length else float("nan")


@dataclass(frozen=True)
class PrecisionRecall:
    """One point for each distinct positive score, taken as the threshold, from the highest down."""

    thresholds: Floats
    precision: Floats
    recall: Floats

    @property
    def average_precision(self) -> float:
        """The area under the steps, with no interpolation."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def precision_recall(relevant: ArrayLike, scores: ArrayLike) -> PrecisionRecall:
    """Items of equal score are retrieved together, and those that score zero never are."""
    relevant, scores = np.asarray(relevant, dtype=bool).ravel(), np.asarray(scores, dtype=float).ravel()
    retrieved = np.flatnonzero(scores > 0)
    order = retrieved[np.argsort(-scores[retrieved])]
    last_of_tie = np.flatnonzero(np.diff(scores[order], append=-1))
    right = np.cumsum(relevant[order])[last_of_tie]
    return PrecisionRecall(
        scores[order][last_of_tie], right / (last_of_tie + 1), right / max(relevant.sum(), 1)
    )


def average_precision(relevant: ArrayLike, scores: ArrayLike) -> float:
    return precision_recall(relevant, scores).average_precision if np.any(relevant) else float("nan")


def mean_average_precision(relevant: ArrayLike, scores: ArrayLike) -> float:
    """Over the rows (queries) that have a relevant item."""
    rows = zip(np.asarray(relevant), np.asarray(scores), strict=True)
    values = [average_precision(truth, row) for truth, row in rows if truth.any()]
    return float(np.mean(values)) if values else float("nan")


@dataclass(frozen=True)
class Reliability:
    """For each bin of scores that is not empty: its mean score, how often it was right, and its size."""

    score: Floats
    right: Floats
    count: NDArray[np.int64]


def reliability(relevant: ArrayLike, scores: ArrayLike, bins: int = 5) -> Reliability:
    relevant, scores = np.asarray(relevant, dtype=float).ravel(), np.asarray(scores, dtype=float).ravel()
    bin_of = np.minimum((scores * bins).astype(int), bins - 1)
    count = np.bincount(bin_of, minlength=bins)
    score, right = (np.bincount(bin_of, weights, bins)[count > 0] for weights in (scores, relevant))
    count = count[count > 0]
    return Reliability(score / count, right / count, count)
