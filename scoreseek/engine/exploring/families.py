"""Proposed tune families. Splitting and merging give another proposal, and change no project."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scoreseek.engine.exploring.catalogue import Record
from scoreseek.melody.families.candidates import Pairs, components
from scoreseek.melody.families.grouping import group
from scoreseek.melody.families.likeness import NEAR_DUPLICATES, Tune
from scoreseek.metrics import Floats
from scoreseek.progress import Progress
from scoreseek.spreadsheet import write_csv

LEAST_EXPORTED = 0.1  # likeness

Family = tuple[int, ...]
"""The ids of two melodies or more, ascending."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """Melodies that are in no family are left alone."""

    families: tuple[Family, ...]  # the largest first
    near_duplicates: Mapping[int, Family]  # for each id that has any: those, and itself
    pairs: Pairs  # the ids of the melodies that were compared and are at all alike
    likenesses: Floats  # of each pair, from 0 to 1

    @classmethod
    def of(cls, tunes: Mapping[int, Tune], progress: Progress, workers: int) -> "Proposal":
        ids, found = np.array([*tunes], np.int64), group([*tunes.values()], progress, workers)
        close = found.pairs[found.likenesses >= NEAR_DUPLICATES]
        labels = components(close, len(ids))
        copies: dict[int, list[int]] = {}
        for row in np.unique(close):
            copies.setdefault(labels[row], []).append(int(ids[row]))
        alike = found.likenesses >= LEAST_EXPORTED
        return cls(
            tuple(tuple(ids[members].tolist()) for members in found.groups),
            {id: group for group in map(tuple, copies.values()) for id in group},
            ids[found.pairs[alike]],
            found.likenesses[alike],
        )

    def duplicates_in(self, family: Family) -> list[Family]:
        members = set(family)
        groups = dict.fromkeys(self.near_duplicates[id] for id in family if id in self.near_duplicates)
        return [own for group in groups if len(own := tuple(id for id in group if id in members)) > 1]

    def merged(self, families: Collection[Family]) -> "Proposal":
        """The union takes the place of the first of them."""
        return self._replaced(families, [[id for family in families for id in family]])

    def split(self, family: Family, ids: Collection[int]) -> "Proposal":
        """Some members become a family of their own. A part of one melody is left alone."""
        return self._replaced([family], [set(family) - set(ids), set(family) & set(ids)])

    def export(self, path: Path, records: Mapping[int, Record]) -> None:
        """One row a pair of like melodies, the likest first, with the number of any shared family."""
        numbers = {id: number for number, family in enumerate(self.families, 1) for id in family}

        def rows() -> Iterator[Sequence[object]]:
            order = np.argsort(-self.likenesses, kind="stable")
            for (a, b), likeness in zip(
                self.pairs[order].tolist(), self.likenesses[order].tolist(), strict=True
            ):
                family = numbers.get(a, "") if numbers.get(a) == numbers.get(b) else ""
                yield a, records[a].name, b, records[b].name, round(likeness, 4), family

        write_csv(path, ("id", "name", "other_id", "other_name", "likeness", "family"), rows())

    def _replaced(self, old: Collection[Family], new: Iterable[Collection[int]]) -> "Proposal":
        place = min(map(self.families.index, old))
        kept = [family for family in self.families if family not in old]
        kept[place:place] = [tuple(sorted(ids)) for ids in new if len(ids) > 1]
        return replace(self, families=tuple(kept))
