"""Adding melody files: what is new, what takes its old self's place, and what is there already."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from scoreseek.engine.melodies.filing import Filing
from scoreseek.engine.melodies.folders import backwards, find_files, match_labels
from scoreseek.engine.melodies.importing import READER_VERSION, Prepared, file_digests, prepare_files
from scoreseek.engine.melodies.loading import Loader
from scoreseek.engine.melodies.matching import Arrival, Matcher, Offered, Stored
from scoreseek.engine.melodies.records import (
    pack_choices,
    pack_fields,
    plain,
    storable,
    unpack_choices,
    unpack_fields,
)
from scoreseek.errors import Failure, InputError
from scoreseek.melody.interpret import NO_CHOICES, interpret
from scoreseek.melody.labels import Label
from scoreseek.melody.model import Choices
from scoreseek.notation.work import Key, Work
from scoreseek.progress import Progress
from scoreseek.store.melodies import MelodyTables

_COLUMNS = "id", "song", "name", "source", "digest", "reader", "label", "fold"
_UNCHOSEN = pack_choices(NO_CHOICES)

Values = dict[str, Any]
"""A melody's columns, by name."""


@dataclass(frozen=True)
class Added:
    """What `Melodies.add` did."""

    ids: tuple[int, ...]  # of the new melodies
    already_there: int = 0  # how many of the melodies the project held before
    failures: tuple[Failure, ...] = ()
    unmatched_labels: tuple[str, ...] = ()  # names in the labels that match no file
    warnings: tuple[str, ...] = ()  # about how single melodies were read; each begins with its melody's name
    updated: tuple[int, ...] = ()  # the ids of those already there whose music, song or name has changed
    notices: tuple[Failure, ...] = ()  # about songs and files, where the user may have meant something else


class Addition:
    """One call of `add`. The slow work is done outside the transaction, on a listing of the project."""

    def __init__(
        self, tables: MelodyTables, loader: Loader, paths: Iterable[str | Path], labels: Sequence[Label]
    ) -> None:
        self._tables, self._loader = tables, loader
        found, self._failures = find_files(paths)
        matches = match_labels([file.path for file in found], labels)
        matched = {label for rows in matches for label in rows}
        self._unmatched = tuple(label.file for label in labels if label not in matched)
        self._notices: list[Failure] = []
        files: dict[str, Offered] = {}
        for file, rows in zip(found, matches, strict=True):
            source = storable(str(file.path.absolute()))
            try:
                files.setdefault(
                    source, Offered(file, source, file_digests(file.path), next(iter(rows), None))
                )
            except OSError as error:
                self._failures.append(Failure(str(file.path), f"it cannot be opened ({error.strerror})"))
            if labels and not rows:
                self._notices.append(Failure(str(file.path), "the labels do not name it"))
            elif len({row.song for row in rows} - {""}) > 1:
                self._notices.append(
                    Failure(str(file.path), f"of its two labels, “{rows[0].song}” was taken")
                )
        self._files = list(files.values())
        self._read: set[Offered] = set()

    def run(self, song: str | None, no_songs: bool, workers: int, progress: Progress) -> Added:
        while True:
            listing = self._tables.melodies.all(*_COLUMNS)
            stored = [Stored(**row, load=self._work) for row in listing]
            matcher = Matcher(self._files, stored)
            matcher.match_files()
            self._read_files(workers, progress)
            former = dict(map(tuple, self._tables.former_songs.rows("name", "song")))
            filing = Filing(stored, former, lambda ids: [e.features for e in self._loader.entries(ids)])
            plan = _Plan(filing, song, no_songs)
            plan.make(matcher.arrivals(), stored)
            with self._tables.database.transaction("Add melodies"):
                if self._tables.melodies.all(*_COLUMNS) == listing:  # or another edit came first
                    return self._carry_out(plan)

    def _work(self, id: int) -> Work:
        return Work.from_bytes(self._tables.melodies.row(id, "piece")[0])

    def _read_files(self, workers: int, progress: Progress) -> None:
        files = [file for file in self._files if file.needs_reading and file not in self._read]
        results = prepare_files([file.found.path for file in files], workers, progress)
        for file, items in zip(files, results, strict=True):
            file.prepared = [item for item in items if isinstance(item, Prepared)]
            self._failures += [item for item in items if isinstance(item, Failure)]
            self._read.add(file)

    def _carry_out(self, plan: "_Plan") -> Added:
        melodies, ids, updated, warnings = self._tables.melodies, [], [], []
        for arrival, values in plan.values.items():
            old, prepared = arrival.old, arrival.prepared
            if old:
                id = old.id
                if self._update(arrival, old, values, plan.notices):
                    updated.append(id)
            else:
                ids.append(id := melodies.insert(choices=_UNCHOSEN, **_with_fields(values, "{}")))
            if prepared and "piece" in values:
                self._loader.save(id, prepared.piece, _UNCHOSEN, prepared.features)
                if not old or id in updated[-1:]:
                    warnings += [f"{values.get('name', old and old.name)}: {w}" for w in prepared.warnings]
        for old in plan.left_behind:
            melodies.update(old.id, digest="")
        notices = tuple(dict.fromkeys(self._notices + plan.notices))
        failures, held = tuple(self._failures), plan.offered - len(ids)
        return Added(tuple(ids), held, failures, self._unmatched, tuple(warnings), tuple(updated), notices)

    def _update(self, arrival: Arrival, old: Stored, values: Values, notices: list[Failure]) -> bool:
        """Whether the user would notice the change."""
        row = self._tables.melodies.row(old.id)
        values = _with_fields(values, row["fields"])
        changed = {column: value for column, value in values.items() if row[column] != value}
        if "piece" in changed and (choices := unpack_choices(row["choices"])) != NO_CHOICES:
            kept = _carried_over(choices, old.work, arrival.work)
            changed["choices"] = pack_choices(kept or NO_CHOICES)
            if not kept:
                notices.append(
                    Failure(old.name, "your choice of part or bars no longer fits, and was dropped")
                )
        if changed:
            self._tables.melodies.update(old.id, **changed)
        return not changed.keys().isdisjoint(("piece", "song", "name"))


