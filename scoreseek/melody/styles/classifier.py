"""The default classifier: a linear model over the patterns of each piece.

A pattern weighs more the more unevenly the classes hold it (Wang and Manning, "Baselines and bigrams", 2012).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.styles import linear
from scoreseek.melody.styles.names import pattern_name, pattern_query
from scoreseek.melody.styles.patterns import Patterns
from scoreseek.metrics import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

COST = 6000  # of the errors on all the pieces together, against the size of the weights
BALANCE = 0.07  # taken off a class's score for each factor of e in its size, or large ones take too much
CONTRAST = 0.5  # the power of that unevenness…
_ENOUGH = 0.015  # …given so many pieces for each pattern. With fewer, it would be mostly chance
_PRIOR = 20  # pieces that each class is lent, which hold a pattern as often as all do
_LEAST_HOLDERS = 3
_MOST_PATTERNS = 200_000
_SHARPNESSES = np.geomspace(0.5, 12, 15)
_TELLING, _REASONS = 15, 4

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Telling:
    """A pattern that speaks for a class."""

    name: str
    query: str  # that finds it among the melodies; empty if the language has no term for it
    inside: float  # the share of the class's melodies that hold it
    outside: float  # and of the other melodies


class Classifier:
    """`classes` gives each piece's number, from 0. A model is fitted to some rows, and asked about others."""

    def __init__(self, pieces: Sequence[Patterns], classes: Rows) -> None:
        self._classes, self._count = classes, int(classes.max()) + 1
        codes, holders = np.unique(np.concatenate([piece.codes for piece in pieces]), return_counts=True)
        least = max(
            min(_LEAST_HOLDERS, len(pieces) // 10), np.sort(holders)[:-_MOST_PATTERNS].max(initial=0) + 1
        )
        self._codes = codes[holders >= least]
        self._rarity = np.sqrt(1 + np.log(len(pieces) / holders[holders >= least]))
        self.table = self.table_of(pieces)

    def table_of(self, pieces: Sequence[Patterns]) -> "csr_array":
        """A row of unit length for each piece, in which a pattern weighs by its count and its rarity."""
        from scipy.sparse import csr_array

        columns, values = [], []
        for codes, counts in pieces:
            places = np.searchsorted(self._codes, codes)
            known = self._codes.take(places, mode="clip") == codes
            weights = (1 + np.log(counts[known])) * self._rarity[places[known]]
            columns.append(places[known].astype(np.int32))
            values.append((weights / (np.linalg.norm(weights) or 1)).astype(np.float32))
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        return csr_array(
            (np.concatenate(values), np.concatenate(columns), starts), (len(pieces), len(self._codes))
        )

    def scores(self, rows: Rows, asked: "csr_array") -> Floats:
        """By asked row and class. A class that the rows lack scores minus infinity."""
        sizes = np.bincount(self._classes[rows], minlength=self._count)
        weights, scales = self._fit(rows)
        scores = asked @ weights / _norms(asked, scales)[:, None]
        return np.where(sizes, scores - BALANCE * np.log(sizes.clip(min=1)), -np.inf)

    def telling(self) -> list[list[Telling]]:
        """For each class, the patterns that add most to its members' lead."""
        weights, found = self._fit(np.arange(len(self._classes)))[0], []
        holders = np.bincount(self.table.indices, minlength=len(self._codes))
        totals = self.table.sum(axis=0)
        for number in range(self._count):
            own = self.table[self._classes == number]
            held, members = np.bincount(own.indices, minlength=len(self._codes)), own.shape[0]
            others = len(self._classes) - members
            inside, outside = held / members, (holders - held) / others
            lead = own.sum(axis=0) / members - (totals - own.sum(axis=0)) / others
            worth = weights[:, number].clip(min=0) * lead * (inside > outside)
            best = [column for column in np.argsort(-worth)[:_TELLING] if worth[column] > 0]
            rows = zip(self._codes[best].tolist(), inside[best].tolist(), outside[best].tolist(), strict=True)
            found.append(
                [Telling(pattern_name(code), pattern_query(code), *shares) for code, *shares in rows]
            )
        return found

    def reasons(self, rows: Rows, asked: int, classes: list[int]) -> list[list[str]]:
        """For one class, or for each of two against the other: the asked row's weightiest patterns."""
        row = self.table[[asked]]
        gains = self._fit(rows)[0][row.indices][:, classes] * row.data[:, None]
        leads = gains - gains[:, ::-1] * (len(classes) > 1)
        best = ([at for at in np.argsort(-lead)[:_REASONS] if lead[at] > 0] for lead in leads.T)
        return [[*map(pattern_name, self._codes[row.indices[places]].tolist())] for places in best]

    def _fit(self, rows: Rows) -> tuple[linear.Weights, linear.Weights]:
        """Weights for a row of `table`, and the patterns' scales, under which it is to be of unit length."""
        table, classes = self.table[rows], self._classes[rows]
        scales = _contrasts(table, classes) ** (CONTRAST * min(len(rows) / table.shape[1] / _ENOUGH, 1) ** 2)
        table.data *= scales[table.indices] / np.repeat(_norms(table, scales), np.diff(table.indptr))
        weights = linear.fit(table, classes, self._count, COST / len(self._classes))
        return weights * scales[:, None], scales


def _contrasts(table: "csr_array", classes: Rows) -> linear.Weights:
    """For each pattern, the largest log-ratio of its share in one class to that in the others."""
    holders, pieces = np.bincount(table.indices, minlength=table.shape[1]), len(classes)
    lent, largest = _PRIOR * (holders + 1) / pieces, np.zeros(len(holders), np.float32)
    for number, size in zip(*np.unique(classes, return_counts=True), strict=True):
        held = np.bincount(table[classes == number].indices, minlength=len(holders))
        ratios = (held + lent) / (size + _PRIOR) * (pieces - size + _PRIOR) / (holders - held + lent)
        np.maximum(largest, abs(np.log(ratios)), out=largest)
    return largest


def _norms(table: "csr_array", scales: linear.Weights) -> linear.Weights:
    return np.sqrt(table.power(2) @ scales**2 + 1e-12)


def probabilities(scores: Floats, sharpness: float) -> Floats:
    odds = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    return odds / odds.sum(axis=1, keepdims=True)


def fitted_sharpness(scores: Floats, classes: Rows) -> float:
    """The one under which held-out scores give the true classes their highest probability."""

    def fit(sharpness: float) -> float:
        return float(np.log(probabilities(scores, sharpness)[np.arange(len(classes)), classes] + 1e-9).sum())

    return float(max(_SHARPNESSES, key=fit)) if len(classes) else float(np.median(_SHARPNESSES))
