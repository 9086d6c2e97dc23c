"""How alike two places of a book look. It needs no model, only the ink.

A staff's tracing is its strip without paper and lines, small enough to keep in the project. A place's look is
a short vector made from the tracing around it, and the likeness of two places is the product of their looks.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreseek.compiled import kernel
from scoreseek.errors import decoding, require
from scoreseek.manuscript.neural.inputs import ink_of
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import BOTTOM_LINE, SPACING, STRIP_HEIGHT, Image, unzoomed
from scoreseek.notation.tokens import split_token

Floats = NDArray[np.float32]

_ROWS = STRIP_HEIGHT // 2
_PAPER, _CONTRAST = 64, 128  # grey levels of a tracing: of no ink, and from there to the darkest
_QUALITY = 50
_SPREAD = 4.5, 16.0  # columns and rows of the strip, over which ink counts less and less for a look
_WAVES = 8, 16  # the cosines kept, across and down
SIZE = _WAVES[0] * _WAVES[1]  # of a look
_QUERIES_AT_ONCE = 256


def tracing(strip: Image) -> bytes:
    ink = ink_of(unzoomed(strip))
    ruling = np.sort(ink)[:, [ink.shape[1] // 2]]  # quicker than `np.median`
    ink = cv2.resize(ink - ruling, (ink.shape[1], _ROWS), interpolation=cv2.INTER_AREA)
    pixels = np.clip(_PAPER + _CONTRAST * cv2.GaussianBlur(ink, (3, 1), 0), 0, 255).astype(np.uint8)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[
        1
    ].tobytes()


def looks(traced: bytes, columns: ArrayLike, steps: ArrayLike) -> Floats:
    """(places, SIZE): the coarse cosine transform of the ink around each column and step."""
    with decoding("tracing"):
        pixels = cv2.imdecode(np.frombuffer(traced or b" ", np.uint8), cv2.IMREAD_GRAYSCALE)
        require(pixels is not None and len(pixels) == _ROWS)
    across, down, basis = _window()
    x = np.asarray(columns, np.float32)[:, None] - 0.5 + across
    y = (BOTTOM_LINE - np.asarray(steps, np.float32)[:, None] * SPACING / 2 + down) / 2 - 0.5
    if not len(x):
        return np.zeros((0, SIZE), np.float32)
    return cv2.remap(pixels.astype(np.float32) - _PAPER, x, y, cv2.INTER_LINEAR) @ basis


def slot_looks(traced: bytes, slots: Sequence[Slot]) -> Floats:
    """Each at the step of its likeliest symbol."""
    return looks(
        traced, [slot.centre for slot in slots], [split_token(it.likeliest_symbol)[1] for it in slots]
    )


def normalised(looks: Floats, usual: Floats) -> Floats:
    """What sets each look apart from the book's usual one, at length one."""
    looks = looks - usual
    return looks / (np.linalg.norm(looks, axis=1, keepdims=True) + np.float32(1e-6))


def nearest(
    looks: Floats, others: Floats, count: int, skipped: NDArray[np.intp]
) -> tuple[NDArray[np.intp], Floats]:
    """The indices of the `count` likest others for each look, and their likenesses, likest first.

    `skipped` has each look's own index among the others, or -1.
    """
    indices, likenesses = np.zeros((len(looks), count), np.intp), np.full((len(looks), count), -1, np.float32)
    for start in range(0, len(looks), _QUERIES_AT_ONCE):
        part = slice(start, start + _QUERIES_AT_ONCE)
        _keep_highest(looks[part] @ others.T, skipped[part], indices[part], likenesses[part])
    return indices, likenesses


@cache
def _window() -> tuple[Floats, Floats, Floats]:
    """The offsets of the points around a place, and the (points, SIZE) weights that make a look of them."""
    offsets, weights = [], []
    for spread, waves in zip(_SPREAD, _WAVES, strict=True):
        shares = (np.arange(2 * waves) + 0.5) / (2 * waves)
        offsets.append((shares - 0.5) * 4 * spread)
        cosines = np.cos(np.pi * np.outer(shares, np.arange(waves)))
        weights.append(
            np.exp(-0.5 * (offsets[-1] / spread) ** 2)[:, None] * cosines / np.linalg.norm(cosines, axis=0)
        )
    across, down = (grid.ravel().astype(np.float32) for grid in np.meshgrid(*offsets, indexing="ij"))
    return across, down, np.kron(*weights).astype(np.float32)


@kernel()
def _keep_highest(
    table: Floats, skipped: NDArray[np.intp], indices: NDArray[np.intp], highest: Floats
) -> None:
    for row in range(len(table)):
        least = highest[row, -1]
        for column in range(table.shape[1]):
            if table[row, column] > least and column != skipped[row]:
                rank = highest.shape[1] - 1
                while rank and highest[row, rank - 1] < table[row, column]:
                    highest[row, rank], indices[row, rank] = highest[row, rank - 1], indices[row, rank - 1]
                    rank -= 1
                highest[row, rank], indices[row, rank] = table[row, column], column
                least = highest[row, -1]
