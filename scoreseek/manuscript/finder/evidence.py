"""The page at every scale, and how much each pixel looks like part of a ruled line.

A *vote* is that likeness. A *band* is a stretch of page straightened along a staff, and a *cell* is a slice
of a band about one staff space wide.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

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


def ridges(grey: Image, paper: float) -> tuple[Image, Image]:
    """Grey levels by which each pixel is darker, and lighter, than the paper both above and below it.

    A ruled line has like paper on its two sides and is even along its length. The tops of letters and the
    hatching of ornaments are not, so darkness counts only as far as it exceeds those two differences.
    """
    padded = cv2.copyMakeBorder(grey, _REACH, _REACH, 1, 1, cv2.BORDER_CONSTANT, value=paper)
    above, below = padded[: -2 * _REACH, 1:-1], padded[2 * _REACH :, 1:-1]
    along = cv2.absdiff(padded[_REACH:-_REACH, 2:], padded[_REACH:-_REACH, :-2])
    unevenness = cv2.max(cv2.absdiff(above, below), along)
    darker = cv2.subtract(cv2.subtract(cv2.min(above, below), grey), unevenness)
    return darker, cv2.subtract(cv2.subtract(grey, cv2.max(above, below)), unevenness)


def votes(sides: tuple[Image, Image], contrast: int) -> Floats:
    """From -1 to 1 for each row of each cell. A ridge of `contrast` counts as much as the blackest one."""
    darker, lighter = (cv2.threshold(side, contrast, 0, cv2.THRESH_TRUNC)[1] for side in sides)
    return cell_sums(cv2.subtract(darker, lighter, dtype=cv2.CV_32F)) / np.float32(SAMPLES * contrast)


def cell_sums(values: NDArray) -> Floats:
    """Sums of each `SAMPLES` columns. A matrix product is several times quicker than `sum` here."""
    whole = values[:, : values.shape[1] // SAMPLES * SAMPLES].astype(np.float32, copy=False)
    return (whole.reshape(-1, SAMPLES) @ np.ones(SAMPLES, np.float32)).reshape(len(values), -1)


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
