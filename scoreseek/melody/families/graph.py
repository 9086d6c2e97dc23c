"""A family as a graph of its likenesses, laid out so that like melodies lie close."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoreseek.melody.families.likeness import Tune, likenesses
from scoreseek.metrics import Floats
from scoreseek.progress import Progress

_LINKS = 3  # from each melody to its nearest
_ROOM = 0.12  # between the closest two, so that duplicates do not hide each other
_STEPS = 60
_APART = 0.085  # in the finished layout, where there is room: about the width of a node


@dataclass(frozen=True)
class Graph:
    """Of two melodies or more. Rows and columns are in the order of `ids`."""

    ids: tuple[int, ...]
    table: Floats  # of likenesses

    @classmethod
    def of(cls, ids: Sequence[int], tunes: Sequence[Tune], progress: Progress) -> "Graph":
        table, pairs = np.eye(len(ids)), np.triu_indices(len(ids), 1)
        table[pairs] = table.T[pairs] = likenesses(tunes, np.transpose(pairs), progress)
        return cls(tuple(ids), table)

    @property
    def order(self) -> list[int]:
        """The ids: first the one that is most like the others, and then by their likeness to it."""
        centre = self.table.sum(axis=1).argmax()
        rows = sorted(range(len(self.ids)), key=lambda row: (row != centre, -self.table[centre, row]))
        return [self.ids[row] for row in rows]

    def likeness(self, first: int, second: int) -> float:
        return float(self.table[self.ids.index(first), self.ids.index(second)])

    def branch(self) -> list[int]:
        """The ids of the smaller part, where the family divides most easily."""
        from scipy.cluster.hierarchy import fcluster

        sides = fcluster(self._tree(), 2, "maxclust")
        rows = np.flatnonzero(sides == np.bincount(sides)[1:].argmin() + 1)
        return [self.ids[row] for row in (rows if len(rows) < len(self.ids) else rows[-1:])]

    def links(self) -> list[tuple[int, int, float]]:
        """(row, row, likeness) from each melody to its nearest, the weakest first."""
        nearest = np.argsort(np.eye(len(self.ids)) * 2 - self.table)[:, : min(_LINKS, len(self.ids) - 1)]
        pairs = {(min(a, b), max(a, b)) for a, row in enumerate(nearest.tolist()) for b in row}
        return sorted(
            ((*pair, float(self.table[pair])) for pair in pairs if self.table[pair]), key=lambda it: it[2]
        )

    def places(self) -> Floats:
        """(melodies, 2) from 0 to 1, by stress majorisation (de Leeuw, 1977) from classical scaling."""
        count = len(self.ids)
        wanted = (1 - self.table + _ROOM) * (1 - np.eye(count))
        centring = np.eye(count) - 1 / count
        places = np.linalg.eigh(centring @ wanted**2 @ centring)[1][:, :2]
        places = places + np.random.default_rng(0).normal(0, 0.01, places.shape)
        for _ in range(_STEPS):
            ratios = wanted / (np.linalg.norm(places[:, None] - places, axis=2) + 1e-9)
            places = (np.diag(ratios.sum(axis=1)) - ratios) @ places / count
        places -= (places.max(axis=0) + places.min(axis=0)) / 2
        return _parted(0.5 + places / np.maximum(np.ptp(places, axis=0), 0.5 * np.ptp(places)))

    def _tree(self) -> Floats:
        from scipy.cluster.hierarchy import linkage

        return linkage(1 - self.table[np.triu_indices(len(self.ids), 1)], "average")


def _parted(places: Floats) -> Floats:
    """Nodes that would cover each other push each other away."""
    least = min(_APART, 0.6 / np.sqrt(len(places)))
    for _ in range(_STEPS // 3):
        gaps = places[:, None] - places
        distances = np.linalg.norm(gaps, axis=2, keepdims=True) + 1e-9
        places = (places + 0.4 * (gaps * np.maximum(least / distances - 1, 0)).sum(axis=1)).clip(0, 1)
    return places
