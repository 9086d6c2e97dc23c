"""The single melodies that are most like a query, whatever their songs."""

from dataclasses import dataclass

from scoreseek.melody.ranking.alignment import similarity
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.sketch import Sketch


@dataclass(frozen=True)
class Neighbour:
    id: int
    song: str
    similarity: float  # from 0 to 1


def more_like(query: Sketch, collection: Collection) -> list[Neighbour]:
    found = [
        Neighbour(entry.id, entry.song, max(0, similarity(query.line, entry.sketch.line)))
        for entry in collection.entries.values()
    ]
    return sorted(found, key=lambda neighbour: -neighbour.similarity)
