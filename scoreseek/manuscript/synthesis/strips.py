"""Simulated staff strips with known readings, for training: ink, ruling, paper and the camera."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.staff import BOTTOM_LINE, SPACING, STRIP_HEIGHT, Image
from scoreseek.manuscript.symbols import is_note, token_of
from scoreseek.manuscript.synthesis import music
from scoreseek.manuscript.synthesis.hand import Hand, random_hand
from scoreseek.manuscript.synthesis.layout import fill_staff
from scoreseek.manuscript.synthesis.lettering import script_nib, write_words
from scoreseek.manuscript.synthesis.pen import Pen
from scoreseek.manuscript.synthesis.scribe import Scribe
from scoreseek.manuscript.synthesis.specimens import Specimens

Layer = NDArray[np.float32]  # the share of light that something takes away, for each pixel of a strip

_ZOOM = 2  # ink is drawn larger, then reduced like a scan
_BLANK_SHARE = 0.02  # of staves with nothing but what shows through
_GRAINS = (1, 2, 5, 14, 50)  # sizes of the blots in the noise textures, in pixels
_LINE_WIDTHS = {
    "round": (0.8, 2.4),
    "baroque": (0.7, 1.6),
    "chant": (0.5, 1.5),
}  # pixels; earlier ruling is finer
_ROWS = np.arange(STRIP_HEIGHT, dtype=np.float32)[:, None] + 0.5


@dataclass(frozen=True)
class Sample:
    """A grey strip and its reading. Only a simulated one knows the rest."""

    strip: Image
    tokens: tuple[str, ...]
    centres: tuple[float, ...] | None = None  # the column of each symbol
    note_width: float | None = None  # in columns


class Synthesiser:
    """Draws strips `width` columns wide, each in a new hand."""

    def __init__(
        self, width: int, seed: int, repertory: Sequence[music.Voice] = (), writers: Sequence[Specimens] = ()
    ) -> None:
        self.width, self.repertory, self.writers = width, repertory, writers
        self.chance = Random(seed)
        noise = np.random.default_rng(seed)
        self._textures = {grain: _texture(noise, grain, width) for grain in _GRAINS}
        # Earlier staves and lyrics come back as neighbours, and as the other side of the leaf.
        self._staves: deque[Layer] = deque(maxlen=32)
        self._lyrics: dict[bool, deque[Image]] = {gothic: deque(maxlen=32) for gothic in (False, True)}

    def sample(self, school: str | None = None, widen: bool = False) -> Sample:
        """With `widen`, small writing mostly comes twice as wide, as the network is shown it."""
        chance = self.chance
        hand = random_hand(chance, school)
        stretch = 2 if widen and chance.random() < np.interp(hand.note_width, (0.6, 0.95), (0.85, 0)) else 1
        scale = SPACING * stretch
        left = stretch * (chance.uniform(4, 30) if chance.random() < 0.85 else chance.uniform(30, 60))
        right = self.width - stretch * chance.uniform(3, 32)
        scribe = self._scribe(hand)
        fill_staff(scribe, self.repertory, left / scale, right / scale)
        ink = _reduced(scribe.pen.sheet, stretch)
        marks = [(sign, x * scale) for sign, x in scribe.marks if x * scale < self.width - 3]
        self._staves.append(ink)
        if chance.random() < _BLANK_SHARE:
            ink, marks = np.zeros_like(ink), []
        ruling = self._ruling(hand, left, right)
        strip = self._photograph(hand, ink, ruling, self._surroundings(hand, ruling, stretch))
        if stretch > 1 and chance.random() < 0.25:  # a coarse scan has no more detail to give
            strip = cv2.resize(cv2.resize(strip, None, fx=0.5, fy=1), strip.shape[::-1])
        square = hand.school == "chant"
        tokens = (
            token_of("note.square" if square and is_note(shape) else shape, step)
            for (shape, step), _ in marks
        )
        # A stacked sign can stand a little to the right of one that is read after it.
        centres = np.minimum.accumulate([x for _, x in reversed(marks)])[::-1]
        return Sample(strip, tuple(tokens), tuple(centres.tolist()), hand.note_width * scale)

    def _sheet(self) -> Image:
        return np.zeros((STRIP_HEIGHT * _ZOOM, self.width * _ZOOM), np.uint8)

    def _scribe(self, hand: Hand) -> Scribe:
        """A scribe with a clean sheet, who may take some signs from a real writer."""
        chance = self.chance
        pen = Pen(self._sheet(), SPACING * _ZOOM, BOTTOM_LINE * _ZOOM, hand.nib, chance)
        specimens = chance.choice(self.writers) if self.writers and not hand.early else {}
        share = chance.choice((0, 0, 0.3, 0.7))
        return Scribe(
            pen, hand, 0, {sign: masks for sign, masks in specimens.items() if chance.random() < share}
        )

    def _noise(self, grain: int) -> Layer:
        """Smooth noise of unit variance."""
        texture = self._textures[grain]
        top = self.chance.randrange(texture.shape[0] - STRIP_HEIGHT)
        left = self.chance.randrange(texture.shape[1] - self.width)
        return texture[top : top + STRIP_HEIGHT, left : left + self.width]

    def _ruling(self, hand: Hand, left: float, right: float) -> Layer:
        chance = self.chance
        ruling = np.zeros((STRIP_HEIGHT, self.width), np.float32)
        width = chance.uniform(*_LINE_WIDTHS.get(hand.school, (0.4, 1.2)))
        strength = chance.uniform(0.2, 0.9) if hand.early else chance.uniform(0.45, 1)
        wander, wear = chance.uniform(0, 0.3), chance.choice((0.05, 0.15, 0.4))
        for line in range(hand.lines):
            row = BOTTOM_LINE - line * SPACING
            near = slice(row - 4, row + 4)
            centre = row + chance.gauss(0, wander) + self._noise(50)[0] * wander
            half = width * chance.lognormvariate(0, 0.22) / 2
            cover = np.clip(half + 0.5 - np.abs(_ROWS[near] - centre), 0, min(1, 2 * half))
            ruling[near] = cover * np.clip(
                strength * (1 + wear * self._noise(chance.choice((2, 14)))[0]), 0, 1
            )
            ruling[near, : max(round(left + chance.gauss(0, 1)), 0)] = 0
            ruling[near, round(right + chance.gauss(0, 2)) :] = 0
        return ruling

    def _surroundings(self, hand: Hand, ruling: Layer, stretch: int) -> Layer:
        """What is not this staff's music: lyrics, its neighbours, the other side of the leaf, and blots."""
        chance = self.chance
        layer, height = np.zeros_like(ruling), SPACING * (hand.lines - 1)
        closeness = 7 * (hand.school in ("black", "chant"))  # parchment was dear

        def add(source: Layer, down: float, strength: float) -> None:
            shifted = (
                np.roll(source, chance.randrange(self.width), axis=1) if source is not ruling else source
            )
            rows = round(down)
            area = layer[max(rows, 0) : STRIP_HEIGHT + min(rows, 0)]
            np.maximum(area, shifted[max(-rows, 0) :][: len(area)] * strength, out=area)

        if chance.random() < 0.8:
            add(self._words(hand, stretch), chance.triangular(9, 30, 21 - closeness), chance.uniform(0.6, 1))
        if chance.random() < 0.55:
            above = height + chance.uniform(7 - closeness / 2, 26 - closeness)
            add(self._words(hand, stretch), -above, chance.uniform(0.6, 1))
        for way in (-1, 1):
            if chance.random() < 0.3:
                distance = way * (height + chance.uniform(22 - closeness, 44))
                add(ruling, distance, 1)
                add(chance.choice(self._staves), distance + way * 4, 1)
        if chance.random() < 0.45:
            back = cv2.GaussianBlur(chance.choice(self._staves)[:, ::-1], (0, 0), chance.uniform(0.7, 2))
            if chance.random() < 0.5:  # only the heads held enough ink to come through
                back = np.clip((back - 0.3) * 2.2, 0, 1)
            add(back, chance.uniform(-24, 24), chance.triangular(0.05, 0.7, 0.15))
        if chance.random() < 0.25:
            specks = self._noise(chance.choice((1, 1, 2))) + 0.5 * self._noise(50) - chance.uniform(2.9, 4)
            add(np.clip(specks * 2, 0, 1), 0, chance.uniform(0.3, 0.9))
        if chance.random() < 0.15:  # a fold
            column = chance.randrange(self.width)
            layer[:, column : column + chance.randint(1, 5)] += chance.uniform(0.1, 0.45)
        if chance.random() < 0.1:  # the table beyond the leaf
            layer[:, -chance.randint(2, 12) :] += chance.uniform(0.3, 1)
        return np.minimum(layer, 1)

    def _words(self, hand: Hand, stretch: int) -> Layer:
        """A line of lyrics on the bottom line of the staff."""
        chance = self.chance
        gothic = chance.random() < (0.85 if hand.early else 0.15)
        if not (lines := self._lyrics[gothic]) or chance.random() < 0.08:
            pen = Pen(self._sheet(), SPACING * _ZOOM, BOTTOM_LINE * _ZOOM, script_nib(chance, gothic), chance)
            write_words(pen, 0, 0, self.width / SPACING, chance.uniform(0.6, 1.5), 3 * chance.random() ** 2)
            lines.append(pen.sheet)
        return _reduced(chance.choice(lines), stretch)

    def _photograph(self, hand: Hand, ink: Layer, ruling: Layer, surroundings: Layer) -> Image:
        chance = self.chance
        flaking = chance.choice((0.03, 0.08, 0.16)) * self._noise(chance.choice((1, 2, 5)))
        ink = ink * np.clip(1 + flaking - chance.uniform(0, 0.15) * (1 + self._noise(50)), 0.3, 1)
        if hand.early and chance.random() < 0.2:  # notes paler than the text around them
            ink, ruling = ink * chance.uniform(0.5, 0.8), ruling * 0.6
        darkness = np.maximum(1 - (1 - ink) * (1 - ruling), surroundings)
        if chance.random() < (0.25 if hand.early else 0.6):  # wet ink spreads, and fills narrow angles
            spread = cv2.GaussianBlur(darkness, (0, 0), chance.uniform(0.5, 0.9))
            darkness = np.maximum(
                darkness, np.clip((spread - 0.3) * chance.uniform(1.2, 2.1), 0, darkness.max())
            )
        paper = 1 + chance.uniform(0, 0.07) * self._noise(50) + chance.uniform(0, 0.03) * self._noise(5)
        if chance.random() < 0.35:
            stains = self._noise(chance.choice((5, 14, 50))) - chance.uniform(0.5, 2)
            paper *= 1 - np.clip(stains, 0, 1) * chance.uniform(0.05, 0.35)
        grey = paper * (1 - darkness * chance.uniform(0.55, 0.98)) + chance.uniform(0, 0.03) * self._noise(1)
        if chance.random() < 0.15:  # microfilm has little between black and white
            middle = 1 - (1 - float(grey.min())) * chance.uniform(0.3, 0.48)
            grey = 0.55 + (grey - middle) * chance.uniform(2, 4)
            return (np.clip(grey, 0, 1) * 255).astype(np.uint8)
        return np.clip(grey * chance.uniform(130, 245), 0, 255).astype(np.uint8)


def _reduced(sheet: Image, stretch: int) -> Layer:
    """As much of the sheet as fills a strip, when drawn `stretch` times as wide."""
    size = sheet.shape[1] // _ZOOM, STRIP_HEIGHT
    small = cv2.resize(sheet[:, : sheet.shape[1] // stretch], size, interpolation=cv2.INTER_AREA)
    return small.astype(np.float32) / 255


def _texture(noise: np.random.Generator, grain: int, width: int) -> Layer:
    height, width = 8 * STRIP_HEIGHT, 3 * width
    coarse = noise.standard_normal((height // grain + 2, width // grain + 2), dtype=np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
