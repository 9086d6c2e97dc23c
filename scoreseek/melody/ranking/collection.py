"""The variations that a query is ranked against, grouped into songs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from scoreseek.melody.ranking.automaton import SongModel
from scoreseek.melody.ranking.caches import CountCache
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.index import Index

EXHAUSTIVE = 1000
"""Up to this many variations, a query is compared closely with each."""
FEWEST, SHARE, SHORTLIST = 120, 0.04, 300
"""Beyond that, with this share of them, between these bounds."""
MOST_NUMBERED = 1_000_000
"""Every new query adds to the numbering of tree events. Past this size it is begun afresh."""
NO_SONG = ""
_STILL_INDEXED = 0.9  # if less is left, as for a fold, a new index soon repays its making


@dataclass(frozen=True)
class Entry:
    id: int
    song: str  # or NO_SONG
    features: Features


class Collection:
    """It never changes, so any thread may rank against it. An edit or a fold is a new, cheap collection."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: Mapping[int, Entry] = {entry.id: entry for entry in entries}
        self.songs = _by_song(self.entries.values())
        self._models: dict[str, SongModel] = {}
        self._index: Index | None = None
        self._count_cache = CountCache()
        self._in_songs: Collection | None = None

    @property
    def in_songs(self) -> "Collection":
        """Without the melodies that belong to no song."""
        if NO_SONG in self.songs and self._in_songs is None:
            self._in_songs = self.changed(removed=[entry.id for entry in self.songs[NO_SONG]])
        return self._in_songs or self

    def count_cache(self) -> CountCache:
        if self._count_cache.numbering.size > MOST_NUMBERED:
            self._count_cache = CountCache()
        return self._count_cache

    def model(self, song: str) -> SongModel:
        """Counted on first use. Do not change it."""
        if song not in self._models:
            self._models[song] = _counted(*(entry.features for entry in self.songs[song]))
        return self._models[song]

    def shortlist(self, query: Features) -> dict[str, list[Entry]]:
        """The variations worth a close comparison, by song: all of them, unless there are many."""
        if len(self.entries) <= EXHAUSTIVE:
            return self.songs
        ids = (id for id in self._indexed().likest(query.traits) if id in self.entries)
        count = min(max(round(SHARE * len(self.entries)), FEWEST), SHORTLIST)
        return _by_song(self.entries[id] for id in islice(ids, count))

    def changed(self, removed: Iterable[int] = (), added: Iterable[Entry] = ()) -> "Collection":
        """The song models that exist so far are carried over, and updated where they are touched."""
        old = [self.entries[id] for id in removed if id in self.entries]
        new = list(added)
        if not old and not new:
            return self
        entries = dict(self.entries)
        for entry in old:
            del entries[entry.id]
        lost, gained = _by_song(old), _by_song(new)
        if new:
            result = Collection(sorted([*entries.values(), *new], key=attrgetter("id")))
        else:  # as for each melody that is left out in turn, so the other songs are not grouped again
            songs = self.songs | {song: [it for it in self.songs[song] if it.id in entries] for song in lost}
            result = Collection()
            result.entries = entries
            result.songs = {
                its[0].song: its for its in sorted(filter(None, songs.values()), key=lambda its: its[0].id)
            }
        result._count_cache = self.count_cache()
        if not new and len(entries) > max(EXHAUSTIVE, _STILL_INDEXED * len(self.entries)):
            result._index = self._indexed()

        for song, model in self._models.copy().items():
            if song in lost or song in gained:
                model = model.copy()
                for entry in lost.get(song, ()):
                    model.remove(entry.features.forest)
                for entry in gained.get(song, ()):
                    model.add(entry.features.forest)
            result._models[song] = model
        return result

    def _indexed(self) -> Index:
        if self._index is None:
            self._index = Index({id: entry.features.traits for id, entry in self.entries.items()})
        return self._index


@lru_cache(maxsize=128)
def _counted(*features: Features) -> SongModel:
    """Shared, since the folds of one evaluation and the next have many songs in common."""
    return SongModel(features.forest for features in features)


def _by_song(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    songs: dict[str, list[Entry]] = {}
    for entry in entries:
        songs.setdefault(entry.song, []).append(entry)
    return songs
