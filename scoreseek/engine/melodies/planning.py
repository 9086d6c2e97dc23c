"""What an addition will write for each melody: its song, name and music."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from scoreseek.engine.melodies.filing import Filing
from scoreseek.engine.melodies.folders import backwards
from scoreseek.engine.melodies.importing import READER_VERSION
from scoreseek.engine.melodies.matching import Arrival, Offered, Stored
from scoreseek.engine.melodies.records import (
    plain,
)
from scoreseek.errors import Failure

Values = dict[str, Any]
"""A melody's columns, by name."""


@dataclass
class Plan:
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
        if arrival.label and arrival.label.has_fold:
            values["fold"] = arrival.label.fold
        if arrival.label and arrival.label.fields:
            values["fields"] = arrival.label.fields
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


def _label(arrival: Arrival) -> str | None:
    return plain(arrival.label.song) or None if arrival.label else None


def _is_stored_copy(arrival: Arrival, old: Stored) -> bool:
    if old.reader == READER_VERSION:
        return arrival.title == old.work.title and arrival.notes == old.notes
    lone = len(arrival.file.prepared) == 1
    return arrival.notes == old.notes or (lone and old.digest in arrival.file.digests)
