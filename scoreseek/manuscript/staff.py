"""A staff on a page, and the straightened strip that recognisers read.

Page coordinates are pixels of the upright page image. Strip coordinates are pixels of the strip, where
lines are level and `SPACING` apart. In both, pixel (i, j) covers [i, i + 1) × [j, j + 1).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

SPACING = 8
STRIP_HEIGHT = 80
BOTTOM_LINE = 56  # the same row for four and five lines, so that a position is always the same row
MARGIN = 24  # columns kept before and after the lines: clefs and custodes often stand outside them

Image = NDArray[np.uint8]
Box = tuple[int, int, int, int]


def grey(page: Image) -> Image:
    """A grey or RGB page as recognisers see it."""
    return page if page.ndim == 2 else cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)


def unzoomed(strip: Image, stretch: float = 1, zoom: int = 1) -> Image:
    """A strip of any zoom brought to `zoom`, with `stretch` times its proper number of columns."""
    size = max(round(strip.shape[1] * STRIP_HEIGHT // len(strip) * stretch), 1) * zoom, STRIP_HEIGHT * zoom
    shrinks = len(strip) > size[1]
    return cv2.resize(strip, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _positive(strip: Image) -> Image:
    """Dark ink on light paper, also from negative microfilm: ink is what pulls the mean off the median."""
    zoom = len(strip) // STRIP_HEIGHT
    staff = strip[round(row_of(7)) * zoom : (BOTTOM_LINE + 2) * zoom : zoom, ::zoom]
    return 255 - strip if staff.mean() > np.median(staff) + 1 else strip


def resized(page: Image, width: int, height: int) -> Image:
    same = page.shape[:2] == (height, width)
    return page if same else cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)


def row_of(step: float) -> float:
    """The strip row of a line or space."""
    return BOTTOM_LINE - step * SPACING / 2


@dataclass(frozen=True)
class Staff:
    """`path` holds (x, y, line spacing) in page pixels, left to right along the bottom line."""

    path: tuple[tuple[float, float, float], ...]
    lines: int = 5
    written: bool = True

    @cached_property
    def _knots(self) -> NDArray[np.float64]:
        """Rows of strip column, x, y and spacing, continued straight through the margins."""
        path = np.array(self.path, dtype=float)
        lengths = np.hypot(*np.diff(path[:, :2], axis=0).T) / ((path[1:, 2] + path[:-1, 2]) / 2) * SPACING
        columns = MARGIN + np.concatenate([[0], np.cumsum(lengths)])
        per_column = np.append((path[-1, :2] - path[0, :2]) / lengths.sum(), 0)
        extended = np.vstack([path[0] - MARGIN * per_column, path, path[-1] + MARGIN * per_column])
        return np.vstack([np.concatenate([[0], columns, [columns[-1] + MARGIN]]), extended.T])

    @property
    def width(self) -> int:
        """Columns in the strip."""
        return round(self._knots[0, -1])

    @cached_property
    def spacing(self) -> float:
        return float(np.median(self._knots[3]))

    @cached_property
    def box(self) -> Box:
        """The page box around the staff's lines."""
        columns = self._knots[0, 1:-1, None]
        return _bounds(*self.to_page(columns, [BOTTOM_LINE, row_of(2 * (self.lines - 1))]))

    def region(self, left: float, right: float, top: float = 0, bottom: float = STRIP_HEIGHT) -> Box:
        """The page box around a rectangle of the strip."""
        return _bounds(*self.to_page(np.linspace(left, right, 8)[:, None], [top, bottom]))

    def to_page(self, columns: ArrayLike, rows: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Page x and y of strip points; the arguments broadcast."""
        knots, columns = self._knots, np.asarray(columns, dtype=float)
        x, y, spacing = (np.interp(columns, knots[0], values) for values in knots[1:])
        # One direction for the whole staff: local slopes are noisy and would bend the stems.
        dx, dy = knots[1:3, -1] - knots[1:3, 0]
        below = (np.asarray(rows, dtype=float) - BOTTOM_LINE) * (spacing / SPACING / np.hypot(dx, dy))
        return x - below * dy, y + below * dx

    def to_strip(self, x: float, y: float) -> tuple[float, float]:
        """The column and row of a page point. A point beyond either end gets that end's column."""
        knots = self._knots
        chord = knots[1:3, -1] - knots[1:3, 0]
        dx, dy = chord / np.hypot(*chord)
        column = np.interp(x * dx + y * dy, knots[1] * dx + knots[2] * dy, knots[0])
        line_x, line_y, spacing = (np.interp(column, knots[0], values) for values in knots[1:])
        return float(column), float(BOTTOM_LINE + ((y - line_y) * dx - (x - line_x) * dy) * SPACING / spacing)

    def upside_down(self) -> "Staff":
        """The same lines, taken from right to left along the top one, so that its strip is turned by half."""
        x, y = self.to_page(self._knots[0, 1:-1], row_of(2 * (self.lines - 1)))
        path = zip(x.tolist(), y.tolist(), (spacing for _, _, spacing in self.path), strict=True)
        return replace(self, path=tuple(path)[::-1])

    def distance(self, x: float, y: float) -> float:
        """From a page point to the middle line, in staff spaces."""
        middle_x, middle_y = self.to_page(self.to_strip(x, y)[0], row_of(self.lines - 1))
        return float(np.hypot(x - middle_x, y - middle_y)) / self.spacing

    def shifted(self, dx: float, dy: float) -> "Staff":
        return replace(self, path=tuple((x + dx, y + dy, spacing) for x, y, spacing in self.path))

    def with_end_at(self, end: int, x: float, y: float) -> "Staff":
        """With the start (0) or the end (-1) of the bottom line at a page point."""
        column, room = self.to_strip(x, y)[0], 2 * SPACING
        if end == 0:
            rest = [point for point in self.path[1:] if self.to_strip(*point[:2])[0] > column + room]
            return replace(self, path=((x, y, rest[0][2]), *rest)) if rest else self
        rest = [point for point in self.path[:-1] if self.to_strip(*point[:2])[0] < column - room]
        return replace(self, path=(*rest, (x, y, rest[-1][2]))) if rest else self

    def to_read(self, page: Image) -> Image:
        """The strip for a recogniser, from a grey page: at zoom 2 if the page has the detail for that."""
        return _positive(self.strip(page, 2 if self.spacing >= 1.5 * SPACING else 1))

    def strip(self, page: Image, zoom: float = 1) -> Image:
        """The staff cut from a grey or colour page: (STRIP_HEIGHT, width) pixels, times `zoom`."""
        columns = (np.arange(round(self.width * zoom)) + 0.5) / zoom
        rows = (np.arange(round(STRIP_HEIGHT * zoom)) + 0.5) / zoom
        x, y = self.to_page(columns[None, :], rows[:, None])
        x0, y0, x1, y1 = self.region(0, self.width)
        x0, y0 = np.clip([x0 - 2, min(y0, y.min()) - 2], 0, [page.shape[1] - 1, page.shape[0] - 1]).astype(
            int
        )
        crop = page[y0 : max(y1, int(y.max()), y0) + 3, x0 : max(x1, x0) + 3]
        x, y = x - x0, y - y0
        shrink = SPACING * zoom / self.spacing
        if shrink < 0.8:  # sampling alone would skip the thin lines of a large scan
            size = np.maximum(1, np.round(np.array(crop.shape[1::-1]) * shrink)).astype(int)
            x, y = x * size[0] / crop.shape[1], y * size[1] / crop.shape[0]
            crop = cv2.resize(crop, tuple(size), interpolation=cv2.INTER_AREA)
        maps = (x - 0.5).astype(np.float32), (y - 0.5).astype(np.float32)
        return cv2.remap(crop, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _bounds(x: NDArray[np.float64], y: NDArray[np.float64]) -> Box:
    return round(x.min()), round(y.min()), round(x.max()), round(y.max())
