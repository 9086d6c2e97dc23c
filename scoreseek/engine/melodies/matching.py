"""Which stored melody is the old self of each melody in the files being added.

A file is known by its bytes, its place or its notes. Within a file, a melody is known by its notes, its title
or its likeness. In doubt a melody counts as new, since that loses nothing.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise, product, takewhile
from pathlib import Path, PureWindowsPath

from rapidfuzz.distance import Levenshtein

from scoreseek.engine.melodies.folders import MelodyFile, backwards
from scoreseek.engine.melodies.importing import READER_VERSION, Prepared, file_digests
from scoreseek.melody.labels import Label, piece_keys
from scoreseek.notation.work import Work

EDITED = 0.6  # the least share of intervals that an edit keeps; unrelated melodies share about a third


class Music:
    """A work that is unpacked only if it has to be compared."""

    work: Work

    @cached_property
    def notes(self) -> Hashable:
        return hash(tuple((n.onset, n.duration, n.pitch) for voice in self.work.voices for n in voice.notes))

    @cached_property
    def intervals(self) -> list[int]:
        return [b.pitch - a.pitch for voice in self.work.voices for a, b in pairwise(voice.notes)]


@dataclass(eq=False)
class Stored(Music):
    id: int
    song: str | None
    name: str
    source: str
    digest: str
    reader: int
    label: str | None
    fold: int | None
    load: Callable[[int], Work]

    @cached_property
    def work(self) -> Work:  # type: ignore[override]
        return self.load(self.id)

    @property
    def path(self) -> PureWindowsPath:
        """This kind takes either separator, and a project may come from any system."""
        return PureWindowsPath(self.source)


@dataclass(eq=False)
class Offered:
    """A file that is being added."""

    found: MelodyFile
    source: str
    digests: tuple[str, ...]  # from `file_digests`
    label: Label | None
    tune_labels: Mapping[str, Label] = field(default_factory=dict)  # by `piece_keys`
    earlier: list[Stored] = field(default_factory=list)  # what the project holds of its old self
    prepared: Sequence[Prepared] = ()

    @property
    def unchanged(self) -> list[Stored]:
        return [old for old in self.earlier if old.digest in self.digests]

    @property
    def needs_reading(self) -> bool:
        return not self.unchanged or any(old.reader < READER_VERSION for old in self.unchanged)


@dataclass(eq=False)
class Arrival(Music):
    """One melody of an offered file."""

    file: Offered
    prepared: Prepared | None  # None if the file need not be read
    old: Stored | None = None

    @cached_property
    def work(self) -> Work:  # type: ignore[override]
        if self.prepared:
            return Work.from_bytes(self.prepared.piece)
        assert self.old
        return self.old.work

    @cached_property
    def label(self) -> Label | None:
        tunes = self.file.tune_labels
        return next(
            (tunes[key] for key in (piece_keys(self.work) if tunes else ()) if key in tunes), self.file.label
        )

    @property
    def title(self) -> str:
        return self.prepared.title if self.prepared else self.work.title


class Matcher:
    """Call `match_files`, read the files that need it, and then call `arrivals`."""

    def __init__(self, files: Sequence[Offered], stored: Iterable[Stored]) -> None:
        self._files = files
        self._folder = cache(os.path.realpath)
        self._unclaimed: dict[str, list[Stored]] = {}  # by the place of their file
        for old in stored:
            if len(old.path.parts) > 1:
                self._unclaimed.setdefault(self._place(old.source), []).append(old)
        self._vacated = cache(self._is_vacated)

    def match_files(self) -> None:
        """By their bytes, first in the same place and then in another, and lastly by place alone."""
        for file in self._files:
            file.earlier = []
            place = self._place(file.source)
            if any(old.digest in file.digests for old in self._unclaimed.get(place, ())):
                file.earlier = self._unclaimed.pop(place)
        places = self._places_by(lambda old: old.digest)
        for file in self._unmatched():
            self._claim_nearest(file, [place for digest in file.digests for place in places[digest]])
        for file in self._files:
            file.earlier += self._unclaimed.pop(self._place(file.source), [])

    def arrivals(self) -> list[Arrival]:
        """In the order of the files and their melodies."""
        arrivals = {
            file: [Arrival(file, prepared) for prepared in file.prepared]
            if file.needs_reading
            else [Arrival(file, None, old) for old in file.unchanged]
            for file in self._files
        }
        self._match_moved_and_saved_again(arrivals)
        self._match_moved_and_edited()
        for file, its in arrivals.items():
            if its and its[0].prepared:
                _pair(its, file.earlier)
        return [arrival for its in arrivals.values() for arrival in its]

    def _match_moved_and_saved_again(self, arrivals: dict[Offered, list[Arrival]]) -> None:
        places = self._places_by(lambda old: backwards(old.source)[0])
        for file in self._unmatched():
            named = places[backwards(file.source)[0]]
            notes = {arrival.notes for arrival in arrivals[file]} if named else set()
            same = [
                place
                for place in named
                if (stored := self._unclaimed.get(place))
                and self._vacated(place)
                and 2 * sum(old.notes in notes for old in stored) > len(stored)
            ]
            self._claim_nearest(file, same)

    def _match_moved_and_edited(self) -> None:
        """Where other files show that a folder has moved, look in the file's old place."""
        moves = {_move(file.earlier[0].source, file.source) for file in self._files if file.earlier}
        for (old, new), file in product(sorted(moves), self._unmatched()):
            if old != new and not file.earlier and Path(file.source).is_relative_to(new):
                self._claim_nearest(file, [self._place(str(old / Path(file.source).relative_to(new)))])

    def _claim_nearest(self, file: Offered, places: Iterable[str]) -> None:
        """Of the places that have lost their file, the one whose path ends most like this file's."""
        free = [place for place in places if place in self._unclaimed and self._vacated(place)]
        if free:
            nearest = max(free, key=lambda place: _shared_ending(place, file.source))
            file.earlier = self._unclaimed.pop(nearest)

    def _unmatched(self) -> list[Offered]:
        return [file for file in self._files if not file.earlier]

    def _places_by(self, key: Callable[[Stored], str]) -> defaultdict[str, dict[str, None]]:
        places: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for place, stored in self._unclaimed.items():
            for old in stored:
                places[key(old)][place] = None
        return places

    def _place(self, source: str) -> str:
        folder, name = os.path.split(source)
        return os.path.normcase(self._folder(folder) + os.sep + name)

    def _is_vacated(self, place: str) -> bool:
        try:
            digests = file_digests(Path(place))
        except OSError:
            return True
        return not any(old.digest in digests for old in self._unclaimed[place])


