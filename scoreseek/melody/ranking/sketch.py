"""All that ranking needs of a melody, small enough to keep for a whole library."""

from dataclasses import dataclass
from functools import cached_property

from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.forks import Forest
from scoreseek.melody.ranking.line import Line, line_of
from scoreseek.melody.ranking.selkow import Nodes, flatten
from scoreseek.melody.trees import bar_trees


@dataclass(frozen=True, eq=False)
class Sketch:
    forest: Forest
    line: Line

    @classmethod
    def of(cls, melody: Melody) -> "Sketch":
        return cls(tuple(map(str, bar_trees(melody))), line_of(melody))

    @cached_property
    def nodes(self) -> Nodes:
        return flatten(self.forest)
