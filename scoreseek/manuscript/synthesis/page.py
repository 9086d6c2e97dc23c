"""A whole simulated manuscript page in colour, with known contents."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.errors import InputError
from scoreseek.manuscript.staff import Image
from scoreseek.manuscript.synthesis.forms import forms_of
from scoreseek.manuscript.synthesis.hand import Hand, random_hand
from scoreseek.manuscript.synthesis.lettering import script_nib, write_words
from scoreseek.manuscript.synthesis.music import SHAPES
from scoreseek.manuscript.synthesis.notes import Sign
from scoreseek.manuscript.synthesis.pen import Pen
from scoreseek.manuscript.synthesis.scribe import Scribe
from scoreseek.notation.tokens import split_token

_SCALE = 18  # pixels a staff space; the lengths below are in staff spaces
_LEFT, _RIGHT, _WIDTH = 7, 73, 80
_TOP, _PITCH = 11, 10.5  # down to the first bottom line, and from one to the next
_INDENT = 6.5  # of the first staff, for the initial

_PAPER, _STAIN = (240, 228, 200), (196, 160, 104)
_INK, _RED, _BLUE = (50, 33, 22), (186, 58, 42), (44, 72, 148)


def draw_page(staves: Sequence[Sequence[str]], seed: int, school: str = "white") -> Image:
    """An RGB page with a staff for each sequence of tokens, blank for an empty one.

    The seed picks the scribe, of one of `hand.SCHOOLS`, and the leaf. A staff holds about 40 symbols.
    """
    chance = Random(seed)
    hand = _fair_hand(chance, school)
    size = (round((_TOP + _PITCH * len(staves)) * _SCALE), _WIDTH * _SCALE)
    ink, ruling, red, blue = (np.zeros(size, np.uint8) for _ in range(4))
    script = script_nib(chance, gothic=hand.early)
    for index, tokens in enumerate(staves):
        baseline, left = (_TOP + _PITCH * index) * _SCALE, _LEFT + _INDENT * (index == 0)
        ruler = Pen(ruling, _SCALE, baseline, replace(hand.nib, shake=0.025), chance)
        for line in range(hand.lines):
            ruler.line(left, line, _RIGHT + chance.gauss(0, 0.1), line, chance.uniform(0.09, 0.12))
        if tokens:
            end = _write_justified(Pen(ink, _SCALE, baseline, hand.nib, chance), hand, _signs(tokens), left)
            write_words(Pen(ink, _SCALE, baseline, script, chance), left + 2, -3.3, end, 0.95, spread=1.6)
    _illuminate(*(Pen(sheet, _SCALE, _TOP * _SCALE, script, chance) for sheet in (red, blue)))
    layers = (
        (ruling, _RED if hand.early else _INK, 0.75),
        (red, _RED, 0.9),
        (blue, _BLUE, 0.95),
        (ink, _INK, 1),
    )
    return _on_parchment(layers, np.roll(ink[:, ::-1], 2 * _SCALE, axis=0), np.random.default_rng(seed))


def _signs(tokens: Sequence[str]) -> list[Sign]:
    signs = [split_token(token.replace("note.square", "note.brevis~")) for token in tokens]
    if unknown := [shape for shape, _ in signs if shape not in SHAPES]:
        raise InputError(f"the synthesiser cannot draw “{unknown[0]}”")
    return signs


def _fair_hand(chance: Random, school: str) -> Hand:
    """A careful scribe: the boldest of several, steadied, and in white notation one who draws lozenges."""
    hands = [random_hand(chance, school) for _ in range(12)]
    hand = max(hands, key=lambda hand: (_draws_lozenges(hand), hand.head_width))
    return replace(
        hand,
        nib=replace(hand.nib, thin=0.1, broad=0.16, slant=hand.nib.slant / 2, shake=0.015),
        head_width=min(max(hand.head_width, 0.7), 1.25),
        square_width=min(max(hand.square_width, 0.7), 1.25),
        stem_width=max(hand.stem_width, 0.13),
        rest_width=max(hand.rest_width, 0.2),
        sign_size=1.1,
        aim=0.025,
        stems_turn=6,
        fading=0.1,
        hairline=1,
        dotting=0,
    )


def _draws_lozenges(hand: Hand) -> bool:
    [outline, *more] = hand.form("head")
    return not outline.curved and not more


def _write_justified(pen: Pen, hand: Hand, signs: Sequence[Sign], left: float) -> float:
    """Write the signs so that they fill the staff, unless they are few. Returns where they end."""
    state = pen.chance.getstate()

    def write(sheet: Image, gap: float) -> float:
        pen.chance.setstate(state)
        narrowing = min(0.6 + gap, 1)  # a scribe who runs out of room also writes smaller
        spaced = replace(hand, gap=gap, head_width=hand.head_width * narrowing)
        scribe = Scribe(Pen(sheet, pen.scale, pen.baseline, pen.nib, pen.chance), spaced, left + 0.4)
        scribe.write(signs)
        return scribe.x

    for gap in np.arange(2.2, 0.1, -0.04).tolist():
        if write(np.zeros((1, 1), np.uint8), gap) < _RIGHT:
            return write(pen.sheet, gap)
    raise InputError(f"{len(signs)} symbols do not fit on one staff")


def _illuminate(red: Pen, blue: Pen) -> None:
    """A blue initial on red pen-work, and a rubric."""
    chance, right = red.chance, _LEFT + _INDENT - 1
    for inset in (0, 0.3):
        x0, x1, y0, y1 = _LEFT + inset, right - inset, -1 + inset, 5 - inset
        for side in ((x0, y0, x0, y1), (x0, y1, x1, y1), (x1, y1, x1, y0), (x1, y0, x0, y0)):
            red.line(*side, 0.07)
    curl = forms_of("letters")["e"][0]
    for x in np.arange(_LEFT + 0.55, right - 0.7, 0.56).tolist():
        for y in np.arange(-0.5, 4.3, 0.63).tolist():
            red.draw(curl, x, y, 0.7, 0.5, 0.3)
    blue.draw(forms_of("letters")[chance.choice("CDS")][0], _LEFT + 1, -0.1, 2.5, 2.1, 4)
    write_words(red, _WIDTH / 2 - 8, 7, _WIDTH / 2 + 12, 1.15, spread=0)


def _on_parchment(
    layers: Sequence[tuple[Image, tuple[int, int, int], float]], verso: Image, noise: np.random.Generator
) -> Image:
    """Lay each sheet of ink, in its colour and strength, on a stained leaf that `verso` shows through."""
    height, width = verso.shape

    def blots(grain: int) -> NDArray[np.float32]:
        coarse = noise.standard_normal((height // grain + 2, width // grain + 2), dtype=np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]).astype(np.float32) for n in verso.shape)
    thumbed = np.exp(-rows / 45)[:, None] + np.exp(-columns / 45)
    age = 0.12 + 0.05 * blots(260) + 0.025 * blots(50) + 0.02 * blots(3) + thumbed * (0.5 + 0.1 * blots(70))
    age += cv2.GaussianBlur(verso, (0, 0), 2) / np.float32(900) + np.clip(blots(16) + blots(150) - 3, 0, 0.4)
    paper, stain = np.array([_PAPER, _STAIN], np.float32)
    page = paper + age[..., None] * (stain - paper)
    wear = np.clip(0.94 + 0.04 * blots(4) + 0.03 * blots(90), 0, 1) / 255
    for sheet, colour, strength in layers:
        cover = cv2.GaussianBlur(sheet, (0, 0), 0.6) * wear * strength
        page += cover[..., None] * (np.array(colour, np.float32) - page)
    return np.clip(page, 0, 255).astype(np.uint8)
