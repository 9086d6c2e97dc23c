"""What a model is shown while it learns a hand: the real staves, aged at random, and simulated ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import log
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.neural.inputs import SMALL_NOTE, WIDENING, ink_of
from scoreseek.manuscript.neural.recogniser import NeuralRecogniser
from scoreseek.manuscript.staff import STRIP_HEIGHT, Image, unzoomed
from scoreseek.manuscript.synthesis import Sample, Synthesiser
from scoreseek.manuscript.synthesis.hand import SCHOOLS
from scoreseek.notation.tokens import split_token

Transcribed = tuple[Image, Sequence[str]]
"""A strip as `Staff.to_read` gives it, and its tokens."""

_BATCH_COLUMNS = 5000
_SIMULATED_SHARE = 0.25  # of each batch, so that symbols which the staves lack are not forgotten
_BORDERLINE = 1.1  # notes within this factor of `SMALL_NOTE` may be read at either width


def views_of(staves: Iterable[Transcribed], recogniser: NeuralRecogniser) -> Iterator[Sample]:
    """Each staff as the recogniser will read it: as it is, widened, or both where that is in doubt."""
    for index, (strip, tokens) in enumerate(staves):
        note_width = recogniser.look(strip).note_width
        if note_width < SMALL_NOTE * _BORDERLINE:
            widened = unzoomed(strip, WIDENING, recogniser.zoom)
            yield Sample(widened, tuple(tokens), note_width=note_width * WIDENING)
        # A few small staves also stay as they are, since that is how their size is judged.
        if note_width > SMALL_NOTE / _BORDERLINE or index % 10 == 5:
            yield Sample(unzoomed(strip, 1, recogniser.zoom), tuple(tokens), note_width=note_width)


def batches(*groups: Sequence[Sample]) -> Iterator[tuple[list[Sample], int]]:
    """Endless batches that draw alike on each group of staves, with the width that holds them."""
    chance, noise = Random(0), np.random.default_rng(0)
    staves = [staff for group in groups for staff in group]
    widths = sorted(staff.columns for staff in staves)
    # The few staves that are longer still are squeezed, rather than padding all the others.
    width = max(widths[len(widths) * 3 // 4], int(widths[-1] * 0.8), 256) // 16 * 16 + 32
    size = max(_BATCH_COLUMNS // width, 3)
    simulated = round(size * _SIMULATED_SHARE)
    synthesiser = Synthesiser(width - 16, seed=0, zoom=len(staves[0].strip) // STRIP_HEIGHT)
    school = nearest_school(staves)

    def shuffled(group: Sequence[Sample]) -> Iterator[Sample]:
        while True:
            yield from chance.sample(group, len(group))

    real = (staff for turn in zip(*map(shuffled, filter(None, groups)), strict=True) for staff in turn)
    while True:
        batch = [next(real) for _ in range(size - simulated)]
        batch = [replace(it, strip=aged(it.strip, chance.choice(staves).strip, noise)) for it in batch]
        yield batch + [synthesiser.sample(school, widen=True) for _ in range(simulated)], width


def nearest_school(staves: Iterable[Sample]) -> str:
    """The simulated scribes likeliest to write these shapes. Others would call them by other names."""
    written = _shapes(staves)

    def likelihood(school: str) -> float:
        habits = _shapes_by_school()[school]
        return sum(count * log(habits[shape] / habits.total() + 1e-4) for shape, count in written.items())

    return max(SCHOOLS, key=likelihood)


@cache
def _shapes_by_school() -> dict[str, Counter[str]]:
    synthesiser = Synthesiser(480, seed=0)
    return {school: _shapes(synthesiser.sample(school) for _ in range(30)) for school in SCHOOLS}


def _shapes(staves: Iterable[Sample]) -> Counter[str]:
    return Counter(split_token(token)[0] for staff in staves for token in staff.tokens)


def aged(strip: Image, verso: Image, noise: np.random.Generator) -> Image:
    """As on a worse leaf of the same book: ink that fades, another staff that shows through, and grain."""
    (height, width), leaf = strip.shape, strip.astype(np.float32)

    def blots(tall: int, wide: int) -> NDArray[np.float32]:
        coarse = noise.standard_normal((height // tall + 2, width // wide + 2), np.float32)
        return cv2.resize(coarse, (width, height))

    if noise.random() < 0.5:
        ruled_paper = cv2.blur(cv2.morphologyEx(leaf, cv2.MORPH_CLOSE, np.ones((1, 31), np.uint8)), (15, 1))
        fading = blots(height, noise.choice((10, 30, 100))) * noise.uniform(0.2, 0.7)
        leaf += np.maximum(ruled_paper - leaf, 0) * np.clip(fading, -0.3, 0.7)
    if noise.random() < 0.5:
        back = ink_of(cv2.resize(verso[:, ::-1], (width, height))).clip(0, 1)
        back = np.roll(back, (noise.integers(-30, 31), noise.integers(width)), (0, 1))
        back = cv2.GaussianBlur(back, (0, 0), noise.uniform(0.7, 2), sigmaY=noise.uniform(0.5, 1.5))
        leaf *= 1 - back * noise.uniform(0.05, 0.4)
    if noise.random() < 0.4:
        grain = noise.choice((1, 2, 4, 16))
        leaf *= 1 + noise.uniform(0.01, 0.06) * blots(grain, grain)
    return leaf.clip(0, 255).astype(np.uint8)