@dataclass
class _Plan:
    filing: Filing
    song: str | None  # for new melodies that have no label
    no_songs: bool
    values: dict[Arrival, Values] = field(default_factory=dict)  # what to write for each
    left_behind: list[Stored] = field(default_factory=list)  # those that their files no longer hold
    notices: list[Failure] = field(default_factory=list)
    offered: int = 0

    def make(self, arrivals: Sequence[Arrival], stored: Sequence[Stored]) -> None:
        self.offered = len(arrivals)
        unlabelled = [arrival for arrival in arrivals if not _label(arrival)]
        given = {} if self.no_songs else self.filing.by_folder(unlabelled)
        if self.song:
            given = {arrival: self.song for arrival in unlabelled if not arrival.old}
        given |= {arrival: self.filing.song(song) for arrival in arrivals if (song := _label(arrival))}

        self._leave_behind(arrivals)
        by_title = []
        for arrival, is_copy in self._without_doubles(arrivals, stored, given):
            values = self.values[arrival] = self._from_labels(arrival) | _from_file(arrival, is_copy)
            if not arrival.old:
                values["song"] = given.get(arrival)
                by_title += [arrival] * (arrival not in given)
            elif self._moves(arrival, arrival.old, given.get(arrival)):
                values["song"] = given[arrival]
            elif "piece" in values and arrival.title != arrival.old.work.title:
                by_title += [arrival] * (self._filed_by(arrival.old) == "title")
        for arrival, song in self.filing.by_title([] if self.no_songs else by_title, given.values()).items():
            self.values[arrival]["song"] = song
        self.notices += self.filing.notices

    def _notice(self, file: Offered, text: str) -> None:
        self.notices.append(Failure(str(file.found.path), text))

    def _leave_behind(self, arrivals: Sequence[Arrival]) -> None:
        paired = {arrival.old for arrival in arrivals}
        for file in dict.fromkeys(arrival.file for arrival in arrivals):
            for old in (old for old in file.earlier if old.digest and old not in paired):
                self.left_behind.append(old)
                self._notice(file, f"it no longer holds “{old.name}”, which stays in the project")

    def _without_doubles(
        self, arrivals: Sequence[Arrival], stored: Sequence[Stored], given: dict[Arrival, str]
    ) -> Iterable[tuple[Arrival, bool]]:
        """A file of the same name and music is a copy, and counts again only under another song.

        A copy of a stored melody whose own file is not being added stands in for it, and comes with True.
        """
        here: defaultdict[str, dict[Offered, list[Arrival]]] = defaultdict(dict)  # by file name
        elsewhere: defaultdict[str, list[Stored]] = defaultdict(list)
        paired = {arrival.old for arrival in arrivals}
        for arrival in arrivals:
            if arrival.old:
                here[backwards(arrival.file.source)[0]].setdefault(arrival.file, []).append(arrival)
        for old in stored:
            if old.digest and old not in paired:
                elsewhere[backwards(old.source)[0]].append(old)

        for arrival in arrivals:
            if arrival.old:
                yield arrival, False
                continue
            name, song = backwards(arrival.file.source)[0], given.get(arrival)
            others = (other for file, its in here[name].items() if file is not arrival.file for other in its)
            originals = [o for o in others if arrival.title == o.title and arrival.notes == o.notes]
            if any(song in (None, given.get(other)) for other in originals):
                continue
            olds = [old for old in elsewhere[name] if _is_stored_copy(arrival, old)]
            arrival.old = next((old for old in olds if not self._in_other_folder(arrival, old, song)), None)
            if arrival.old:
                elsewhere[name].remove(arrival.old)
            elif originals or olds:
                self._notice(arrival.file, "the same file is under another song too")
            here[name].setdefault(arrival.file, []).append(arrival)
            yield arrival, bool(arrival.old)

    def _in_other_folder(self, arrival: Arrival, old: Stored, song: str | None) -> bool:
        """Whether both lie in folders of songs, and those are not the same."""
        by_folder = song and not _label(arrival)
        return bool(by_folder) and song not in self._folders(old) and self._filed_by(old) == "folder"

    def _moves(self, arrival: Arrival, old: Stored, song: str | None) -> bool:
        """New labels move a melody. So does a new folder, unless labels or the user chose its song."""
        if label := _label(arrival):
            return label != old.label
        if song is None or song == old.song or song in self._folders(old):
            return False
        if self._filed_by(old):
            return True
        if not old.label or self.filing.holds(song):
            stays = f"“{old.song}”" if old.song else "no song"
            self._notice(arrival.file, f"it lies in the folder of “{song}”, but stays in {stays}")
        return False

    def _filed_by(self, old: Stored) -> str | None:
        """Whether its song is that of its "folder" or "title". None if the labels or the user chose it."""
        if old.label or not old.song:
            return None
        if old.song in self._folders(old):
            return "folder"
        title = plain(old.work.title).casefold()
        return "title" if f"{plain(old.song).casefold()} (".startswith(f"{title} (") else None

    def _folders(self, old: Stored) -> set[str]:
        names = old.path.parts[:-1]
        return {*map(self.filing.song, names), *(self.filing.song(f"{a}/{b}") for a, b in pairwise(names))}

    def _from_labels(self, arrival: Arrival) -> Values:
        values: Values = {"label": song} if (song := _label(arrival)) else {}
        if arrival.file.label and arrival.file.label.has_fold:
            values["fold"] = arrival.file.label.fold
        if arrival.file.label and arrival.file.label.fields:
            values["fields"] = arrival.file.label.fields
        return values


