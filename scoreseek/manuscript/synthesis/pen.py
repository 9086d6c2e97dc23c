"""A broad-nibbed pen on a sheet. Callers work in staff spaces, with y upwards from the bottom line."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.staff import Image
from scoreseek.manuscript.synthesis.forms import Form

_TREMOR = np.random.default_rng(0).normal(size=(4096, 2))
_LONGEST_STROKE = 32  # points


@dataclass(frozen=True)
class Nib:
    """Lengths are in staff spaces."""

    thin: float
    broad: float  # what the edge adds to a stroke drawn across it
    angle: float  # of the edge, in radians above the horizontal
    slant: float  # of the writing: x gained for each unit of y
    shake: float  # standard deviation of each point of a stroke


class Pen:
    """Draws ink, from 0 to 255, on `sheet`, whose row `baseline` is the bottom line."""

    def __init__(self, sheet: Image, scale: float, baseline: float, nib: Nib, chance: Random) -> None:
        self.sheet, self.scale, self.baseline, self.nib, self.chance = sheet, scale, baseline, nib, chance
        self.load = 1.0  # how much ink the pen holds

    def draw(
        self, form: Form, x: float, y: float, wide: float = 1, tall: float = 1, weight: float = 1
    ) -> None:
        """Draw a form with its origin at (x, y). A negative size mirrors it."""
        nib = self.nib
        for points, curved, filled, pressure, edge in form:
            if edge:
                tip = (0.0, max(edge * abs(tall) * weight - nib.thin * 0.6, 0.0), nib.thin * 0.6)
            else:
                broad = nib.broad * pressure * weight
                tip = (broad * math.cos(nib.angle), broad * math.sin(nib.angle), nib.thin * pressure * weight)
            taper = 1.0 if edge else self.chance.uniform(0.7, 1.2)
            self._trace(points, (x, y, wide, tall, nib.slant), curved, filled, tip, taper)

    def line(
        self,
        x0: float,
        y0: float,
        x1: float,
        y1: float,
        width: float,
        taper: float = 1,
        tone: float = 1,
        bow: float = 0,
    ) -> None:
        """A stroke `taper` times as wide at its end as at its start, whose middle is `bow` to the right."""
        points = np.array([(x0, y0), ((x0 + x1) / 2 + bow, (y0 + y1) / 2), (x1, y1)])
        self._trace(points, (0, 0, 1, 1, 0), True, False, (0.0, 0.0, width), taper, tone)

    def bar(self, x0: float, y0: float, x1: float, y1: float, height: float, sag: float = 0) -> None:
        """A stroke with upright ends: a beam, or the side of a square note."""
        points = np.array([(x0, y0), ((x0 + x1) / 2, (y0 + y1) / 2 - sag), (x1, y1)])
        soft = min(self.nib.thin, height)
        self._trace(points, (0, 0, 1, 1, 0), True, False, (0.0, height - soft, soft), 1.0)

    def stamp(self, mask: Image, x: float, y: float, width: float, height: float) -> None:
        """Print a mask into the box whose top left corner is (x, y)."""
        size = max(1, round(width * self.scale)), max(1, round(height * self.scale))
        ink = (cv2.resize(mask, size, interpolation=cv2.INTER_AREA) * self.load).astype(np.uint8)
        left, top = round(x * self.scale), round(self.baseline - y * self.scale)
        ink = ink[max(0, -top) :, max(0, -left) :]
        area = self.sheet[max(0, top) :, max(0, left) :][: ink.shape[0], : ink.shape[1]]
        np.maximum(area, ink[: area.shape[0], : area.shape[1]], out=area)

    def _trace(
        self,
        points: NDArray[np.float64],
        placing: tuple[float, float, float, float, float],
        curved: bool,
        filled: bool,
        tip: tuple[float, float, float],
        taper: float,
        tone: float = 1,
    ) -> None:
        x, y, wide, tall, slant = placing
        scale = float(self.scale)
        start = int(self.chance.random() * (len(_TREMOR) - _LONGEST_STROKE))
        to_pixels = (x * scale, self.baseline - y * scale, wide * scale, tall * scale, slant * tall * scale)
        half_tip = (tip[0] * scale / 2, -tip[1] * scale / 2, tip[2] * scale / 2)
        shake, ink = self.nib.shake * scale, 255.0 * self.load * tone
        _trace(
            self.sheet, points, to_pixels, _TREMOR[start:], shake, curved, filled, half_tip, float(taper), ink
        )


@numba.njit(cache=True, nogil=True)
def _trace(
    sheet: Image,
    points: NDArray[np.float64],
    to_pixels: tuple[float, float, float, float, float],
    tremor: NDArray[np.float64],
    shake: float,
    curved: bool,
    filled: bool,
    half_tip: tuple[float, float, float],
    taper: float,
    ink: float,
) -> None:
    """Sweep the tip, a segment with rounded ends, along a polygon or a Catmull-Rom curve."""
    left, base, wide, tall, shear = to_pixels
    count = len(points)
    knots = np.empty(count, np.complex128)
    for i in range(count):
        x = left + points[i, 0] * wide + points[i, 1] * shear + tremor[i, 0] * shake
        knots[i] = complex(x, base - points[i, 1] * tall + tremor[i, 1] * shake)
    centre = knots.sum() / count
    edge, radius = complex(half_tip[0], half_tip[1]), half_tip[2]
    for i in range(count if filled else count - 1):
        a, b, c, d = knots[max(i - 1, 0)], knots[i], knots[(i + 1) % count], knots[min(i + 2, count - 1)]
        steps = int(abs(c - b) * 1.5) + 1
        for step in range(steps + 1):
            t = step / steps
            at = b + (c - b) * t
            if curved and i < count - 1:
                at = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
            pressure = 1 + (taper - 1) * min((i + t) / (count - 1), 1.0)
            _dab(sheet, at, edge * pressure, radius * pressure, ink)
            if filled:
                _dab(sheet, (at + centre) / 2, (at - centre) / 2, 1.0, ink)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _dab(sheet: Image, at: complex, edge: complex, radius: float, ink: float) -> None:
    reach_x, reach_y = abs(edge.real) + radius + 0.5, abs(edge.imag) + radius + 0.5
    inverse_length = 1 / (edge.real**2 + edge.imag**2 + 1e-9)
    for row in range(max(int(at.imag - reach_y), 0), min(int(at.imag + reach_y) + 1, sheet.shape[0])):
        for column in range(max(int(at.real - reach_x), 0), min(int(at.real + reach_x) + 1, sheet.shape[1])):
            x, y = column + 0.5 - at.real, row + 0.5 - at.imag
            along = min(max((x * edge.real + y * edge.imag) * inverse_length, -1.0), 1.0)
            distance = math.sqrt((x - along * edge.real) ** 2 + (y - along * edge.imag) ** 2)
            cover = min(radius + 0.5 - distance, 1.0, 2 * radius + 0.3)
            sheet[row, column] = max(sheet[row, column], int(cover * ink))
