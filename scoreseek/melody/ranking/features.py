"""All that ranking needs of a melody, small enough to keep for a whole library."""

from collections.abc import Iterable
from dataclasses import dataclass

from scoreseek.melody.grid import Grid
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.forks import Forest, node_count
from scoreseek.melody.ranking.traits import Traits, traits_of
from scoreseek.melody.trees import bracket_forms

VERSION = 2
"""Raise it when the same stored work would give other features. Projects then compute theirs again."""


@dataclass(frozen=True, eq=False)
class Features:
    """A melody's bar trees, and the traits of its notes."""

    forest: Forest
    traits: Traits
    rebarred: tuple["Features", ...] = ()  # a query's notes under other plausible metres and pickups

    @classmethod
    def of(cls, melody: Melody, rebarred: Iterable[Melody] = ()) -> "Features":
        grid = Grid.of(melody)
        return cls(bracket_forms(melody, grid), traits_of(melody, grid), tuple(map(cls.of, rebarred)))

    @property
    def notes(self) -> int:
        return self.traits.shape[1]

    @property
    def size(self) -> int:
        """The nodes of its trees, and the root that joins them."""
        return 1 + sum(map(node_count, self.forest))
