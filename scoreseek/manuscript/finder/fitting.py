"""Moving a track that is roughly right onto the lines themselves."""

from dataclasses import replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.manuscript.finder.evidence import ROWS, Floats
from scoreseek.manuscript.finder.track import MIDDLE, Track

_NEAR = np.arange(-ROWS // 3, ROWS // 3 + 1)  # the rows in which a line is looked for
_MOST_UNEVEN = 0.2  # spaces by which a line ruled by hand may stray from its even place


def snap(track: Track) -> Track:
    """Moved and stretched onto the nearest lines, to a fraction of a pixel."""
    shift, weight, stretch, leverage = _misfits(track.votes, track.rows, track.offsets)
    y = smooth(track.y + shift * track.spacing, weight, 2.0)
    spacing = smooth(track.spacing * (1 + stretch), leverage, 6.0)
    return replace(track, y=y, spacing=spacing.clip(0.5 * track.size, 2 * track.size))


@kernel()
def _misfits(votes: Floats, rows: NDArray[np.intp], offsets: Floats) -> Floats:
    """By cell: the shift onto the lines, in spaces, and its weight; then the stretch, and its weight."""
    result = np.empty((4, votes.shape[1]))
    for cell in range(votes.shape[1]):
        weight = error = lever = torque = leverage = 0.0
        for line, offset in enumerate(offsets):
            total = moment = peak = 0.0
            for near in _NEAR:
                power = max(votes[rows[line] + near, cell], 0.0) ** 2
                total, moment, peak = total + power, moment + power * near, max(peak, power)
            share, off = peak + 0.02, (moment / (total + 1e-3) + rows[line] - MIDDLE) / ROWS - offset
            weight, error, lever = weight + share, error + share * off, lever + share * offset
            torque, leverage = torque + share * off * offset, leverage + share * offset**2
        result[:, cell] = error / weight, weight, (torque - error / weight * lever) / leverage, leverage
    return result


def fit_lines(track: Track, least_share: float = 0.35) -> Track:
    """With the four or five lines that show best. A line needs `least_share` of the others' votes."""
    expected = np.concatenate([[track.rows[0] - ROWS], track.rows, [track.rows[-1] + ROWS]])
    rows, strength = _lines_near(track, expected)
    odds = strength / (least_share * median(strength[1:-1]))
    offsets = (expected + np.minimum(odds, 1) * (rows - expected) - MIDDLE) / ROWS
    choices = [slice(first, first + count) for count in (4, 5) for first in range(len(expected) - count + 1)]
    offsets = offsets[max(choices, key=lambda choice: odds[choice].prod())]
    even = np.arange(len(offsets)) - (len(offsets) - 1) / 2
    middle, stretch = offsets.sum() / len(offsets), offsets @ even / (even @ even)
    uneven = ((offsets - middle) / stretch - even).clip(-_MOST_UNEVEN, _MOST_UNEVEN)
    y = track.y + middle * track.spacing
    return replace(track, y=y, spacing=track.spacing * stretch, offsets=even + uneven)


def _lines_near(track: Track, expected: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """The band row and the vote of the best line near each expected row."""
    nearby = expected[:, None] + _NEAR
    around = np.maximum(np.convolve(track.profile, [0.2, 0.6, 0.2], "same")[nearby], 1e-3)
    peaks = around.max(axis=1)
    weights = np.maximum(around - peaks[:, None] / 2, 0)
    rows = (nearby * weights).sum(axis=1) / weights.sum(axis=1)
    roughness = track.roughness[expected + _NEAR[around.argmax(axis=1)]] + 1
    evenness = median(roughness[1:-1]) / roughness
    # A rough row is text. Text cut by the image's edge is as thin as a line, so roughness counts more there.
    y = track.y[:, None] + (rows - MIDDLE) / ROWS * track.size
    at_edge = (np.minimum(y, track.pyramid.height - y) < 0.6 * track.size).mean(axis=0) > 0.5
    return rows, peaks * np.minimum(np.where(at_edge, (1.3 * evenness) ** 3, 1.7 * evenness), 1)


@kernel(error_model="numpy")
def smooth(values: Floats, weights: Floats, sigma: float) -> Floats:
    """Straight lines fitted under a sliding Gaussian window, which keep the slope at the ends."""
    reach, result = int(3 * sigma), np.empty(len(values))
    window = [np.exp(-0.5 * (distance / sigma) ** 2) for distance in range(reach + 1)]
    for at in range(len(values)):
        total = x = xx = y = xy = 0.0
        for away in range(max(-reach, -at), min(reach + 1, len(values) - at)):
            weight, value = weights[at + away] * window[abs(away)], values[at + away]
            total, x, xx = total + weight, x + weight * away, xx + weight * away**2
            y, xy = y + weight * value, xy + weight * value * away
        result[at] = (y * xx - x * xy) / (xx * total - x * x)
    return result
