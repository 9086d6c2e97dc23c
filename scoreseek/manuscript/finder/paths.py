"""The best smooth path through a table of gains."""

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.manuscript.finder.evidence import Floats

_STEEPEST = 3  # rows a cell
_TURN = 0.06  # the cost of changing slope by one row a cell
_CLIMB = 0.03  # and of each row moved


@kernel()
def best_path(gains: Floats, most_loss: float) -> NDArray[np.intp]:
    """Rows from the middle one, for each cell of (cells, rows) up to where the path's total peaks.

    The path starts level. The search ends when the total has fallen by `most_loss`, or when the path leaves
    the table, beyond which it could only go on by hopping to the next staff line.
    """
    count, height = gains.shape
    slopes = 2 * _STEEPEST + 1
    totals = np.full((count, height, slopes), -1e9, np.float32)
    came_by = np.zeros((count, height, slopes), np.int8)
    totals[0, height // 2, _STEEPEST] = 0
    best, end = 0.0, (0, height // 2, _STEEPEST)
    for cell in range(1, count):
        top, leader = -1e9, end
        for row in range(height):
            for slope in range(max(0, row + _STEEPEST + 1 - height), min(slopes, row + _STEEPEST + 1)):
                total, move = -1e9, slope - _STEEPEST
                for before in range(max(0, slope - 1), min(slopes, slope + 2)):
                    candidate = totals[cell - 1, row - move, before] - _TURN * abs(slope - before)
                    if candidate > total:
                        total, came_by[cell, row, slope] = candidate, before
                total += gains[cell, row] - _CLIMB * abs(move)
                totals[cell, row, slope] = total
                if total > top:
                    top, leader = total, (cell, row, slope)
        if top > best:
            best, end = top, leader
        if top < best - most_loss or not 2 < leader[1] < height - 3:
            break
    last, row, slope = end
    path = np.empty(last + 1, np.intp)
    for cell in range(last, -1, -1):
        path[cell] = row - height // 2
        row, slope = row - (slope - _STEEPEST), came_by[cell, row, slope]
    return path
