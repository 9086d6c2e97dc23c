"""Simulated staff strips with known readings, for training."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from scoreseek.manuscript.staff import BOTTOM_LINE, SPACING, STRIP_HEIGHT, Image
from scoreseek.manuscript.synthesis import music
from scoreseek.manuscript.synthesis.autographs import Autograph, excerpt
from scoreseek.manuscript.synthesis.hand import Hand, random_hand, with_quirks
from scoreseek.manuscript.synthesis.layout import fill_staff
from scoreseek.manuscript.synthesis.leaf import Layer, Leaf
from scoreseek.manuscript.synthesis.lettering import script_nib, write_words
from scoreseek.manuscript.synthesis.notes import Sign
from scoreseek.manuscript.synthesis.pen import Nib, Pen
from scoreseek.manuscript.synthesis.scribe import Scribe
from scoreseek.manuscript.synthesis.specimens import Specimens
from scoreseek.notation.tokens import is_note, token_of

_FINER = 2  # ink is drawn larger, then reduced like a scan
_BLANK_SHARE = 0.02  # of staves with nothing but what shows through


@dataclass(frozen=True)
class Sample:
    """A grey strip and its reading. Only a simulated one knows the rest."""

    strip: Image
    tokens: tuple[str, ...]
    centres: tuple[float, ...] | None = None  # the column of each symbol
    note_width: float | None = None  # in columns
    details: Sequence[Collection[str]] | None = None  # of each symbol

    @property
    def columns(self) -> int:
        """The strip's width at zoom 1, in which the other lengths are given."""
        return self.strip.shape[1] * STRIP_HEIGHT // len(self.strip)


