"""What a simulated staff is written on and seen through: ruling, blemishes, paper and the camera.

Lengths are in columns of a strip at zoom 1.
"""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.staff import BOTTOM_LINE, SPACING, STRIP_HEIGHT, Image
from scoreseek.manuscript.synthesis.hand import Hand

Layer = NDArray[np.float32]  # the share of light that something takes away, for each pixel of a strip

_GRAINS = (1, 2, 5, 14, 50)  # sizes of the blots in the noise textures
_LINE_WIDTHS = {"round": (0.8, 3.0), "baroque": (0.7, 1.8), "chant": (0.5, 1.5), "printed": (0.7, 1.9)}
_EARLY_LINE_WIDTH = (0.4, 1.4)


class Leaf:
    def __init__(self, width: int, zoom: int, chance: Random) -> None:
        self.width, self.zoom, self.chance = width, zoom, chance
        self.shape = STRIP_HEIGHT * zoom, width * zoom
        noise = np.random.default_rng(chance.getrandbits(32))
        self._textures = {grain: _texture(noise, grain * zoom, self.shape) for grain in _GRAINS}
        self._age = 1.0
        self._pixels = np.indices(self.shape, np.float32)
        self._rows, self._columns = (
            (axis + 0.5) / zoom for axis in (self._pixels[0, :, :1], self._pixels[1, 0])
        )

    def turn(self, hand: Hand) -> None:
        """To a leaf in a new state. Fine strokes get a sounder one, or nobody could read them."""
        sturdiness = float(np.interp(hand.stem_width * hand.hairline, (0.02, 0.11), (0.3, 1)))
        self._age = self.chance.choice((0.3, 0.7, 1.3)) * sturdiness

    def suffers(self, share: float) -> bool:
        """Whether this leaf has a fault that about this share of leaves have."""
        return self.chance.random() < share * self._age

    def noise(self, *grains: int) -> Layer:
        """Smooth noise of unit variance, in one of these grains."""
        texture, (height, width) = self._textures[self.chance.choice(grains)], self.shape
        top, left = (self.chance.randrange(room) for room in np.subtract(texture.shape, self.shape).tolist())
        return texture[top : top + height, left : left + width]

    def blurred(self, layer: Layer, low: float, high: float) -> Layer:
        return cv2.GaussianBlur(layer, (0, 0), self.chance.uniform(low, high) * self.zoom)

    def ruling(self, hand: Hand, left: float, right: float, centres: Sequence[float]) -> Layer:
        """The staff's lines. In print each piece of type, round one of the `centres`, brings its own."""
        chance, zoom, columns = self.chance, self.zoom, self._columns
        ruling = np.zeros(self.shape, np.float32)
        width = chance.uniform(*_LINE_WIDTHS.get(hand.school, _EARLY_LINE_WIDTH))
        strength = chance.uniform(0.2 if hand.early and not hand.printed else 0.45, 1)
        wander, wear = chance.uniform(0, 0.35), chance.choice((0.05, 0.15, 0.4))
        spans = dict.fromkeys(range(hand.lines), (left, right))
        if hand.early and chance.random() < 0.06:  # a line added for a high or a low passage
            start = chance.uniform(left, right)
            spans[chance.choice((-1, hand.lines))] = start, start + chance.uniform(30, 300)
        for line, (start, end) in spans.items():
            row = BOTTOM_LINE - line * SPACING
            near = slice((row - 4) * zoom, (row + 4) * zoom)
            centre = row + chance.gauss(0, wander) + self.noise(50)[0] * wander
            tone = strength * (1 + wear * self.noise(2, 14)[0])
            if hand.printed:
                centre, tone = self._in_pieces(centre, tone, centres)
            half = width * chance.lognormvariate(0, 0.22) / 2 * zoom
            cover = np.clip(half + 0.5 - np.abs(self._rows[near] - centre) * zoom, 0, min(1, 2 * half))
            ruled = (columns > start + chance.gauss(0, 1)) & (columns < end + chance.gauss(0, 2))
            ruling[near] = cover * (np.clip(tone, 0, 1) * ruled)
        return ruling

    def _in_pieces(self, centre: Layer, tone: Layer, centres: Sequence[float]) -> tuple[Layer, Layer]:
        """A line's height and darkness, broken and displaced at the joints of the type."""
        joints = np.array([-9, *((a + b) / 2 for a, b in pairwise(centres)), self.width + 9], np.float32)
        piece = np.searchsorted(joints, self._columns)
        height, ink, gap = (self.noise(1)[0, :: self.zoom][piece] for _ in range(3))
        to_joint = np.minimum(self._columns - joints[piece - 1], joints[piece] - self._columns)
        joined = np.clip(to_joint + 0.4 - self.chance.uniform(0, 0.8) * (1 + gap), 0, 1)
        return centre + height * self.chance.uniform(0.05, 0.3), tone * (1 + 0.12 * ink) * joined

    def blemishes(self, hand: Hand, left: float, right: float) -> Layer:
        """Specks, folds, tears, the rules of the margins and what lies beyond the leaf."""
        chance, layer = self.chance, np.zeros(self.shape, np.float32)

        def band(middle: float, width: float, lean: float = 0) -> Layer:
            return np.clip(width / 2 + 0.5 - np.abs(self._columns - middle - lean * self._rows), 0, 1)

        if self.suffers(0.3):
            specks = self.noise(1, 1, 2) + 0.5 * self.noise(50) - chance.uniform(2.9, 4)
            layer += np.clip(specks * 2, 0, 1) * chance.uniform(0.3, 0.9)
        if chance.random() < 0.15:  # a fold
            layer += band(chance.uniform(0, self.width), chance.uniform(1, 6)) * chance.uniform(0.1, 0.45)
        if chance.random() < 0.06:  # a tear or a hair
            lean = chance.uniform(0.4, 2) * chance.choice((-1, 1))
            layer += band(chance.uniform(0, self.width), chance.uniform(0.5, 3), lean) * chance.uniform(
                0.2, 0.7
            )
        if hand.early and not hand.printed and chance.random() < 0.3:
            for margin in left, right:
                layer += band(margin + chance.gauss(0, 2), 0.6) * chance.uniform(0.05, 0.4)
        for edge, room in (0, left), (self.width, self.width - right):
            if chance.random() < 0.1:
                rough = np.clip(1 + chance.uniform(0, 0.5) * self.noise(1, 2, 5), 0, 1)
                layer += band(edge, 2 * chance.uniform(1, room)) * rough * chance.uniform(0.3, 1)
        if hand.early and chance.random() < 0.25:
            layer = np.maximum(layer, self._painting(left, right))
        return layer

    def _painting(self, left: float, right: float) -> Layer:
        """An initial, a border or a woodcut beside or above the staff: dark, with pale figures."""
        chance, uniform = self.chance, self.chance.uniform
        inside = chance.choice((left - uniform(3, 12) - self._columns,) * 3 + (self._columns - right - 8,))
        if chance.random() < 0.4:  # a bar
            inside = np.minimum(inside, uniform(4, 16) - inside)
        if chance.random() < 0.4:
            inside = np.maximum(inside, np.minimum(uniform(2, 16) - self._rows, inside + uniform(20, 90)))
        area = np.clip(inside + uniform(0, 3.5) * self.noise(14), 0, 1)
        figures = np.clip(np.abs(self.noise(5, 14, 14)) * uniform(2, 8) - uniform(0, 1.5), 0.1, 1)
        return area * (figures if chance.random() < 0.7 else 1 - figures) * np.float32(uniform(0.6, 1))

    def worn(self, hand: Hand, ink: Layer) -> Layer:
        """Ink that wavers with the grain of the leaf, took unevenly, and has flaked where it lay thick."""
        chance = self.chance
        if chance.random() < 0.6:
            waver = chance.uniform(0.1, 0.2 if hand.printed else 0.4) * self.zoom
            y, x = (
                axis + waver * share * self.noise(5)
                for axis, share in zip(self._pixels, (0.7, 1), strict=True)
            )
            ink = cv2.remap(ink, x, y, cv2.INTER_CUBIC).clip(0, 1)
        if hand.black and chance.random() < 0.35:  # some heads are left with little but their outline
            thick = cv2.GaussianBlur(cv2.erode(ink, np.ones((2 * self.zoom + 1,) * 2, np.uint8)), (3, 3), 0)
            ink = ink - thick * np.clip(0.4 * self.noise(14, 50) + 0.3 * self.noise(1, 2) + 0.3, 0, 0.9)
        elif chance.random() < (0.5 if hand.printed else 0.15):
            thick = cv2.erode(ink, np.ones((2 * self.zoom + 1,) * 2, np.uint8))
            ink = ink - thick * np.clip(
                chance.uniform(0.1, 0.25) * (1 + self.noise(1, 2) + self.noise(14)), 0, 0.45
            )
        flaking = chance.choice((0.03, 0.08, 0.16)) * self.noise(1, 2, 5)
        return ink * np.clip(1 + flaking - chance.uniform(0, 0.15) * (1 + self.noise(50)), 0.3, 1)

    def photograph(self, hand: Hand, ink: Layer, ruling: Layer, surroundings: Layer) -> Image:
        chance = self.chance
        if hand.early and self.suffers(0.2):  # notes paler than the text around them
            ink, ruling = ink * chance.uniform(0.55, 0.85), ruling * chance.uniform(0.5, 0.9)
        darkness = np.maximum(1 - (1 - ink) * (1 - ruling), np.minimum(surroundings, 1))
        if chance.random() < (0.25 if hand.early and not hand.printed else 0.6):
            # Wet ink spreads, and fills narrow angles.
            spread = (self.blurred(darkness, 0.5, 0.9) - 0.3) * chance.uniform(1.2, 2.1)
            darkness = np.maximum(darkness, np.clip(spread, 0, darkness.max()))
        if self.suffers(0.12):  # damp has drawn a halo round it
            darkness = np.maximum(darkness, self.blurred(darkness, 1, 2) * chance.uniform(0.6, 1.1))
        if self.suffers(0.1):
            darkness = self.blurred(darkness, 0.5, 0.7 if hand.note_width < 0.7 else 1)
        paper = 1 + chance.uniform(0, 0.07) * self.noise(50) + chance.uniform(0, 0.03) * self.noise(5)
        if self.suffers(0.2):  # rough or crumpled, and lit from one side
            paper += chance.uniform(0.02, 0.07) * self.noise(2, 5) * np.clip(1 + self.noise(50), 0, 2)
        if self.suffers(0.4):
            stains = self.noise(5, 14, 50) - chance.uniform(0.5, 2)
            paper *= 1 - np.clip(stains, 0, 1) * chance.uniform(0.05, 0.35)
        grey = paper * (1 - darkness * chance.uniform(0.5, 0.98))
        grey += chance.uniform(0, 0.03) * self._age * self.noise(1)
        if self.suffers(0.3 if hand.school == "round" else 0.12):
            return self._on_microfilm(grey)
        picture = np.clip(grey * chance.uniform(110, 245), 0, 255).astype(np.uint8)
        if self.suffers(0.15):
            _, packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, chance.randint(45, 85)))
            return cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)
        return picture

    def cropped(self, strip: Image, left: float) -> Image:
        """Where the image ends, a strip repeats its last row or column."""
        top, bottom, start = (
            round(self.chance.uniform(1, room) * self.zoom) * (self.chance.random() < 0.05)
            for room in (8, 6, max(left - 10, 1))
        )
        kept = strip[top : len(strip) - bottom, start:]
        return cv2.copyMakeBorder(kept, top, bottom, start, 0, cv2.BORDER_REPLICATE)

    def _on_microfilm(self, grey: Layer) -> Image:
        """It has little between black and white, and turns shadows into speckle."""
        chance, depth = self.chance, 1 - float(grey.min())
        if chance.random() < 0.5:
            shadow = np.clip(self.noise(50)[0] + chance.uniform(-0.5, 0.7), 0, 1)
            grey = grey - shadow * (1 + self.noise(1)) * np.float32(depth * chance.uniform(0.06, 0.14))
        middle, contrast = 1 - depth * chance.uniform(0.28, 0.45), chance.uniform(1.8, 3.6) / max(depth, 0.5)
        return (np.clip(0.55 + (grey - middle) * contrast, 0, 1) * 255).astype(np.uint8)


def _texture(noise: np.random.Generator, grain: int, shape: tuple[int, int]) -> Layer:
    height, width = 8 * shape[0], 3 * shape[1]
    coarse = noise.standard_normal((height // grain + 2, width // grain + 2), dtype=np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
