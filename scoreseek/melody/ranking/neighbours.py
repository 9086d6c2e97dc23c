"""The single melodies that are most like a query, whatever their songs.

Two variants of a tune may have drifted far apart and still be linked by others in between. So likeness is
spread from the query through the graph of near neighbours among its best matches (Zhou and others,
"Ranking on data manifolds", 2003).
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from scoreseek.melody.ranking.alignment import similarity
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.weights import IDENTICAL, UNRELATED
from scoreseek.metrics import Floats
from scoreseek.progress import Progress, silent, tracked

POOL = 80  # the best direct matches, among which likeness spreads
LINKS = 10  # the neighbours that each melody passes it to
SPREAD = 0.85  # the share that is passed on at each step
_NEAR = 0.35  # a likeness beyond which a link grows no stronger
_PLAIN = 0.5  # melodies above this likeness are ordered by it, ahead of all others
_COMPARING = "Comparing melodies"


@dataclass(frozen=True)
class Neighbour:
    """A melody of the project that is like the query."""

    id: int
    song: str | None
    similarity: float  # to the query directly, from 0 (as unrelated melodies) to 1 (the same notes)


def more_like(query: Features, collection: Collection, progress: Progress = silent) -> list[Neighbour]:
    """The likest first. That order takes in indirect links, so `similarity` need not fall steadily."""
    entries = [entry for song in collection.shortlist(query).values() for entry in song]
    direct = {entry.id: likeness(query, entry.features) for entry in tracked(entries, progress, _COMPARING)}
    entries.sort(key=lambda entry: (-direct[entry.id], entry.id))
    pool = entries[:POOL]
    if len(pool) > 2:
        reached = _spread([direct[entry.id] for entry in pool], [entry.features for entry in pool], progress)
        plain = np.maximum([direct[entry.id] for entry in pool], _PLAIN)
        entries[:POOL] = [pool[index] for index in np.lexsort((-reached, -plain))]
    return [Neighbour(entry.id, entry.song or None, min(max(direct[entry.id], 0), 1)) for entry in entries]


def likeness(query: Features, other: Features) -> float:
    """About 0 for unrelated melodies, and 1 for the same notes."""
    return (similarity(query.traits, other.traits) - UNRELATED) / (IDENTICAL - UNRELATED)


@lru_cache(maxsize=1 << 17)
def _remembered(first: Features, second: Features) -> float:
    return likeness(first, second)


def _spread(direct: list[float], pool: list[Features], progress: Progress) -> Floats:
    """How much of the query reaches each melody of the pool."""
    size = len(pool) + 1
    table = np.full((size, size), -np.inf)
    table[0, 1:] = table[1:, 0] = direct
    for i, j in tracked([*combinations(range(len(pool)), 2)], progress, _COMPARING):
        longer, shorter = sorted((pool[i], pool[j]), key=lambda features: -features.notes)
        table[i + 1, j + 1] = table[j + 1, i + 1] = _remembered(shorter, longer)
    nearest = table >= np.sort(table)[:, [-min(LINKS, len(pool))]]
    links = nearest * np.exp(10 * np.minimum(table, _NEAR))
    links += links.T
    scale = links.sum(axis=1) ** -0.5
    return np.linalg.solve(np.eye(size) - SPREAD * links * scale * scale[:, None], np.eye(size)[0])[1:]
