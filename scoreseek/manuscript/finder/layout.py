"""How the staves of a page stand to each other: rows, columns and reading order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoreseek.manuscript.finder.evidence import SAMPLES, Floats
from scoreseek.manuscript.finder.tracing import fit_lines, reach, runs, snap
from scoreseek.manuscript.finder.track import Track

_WIDEST_INITIAL = 20  # spaces
_WIDEST_HOLE = 7


class Layout:
    """The ends and heights of some tracks, on the page turned level."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        x, y = (
            np.array([values[[0, -1]] for values in pair])
            for pair in zip(*((t.x, t.y) for t in tracks), strict=True)
        )
        self.slope = np.median(np.diff(y) / np.diff(x))
        self.lean = self.slope * y
        self.left, self.right = (x + self.lean).T
        self.height = (y - self.slope * x).mean(axis=1)
        self.space = float(np.median([track.size for track in tracks]))

    def channel(self, x: float, height: float) -> tuple[float, float, int]:
        """How far up and down no staff crosses column `x`, and how many rows have staves on both sides."""
        crossing = self.height[(self.left < x) & (self.right > x)]
        top, bottom = (
            crossing[crossing < height].max(initial=-np.inf),
            crossing[crossing >= height].min(initial=np.inf),
        )
        inside = (self.height > top + 2 * self.space) & (self.height < bottom - 2 * self.space)
        rows = (np.sort(self.height[inside & side]) for side in (self.right <= x, self.left >= x))
        return (
            top,
            bottom,
            min(int((np.diff(heights, prepend=-np.inf) > 3 * self.space).sum()) for heights in rows),
        )

    def gutter_between(self, first: int, second: int) -> bool:
        """Whether two staves, the first left of the second, are in different columns."""
        start, stop = self.right[first], self.left[second]
        for x in (
            np.linspace(start + self.space, stop - self.space, 5) if stop - start > 2.5 * self.space else ()
        ):
            top, bottom, rows = self.channel(x, self.height[first])
            whole_page = np.isinf(top) and np.isinf(bottom)
            if top < self.height[second] < bottom and rows >= (2 if whole_page else 3):
                return True
        return False

    def neighbours(self, index: int) -> Floats:
        """The two staves above and the two below in the same column."""
        shared = np.minimum(self.right, self.right[index]) - np.maximum(self.left, self.left[index])
        distance = np.abs(self.height - self.height[index])
        column = np.flatnonzero((shared > 2 * self.space) & (distance > 3 * self.space))
        return column[np.argsort(distance[column])[:4]]


def join_rows(pieces: list[Track]) -> list[Track]:
    """Joins the pieces of each staff that an initial, a blot or fading has broken."""
    pieces = sorted(pieces, key=lambda piece: piece.x[0])
    layout = Layout(pieces)
    rows: dict[int, Track] = {}  # by their last piece
    for index, piece in enumerate(pieces):
        before = [last for last, row in rows.items() if _continues(row, piece)]
        last = max(before, key=lambda last: rows[last].x[-1], default=None)
        rows[index] = piece
        if last is not None:
            joined = _joined(rows[last], piece)
            bare = _bare_cells(joined, rows[last].x[-1], piece.x[0])
            if bare < 1.3 or (bare < _WIDEST_HOLE and not layout.gutter_between(last, index)):
                rows[index] = joined
                del rows[last]
    return list(rows.values())


def _bare_cells(track: Track, left: float, right: float) -> float:
    """Between two page columns, the longest stretch with neither lines nor writing."""
    unruled = np.repeat((track.x > left) & (track.x < right) & (track.ruled < 0.3), SAMPLES)
    return np.diff(runs(unruled & ~track.marked(track.ink))).max(initial=0) / SAMPLES


def _continues(first: Track, second: Track) -> bool:
    gap = np.array([first.x[-1], second.x[0]])
    return bool(
        -2 < (gap[1] - gap[0]) / first.size < _WIDEST_INITIAL
        and abs(np.log(first.spacing[-1] / second.spacing[0])) < 0.25
        and np.abs(first.y_at(gap) - second.y_at(gap)).min() < 1.7 * first.size
    )


def _joined(first: Track, second: Track) -> Track:
    """The longer piece says which line is which."""
    main, other = (first, second) if len(first) >= len(second) else (second, first)
    meeting = np.array([second.x[0] if main is first else first.x[-1]])
    apart = (other.y_at(meeting) - main.y_at(meeting))[0] / main.size
    half = (len(main.offsets) - len(other.offsets)) / 2
    moved = replace(other, y=other.y - (round(apart - half) + half) * other.spacing)
    first, second = (main, moved) if main is first else (moved, main)
    keep = first.x < second.x[0]
    known, y, spacing = (
        np.append(a[keep], b)
        for a, b in ((first.x, second.x), (first.y, second.y), (first.spacing, second.spacing))
    )
    x = main.spanning(known[0], known[-1]).x
    return fit_lines(snap(replace(main, x=x, y=np.interp(x, known, y), spacing=np.interp(x, known, spacing))))


def reach_margins(tracks: list[Track]) -> list[Track]:
    """Follows each staff through faded or crowded stretches, as far as its neighbours run."""
    layout = Layout(tracks)
    reached = []
    for index, track in enumerate(tracks):
        near = layout.neighbours(index)
        left, right = layout.left[index] - 12 * layout.space, layout.right[index] + 12 * layout.space
        if len(near):
            rank = (len(near) - 1) // 2
            left, right = np.sort(layout.left[near])[rank], np.sort(layout.right[near])[-1 - rank]
        row = np.abs(layout.height - layout.height[index]) < 3 * layout.space
        left = (
            layout.right[row & (layout.left < layout.left[index])].max(initial=left - 3 * layout.space)
            + 3 * layout.space
        )
        right = (
            layout.left[row & (layout.right > layout.right[index])].min(initial=right + 3 * layout.space)
            - 3 * layout.space
        )
        left, right = (np.array([left, right]) - layout.lean[index]).clip(0, track.pyramid.width)
        reached.append(reach(track, left, right))
    return reached


def reading_order(tracks: list[Track]) -> list[Track]:
    """Down each column, and the columns from left to right."""
    layout = Layout(tracks)
    beside = layout.right[:, None] < layout.left + layout.space
    before = ~beside & ~beside.T & (layout.height[:, None] < layout.height)
    for first, second in zip(*np.nonzero(beside), strict=True):
        same_row = abs(layout.height[first] - layout.height[second]) < 3 * layout.space
        before[first, second] = same_row or layout.gutter_between(first, second)
    waiting, ordered = list(np.argsort(layout.height)), []
    while waiting:
        ordered.append(waiting.pop(int(before[np.ix_(waiting, waiting)].sum(axis=0).argmin())))
    return [tracks[index] for index in ordered]
