"""Which song a melody goes to when no label says so: that of its folder, or else of its title.

A shared name joins melodies unless their music shows them to be different tunes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, count, product
from statistics import median
from typing import TypeVar

from scoreseek.engine.melodies.matching import Arrival, Stored
from scoreseek.engine.melodies.records import plain, unpack_features
from scoreseek.errors import Failure
from scoreseek.melody.files import SUFFIXES
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.neighbours import likeness
from scoreseek.notation.work import Work

T = TypeVar("T")
K = TypeVar("K")

RELATED = 0.15  # median likeness: 0.18 or more within each of MTC-ANN's tuning families, and 0 between them
MANY = 4  # fewer melodies say too little to overrule a name
_SAMPLE = 8

_FORMATS = {*(suffix[1:] for suffix in SUFFIXES), "humdrum"}
_KIND_OF_PIECE = re.compile(
    r"(kyrie( eleison)?|christe( eleison)?|gloria|credo|sanctus|benedictus|[h]?osanna|agnus( dei)?|alleluia"
    r"|amen|magnificat|requiem|missa|mass|psalm|hymn|chorale?|motet|madrigal|chanson|canon|ari[ae]|air|lied"
    r"|song|tune|melody|theme|piece|dance|tanz|reel|jig|hornpipe|polka|waltz|walzer|valse?|march|marsch"
    r"|m[ei]nuett?o?|trio|gavotte|sarabande|gigue|allemande|courante|pavane?|galliard|bransle|prelude|fug[au]e?"
    r"|sonat(in)?a|[eé]tude|allegr(ett)?o|andant(e|ino)|adagio|largo|moderato|presto|vivace|movement"
    r"|untitled( score)?|unknown|title|score|track|music21 fragment|gan ainm)?[\W\divx]*"
)


def song_of_title(work: Work) -> str | None:
    """None if it has no title, or one that only names a kind of piece, such as "Kyrie" or "Minuet II"."""
    return work.title if work.titled and not _KIND_OF_PIECE.fullmatch(work.title.casefold()) else None


class Filing:
    def __init__(
        self,
        stored: Sequence[Stored],
        former: Mapping[str, str],
        features_of: Callable[[Sequence[int]], list[Features]],
    ) -> None:
        """`former` gives renamed songs' present names, and `features_of` loads stored melodies by id."""
        self.notices: list[Failure] = []
        self._features_of = features_of
        self._members: defaultdict[str, list[int]] = defaultdict(list)
        for old in stored:
            if old.song:
                self._members[old.song].append(old.id)
        self._songs = {plain(name): song for name, song in former.items() if song in self._members}
        self._songs |= {plain(song): song for song in self._members}

    def song(self, name: str) -> str:
        """The song that a label or a folder means, which may have been renamed since."""
        return self._songs.get(plain(name), plain(name))

    def holds(self, song: str) -> bool:
        return song in self._members

    def by_folder(self, arrivals: Iterable[Arrival]) -> dict[Arrival, str]:
        """For those that lie in a song's folder: the innermost one that is not named after a format."""
        held: defaultdict[tuple[str, ...], list[Arrival]] = defaultdict(list)
        for file, its in _grouped(arrivals, lambda arrival: arrival.file).items():
            folders = tuple(plain(name) for name in file.found.folders if name.casefold() not in _FORMATS)
            if folders and not self._are_different_tunes([[arrival] for arrival in its]):
                held[folders] += its

        songs: dict[Arrival, str] = {}
        children = _grouped(held, lambda folders: folders[:-1])
        for name, namesakes in _grouped(held, lambda folders: folders[-1]).items():
            shared = len(namesakes) > 1
            # As in Grace/takes and Twinkle/takes.
            wrappers = shared and all(len(path) > 1 and len(children[path[:-1]]) == 1 for path in namesakes)
            apart = shared and self._are_different_tunes([held[path] for path in namesakes])
            for path in namesakes:
                song = path[-2] if wrappers else "/".join(path[-2:]) if apart else name
                songs |= dict.fromkeys(held[path], self.song(song))
        return songs

    def by_title(self, arrivals: Iterable[Arrival], new_songs: Iterable[str]) -> dict[Arrival, str]:
        """`new_songs` are those that labels and folders are about to make. Case makes no difference."""
        songs: dict[Arrival, str] = {}
        spellings = {song.casefold(): song for song in new_songs}
        spellings |= {name.casefold(): song for name, song in self._songs.items()}
        groups = _grouped(arrivals, lambda arrival: plain(arrival.title).casefold())
        taken = {*spellings, *groups}
        for key, group in groups.items():
            title = plain(group[0].title)
            song = self._songs.get(title) or spellings.get(key, title)
            if self._share_a_song(group, song):
                songs |= dict.fromkeys(group, song)
            else:
                self.notices.append(
                    Failure(title, "different tunes have this title, so each got its own song")
                )
                songs |= self._own_songs(group, title, taken)
        return songs

    def _share_a_song(self, group: Sequence[Arrival], song: str) -> bool:
        members = self._members.get(song, [])
        if len(group) + len(members) < 2:
            return True
        sample = _sample(group)
        new = self._features(sample)
        pairs = [*combinations(new, 2), *product(new, self._features_of(_sample(members)))]
        works = [arrival.work for arrival in sample]
        if not any(map(song_of_title, works)) or len({work.work_title for work in works} - {""}) > 1:
            return not pairs or median(_beyond_chance(*pair) for pair in pairs) > 0
        if not pairs or median(likeness(*pair) for pair in pairs) >= RELATED:
            return True
        if few := len(group) + len(members) < MANY:
            self.notices.append(Failure(song, "these melodies share a song by their title, but are unlike"))
        return few

    def _own_songs(self, group: Sequence[Arrival], title: str, taken: set[str]) -> dict[Arrival, str]:
        """Named after their cycles or files. Forms of one tune that would get the same name share it."""
        songs: dict[Arrival, str] = {}
        for where, namesakes in _grouped(group, _whereabouts).items():
            names = (f"{title} ({where}{f' {number}' * (number > 1)})" for number in count(1))
            first = namesakes[0]
            for arrival in namesakes:
                if arrival is not first and _beyond_chance(*self._features([arrival, first])) > 0:
                    songs[arrival] = songs[first]
                else:
                    songs[arrival] = next(name for name in names if name.casefold() not in taken)
                    taken.add(songs[arrival].casefold())
        return songs

    def _are_different_tunes(self, groups: Sequence[Sequence[Arrival]]) -> bool:
        """Whether there are enough melodies to tell, and those of different groups are unrelated."""
        if sum(map(len, groups)) < MANY:
            return False
        samples = [self._features(_sample(group)[:3]) for group in _sample(groups)]
        scores = [likeness(*pair) for two in combinations(samples, 2) for pair in product(*two)]
        return bool(scores) and median(scores) < RELATED

    def _features(self, arrivals: Sequence[Arrival]) -> list[Features]:
        read = [unpack_features(*arrival.prepared.features) for arrival in arrivals if arrival.prepared]
        return read + self._features_of([a.old.id for a in arrivals if a.old and not a.prepared])


def _beyond_chance(first: Features, second: Features) -> float:
    """Positive for melodies that are plainly alike. Short ones are more often alike by chance."""
    return likeness(first, second) - 0.4 - 1.5 / first.notes


def _whereabouts(arrival: Arrival) -> str:
    path = arrival.file.found.path.absolute()
    return plain(arrival.work.work_title or (path.stem if arrival.work.titled else path.parent.name))


def _sample(items: Sequence[T]) -> Sequence[T]:
    return items[:: 1 + (len(items) - 1) // _SAMPLE] if items else items


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
