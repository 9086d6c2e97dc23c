"""How the staves of a page stand to each other: columns, margins and reading order."""

from collections.abc import Sequence

import numpy as np

from scoreseek.manuscript.finder.track import Track

_ROW = 3  # staves nearer in height than this many spaces are in one row


class Layout:
    """The ends and heights of some tracks, on the page turned level."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        x, y = np.array([(track.x[[0, -1]], track.y[[0, -1]]) for track in tracks]).transpose(1, 0, 2)
        slope = np.median([track.slope for track in tracks])
        self._lean = slope * y
        self._left, self._right = (x + self._lean).T
        self._height = (y - slope * x).mean(axis=1)
        self._space = float(np.median([track.size for track in tracks]))
        self._same_row = np.abs(self._height[:, None] - self._height) < _ROW * self._space

    def gutter_between(self, first: int, second: int) -> bool:
        """Whether two staves, the first left of the second, are in different columns."""
        start, stop = self._right[first] + self._space, self._left[second] - self._space
        for x in np.linspace(start, stop, 5) if stop > start else ():
            top, bottom, rows = self._channel(x, self._height[first])
            whole_page = np.isinf(top) and np.isinf(bottom)
            if top < self._height[second] < bottom and rows >= (2 if whole_page else 3):
                return True
            if whole_page and stop - start > 8 * self._space and not self._same_row[first, second]:
                return True
        return False

    def margins(self, index: int) -> tuple[float, float]:
        """The page columns to which a staff may run: as far as its neighbours, short of any in its row."""
        left, right, space = self._left, self._right, self._space
        shared = np.minimum(right, right[index]) - np.maximum(left, left[index])
        column = np.flatnonzero((shared > 2 * space) & ~self._same_row[index])
        near = column[np.argsort(np.abs(self._height[column] - self._height[index]))[:4]]
        start, stop = -np.inf, np.inf
        if len(near):
            middling = (len(near) - 1) // 2
            start, stop = np.sort(left[near])[middling], np.sort(right[near])[-1 - middling]
        row = self._same_row[index]
        start = (right[row & (left < left[index])] + 3 * space).max(initial=start)
        stop = (left[row & (right > right[index])] - 3 * space).min(initial=stop)
        return start - self._lean[index, 0], stop - self._lean[index, 1]

    def reading_order(self) -> list[int]:
        """Down each column, and the columns from left to right."""
        beside = self._right[:, None] < self._left + self._space
        before = ~beside & ~beside.T & (self._height[:, None] < self._height)
        for first, second in zip(*np.nonzero(beside), strict=True):
            before[first, second] = self._same_row[first, second] or self.gutter_between(first, second)
        waiting, order = np.argsort(self._height).tolist(), []
        while waiting:
            order.append(waiting.pop(before[np.ix_(waiting, waiting)].sum(axis=0).argmin()))
        return order

    def _channel(self, x: float, height: float) -> tuple[float, float, int]:
        """How far up and down no staff crosses column `x`, and how many rows stand on its emptier side."""
        crossing = self._height[(self._left < x) & (self._right > x)]
        top = crossing[crossing < height].max(initial=-np.inf)
        bottom = crossing[crossing >= height].min(initial=np.inf)
        inside = (self._height > top + 2 * self._space) & (self._height < bottom - 2 * self._space)
        sides = (np.sort(self._height[inside & side]) for side in (self._right <= x, self._left >= x))
        return (
            top,
            bottom,
            min(int(np.sum(np.diff(side, prepend=-np.inf) > _ROW * self._space)) for side in sides),
        )