def _pair(arrivals: Sequence[Arrival], stored: Sequence[Stored]) -> None:
    """Give each melody of a file its old self, on the best evidence first."""
    left = dict.fromkeys(stored)

    def unpaired() -> list[Arrival]:
        return [arrival for arrival in arrivals if not arrival.old] if left else []

    def take(arrival: Arrival, old: Stored) -> None:
        if not arrival.old and old in left:
            arrival.old = old
            del left[old]

    def take_likest(pairs: Iterable[tuple[Arrival, Stored]], least: float) -> None:
        scored = [(Levenshtein.normalized_similarity(a.intervals, b.intervals), a, b) for a, b in pairs]
        for likeness, arrival, old in sorted(scored, key=lambda item: -item[0]):
            if likeness >= least:
                take(arrival, old)

    def agreeing(key: Callable[[Music], Hashable]) -> list[tuple[Arrival, Stored]]:
        groups = defaultdict(list)
        for old in left:
            groups[key(old)].append(old)
        return [(arrival, old) for arrival in unpaired() for old in groups[key(arrival)]]

    for key in (lambda music: (music.notes, music.work.title), lambda music: music.notes):
        for pair in agreeing(key):
            take(*pair)
    titled = [(new, old) for new, old in agreeing(lambda music: music.work.title) if new.work.titled]
    take_likest(titled, EDITED)
    take_likest(product(unpaired(), left), EDITED)
    take_likest(titled, 0)
    # The same bytes are the same music, however differently an older reader took them.
    misread = [old for old in left if old.digest in arrivals[0].file.digests]
    take_likest(product(unpaired(), misread), 0)


def _shared_ending(first: str, second: str) -> int:
    pairs = zip(backwards(first), backwards(second), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _move(old: str, new: str) -> tuple[Path, Path]:
    """The two paths without the parts in which they end alike."""
    shared = _shared_ending(old, new)
    before, after = (Path(*Path(path).parts[: -shared or None]) for path in (old, new))
    return before, after
