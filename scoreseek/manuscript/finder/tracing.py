"""Following a staff from a seed to the ends of its lines."""

from dataclasses import replace

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import FAINT, ROWS, Floats, Pyramid, ridges
from scoreseek.manuscript.finder.seeds import Seed
from scoreseek.manuscript.finder.track import MIDDLE, Track

_BEND = 0.08  # votes that a path pays to move by one row


def sprout(pyramid: Pyramid, seed: Seed) -> Track:
    along = np.arange(-3, 4) * seed.spacing
    y = seed.y + along * seed.slope
    return snap(Track(pyramid, seed.x + along, y, np.full(len(y), seed.spacing), np.arange(4) - 1.5))


def follow(track: Track) -> Track:
    """As far as the lines run unbroken."""
    anchor = track.x[len(track) // 2]
    for attempt in range(6):
        length = len(track)
        wide = replace(track, contrast=max(FAINT, round(0.4 * track.depth))).spanning(
            max(0, track.x[0] - 40 * track.step), min(track.pyramid.width, track.x[-1] + 40 * track.step)
        )
        track = fit_lines(snap(grow(wide, anchor, anchor, toll=0.22, patience=0.5)))
        if attempt and len(track) < length + 8 or len(track) < 6:
            break
    return track


def grow(wide: Track, left: float, right: float, toll: float, patience: float) -> Track:
    """The stretch from page column `left` to `right`, continued each way while the votes outweigh `toll`."""
    gains = np.ascontiguousarray(comb(wide).T) - np.float32(toll)
    first, last = (
        np.round((np.array([left, right]) - wide.x[0]) / wide.step).astype(int).clip(0, len(wide) - 1)
    )
    before = _best_path(gains[first::-1].copy(), patience)[:0:-1]
    after = _best_path(gains[last:], patience)[1:]
    rows = np.concatenate([before, np.full(last - first + 1, MIDDLE), after])
    if len(rows) < 3:
        return wide.part(max(first - 1, 0), first + 2)
    part = wide.part(first - len(before), last + 1 + len(after))
    return replace(part, y=part.y + smooth((rows - MIDDLE) / ROWS, np.ones(len(rows)), 1.5) * part.spacing)


def comb(track: Track) -> Floats:
    """The mean vote on the lines, if the middle of the staff were at each band row."""
    half = np.abs(track.rows - MIDDLE).max()
    teeth = np.zeros((2 * half + 1, 1), np.float32)
    teeth[track.rows - MIDDLE + half] = 1 / len(track.rows)
    lenient = (cv2.dilate(track.votes, np.ones((3, 1), np.uint8)) + track.votes) / 2
    return cv2.filter2D(lenient, -1, teeth, borderType=cv2.BORDER_CONSTANT)


@numba.njit(cache=True, nogil=True)
def _best_path(gains: Floats, patience: float) -> NDArray[np.intp]:
    """Viterbi from the middle of the first cell, to wherever the total peaks before it falls by `patience`."""
    count, height = gains.shape
    totals = np.full((count, height), -1e9, np.float32)
    moves = np.zeros((count, height), np.int8)
    totals[0, MIDDLE] = 0
    best, end, row = 0.0, 0, MIDDLE
    for cell in range(1, count):
        top = -1e9
        for y in range(1, height - 1):
            total, move = totals[cell - 1, y], 0
            for step in (-1, 1):
                if totals[cell - 1, y + step] - _BEND > total:
                    total, move = totals[cell - 1, y + step] - _BEND, step
            total += gains[cell, y]
            totals[cell, y], moves[cell, y] = total, move
            top = max(top, total)
            if total > best:
                best, end, row = total, cell, y
        if top < best - patience:
            break
    path = np.empty(end + 1, np.intp)
    for cell in range(end, -1, -1):
        path[cell] = row
        row += moves[cell, row]
    return path


def smooth(values: Floats, weights: Floats, sigma: float) -> Floats:
    """Straight lines fitted under a sliding Gaussian window, which keep the slope at the ends."""
    at = np.arange(-int(3 * sigma), int(3 * sigma) + 1)
    window = np.exp(-0.5 * (at / sigma) ** 2)

    def moment(series: Floats, power: int) -> Floats:
        return np.convolve(series, window * at**power)[at[-1] : -at[-1]]

    s0, s1, s2 = (moment(weights, power) for power in range(3))
    t0, t1 = (moment(weights * values, power) for power in range(2))
    return (s2 * t0 - s1 * t1) / (s0 * s2 - s1 * s1)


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
    return replace(track, y=y, spacing=smooth(track.spacing * (1 + stretch), leverage, 6))


def fit_lines(track: Track, counts: tuple[int, ...] = (4, 5), bar: float = 0.35) -> Track:
    """With the run of lines that shows best. A line counts if it has `bar` of the others' votes."""
    profile = np.convolve(track.profile, [0.2, 0.6, 0.2], "same")
    outside = np.array([ROWS, 2 * ROWS])
    expected = np.concatenate([track.rows[0] - outside[::-1], track.rows, track.rows[-1] + outside])
    nearby = (expected[:, None] + np.arange(-4, 5)).clip(0, len(profile) - 1)
    around = np.maximum(profile[nearby], 1e-3)
    strength = around.max(axis=1)
    weights = np.maximum(around - strength[:, None] / 2, 0)
    level = bar * np.median(strength[2:-2])
    trust = np.minimum(strength / level, 1)
    offsets = (
        expected + trust * ((weights * nearby).sum(axis=1) / weights.sum(axis=1) - expected) - MIDDLE
    ) / ROWS
    runs = [slice(first, first + count) for count in counts for first in range(len(expected) - count + 1)]
    offsets = offsets[max(runs, key=lambda run: (strength[run] - level).sum())]
    even = np.arange(len(offsets)) - (len(offsets) - 1) / 2
    middle, stretch = offsets.mean(), offsets @ even / (even @ even)
    uneven = ((offsets - middle) / stretch - even).clip(-0.2, 0.2)
    return replace(
        track, y=track.y + middle * track.spacing, spacing=track.spacing * stretch, offsets=even + uneven
    )
