"""Following a staff from a seed to its two ends."""

from dataclasses import dataclass, replace

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import ROWS, SAMPLES, Floats, Pyramid, cells, votes
from scoreseek.manuscript.finder.seeds import Seed
from scoreseek.manuscript.staff import Image


@dataclass(frozen=True)
class Track:
    """The middle of a staff and its vertical line spacing at evenly spaced cells, in page pixels."""

    x: Floats
    y: Floats
    spacing: Floats
    offsets: Floats  # of the lines from the middle, in spaces, top line first

    @property
    def size(self) -> float:
        return float(self.spacing.mean())

    @property
    def step(self) -> float:
        return float(self.x[1] - self.x[0])

    def part(self, start: int, stop: int) -> "Track":
        return Track(self.x[start:stop], self.y[start:stop], self.spacing[start:stop], self.offsets)

    def extended(self, before: int, after: int) -> "Track":
        """Continued straight for some more cells."""
        last, run = len(self.x) - 1, min(len(self.x) - 1, 12)
        at = np.arange(-before, last + after + 1)
        inside = np.clip(at, 0, last)
        slope = np.where(at < 0, self.y[run] - self.y[0], self.y[last] - self.y[last - run]) / run
        y = self.y[inside] + (at - inside) * slope
        return Track(self.x[0] + at * self.step, y, self.spacing[inside], self.offsets)

    def band(self, pyramid: Pyramid, reach: int) -> Image:
        """The straightened page, `reach` spaces above and below the middle, which is row `reach * ROWS`."""
        at = (np.arange(len(self.x) * SAMPLES) + 0.5) / SAMPLES - 0.5
        knots = np.arange(len(self.x))
        y, spacing = (np.interp(at, knots, values).astype(np.float32) for values in (self.y, self.spacing))
        rows = np.arange(-reach * ROWS, reach * ROWS + 1, dtype=np.float32)[:, None] / ROWS
        return pyramid.sample(self.x[0] + at * self.step, y + rows * spacing, self.size)

    def rows(self, reach: int) -> NDArray[np.intp]:
        """The band rows of the lines."""
        return np.round((self.offsets + reach) * ROWS).astype(int)


def follow(pyramid: Pyramid, seed: Seed) -> Track:
    along = np.arange(-3, 4) * seed.spacing
    y = seed.y - 1.5 * seed.spacing + along * seed.slope
    track = Track(seed.x + along, y, np.full(len(y), seed.spacing), np.arange(4) - 1.5)
    for _ in range(2):
        track = snap(pyramid, grow(pyramid, track, seed.x))
        track = count_lines(pyramid, track)
    return snap(pyramid, snap(pyramid, track))


def grow(pyramid: Pyramid, track: Track, anchor: float) -> Track:
    reach = 7
    before, after = int(track.x[0] / track.step), int((pyramid.width - track.x[-1]) / track.step)
    wide = track.extended(max(before, 0), max(after, 0))
    evidence = cells(votes(wide.band(pyramid, reach)))
    scores = np.ascontiguousarray(comb(evidence, track.offsets).T)
    start = int(np.clip(np.searchsorted(wide.x, anchor), 2, len(wide.x) - 3))
    gains = scores - np.float32(0.2)
    left = _best_path(gains[start::-1].copy(), reach * ROWS)
    right = _best_path(gains[start:], reach * ROWS)
    rows = np.concatenate([left[:0:-1], right])
    part = wide.part(start - len(left) + 1, start + len(right))
    return replace(part, y=smooth(part.y + (rows / ROWS - reach) * part.spacing, np.ones(len(rows)), 2))


def comb(evidence: Floats, offsets: Floats) -> Floats:
    """The mean evidence on the lines of a staff whose middle is at each row."""
    rows = np.round(offsets * ROWS).astype(int)
    half = np.abs(rows).max()
    kernel = np.zeros((2 * half + 1, 1), np.float32)
    kernel[rows + half] = 1 / len(rows)
    return cv2.filter2D(
        cv2.blur(evidence, (1, 2), anchor=(0, 0)) / 2 + cv2.blur(evidence, (1, 2), anchor=(0, 1)) / 2,
        -1,
        kernel,
        borderType=cv2.BORDER_CONSTANT,
    )


