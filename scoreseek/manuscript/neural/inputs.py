"""What the network is shown: a strip as ink on even paper, distorted at random while it learns."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.staff import BOTTOM_LINE, SPACING, STRIP_HEIGHT, Image

Ink = NDArray[np.float32]

FRAME_WIDTH = 2  # columns; some scribes put notes under half a staff space apart
STRIDE = 4  # the network reads widths that are a multiple of this
WIDENING = 2
SMALL_NOTE = 4.8  # columns; narrower notes are read better `WIDENING` times as wide

_MIDDLE_LINE = BOTTOM_LINE - 2 * SPACING
_FAINTEST_INK = 0.12  # keeps the grain of a blank strip from being stretched into ink


def ink_of(strip: Image) -> Ink:
    """About 0 on the paper and 1 in the darkest ink, whatever the light and the stains."""
    height, width = strip.shape
    zoom = height // STRIP_HEIGHT
    small = cv2.resize(strip, (-(-width // (4 * zoom)), STRIP_HEIGHT // 4), interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), (5, 5))
    paper = cv2.resize(paper.astype(np.float32), (width, height)) + 8
    ink = 1 - (strip + np.float32(8)) / paper
    on_staff = ink[:: 2 * zoom, :: 2 * zoom][(_MIDDLE_LINE - 3 * SPACING) // 2 :][: 3 * SPACING].ravel()
    rank = int(on_staff.size * 0.992)
    return np.clip(ink / max(np.partition(on_staff, rank)[rank], _FAINTEST_INK), -0.3, 1.5)


def padded(ink: Ink, width: int) -> Ink:
    return np.pad(ink, ((0, 0), (0, width - ink.shape[1])))


def distorted(strip: Image, stretch: float, chance: Random) -> Image:
    """The strip `stretch` times as wide, as if straightened less well and taken with another camera."""
    zoom, width = len(strip) // STRIP_HEIGHT, max(int(strip.shape[1] * stretch), 1)
    columns = np.arange(width, dtype=np.float32)
    rows = np.arange(len(strip), dtype=np.float32)[:, None] - _MIDDLE_LINE * zoom

    def wave(size: float, length: int) -> Ink:
        knots = np.array([[chance.gauss(0, size) for _ in range(width // zoom // length + 2)]], np.float32)
        return cv2.resize(knots, (width, 1), interpolation=cv2.INTER_CUBIC)

    error = chance.choice((0.3, 0.6, 1, 1.6))
    x = (columns + 0.5) / stretch - 0.5 + wave(0.4 * zoom, 16) + rows * chance.gauss(0, 0.04 * error)
    middle = zoom * (_MIDDLE_LINE + wave(0.45 * error, chance.choice((40, 120))))
    y = middle + rows * (1 + wave(0.02 * error, 150))
    sampling = chance.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    image = cv2.remap(strip, x, y, sampling, borderMode=cv2.BORDER_REPLICATE)
    roll = chance.random()
    if roll < 0.3:
        image = cv2.GaussianBlur(image, (0, 0), chance.uniform(0.4, 0.85) * zoom)
    elif roll < 0.5:
        amount = chance.uniform(0.2, 1)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), zoom), -amount, 0)
    if chance.random() < 0.3:  # patches where the ink has flaked, or never took
        noise = np.random.default_rng(chance.getrandbits(32))
        patches = noise.random((STRIP_HEIGHT // 3, width // zoom // 3 + 1), np.float32)
        loss = cv2.resize(patches, image.shape[::-1]) * np.clip(wave(0.4, 20), 0, 0.8)
        paper = cv2.blur(cv2.dilate(image, np.ones((11 * zoom, 11 * zoom))), (9, 9))
        image = (image + loss * cv2.subtract(paper, image)).astype(np.uint8)
    curve = np.linspace(0, 1, 256) ** chance.lognormvariate(0, 0.3) * 255
    return cv2.LUT(image, curve.astype(np.uint8))
