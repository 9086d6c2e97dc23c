"""Following a staff from a seed to the ends of its lines."""

from dataclasses import replace
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import FAINT, ROWS, Floats, Pyramid
from scoreseek.manuscript.finder.paths import best_path
from scoreseek.manuscript.finder.seeds import Seed
from scoreseek.manuscript.finder.track import MIDDLE, Track

SHORTEST = 5  # cells
_AHEAD = 56  # cells searched in one round
_ROUNDS = 30
_DRIFT = 3 * ROWS // 2


def sprout(pyramid: Pyramid, seed: Seed) -> Track:
    """A few cells of staff around a seed."""
    along = np.arange(-3, 4) * seed.spacing
    y = seed.y + along * seed.slope
    return fit_lines(
        snap(Track(pyramid, seed.x + along, y, np.full(len(y), seed.spacing), np.arange(4) - 1.5))
    )


def follow(start: Track) -> Track:
    """As far as the lines run clearly."""
    track = start
    for _ in range(_ROUNDS):
        track = replace(track, contrast=max(FAINT, round(0.4 * track.depth)))
        grown, finished = grow(track, 0, track.pyramid.width, toll=0.15, patience=0.4)
        track = fit_lines(snap(grown))
        if finished and len(track.offsets) == len(grown.offsets):
            break
    return track


def reach(track: Track, left: float, right: float) -> Track:
    """Continued towards two page columns on the faintest of lines, but only as far as there is writing."""
    if left > track.x[0] - 1.5 * track.step and right < track.x[-1] + 1.5 * track.step:
        return track
    grown = replace(track, contrast=max(FAINT, round(0.2 * track.depth)))
    for _ in range(_ROUNDS):
        grown, finished = grow(grown, left, right, toll=0.1, patience=1.5)
        if finished:
            break
    marked = grown.marked(track.ink).reshape(len(grown), -1).any(axis=1)
    needed = np.append(grown.x[marked], track.x[[0, -1]])
    return snap(replace(grown, contrast=track.contrast).spanning(needed.min(), needed.max()))


def unbroken(track: Track) -> list[Track]:
    """The stretches of a track between gaps in its lines."""
    gaps = [(start, stop) for start, stop in runs(track.ruled < 0.5 * track.clarity) if stop - start >= 3]
    edges = np.concatenate([[0], np.ravel(gaps), [len(track)]]).astype(int).reshape(-1, 2)
    return [track.part(start, stop) for start, stop in edges if stop - start >= SHORTEST]


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Rows of start and stop."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def grow(track: Track, left: float, right: float, toll: float, patience: float) -> tuple[Track, bool]:
    """Continued towards two page columns while the votes outweigh `toll`, and whether that is the end.

    It may not be if the lines curved away from the direction in which the search looked.
    """
    x = track.x[[0, -1]]
    ahead = x + np.array([-_AHEAD, _AHEAD]) * track.step
    wide = track.spanning(np.clip(left, ahead[0], x[0]), np.clip(right, x[1], ahead[1]))
    first, last = np.round((x - wide.x[0]) / wide.step).astype(int) + [
        1,
        -1,
    ]  # the end cells are the least sure
    gains = _comb(wide) - np.float32(toll)
    before, after = best_path(gains[first::-1].copy(), patience)[:0:-1], best_path(gains[last:], patience)[1:]
    rows = np.concatenate([before, np.zeros(last - first + 1), after])
    part = wide.part(first - len(before), last + 1 + len(after))
    if len(part) < SHORTEST:
        return track, True
    finished = all(
        len(side) < 4 or (len(side) < _AHEAD - 3 and np.abs(side).max() < 0.7 * ROWS)
        for side in (before, after)
    )
    return replace(part, y=part.y + smooth(rows / ROWS, np.ones(len(rows)), 1.5) * part.spacing), finished


def _comb(track: Track) -> Floats:
    """(cells, rows): the mean vote of the lines if the staff were moved up or down by as much as `_DRIFT`."""
    lenient = (cv2.dilate(track.votes, np.ones((3, 1), np.uint8)) + track.votes) / 2
    lines = lenient[track.rows[:, None] + np.arange(-_DRIFT, _DRIFT + 1)]
    # Without the best line, which alone could be a frame or the feet of a row of text.
    return np.ascontiguousarray((lines.sum(axis=0) - lines.max(axis=0)).T) / np.float32(len(lines) - 1)


def smooth(values: Floats, weights: Floats, sigma: float) -> Floats:
    """Straight lines fitted under a sliding Gaussian window, which keep the slope at the ends."""
    at = np.arange(len(values))
    terms = weights * np.array([at**0, at, at**2, values, values * at])
    total, x, xx, y, xy = cv2.GaussianBlur(
        terms, (int(3 * sigma) * 2 + 1, 1), sigma, borderType=cv2.BORDER_CONSTANT
    )
    return y / total + (xy * total - x * y) / (xx * total - x * x) * (at - x / total)


def snap(track: Track) -> Track:
    """Moved and stretched onto the nearest lines, to a fraction of a pixel."""
    near = np.arange(-4, 5)
    around = np.maximum(track.votes[track.rows[:, None] + near], 0) ** 2  # (lines, near, cells)
    centres = (around * near[:, None]).sum(axis=1) / (around.sum(axis=1) + 1e-3)
    lever = track.offsets[:, None]
    errors = (centres + track.rows[:, None] - MIDDLE) / ROWS - lever
    weights = around.max(axis=1) + 0.02
    shift = (weights * errors).sum(axis=0) / weights.sum(axis=0)
    leverage = (weights * lever**2).sum(axis=0)
    stretch = (weights * (errors - shift) * lever).sum(axis=0) / leverage
    y = smooth(track.y + shift * track.spacing, weights.sum(axis=0), 2)
    spacing = smooth(track.spacing * (1 + stretch), leverage, 6)
    return replace(track, y=y, spacing=spacing.clip(0.5 * track.size, 2 * track.size))


def fit_lines(track: Track, bar: float = 0.35) -> Track:
    """With the run of lines that shows best. A line counts if it has `bar` of the others' votes."""
    profile = np.convolve(track.profile, [0.2, 0.6, 0.2], "same")
    expected = np.concatenate([[track.rows[0] - ROWS], track.rows, [track.rows[-1] + ROWS]])
    nearby = expected[:, None] + np.arange(-4, 5)
    around = np.maximum(profile[nearby], 1e-3)
    peaks = around.max(axis=1)
    weights = np.maximum(around - peaks[:, None] / 2, 0)
    roughness = track.roughness[expected + around.argmax(axis=1) - 4] + 1
    strength = peaks * np.minimum(1.7 * median(roughness[1:-1]) / roughness, 1)  # the lyrics are not a line
    level = bar * median(strength[1:-1])
    trust = np.minimum(strength / level, 1)
    offsets = (
        expected + trust * ((weights * nearby).sum(axis=1) / weights.sum(axis=1) - expected) - MIDDLE
    ) / ROWS
    choices = [slice(first, first + count) for count in (4, 5) for first in range(len(expected) - count + 1)]
    offsets = offsets[max(choices, key=lambda run: np.log(strength[run] / level).sum())]
    even = np.arange(len(offsets)) - (len(offsets) - 1) / 2
    middle, stretch = offsets.mean(), offsets @ even / (even @ even)
    uneven = ((offsets - middle) / stretch - even).clip(-0.2, 0.2)
    return replace(
        track, y=track.y + middle * track.spacing, spacing=track.spacing * stretch, offsets=even + uneven
    )