@numba.njit(cache=True, nogil=True)
def _best_path(gains: Floats, row: int) -> NDArray[np.intp]:
    count, height = gains.shape
    totals = np.full((count, height), -1e9, np.float32)
    moves = np.zeros((count, height), np.int8)
    totals[0, row] = 0
    best, end, last = -1e9, 0, row
    for cell in range(1, count):
        top = -1e9
        for y in range(1, height - 1):
            total, move = totals[cell - 1, y], 0
            for step in (-1, 1):
                if totals[cell - 1, y + step] - 0.15 > total:
                    total, move = totals[cell - 1, y + step] - 0.15, step
            total += gains[cell, y]
            totals[cell, y], moves[cell, y] = total, move
            top = max(top, total)
            if total > best and cell >= 2:
                best, end, last = total, cell, y
        if top < best - 0.7:
            break
    path = np.empty(end + 1, np.intp)
    for cell in range(end, -1, -1):
        path[cell] = last
        last += moves[cell, last]
    return path


def smooth(values: Floats, weights: Floats, sigma: float) -> Floats:
    """Local straight-line fits under a Gaussian window, which keep the slope at the ends."""
    at = np.arange(-int(3 * sigma), int(3 * sigma) + 1)
    window = np.exp(-0.5 * (at / sigma) ** 2)

    def moment(series: Floats, power: int) -> Floats:
        return np.convolve(series, window * at**power)[at[-1] : -at[-1]]

    s0, s1, s2 = (moment(weights, power) for power in range(3))
    t0, t1 = (moment(weights * values, power) for power in range(2))
    return (s2 * t0 - s1 * t1) / (s0 * s2 - s1 * s1)


def snap(pyramid: Pyramid, track: Track) -> Track:
    """Moved and stretched onto the nearest lines, to a fraction of a pixel."""
    reach, near = 3, np.arange(-3, 4)
    evidence = np.maximum(cells(votes(track.band(pyramid, reach))), 0) ** 2
    rows = track.rows(reach)
    around = evidence[rows[:, None] + near]  # (lines, near, cells)
    mass = around.sum(axis=1) + 1e-3
    errors = ((around * near[:, None]).sum(axis=1) / mass + rows[:, None]) / ROWS - reach
    errors -= track.offsets[:, None]
    weights = around.max(axis=1) + 1e-3
    lever = track.offsets[:, None]
    shift = (weights * errors).sum(axis=0) / weights.sum(axis=0)
    leverage = (weights * lever**2).sum(axis=0)
    stretch = (weights * (errors - shift) * lever).sum(axis=0) / leverage
    y = smooth(track.y + shift * track.spacing, weights.sum(axis=0), 2.5)
    return replace(track, y=y, spacing=smooth(track.spacing * (1 + stretch), leverage, 8))


def count_lines(pyramid: Pyramid, track: Track) -> Track:
    reach = 5
    profile = votes(track.band(pyramid, reach)).mean(axis=1)
    profile = np.convolve(profile, [0.25, 0.5, 0.25], "same")
    rows = np.round((track.offsets[0] + reach + np.arange(-2, len(track.offsets) + 2)) * ROWS).astype(int)
    strength = profile[rows[:, None] + np.arange(-1, 2)].max(axis=1)
    level = 0.5 * np.median(strength[2:-2])
    _, count, first = max(
        ((strength[first : first + count] - level).sum(), count, first)
        for count in (4, 5)
        for first in range(len(rows) - count + 1)
    )
    middle = track.offsets[0] - 2 + first + (count - 1) / 2
    return replace(track, y=track.y + middle * track.spacing, offsets=np.arange(count) - (count - 1) / 2)
