"""The page at every scale, and how much each pixel looks like part of a ruled line.

A *vote* is that likeness. A *band* is a stretch of page straightened along a staff, and a *cell* is a slice
of a band about one staff space wide.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.manuscript.staff import Image

Floats = NDArray[np.floating]

ROWS = 12  # rows of a band in one staff space
SAMPLES = 6  # columns of a band in one cell
FINEST = 8  # a level serves the staves whose lines are from this to twice this many of its rows apart
FAINT = 3  # grey levels: the least contrast that earns a whole vote
_REACH = 3  # rows from the middle of a line to the paper beside it


class Pyramid:
    """Grey copies of a page, dark on light.

    A pixel of `levels[s]` is `s` page pixels high and `2 * s` wide.
    """

    def __init__(self, page: Image) -> None:
        grey = page if page.ndim == 2 else cv2.extractChannel(page, 1)  # red lines are darkest in green
        self.height, self.width = grey.shape
        if min(grey.shape) < FINEST:
            grey = np.zeros((FINEST, FINEST), np.uint8)  # too small to hold a staff, or to shrink
        self.ink_depth, negative = _ink(grey)
        if negative:
            grey = 255 - grey
        # Also used as the grey beyond the edges, since a tight crop may touch a line.
        self.paper = float(np.percentile(grey[::5, ::5], 70))
        self.levels: dict[float, Image] = {1: _shrink(grey, 2, 1)}
        if grey.size < 4e6 and len(grey) < 16_000:  # lines under 8 pixels apart come only in small images
            self.levels[0.5] = cv2.resize(grey, None, fx=1, fy=2)
        scale = 1
        while min(self.levels[scale].shape) >= 4 * FINEST:
            self.levels[2 * scale] = _shrink(self.levels[scale], 2, 2)
            scale *= 2

    def sample(self, x: Floats, y: Floats, spacing: float) -> Image:
        """The page at points (x, y), from the level that suits lines `spacing` page pixels apart."""
        scale = max((s for s in self.levels if s * FINEST * 1.25 <= spacing), default=min(self.levels))
        columns, rows = np.empty((2, *y.shape), np.float32)
        columns[:] = (x / (2 * scale) - 0.5).astype(np.float32)
        np.subtract(y / scale, 0.5, out=rows)
        return cv2.remap(self.levels[scale], columns, rows, cv2.INTER_LINEAR, borderValue=self.paper)


def ridges(grey: Image, paper: float) -> NDArray[np.int16]:
    """Grey levels by which each pixel is darker than the paper above and below it; negative if lighter.

    A ruled line has like paper on its two sides and is even along its length. The tops of letters and the
    hatching of ornaments are not, so a ridge counts only as far as it exceeds those two differences.
    """
    return _ridges(cv2.copyMakeBorder(grey, _REACH, _REACH, 1, 1, cv2.BORDER_CONSTANT, value=paper))


def votes(ridges: NDArray[np.int16], contrast: int) -> Floats:
    """From -1 to 1 for each row of each cell. A ridge of `contrast` counts as much as the blackest one."""
    return cell_sums(ridges, -contrast, contrast) / np.float32(SAMPLES * contrast)


@kernel()
def cell_sums(values: NDArray[np.int16], least: int, most: int) -> Floats:
    """Sums of each `SAMPLES` columns, with every value held between the limits."""
    sums, held = np.empty((len(values), values.shape[1] // SAMPLES), np.float32), np.empty_like(values[0])
    for row in range(len(values)):
        for column in range(len(held)):
            held[column] = min(max(values[row, column], np.int16(least)), np.int16(most))
        for cell in range(sums.shape[1]):
            total = np.int16(0)
            for sample in range(SAMPLES):
                total = np.int16(total + held[cell * SAMPLES + sample])
            sums[row, cell] = total
    return sums


@kernel()
def _ridges(padded: Image) -> NDArray[np.int16]:
    """Every value is narrowed, so that the compiler works on many pixels at once."""
    result = np.empty((len(padded) - 2 * _REACH, padded.shape[1] - 2), np.int16)
    for row in range(len(result)):
        above, level, below = padded[row], padded[row + _REACH], padded[row + 2 * _REACH]
        for column in range(result.shape[1]):
            up, down, grey = np.int16(above[column + 1]), np.int16(below[column + 1]), level[column + 1]
            along = np.int16(np.int16(level[column + 2]) - level[column])
            unevenness = max(abs(np.int16(up - down)), abs(along))
            darker = max(np.int16(min(up, down) - grey - unevenness), np.int16(0))
            result[row, column] = darker - max(np.int16(grey - max(up, down) - unevenness), np.int16(0))
    return result


def _ink(grey: Image) -> tuple[float, bool]:
    """Grey levels by which the boldest ink stands out from the paper, and whether it is the lighter.

    Ink covers less of the page than paper, so the large differences from the local median are ink.
    """
    step = max(1, round(np.sqrt(grey.size) / 200))
    thinned = np.ascontiguousarray(grey[::step, ::step])
    paper = cv2.medianBlur(thinned, 15)
    darker, lighter = cv2.subtract(paper, thinned), cv2.subtract(thinned, paper)
    negative = cv2.norm(lighter) > 1.2 * cv2.norm(darker)
    return float(np.percentile(lighter if negative else darker, 99.5)), negative


def _shrink(image: NDArray, across: int, down: int) -> NDArray:
    height, width = image.shape[0] // down, image.shape[1] // across
    return cv2.resize(image[: height * down, : width * across], (width, height), interpolation=cv2.INTER_AREA)