def _from_file(arrival: Arrival, is_copy: bool) -> Values:
    file, old, prepared = arrival.file, arrival.old, arrival.prepared
    values: Values = {} if is_copy else {"source": file.source, "digest": file.digests[0]}
    if prepared and not (is_copy and old and old.reader == READER_VERSION):
        values |= {"piece": prepared.piece, "reader": READER_VERSION}
    stem = plain(file.found.path.stem)
    if not old:
        values["name"] = stem if len(file.prepared) == 1 else arrival.title
    elif plain(old.name) == plain(old.path.stem) and (not prepared or len(file.prepared) == 1):
        values["name"] = stem
    elif "piece" in values and len(file.prepared) > 1 and old.name in (old.work.title, old.path.stem):
        values["name"] = arrival.title
    return values


def _with_fields(values: Values, stored: str) -> Values:
    """The labels' other columns join those that earlier labels gave."""
    return values | {"fields": pack_fields({**unpack_fields(stored), **values.get("fields", {})})}


def _label(arrival: Arrival) -> str | None:
    return plain(arrival.file.label.song) or None if arrival.file.label else None


def _is_stored_copy(arrival: Arrival, old: Stored) -> bool:
    if old.reader == READER_VERSION:
        return arrival.title == old.work.title and arrival.notes == old.notes
    lone = len(arrival.file.prepared) == 1
    return arrival.notes == old.notes or (lone and old.digest in arrival.file.digests)


def _carried_over(choices: Choices, old: Work, new: Work) -> Choices | None:
    """The same choices for an edited work, whose parts may have moved and which may be transposed."""
    before = after = 0
    if choices.part is not None:
        before = after = choices.part
        if (name := old.voices[before].name) and old.voice_names != new.voice_names:
            after = next((part for part, voice in enumerate(new.voices) if voice.name == name), before)
        if len(old.voices) != len(new.voices) and not (name and name in new.voice_names):
            return None
        choices = replace(choices, part=after)
    notes = old.voices[before].notes, new.voices[after].notes
    if choices.key and len(shifts := {b.pitch - a.pitch for a, b in zip(*notes, strict=False)}) == 1:
        choices = replace(choices, key=Key((choices.key.tonic + shifts.pop()) % 12, choices.key.minor))
    try:
        interpret(new, choices)
    except InputError:
        return None
    return choices
