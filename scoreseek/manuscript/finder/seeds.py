"""Places where four evenly spaced lines run side by side for a few spaces."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import FAINT, FINEST, SAMPLES, Floats, Pyramid, cell_sums, ridges
from scoreseek.manuscript.staff import Image

Bytes = NDArray[np.uint8]

_WINDOW = 6  # cells that the lines must cross
_FULL = 252  # the sum of a window whose every pixel votes
_STRIDE = 3
_CELL = 2 * SAMPLES  # a cell's width, measured in rows
_SLOPES = np.linspace(-0.3, 0.3, 11)
_SPACINGS = FINEST * 2 ** (np.arange(10) / 10)
_LARGEST_LEVEL = 8e6  # pixels; a page that needs a larger one would be hundreds of staves high


@dataclass(frozen=True)
class Seed:
    """(x, y) is in the middle of the four lines. Lengths are page pixels."""

    score: float
    x: float
    y: float
    spacing: float
    slope: float


class SeedSearch:
    """The votes of a whole page at each scale."""

    def __init__(self, pyramid: Pyramid) -> None:
        self._votes = {
            scale: _cell_votes(grey, pyramid.paper)
            for scale, grey in pyramid.levels.items()
            if grey.shape[1] >= SAMPLES * _WINDOW and grey.size < _LARGEST_LEVEL
        }

    def any_seeds(self, least: float) -> list[Seed]:
        """Of every size and slope, best first."""
        seeds = [seed for scale in self._votes for seed in self._seeds(scale, _SPACINGS, _SLOPES, least)]
        return sorted(seeds, key=lambda seed: -seed.score)

    def seeds_like(self, spacing: float, slope: float, least: float) -> list[Seed]:
        """Of about one size and slope, best first. Fewer choices give fewer false seeds."""
        scale = min(self._votes, key=lambda scale: abs(np.log(spacing / scale / FINEST / 1.5)))
        spacings = spacing / scale * 1.06 ** np.arange(-2, 3)
        return sorted(self._seeds(scale, spacings, np.array([slope]), least), key=lambda seed: -seed.score)

    def _seeds(self, scale: float, spacings: Floats, slopes: Floats, least: float) -> list[Seed]:
        by_slope = _windows(self._votes[scale], slopes)
        lines = by_slope.max(axis=0)
        by_spacing = np.stack([_comb(lines, spacing) for spacing in spacings])
        best = by_spacing.max(axis=0)
        peaks = (best > least * _FULL) & (best == cv2.dilate(best, np.ones((3, 25), np.uint8)))
        windows, rows = np.nonzero(peaks)
        spacings = spacings[by_spacing[:, windows, rows].argmax(axis=0)]
        on_lines = np.maximum(rows - np.round(spacings * np.arange(4)[:, None]).astype(int), 0)
        slopes = slopes[by_slope[:, windows, on_lines].sum(axis=1).argmax(axis=0)]
        x, y = (windows * _STRIDE + _WINDOW / 2) * _CELL, rows - 1.5 * spacings
        table = np.column_stack([best[peaks] / _FULL, x * scale, y * scale, spacings * scale, slopes])
        return [Seed(*row) for row in table.tolist()]


def _cell_votes(grey: Image, paper: float) -> Bytes:
    """(cells, rows), in bytes because whole pages are summed many times over."""
    cells = cell_sums(ridges(grey, paper), 0, FAINT) * (_FULL / _WINDOW / SAMPLES / FAINT)
    return cv2.dilate(cv2.transpose(cells.astype(np.uint8)), np.ones((1, 2), np.uint8))


def _windows(cells: Bytes, slopes: Floats) -> Bytes:
    """Sums of votes along short straight lines: (cells, rows) to (slopes, windows, rows)."""
    count, height = (len(cells) - _WINDOW) // _STRIDE + 1, cells.shape[1]
    shifts = np.round(np.outer(slopes, np.arange(_WINDOW) - (_WINDOW - 1) / 2) * _CELL).astype(int)
    pad = shifts.max()
    padded = np.pad(cells, ((0, 0), (pad, pad)))
    sums = np.zeros((len(slopes), count, height), np.uint8)
    for total, row in zip(sums, shifts + pad, strict=True):
        for cell, shift in enumerate(row):
            total += padded[cell::_STRIDE][:count, shift : shift + height]
    return sums


def _comb(lines: Bytes, spacing: float) -> Bytes:
    """The votes for four lines from each row upwards. Half is the weakest vote, and half the mean."""
    offsets = np.round(np.arange(4) * spacing).astype(int)
    score = np.zeros_like(lines)
    top, height = offsets[-1], lines.shape[1]
    if top < height:
        a, b, c, d = (lines[:, top - offset : height - offset] for offset in offsets)
        score[:, top:] = _mean(cv2.min(cv2.min(a, b), cv2.min(c, d)), _mean(_mean(a, b), _mean(c, d)))
    return score


def _mean(a: Bytes, b: Bytes) -> Bytes:
    return cv2.addWeighted(a, 0.5, b, 0.5, 0)
