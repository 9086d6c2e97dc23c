"""The works that scoreseek proposes for the staves that are in none of the user's."""

import json
import sqlite3
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.works.records import PageVoice, PageWork, span_of, stored_span, unclaimed
from scoreseek.engine.works.staves import read_staff
from scoreseek.errors import decoding
from scoreseek.manuscript import parts
from scoreseek.manuscript.parts import Part, ReadPage, Span
from scoreseek.notation.symbols import NoteSymbol, symbol_of
from scoreseek.progress import Progress, tracked
from scoreseek.store.works import WorkTables

T = TypeVar("T")

MOST_STAVES = 6000
"""Of those that are grouped together. All their readings are held in memory at once."""

Claims = Mapping[int, Sequence[Span]]
"""The spans of the user's voices, by their staves."""


@dataclass(frozen=True)
class _Voice:
    checksum: int  # of the method's version and of the readings that it was given
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class _Proposal:
    maker: str
    voices: tuple[_Voice, ...]

    @cached_property
    def staves(self) -> set[int]:
        return {span.staff for voice in self.voices for span in voice.spans}


class Proposals:
    def __init__(self, pages: Catalogue) -> None:
        self._pages = pages
        self._tables = WorkTables(pages.database)
        self._unsaved: list[_Proposal] | None = None  # those of a project that cannot be written
        self._updating = threading.Lock()

    def stored(self, claims: Claims) -> list[PageWork]:
        """As they were last made, less what the user has taken from them since."""
        works = []
        for proposal in self._load():
            voices = (unclaimed(voice.spans, claims) for voice in proposal.voices)
            works.append(PageWork(tuple(PageVoice(spans) for spans in voices if spans), maker=proposal.maker))
        return works

    def voices(self, claims: Claims, progress: Progress) -> list[PageVoice]:
        """Those that the works would be made of."""
        return [PageVoice(voice.spans) for free, _ in self._by_batch(claims, progress) for voice in free]

    def update(self, claims: Callable[[], Claims], progress: Progress) -> None:
        """Grouping is slow, so it is done again only if the free voices or their readings have changed.

        Threads take turns, so that none groups what another is grouping. The claims are taken after the wait.
        """
        while not self._updating.acquire(timeout=0.05):
            progress(0, 0, "Finding voices")
        try:
            self._update(claims(), progress)
        finally:
            self._updating.release()

    def _update(self, claims: Claims, progress: Progress) -> None:
        for free, models in self._by_batch(claims, progress):
            stored, present = self._load(), {*self._pages.tables.written_staff_ids()}
            others = [it for it in stored if it.staves.isdisjoint(models) and it.staves & present]
            own = (voice for it in stored if not it.staves.isdisjoint(models) for voice in it.voices)
            if {voice for voice in own if unclaimed(voice.spans, claims)} != free.keys():
                self._store([*others, *_grouped(free, models, progress)], claims)

    def _by_batch(
        self, claims: Claims, progress: Progress
    ) -> Iterator[tuple[dict[_Voice, Part], dict[int, str]]]:
        batches = self._batches()
        for done, batch in enumerate(batches):
            yield self._free_voices(batch, claims, partial(progress, done, len(batches), "Finding voices"))

    def _batches(self) -> list[list[sqlite3.Row]]:
        """The pages whose voices are compared with each other: whole books, as far as there is room."""
        counts = Counter(page for _, page, _ in self._tables.staff_order())
        batches: list[list[sqlite3.Row]] = [[]]
        room = MOST_STAVES
        for _, group in groupby(self._pages.listing("model", "held_back"), itemgetter("book")):
            book = list(group)
            for page in book:
                needed = sum(counts[it["id"]] for it in book) if page is book[0] else counts[page["id"]]
                if needed > room and batches[-1]:
                    batches.append([])
                    room = MOST_STAVES
                batches[-1].append(page)
                room -= counts[page["id"]]
        return batches

    def _free_voices(
        self, batch: Sequence[sqlite3.Row], claims: Claims, report: Callable[[], None]
    ) -> tuple[dict[_Voice, Part], dict[int, str]]:
        """Also the digest of the model that read each staff. `report` is called often, so it can cancel."""
        pages = []
        checksums: dict[int, int] = {}
        models: dict[int, str] = {}
        for page in _reporting(batch, report):
            rows = self._pages.tables.staves.rows(page=page["id"], by="position")
            if not page["held_back"]:
                staves = tuple(read_staff(PageStaff.of(row)) for row in rows)
                pages.append(ReadPage(staves, page["book"], page["position"]))
            checksums |= {row["id"]: zlib.crc32(row["reading"] or b"", parts.VERSION) for row in rows}
            models |= {row["id"]: page["model"] for row in rows}
        by_id, free = {staff.id: staff for page in pages for staff in page.staves}, {}
        for whole in _reporting(parts.propose_voices(_reporting(pages, report)), report):
            part = parts.part_of(spans := unclaimed(whole, claims), by_id)
            if has_notes(part):
                free[_Voice(sum(checksums[span.staff] for span in spans), spans)] = part
        return free, models

    def _load(self) -> list[_Proposal]:
        if self._unsaved is not None:
            return self._unsaved
        with decoding("proposal"):
            return [
                _Proposal(
                    str(row["maker"]),
                    tuple(
                        _Voice(int(checksum), tuple(span_of(*span) for span in spans))
                        for checksum, spans in json.loads(row["voices"])
                    ),
                )
                for row in self._tables.proposals.rows()
            ]

    def _store(self, proposals: list[_Proposal], claims: Claims) -> None:
        """What was mended for the sake of voices that are now grouped otherwise leaves the index."""
        if self._pages.database.read_only:
            self._unsaved = proposals
            return
        table, wanted = self._tables.proposals, {_row_of(proposal): proposal for proposal in proposals}
        with self._pages.database.transaction():
            present = {(maker, voices): id for id, maker, voices in table.rows("id", "maker", "voices")}
            standing = claims.keys() | {id for row in present.keys() & wanted for id in wanted[row].staves}
            self._tables.mendings.delete({*self._tables.mendings.ids()} - standing)
            table.delete(id for row, id in present.items() if row not in wanted)
            for maker, voices in (row for row in wanted if row not in present):
                table.insert(maker=maker, voices=voices)


def _row_of(proposal: _Proposal) -> tuple[str, str]:
    voices = [(voice.checksum, [*map(stored_span, voice.spans)]) for voice in proposal.voices]
    return proposal.maker, json.dumps(voices)


def _reporting(items: Sequence[T], report: Callable[[], None]) -> Iterator[T]:
    return tracked(items, lambda *_: report(), "")


def _grouped(
    free: Mapping[_Voice, Part], models: Mapping[int, str], progress: Progress
) -> Iterator[_Proposal]:
    voices = list(free)
    for group in parts.group_voices(list(free.values()), progress):
        members = tuple(voices[index] for index in group)
        readers = sorted({models[span.staff] for voice in members for span in voice.spans})
        yield _Proposal(" ".join([f"parts/{parts.VERSION}", *readers]), members)


def has_notes(part: Part) -> bool:
    return any(isinstance(symbol_of(slot.best), NoteSymbol) for _, slot in part.slots)
