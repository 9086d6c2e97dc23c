"""The page at every scale, and how much each pixel looks like part of a ruled line."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.staff import Image

Floats = NDArray[np.floating]

ROWS = 8  # rows of a band in one staff space
SAMPLES = 4  # columns of a band in one cell, which is about a space wide
FINEST = 5.5  # a level serves the staves whose lines are from this to twice this many of its rows apart

_GRAIN = 2.0  # grey levels: a difference of this size casts half a vote
_VOTES = (np.arange(256) / (np.arange(256) + _GRAIN)).astype(np.float32)


class Pyramid:
    """Grey copies of a page, each half the size of the one before. Their pixels are twice as wide as high."""

    def __init__(self, page: Image) -> None:
        grey = page if page.ndim == 2 else cv2.extractChannel(page, 1)  # red lines are darkest in green
        self.height, self.width = grey.shape
        self.levels = [_halve(grey, 2, 1)]
        while self.levels[-1].shape[0] >= 8 * FINEST and self.levels[-1].shape[1] >= 16:
            self.levels.append(_halve(self.levels[-1], 2, 2))

    def sample(self, x: Floats, y: Floats, spacing: float) -> Image:
        """The page at points (x, y), from the level that suits lines `spacing` page pixels apart."""
        level = int(np.clip(np.log2(spacing / FINEST), 0, len(self.levels) - 1))
        columns, rows = np.empty((2, *y.shape), np.float32)
        columns[:], rows[:] = x / 2 ** (level + 1) - 0.5, y / 2**level - 0.5
        return cv2.remap(self.levels[level], columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def votes(grey: Image, reach: int = 3) -> Floats:
    """Near 1 where a pixel is darker than both those `reach` rows above and below, near -1 where lighter.

    The vote hardly grows with contrast, so a faded line counts as much as the black notes on it.
    """
    padded = cv2.copyMakeBorder(grey, reach, reach, 0, 0, cv2.BORDER_REPLICATE)
    above, below = padded[: -2 * reach], padded[2 * reach :]
    darker = cv2.subtract(cv2.min(above, below), grey)
    lighter = cv2.subtract(grey, cv2.max(above, below))
    return cv2.LUT(darker, _VOTES) - cv2.LUT(lighter, _VOTES)


def cells(values: Floats) -> Floats:
    """Means of each `SAMPLES` columns."""
    count = values.shape[1] // SAMPLES
    return cv2.resize(values[:, : count * SAMPLES], (count, len(values)), interpolation=cv2.INTER_AREA)


def _halve(grey: Image, across: int, down: int) -> Image:
    height, width = grey.shape[0] // down, grey.shape[1] // across
    return cv2.resize(grey[: height * down, : width * across], (width, height), interpolation=cv2.INTER_AREA)
