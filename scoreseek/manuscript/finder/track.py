"""A staff while it is being traced, and the straightened bands of page around it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import FAINT, ROWS, SAMPLES, Floats, Pyramid, ridges, votes
from scoreseek.manuscript.staff import Image, Staff

_REACH = 4  # spaces that a band shows above and below the middle of its staff
MIDDLE = _REACH * ROWS
_BAND_ROWS = np.arange(-MIDDLE, MIDDLE + 1, dtype=np.float32)[:, None] / ROWS


@dataclass(frozen=True, eq=False)
class Track:
    """The middle of a staff and its vertical line spacing at evenly spaced cells, in page pixels."""

    pyramid: Pyramid
    x: Floats
    y: Floats
    spacing: Floats
    offsets: Floats  # of the lines from the middle, in spaces, top line first
    contrast: int = FAINT  # grey levels that earn a whole vote

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def size(self) -> float:
        """The mean line spacing."""
        return float(self.spacing.sum()) / len(self)  # on so few, `mean` takes several times as long

    @property
    def step(self) -> float:
        return float(self.x[1] - self.x[0])

    @property
    def slope(self) -> float:
        return float((self.y[-1] - self.y[0]) / (self.x[-1] - self.x[0]))

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        """The band rows of the lines."""
        return MIDDLE + np.rint(self.offsets * ROWS).astype(int)

    @cached_property
    def band(self) -> Image:
        """The straightened page: `ROWS` to a space and `SAMPLES` to a cell."""
        x = self.x[0] + ((np.arange(len(self) * SAMPLES) + 0.5) / SAMPLES - 0.5) * self.step
        y, spacing = (np.interp(x, self.x, values).astype(np.float32) for values in (self.y, self.spacing))
        return self.pyramid.sample(x, y + _BAND_ROWS * spacing, self.size)

    @cached_property
    def votes(self) -> Floats:
        """(band rows, cells)"""
        return votes(self._ridges, self.contrast)

    @cached_property
    def profile(self) -> Floats:
        """The mean vote of each band row."""
        return self.votes.sum(axis=1) / len(self)

    @cached_property
    def clarity(self) -> float:
        """The vote of the third best line: a frame has two."""
        return float(np.sort(self.profile[self.rows])[-3])

    @cached_property
    def weakest(self) -> float:
        """The vote of the fourth best line: a fifth may be worn away."""
        return float(np.sort(self.profile[self.rows])[-4])

    @cached_property
    def clutter(self) -> float:
        """The vote of the best line where there should be a space."""
        spaces = (self.profile[upper + 4 : lower - 3] for upper, lower in pairwise(self.rows))
        return float(max(space.max(initial=0) for space in spaces))

    @cached_property
    def depth(self) -> float:
        """Grey levels by which the lines are darker than the paper, where they show."""
        darker = np.sort(self._ridges[self.rows], axis=None)
        return float(max(darker[darker.size * 3 // 4], 0))

    @property
    def darkness(self) -> float:
        """The depth of the lines as a share of that of the page's boldest ink."""
        return self.depth / max(self.pyramid.ink_depth, 1)

    @property
    def brightness(self) -> float:
        """The mean grey level between the lines."""
        return float(self.band[self._spaces].mean())

    @cached_property
    def roughness(self) -> Floats:
        """For each band row, the mean step in grey from one column to the next."""
        steps = cv2.absdiff(self.band[:, 1:], self.band[:, :-1])
        return cv2.reduce(steps, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F)[:, 0]

    @cached_property
    def text_likeness(self) -> float:
        """Near 0 for a staff, where notes roughen lines and spaces alike. Text roughens only its rows."""
        spaces = self._spaces
        darker = max(self.brightness - self.band[self.rows].mean(), 1)
        return float((self.roughness[self.rows].mean() - self.roughness[spaces].mean()) / darker)

    @cached_property
    def ruled(self) -> Floats:
        """The mean vote of the lines in each cell."""
        return self.votes[self.rows + np.arange(-1, 2)[:, None]].max(axis=0).mean(axis=0)

    @cached_property
    def marks(self) -> Floats:
        """For each band column, from 0 to 1: how much darker than paper the darkest mark in a space is."""
        rows = np.concatenate([self._spaces - 2, self._spaces + 2])
        spaces = self.band[rows[:, None] + np.arange(-1, 2)].max(axis=1)  # a mark darkens all three rows
        paper = cv2.morphologyEx(spaces, cv2.MORPH_CLOSE, np.ones((1, 3 * SAMPLES + 1), np.uint8))
        return cv2.subtract(paper, spaces).max(axis=0) / max(float(np.median(paper)), 1)

    @property
    def ink(self) -> float:
        """How dark the writing is, on the scale of `marks`."""
        return float(np.percentile(self.marks, 98))

    def marked(self, ink: float, share: float = 0.5) -> NDArray[np.bool_]:
        """The band columns with marks darker than a share of `ink`. What shows through the leaf is paler."""
        return self.marks > max(share * ink, 0.12)

    @property
    def _spaces(self) -> NDArray[np.intp]:
        """The band rows midway between the lines."""
        return (self.rows[1:] + self.rows[:-1]) // 2

    @cached_property
    def _ridges(self) -> NDArray[np.int16]:
        return ridges(self.band, self.pyramid.paper)

    def part(self, start: int, stop: int) -> "Track":
        if stop - start == len(self):
            return self  # keeps its band
        return replace(self, x=self.x[start:stop], y=self.y[start:stop], spacing=self.spacing[start:stop])

    def spanning(self, left: float, right: float) -> "Track":
        """Cut, or continued straight, to the cells from page column `left` to `right`."""
        first, last = np.round((np.array([left, right]) - self.x[0]) / self.step)
        x = self.x[0] + np.arange(first, last + 1) * self.step
        return replace(self, x=x, y=self.y_at(x), spacing=np.interp(x, self.x, self.spacing))

    def y_at(self, x: Floats) -> Floats:
        """The middle at any page column, continued straight beyond the ends."""
        run = min(len(self) - 1, 7)
        rise = np.where(x < self.x[0], self.y[run] - self.y[0], self.y[-1] - self.y[-1 - run])
        beyond = (x - np.clip(x, self.x[0], self.x[-1])) / self.step
        return np.interp(x, self.x, self.y) + beyond * rise / run

    def covers(self, x: Floats, y: Floats, margin: Floats | float) -> NDArray[np.bool_]:
        """Which points lie on the staff, or up to `margin` spaces above or below it."""
        near = np.abs(y - np.interp(x, self.x, self.y)) < (self.offsets[-1] + margin) * self.size
        return near & (x >= self.x[0] - self.step / 2) & (x <= self.x[-1] + self.step / 2)

    def staff(self, written: bool) -> Staff:
        """As a `Staff`, whose evenly spaced lines are the best fit to the ruled ones."""
        knots = np.linspace(self.x[0] - self.step / 2, self.x[-1] + self.step / 2, len(self) // 2 + 2)
        x = knots.clip(0, self.pyramid.width)
        stretch, bottom = np.polyfit(np.arange(1 - len(self.offsets), 1), self.offsets, 1)
        spacing = np.interp(x, self.x, self.spacing)
        y = self.y_at(x) + bottom * spacing
        upright = np.cos(np.arctan2(y[-1] - y[0], x[-1] - x[0]))
        path = np.column_stack([x, y, spacing * stretch * upright]).round(2)
        return Staff(tuple(dict.fromkeys(map(tuple, path.tolist()))), len(self.offsets), written)
