"""What is sought: a line of notes, each with the doubt about its pitch, its length and its being there."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scoreseek.matching.lines import Line

REACH = 4
"""Doubt is kept up to this many degrees, or half doublings, either side of the likeliest value."""

MOST_NOTES = 2000
"""A longer line is sought by its beginning."""


@dataclass(frozen=True, eq=False)
class Sought:
    """`pitches` and `lengths` are (notes, 2 * REACH + 1): the probabilities around each value of `line`."""

    line: Line
    pitches: NDArray[np.float64]
    lengths: NDArray[np.float64]
    presence: NDArray[np.float64]  # the probability that there is a note at all

    @classmethod
    def certain(cls, line: Line) -> Self:
        line = Line(line.degrees[:MOST_NOTES], line.lengths[:MOST_NOTES], line.bars[:MOST_NOTES], line.words)
        sure = np.zeros((len(line), 2 * REACH + 1))
        sure[:, REACH] = 1
        return cls(line, sure, sure, np.ones(len(line)))

    def __len__(self) -> int:
        return len(self.line)
