"""Places where four evenly spaced lines run side by side for a few spaces, at any size and slope."""

from dataclasses import dataclass

import cv2
import numpy as np

from scoreseek.manuscript.finder.evidence import FINEST, SAMPLES, Floats, Pyramid, cells, votes

_WINDOW = 8  # cells that a line must cross
_STRIDE = 4
_CELL = 2 * SAMPLES  # a cell's width, measured in rows
_SLOPES = np.linspace(-0.25, 0.25, 11)
_SPACINGS = FINEST * 2 ** (np.arange(-2, 11) / 10)
_THRESHOLD = 0.25


@dataclass(frozen=True)
class Seed:
    """(x, y) is on the lowest of the four lines. Lengths are page pixels."""

    score: float
    x: float
    y: float
    spacing: float
    slope: float


def find_seeds(pyramid: Pyramid) -> list[Seed]:
    """The clearest first."""
    seeds = []
    for level, grey in enumerate(pyramid.levels):
        if grey.shape[1] >= SAMPLES * _WINDOW and grey.size < 6e6:
            seeds += _level_seeds(cells(votes(grey)), 2**level)
    return sorted(seeds, key=lambda seed: -seed.score)


def _level_seeds(evidence: Floats, scale: int) -> list[Seed]:
    # Half rows, because the lines of a small staff do not fall on whole ones.
    by_slope = _windows(cv2.resize(cv2.transpose(evidence), None, fx=2, fy=1))
    lines = by_slope.max(axis=0)
    by_spacing = np.stack([_comb(lines, 2 * spacing) for spacing in _SPACINGS])
    best = by_spacing.max(axis=0)
    peaks = (best > _THRESHOLD) & (best == cv2.dilate(best, np.ones((3, 41), np.uint8)))
    windows, rows = np.nonzero(peaks)
    spacings = _SPACINGS[by_spacing[:, windows, rows].argmax(axis=0)]
    on_lines = np.maximum(rows - np.round(2 * spacings * np.arange(4)[:, None]).astype(int), 0)
    slopes = _SLOPES[by_slope[:, windows, on_lines].sum(axis=1).argmax(axis=0)]
    x, y = (windows * _STRIDE + _WINDOW / 2) * _CELL, (rows + 0.5) / 2
    table = np.column_stack([best[peaks], x * scale, y * scale, spacings * scale, slopes])
    return [Seed(*row) for row in table.tolist()]


def _windows(evidence: Floats) -> Floats:
    """Mean evidence along short straight lines: (cells, half rows) to (slopes, windows, half rows)."""
    count, height = (len(evidence) - _WINDOW) // _STRIDE + 1, evidence.shape[1]
    shifts = np.round(np.outer(_SLOPES, np.arange(_WINDOW) - (_WINDOW - 1) / 2) * 2 * _CELL).astype(int)
    pad = shifts.max()
    padded = np.pad(evidence / _WINDOW, ((0, 0), (pad, pad)))
    sums = np.zeros((len(_SLOPES), count, height), np.float32)
    for total, row in zip(sums, shifts + pad, strict=True):
        for cell, shift in enumerate(row):
            total += padded[cell::_STRIDE][:count, shift : shift + height]
    return sums


def _comb(lines: Floats, spacing: float) -> Floats:
    """How far the weakest of four lines, from each row upwards, stands out from the spaces between them."""
    offsets = np.round(np.arange(7) * spacing / 2).astype(int)
    score = np.zeros_like(lines)
    top, height = offsets[-1], lines.shape[1]
    if top < height:
        a, ab, b, bc, c, cd, d = (lines[:, top - offset : height - offset] for offset in offsets)
        score[:, top:] = cv2.min(cv2.min(a, b), cv2.min(c, d)) - np.maximum(cv2.max(cv2.max(ab, bc), cd), 0)
    return score