class Synthesiser:
    """Draws strips `width` columns wide, times `zoom`, each in a new hand."""

    def __init__(
        self,
        width: int,
        seed: int,
        repertory: Sequence[music.Voice] = (),
        writers: Sequence[Specimens] = (),
        zoom: int = 1,
    ) -> None:
        self.width, self.repertory, self.writers = width, repertory, writers
        self.chance = Random(seed)
        self._leaf = Leaf(width, zoom, self.chance)
        # Earlier staves and lyrics come back as neighbours, and as the other side of the leaf.
        self._staves: deque[Layer] = deque(maxlen=32)
        self._lyrics: dict[bool, deque[Image]] = {gothic: deque(maxlen=32) for gothic in (False, True)}

    def sample(self, school: str | None = None, widen: bool = False) -> Sample:
        """With `widen`, small writing mostly comes twice as wide, as the network is shown it."""
        chance, leaf = self.chance, self._leaf
        hand = with_quirks(random_hand(chance, school), chance)
        leaf.turn(hand)
        stretch = 2 if widen and chance.random() < np.interp(hand.note_width, (0.6, 0.95), (0.85, 0)) else 1
        scale = SPACING * stretch
        left = stretch * (chance.uniform(4, 30) if chance.random() < 0.85 else chance.uniform(30, 60))
        right = self.width - stretch * chance.uniform(3, 32)
        scribe = self._scribe(hand)
        fill_staff(scribe, self.repertory, left / scale, right / scale)
        ink = _reduced(scribe.pen.sheet, stretch)
        seen = [index for index, (_, x) in enumerate(scribe.marks) if x * scale < self.width - 3]
        self._staves.append(ink)
        if chance.random() < _BLANK_SHARE:
            ink, seen = np.zeros_like(ink), []
        marks = [(scribe.marks[index][0], scribe.marks[index][1] * scale) for index in seen]
        sample = self._photographed(hand, ink, marks, left, right, stretch)
        return replace(
            sample, note_width=hand.note_width * scale, details=[scribe.details[it] for it in seen]
        )

    def copy(self, autograph: Autograph) -> Sample:
        """Part of a real writer's staff, with a pen of another weight, on a simulated leaf."""
        chance, leaf = self.chance, self._leaf
        hand = random_hand(chance, "baroque")
        leaf.turn(hand)
        length = self.width / SPACING * chance.uniform(0.8, 1.25)
        start = chance.uniform(-0.3 * length, autograph.marks[-1][1] - 0.8 * length)
        size = leaf.shape[1] * _FINER, leaf.shape[0] * _FINER
        sheet, marks = excerpt(autograph, max(start, 0), length, size)
        sheet = cv2.dilate(sheet, np.ones((chance.choice((1, 1, 2)), chance.choice((1, 2, 2, 3))), np.uint8))
        self._staves.append(ink := _reduced(sheet, 1))
        placed = [(sign, share * self.width) for sign, share in marks]
        return self._photographed(hand, ink, placed, 3, self.width - 3, 1)

    def _photographed(
        self,
        hand: Hand,
        ink: Layer,
        marks: Sequence[tuple[Sign, float]],
        left: float,
        right: float,
        stretch: int,
    ) -> Sample:
        leaf = self._leaf
        ruling = leaf.ruling(hand, left, right, sorted(x for _, x in marks))
        surroundings = self._surroundings(hand, ruling, stretch) + leaf.blemishes(hand, left, right)
        strip = leaf.cropped(leaf.photograph(hand, leaf.worn(hand, ink), ruling, surroundings), left)
        if stretch > 1 and leaf.suffers(0.35):  # a coarse scan has no more detail to give
            strip = cv2.resize(cv2.resize(strip, None, fx=0.5, fy=1), strip.shape[::-1])
            if self.chance.random() < 0.4:
                blur = self.chance.uniform(0.3, 0.6) * leaf.zoom
                strip = cv2.GaussianBlur(strip, (0, 0), stretch * blur, sigmaY=blur)
        square = hand.school == "chant"
        tokens = (
            token_of("note.square" if square and is_note(shape) else shape, step)
            for (shape, step), _ in marks
        )
        # A stacked sign can stand a little to the right of one that is read after it.
        centres = np.minimum.accumulate([x for _, x in reversed(marks)])[::-1]
        return Sample(strip, tuple(tokens), tuple(centres.tolist()))

    def _pen(self, nib: Nib) -> Pen:
        """On a clean sheet."""
        zoom = self._leaf.zoom * _FINER
        sheet = np.zeros((STRIP_HEIGHT * zoom, self.width * zoom), np.uint8)
        return Pen(sheet, SPACING * zoom, BOTTOM_LINE * zoom, nib, self.chance)

    def _scribe(self, hand: Hand) -> Scribe:
        """A scribe with a clean sheet, who may take some signs from a real writer."""
        chance, pen = self.chance, self._pen(hand.nib)
        specimens = chance.choice(self.writers) if self.writers and not hand.early else {}
        share = chance.choice((0, 0, 0.3, 0.7))
        return Scribe(
            pen, hand, 0, {sign: masks for sign, masks in specimens.items() if chance.random() < share}
        )

    def _surroundings(self, hand: Hand, ruling: Layer, stretch: int) -> Layer:
        """What is not this staff's music: lyrics, its neighbours and the other side of the leaf."""
        chance, leaf = self.chance, self._leaf
        layer, height = np.zeros_like(ruling), SPACING * (hand.lines - 1)
        closeness = 7 * (hand.black)  # parchment was dear

        def add(source: Layer, down: float, strength: float) -> None:
            shifted = source if source is ruling else np.roll(source, chance.randrange(leaf.shape[1]), axis=1)
            rows = round(down * leaf.zoom)
            area = layer[max(rows, 0) : len(layer) + min(rows, 0)]
            np.maximum(area, shifted[max(-rows, 0) :][: len(area)] * strength, out=area)

        if chance.random() < 0.8:
            add(self._words(hand, stretch), chance.triangular(9, 30, 19 - closeness), chance.uniform(0.6, 1))
        if chance.random() < 0.55:
            above = height + chance.uniform(7 - closeness / 2, 26 - closeness)
            add(self._words(hand, stretch), -above, chance.uniform(0.6, 1))
        for way in (-1, 1):
            if chance.random() < 0.3:
                distance = way * (height + chance.uniform(22 - closeness, 44))
                add(ruling, distance, 1)
                add(chance.choice(self._staves), distance + way * 4, 1)
        if chance.random() < 0.6:
            back = chance.choice(self._staves)
            if chance.random() < 0.4:
                words = np.roll(self._words(hand, stretch), -chance.randint(0, 40) * leaf.zoom, axis=0)
                back = np.maximum(back, words * 0.7)
            back = leaf.blurred(back[:, ::-1], 0.5, 1.8)
            if chance.random() < 0.5:  # only the heads held enough ink to come through
                back = np.clip((back - 0.3) * 2.2, 0, 1)
            add(back, chance.uniform(-24, 24), chance.uniform(0.05, 0.65 if leaf.suffers(0.5) else 0.25))
        return layer

    def _words(self, hand: Hand, stretch: int) -> Layer:
        """A line of lyrics on the bottom line of the staff."""
        chance = self.chance
        gothic = chance.random() < (0.85 if hand.early and not hand.printed else 0.15)
        if not (lines := self._lyrics[gothic]) or chance.random() < 0.08:
            pen = self._pen(script_nib(chance, gothic))
            write_words(
                pen, 0, 0, self.width / SPACING, chance.triangular(0.6, 1.7, 0.8), 3 * chance.random() ** 2
            )
            lines.append(pen.sheet)
        return _reduced(chance.choice(lines), stretch)


def _reduced(sheet: Image, stretch: int) -> Layer:
    """As much of the sheet as fills a strip, when drawn `stretch` times as wide."""
    size = sheet.shape[1] // _FINER, len(sheet) // _FINER
    small = cv2.resize(sheet[:, : sheet.shape[1] // stretch], size, interpolation=cv2.INTER_AREA)
    return small.astype(np.float32) / 255
