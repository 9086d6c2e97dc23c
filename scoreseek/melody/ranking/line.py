"""A melody as a row of numbers for each note, which is what alignment compares."""

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.grid import Grid
from scoreseek.melody.model import Melody

Line = NDArray[np.float32]
"""(notes, COLUMNS)."""

PITCH, LEVEL, BAR = range(3)
COLUMNS = 3


def line_of(melody: Melody) -> Line:
    grid = Grid.of(melody)
    rows = [
        (note.pitch, grid.level_at(onset), grid.bar_at(onset))
        for note, onset in zip(melody.notes, grid.onsets, strict=True)
    ]
    return np.array(rows, dtype=np.float32)
