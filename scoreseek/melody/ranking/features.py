"""All that ranking needs of a melody, small enough to keep for a whole library."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.forks import Forest, node_count
from scoreseek.melody.ranking.selkow import Nodes, flatten
from scoreseek.melody.ranking.traits import Traits, traits_of
from scoreseek.melody.trees import bar_trees

MAX_NOTES = 2000
"""A longer melody is compared by its beginning: time and memory grow with the product of two lengths."""


@dataclass(frozen=True, eq=False)
class Features:
    forest: Forest
    traits: Traits
    rebarred: tuple["Features", ...] = ()  # a query's notes under other plausible metres and pickups

    @classmethod
    def of(cls, melody: Melody, rebarred: Iterable[Melody] = ()) -> "Features":
        if len(melody.notes) > MAX_NOTES:
            notes = melody.notes[:MAX_NOTES]
            melody = replace(
                melody, notes=notes, bars=tuple(b for b in melody.bars if b.start < notes[-1].end)
            )
        return cls(tuple(map(str, bar_trees(melody))), traits_of(melody), tuple(map(cls.of, rebarred)))

    @property
    def notes(self) -> int:
        return self.traits.shape[1]

    @property
    def size(self) -> int:
        """The nodes of its trees, and the root that joins them."""
        return 1 + sum(map(node_count, self.forest))

    @cached_property
    def nodes(self) -> Nodes:
        return flatten(self.forest)
