"""Proposed tune families, as the user has split and merged them."""

import json
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scoreseek.engine.exploring.catalogue import Record
from scoreseek.errors import InputError, decoding
from scoreseek.melody.families.candidates import Pairs, components
from scoreseek.melody.families.grouping import VERSION, group
from scoreseek.melody.families.likeness import NEAR_DUPLICATES, Tune
from scoreseek.melody.ranking.collection import Entry
from scoreseek.metrics import Floats
from scoreseek.progress import Progress
from scoreseek.spreadsheet import write_csv
from scoreseek.store.melodies import MelodyTables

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
    regrouped: bool = False  # whether the user has split or merged any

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
            found.likenesses[alike].round(4),
        )

    def duplicates_in(self, family: Family) -> list[Family]:
        members = set(family)
        groups = dict.fromkeys(self.near_duplicates[id] for id in family if id in self.near_duplicates)
        return [own for group in groups if len(own := tuple(id for id in group if id in members)) > 1]

    def gathered(self, ids: Collection[int], *, merging: bool) -> "Proposal":
        """With these melodies as one family. A merge also takes the rest of families that are mostly theirs.

        The new family stands in the place of the first that was merged, or after the one that was split.
        """
        members = set(ids)
        touched = [place for place, family in enumerate(self.families) if not members.isdisjoint(family)]
        for family in (self.families[place] for place in touched if merging):
            if 2 * len(members.intersection(family)) >= len(family):
                members.update(family)
        families = list(self.families)
        for place in touched:
            families[place] = tuple(id for id in families[place] if id not in members)
        families.insert(min(touched, default=len(families)) + 1, tuple(sorted(members)))
        return replace(self, families=tuple(it for it in families if len(it) > 1), regrouped=True)

    def export(self, path: Path, records: Mapping[int, Record]) -> None:
        """One row a pair of like melodies, the likest first, with the number of any shared family."""
        numbers = {id: number for number, family in enumerate(self.families, 1) for id in family}

        def rows() -> Iterator[Sequence[object]]:
            order = np.argsort(-self.likenesses, kind="stable")
            for (a, b), likeness in zip(
                self.pairs[order].tolist(), self.likenesses[order].tolist(), strict=True
            ):
                family = numbers.get(a, "") if numbers.get(a) == numbers.get(b) else ""
                yield a, records[a].name, b, records[b].name, likeness, family

        write_csv(path, ("id", "name", "other_id", "other_name", "likeness", "family"), rows())

    def to_bytes(self) -> bytes:
        parts = (
            self.families,
            [*{*self.near_duplicates.values()}],
            self.pairs.tolist(),
            self.likenesses.tolist(),
        )
        return zlib.compress(json.dumps(parts).encode(), 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Proposal":
        families, copies, pairs, likenesses = json.loads(zlib.decompress(data))
        return cls(
            tuple(map(tuple, families)),
            {id: group for group in map(tuple, copies) for id in group},
            np.array(pairs, np.int64).reshape(-1, 2),
            np.array(likenesses),
        )


class Proposer:
    """The project keeps the last proposal while its music is the same, and the user's regroupings."""

    def __init__(self, tables: MelodyTables) -> None:
        self._tables = tables
        self._known: tuple[int, Proposal] | None = None  # with a checksum of the music

    def proposal(self, entries: Mapping[int, Entry], progress: Progress, workers: int) -> Proposal:
        music, known = VERSION, self._known
        for id, entry in entries.items():
            music = zlib.crc32(b"%d" % id + entry.features.traits.tobytes(), music)
        if known is None or known[0] != music:
            known = self._known = music, self._stored(music) or self._made(entries, music, progress, workers)
        proposal = known[1]
        for merges, members in self._tables.regroupings.rows("merges", "members"):
            with decoding("family"):
                proposal = proposal.gathered(entries.keys() & json.loads(members), merging=merges)
        return proposal

    def regroup(self, ids: Collection[int], *, merging: bool) -> None:
        with self._tables.database.transaction("Merge families" if merging else "Split family"):
            self._tables.regroupings.insert(merges=merging, members=json.dumps(sorted(map(int, ids))))

    def forget(self) -> None:
        with self._tables.database.transaction("Forget splits and merges"):
            self._tables.regroupings.delete(self._tables.regroupings.ids())

    def _stored(self, music: int) -> Proposal | None:
        for checksum, data in self._tables.groupings.rows("checksum", "data"):
            if isinstance(data, bytes) and checksum == zlib.crc32(data, music):
                with decoding("family"):
                    return Proposal.from_bytes(data)
        return None

    def _made(self, entries: Mapping[int, Entry], music: int, progress: Progress, workers: int) -> Proposal:
        tunes = {id: Tune.of(entry.features.traits) for id, entry in entries.items()}
        proposal, table = Proposal.of(tunes, progress, workers), self._tables.groupings
        data = proposal.to_bytes()
        with suppress(InputError), self._tables.database.transaction():  # a read-only project keeps none
            table.delete(table.ids())
            table.insert(checksum=zlib.crc32(data, music), data=data)
        return proposal
