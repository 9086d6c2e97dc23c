"""Places where four evenly spaced lines run side by side for a few spaces, at any size and slope."""

from dataclasses import dataclass

import cv2
import numpy as np

from scoreseek.manuscript.finder.evidence import FINEST, SAMPLES, Floats, Pyramid, ridges, votes

_WINDOW = 6  # cells that a line must cross
_STRIDE = 3
_CELL = 2 * SAMPLES  # a cell's width, measured in rows
_SLOPES = np.linspace(-0.25, 0.25, 11)
_SPACINGS = FINEST * 2 ** (np.arange(10) / 10)
_THRESHOLD = 0.25


@dataclass(frozen=True)
class Seed:
    """(x, y) is in the middle of the four lines. Lengths are page pixels."""

    score: float
    x: float
    y: float
    spacing: float
    slope: float


def find_seeds(pyramid: Pyramid) -> list[Seed]:
    """The clearest first."""
    seeds = []
    for scale, grey in pyramid.levels.items():
        if grey.shape[1] >= SAMPLES * _WINDOW and grey.size < 8e6:
            seeds += _level_seeds(votes(ridges(grey)), scale)
    return sorted(seeds, key=lambda seed: -seed.score)


def _level_seeds(evidence: Floats, scale: int) -> list[Seed]:
    by_slope = _windows(cv2.dilate(cv2.transpose(evidence), np.ones((1, 2), np.uint8)))
    lines = by_slope.max(axis=0)
    by_spacing = np.stack([_comb(lines, spacing) for spacing in _SPACINGS])
    best = by_spacing.max(axis=0)
    peaks = (best > _THRESHOLD) & (best == cv2.dilate(best, np.ones((3, 25), np.uint8)))
    windows, rows = np.nonzero(peaks)
    spacings = _SPACINGS[by_spacing[:, windows, rows].argmax(axis=0)]
    on_lines = np.maximum(rows - np.round(spacings * np.arange(4)[:, None]).astype(int), 0)
    slopes = _SLOPES[by_slope[:, windows, on_lines].sum(axis=1).argmax(axis=0)]
    x, y = (windows * _STRIDE + _WINDOW / 2) * _CELL, rows - 1.5 * spacings
    table = np.column_stack([best[peaks], x * scale, y * scale, spacings * scale, slopes])
    return [Seed(*row) for row in table.tolist()]


def _windows(evidence: Floats) -> Floats:
    """Mean evidence along short straight lines: (cells, rows) to (slopes, windows, rows)."""
    count, height = (len(evidence) - _WINDOW) // _STRIDE + 1, evidence.shape[1]
    shifts = np.round(np.outer(_SLOPES, np.arange(_WINDOW) - (_WINDOW - 1) / 2) * _CELL).astype(int)
    pad = shifts.max()
    padded = np.pad(evidence / _WINDOW, ((0, 0), (pad, pad)))
    sums = np.zeros((len(_SLOPES), count, height), np.float32)
    for total, row in zip(sums, shifts + pad, strict=True):
        for cell, shift in enumerate(row):
            total += padded[cell::_STRIDE][:count, shift : shift + height]
    return sums


def _comb(lines: Floats, spacing: float) -> Floats:
    """The votes for four lines from each row upwards. The weakest counts for as much as all four."""
    offsets = np.round(np.arange(4) * spacing).astype(int)
    score = np.zeros_like(lines)
    top, height = offsets[-1], lines.shape[1]
    if top < height:
        a, b, c, d = (lines[:, top - offset : height - offset] for offset in offsets)
        score[:, top:] = cv2.min(cv2.min(a, b), cv2.min(c, d)) / 2 + (a + b + c + d) / 8
    return score
