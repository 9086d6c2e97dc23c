"""Variations that deserve a second look."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import cross_validate, make_folds
from scoreseek.melody.ranking.methods import DEFAULT_K, Method
from scoreseek.melody.ranking.traits import INTERVAL, LENGTH_IN, Traits
from scoreseek.progress import Progress

MISLABELLED = 0.7
"""How probable another song has to be before a variation's own label is doubted."""


@dataclass(frozen=True)
class Suspect:
    id: int
    kind: Literal["mislabelled", "duplicate"]
    song: str  # the song that it seems to belong to, or that its twin is in
    probability: float
    twin: int | None = None  # the earlier variation that it duplicates

    @property
    def reason(self) -> str:
        if self.kind == "duplicate":
            return f"Has the same intervals and rhythm as a variation of “{self.song}”."
        return f"Is more like “{self.song}” ({self.probability:.0%}) than like the rest of its own song."


def find_suspects(collection: Collection, progress: Progress) -> list[Suspect]:
    return _mislabelled(collection, progress) + _duplicates(collection)


def _mislabelled(collection: Collection, progress: Progress) -> list[Suspect]:
    if len(collection.songs) == len(collection.entries):
        return []
    evaluation = cross_validate(
        collection, make_folds(collection, "loo", {}), Method.BEST, DEFAULT_K, progress
    )
    misses = sorted(evaluation.misses, key=lambda miss: -miss.probability)
    return [
        Suspect(m.id, "mislabelled", m.chosen, m.probability) for m in misses if m.probability >= MISLABELLED
    ]


def _duplicates(collection: Collection) -> list[Suspect]:
    first_with: dict[bytes, Entry] = {}
    suspects = []
    for entry in collection.entries.values():
        twin = first_with.setdefault(_fingerprint(entry.features.traits), entry)
        if twin is not entry:
            suspects.append(Suspect(entry.id, "duplicate", twin.song, 1.0, twin.id))
    return suspects


def _fingerprint(traits: Traits) -> bytes:
    """The intervals and the ratios of lengths, but for the last note's, which files seldom agree on."""
    return np.rint(100 * np.append(traits[INTERVAL], traits[LENGTH_IN, :-1])).astype(int).tobytes()
