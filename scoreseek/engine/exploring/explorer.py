"""`project.explore`: the table of the melodies, their motifs, their families and their styles."""

import json
import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from scoreseek.engine.exploring.catalogue import SONG, Catalogue, Record
from scoreseek.engine.exploring.derived import Derived
from scoreseek.engine.exploring.families import Family, Proposal, Proposer
from scoreseek.engine.exploring.styles import Classification, classes_of
from scoreseek.engine.melodies import Melodies
from scoreseek.engine.melodies.fields import fields_of, overlaid
from scoreseek.engine.melodies.records import unpack_fields
from scoreseek.engine.melodies.scores import transposed
from scoreseek.errors import InputError
from scoreseek.melody import motifs
from scoreseek.melody.families.graph import Graph
from scoreseek.melody.families.likeness import Tune
from scoreseek.melody.families.stack import Stack, stack
from scoreseek.melody.interpret import interpret
from scoreseek.melody.labels import piece_keys
from scoreseek.melody.model import Choices, Melody
from scoreseek.melody.motifs import Found, Motifs
from scoreseek.melody.ranking.alignment import align
from scoreseek.melody.ranking.collection import Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.ranking.twins import twin_groups
from scoreseek.melody.styles.patterns import Patterns, patterns_of
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.queries.parser import parse
from scoreseek.queries.query import Query
from scoreseek.store.database import Database
from scoreseek.store.melodies import DerivedTable, MelodyTables

MOST_SHOWN = 150
"""Of a larger family, a graph takes so many members, evenly spread."""
_FIELDS_VERSION = 2


