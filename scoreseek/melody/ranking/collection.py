"""The variations that a query is ranked against, grouped into songs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scoreseek.melody.ranking.automaton import SongModel
from scoreseek.melody.ranking.sketch import Sketch


@dataclass(frozen=True)
class Entry:
    id: int
    song: str
    sketch: Sketch


class Collection:
    """It never changes, so any thread may rank against it. An edit or a fold is a new, cheap collection."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: Mapping[int, Entry] = {entry.id: entry for entry in entries}
        self.songs: dict[str, list[Entry]] = {}
        for entry in self.entries.values():
            self.songs.setdefault(entry.song, []).append(entry)
        self._models: dict[str, SongModel] = {}

    def model(self, song: str) -> SongModel:
        if song not in self._models:
            self._models[song] = SongModel(entry.sketch.forest for entry in self.songs[song])
        return self._models[song]

    def changed(self, removed: Iterable[int] = (), added: Iterable[Entry] = ()) -> "Collection":
        """The song models that exist so far are carried over, and updated where they are touched."""
        old = {id: self.entries[id] for id in removed if id in self.entries}
        new = list(added)
        if not old and not new:
            return self
        kept = [entry for entry in self.entries.values() if entry.id not in old]
        result = Collection(sorted(kept + new, key=lambda entry: entry.id))
        models = result._models = self._models.copy()
        for song in {entry.song for entry in (*old.values(), *new)} & models.keys():
            models[song] = models[song].copy()
        for entry in old.values():
            if entry.song in models:
                models[entry.song].remove(entry.sketch.forest)
        for entry in new:
            if entry.song in models:
                models[entry.song].add(entry.sketch.forest)
        return result
