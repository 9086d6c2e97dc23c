"""Variations that deserve a second look."""

from dataclasses import dataclass
from typing import Literal

from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.evaluation import cross_validate, make_folds
from scoreseek.melody.ranking.methods import DEFAULT_K, Method
from scoreseek.melody.ranking.twins import twin_groups
from scoreseek.progress import Progress

MISLABELLED = 0.7
"""How probable another song has to be before a variation's own label is doubted."""


@dataclass(frozen=True)
class Suspect:
    """A variation that is probably in the wrong song, or in the project twice. `reason` says so in words."""

    id: int
    kind: Literal["mislabelled", "duplicate"]
    song: str  # the song that it seems to belong to, or that its twin is in ("" if that is in none)
    probability: float  # from 0 to 1
    twin: int | None = None  # the id of its earliest twin

    @property
    def reason(self) -> str:
        if self.kind == "duplicate":
            twin = f"a variation of “{self.song}”" if self.song else "a melody that is in no song"
            return f"Has the same intervals and rhythm as {twin}."
        return f"Is more like “{self.song}” ({self.probability:.0%}) than like the rest of its own song."


def find_suspects(collection: Collection, progress: Progress) -> list[Suspect]:
    return _mislabelled(collection.in_songs, progress) + _duplicates(collection)


def _mislabelled(collection: Collection, progress: Progress) -> list[Suspect]:
    folds = make_folds(collection, "loo", {})
    if not any(fold.tests(collection) for fold in folds):
        return []
    evaluation = cross_validate(collection, folds, Method.BEST, DEFAULT_K, progress)
    misses = sorted(evaluation.misses, key=lambda miss: -miss.probability)
    return [
        Suspect(m.id, "mislabelled", m.chosen, m.probability) for m in misses if m.probability >= MISLABELLED
    ]


def _duplicates(collection: Collection) -> list[Suspect]:
    groups = twin_groups(collection.entries.values())
    earliest = {id: collection.entries[min(groups[id])] for id in collection.entries}
    return [
        Suspect(id, "duplicate", twin.song, 1.0, twin.id) for id, twin in earliest.items() if twin.id != id
    ]