class Explorer:
    """Any thread may call it, and results follow the latest edit.

    >>> from tempfile import TemporaryDirectory
    >>> from scoreseek.engine.project import Project
    >>> with TemporaryDirectory() as folder, Project(f"{folder}/my.scoreseek", create=True) as project:
    ...     added = project.melodies.add(["CDEC|CDEC|EFG2|EFG2|", "EEFG|GFED|CCDE|E>DD2|"])
    ...     project.explore.search("intervals(^ +2 +2)").occurrences()
    [Occurrence(id=1, part=1, bar=1, note=1, length=3, exact=True)]
    """

    def __init__(self, database: Database, melodies: Melodies) -> None:
        self._melodies, self._edit = melodies, database.transaction
        self._records = Derived(
            DerivedTable(database, "descriptions"),
            _FIELDS_VERSION,
            lambda work, _: json.dumps([fields_of(work), *piece_keys(work)[:2]]).encode(),
            _record,
            "Listing melodies",
        )
        self._outlines = Derived(
            DerivedTable(database, "outlines"),
            motifs.VERSION,
            _outline,
            lambda _, data: motifs.checked(data),
            "Indexing motifs",
        )
        self._catalogue = Catalogue({})
        self._motifs: tuple[Mapping[int, bytes], Motifs] | None = None
        self._proposer = Proposer(MelodyTables(database))
        self._patterns: WeakKeyDictionary[Features, Patterns] = WeakKeyDictionary()

    def catalogue(self, progress: Progress = silent) -> Catalogue:
        """Every melody with its fields. `melodies.set_field` edits them."""
        records, catalogue = self._records.values(progress), self._catalogue
        if catalogue.by_id is not records:
            catalogue = self._catalogue = Catalogue(records)
        return catalogue

    def search(self, query: str | Query, tolerance: int = 0, progress: Progress = silent) -> Found:
        """Every occurrence of a motif, in every part. The first search of a project also indexes it.

        With a `tolerance` of 1, one note of three or more may be changed, added or missing.
        """
        query = parse(query, melodies=True) if isinstance(query, str) else query
        outlines, index = self._outlines.values(progress), self._motifs
        if index is None or index[0] is not outlines:
            index = self._motifs = outlines, Motifs([*outlines], [*outlines.values()])
        return index[1].search(query, tolerance)

    def part(self, id: int, part: int | None = None) -> tuple[Melody, int]:
        """A part as `search` reads it, and its first bar's number. Parts count from 1; None is the melody."""
        opened = self._melodies.open(id)
        assert opened.work
        return _part(
            opened.work, opened.choices, opened.melody, opened.melody.part if part is None else part - 1
        )

    def families(self, progress: Progress = silent, workers: int = 1) -> Proposal:
        """Propose tune families from the music, on so many threads, as `split` and `merge` have left them."""
        return self._proposer.proposal(self._melodies.collection(progress).entries, progress, workers)

    def split(self, ids: Collection[int]) -> None:
        """Some melodies leave their family for one of their own, or one for none. No song changes."""
        self._proposer.regroup(ids, merging=False)

    def merge(self, families: Iterable[Family]) -> None:
        """Make proposed families one. Like a split, it is an edit that can be undone."""
        self._proposer.regroup([id for family in families for id in family], merging=True)

    def forget_regroupings(self) -> None:
        """Go back to the families that the music alone gives."""
        self._proposer.forget()

    def names(self, families: Iterable[Family]) -> list[str]:
        """A song for each family: its members' commonest song or title, numbered if that is taken."""
        records, names = self.catalogue().by_id, []
        holders = Counter(record.song for record in records.values())
        taken = {song.casefold() for song in holders if song}
        given: set[str] = set()
        for family in families:
            members = [records[id] for id in family if id in records]
            songs = Counter(record.song for record in members if record.song)
            # A song that lies mostly outside the family is another tune.
            own = [song for song, count in songs.most_common() if 2 * count > holders[song]]
            titles = Counter(record.song or record.text("title") or record.name for record in members)
            name = title = own[0] if own else max(titles, key=titles.__getitem__, default="Family")
            number = 1
            while name.casefold() in given or (name.casefold() in taken and name not in own):
                name = f"{title} ({(number := number + 1)})"
            names.append(name)
            given.add(name.casefold())
        return names

    def accept(self, families: Mapping[Family, str]) -> None:
        """Put each family's melodies into the song of that name, as one edit."""
        with self._edit("Accept family" if len(families) == 1 else "Accept families"):
            for family, song in families.items():
                self._melodies.move(family, song)

    def graph(self, ids: Sequence[int], progress: Progress = silent) -> Graph:
        """The likeness of each two of some melodies."""
        entries = self._melodies.collection(progress).entries
        held = [id for id in ids if id in entries]
        if len(held) < 2:
            raise InputError("it takes two melodies of the project to compare")
        if len(held) > MOST_SHOWN:
            held = [held[place * len(held) // MOST_SHOWN] for place in range(MOST_SHOWN)]
        return Graph.of(held, [Tune.of(entries[id].features.traits) for id in held], progress)

    def stack(self, ids: Sequence[int], progress: Progress = silent) -> Stack:
        """Some melodies aligned with the first of them, and moved to its pitch."""
        reference, variants = self._melodies.melody(ids[0]), []
        traits = traits_of(reference)
        for id in tracked(ids[1:], progress, "Aligning variants"):
            melody = self._melodies.melody(id)
            alignment = align(traits, traits_of(melody))
            variants.append((transposed(melody, alignment.transposition), alignment.pairs))
        return stack(reference, variants)

    def classification(
        self, by: str, group: str | None = None, progress: Progress = silent, workers: int = 1
    ) -> Classification:
        """By a field. Twins share a fold, and so do equal values of `group`, or else tune families."""
        catalogue, collection = self.catalogue(progress), self._melodies.collection(progress)
        for field in filter(None, (by, group)):
            if not catalogue.has(field):
                raise InputError(
                    f"no melody has the field “{field}”: there are {', '.join(catalogue.fields)}"
                )
        values = dict(zip(catalogue.by_id, catalogue.column(by), strict=True))
        classes = {id: value for id, value in classes_of(values).items() if id in collection.entries}
        entries = [replace(collection.entries[id], song=value) for id, value in classes.items()]
        related: list[Iterable[int]] = [*set(twin_groups(entries).values())]
        if group:
            groups: dict[str, list[int]] = {}
            for id, text in zip(catalogue.by_id, catalogue.column(group), strict=True):
                if text and id in classes:
                    groups.setdefault(text.casefold(), []).append(id)
            related += groups.values()
        elif by.casefold() != SONG:
            sizes, proposal = Counter(classes.values()), self.families(progress, workers)
            for family in (*proposal.families, *set(proposal.near_duplicates.values())):
                members = [id for id in family if id in classes]
                # Where a class is mostly one family, the question is which family a melody belongs to.
                if members and all(
                    2 * n <= sizes[it] for it, n in Counter(map(classes.__getitem__, members)).items()
                ):
                    related.append(members)
        return Classification(
            by, entries, related, self._patterns_of, sum(map(bool, values.values())) - len(classes)
        )

    def _patterns_of(self, entry: Entry) -> Patterns:
        if entry.features not in self._patterns:
            self._patterns[entry.features] = patterns_of(self._melodies.work(entry.id), entry.features.traits)
        return self._patterns[entry.features]


def _record(row: sqlite3.Row, data: bytes) -> Record:
    fields, number, code = json.loads(data)
    if later := [unpack_fields(text) for text in (row["fields"], row["edits"]) if text != "{}"]:
        fields = overlaid(fields, *later)
    return Record(row["id"], row["name"], row["song"], row["source"], row["fold"], fields, (number, code))


def _outline(work: Work, choices: Choices) -> bytes:
    melody = interpret(work, choices)
    return motifs.outline_of([_part(work, choices, melody, index) for index in range(len(work.voices))])


def _part(work: Work, choices: Choices, melody: Melody, index: int) -> tuple[Melody, int]:
    """In the melody's key. A part that enters late begins there, with the score's bar numbers."""
    if len(work.voices) == 1:
        return melody, 1
    part = melody if index == melody.part else interpret(work, replace(choices, part=index, key=melody.key))
    voice = work.voices[index]
    if work.barred and not choices.metre:
        return part, max(bisect_right(voice.measures, voice.notes[0].onset, key=lambda bar: bar.start), 1)
    return part, 1 + voice.notes[0].onset // part.bars[0].metre.length
