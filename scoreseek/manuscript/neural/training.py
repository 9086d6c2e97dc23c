"""Teaching a model a new hand or notation from transcribed staves."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from statistics import fmean

import numpy as np
import torch

from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH, STRIDE, crowded, enlarged, ink_of, padded
from scoreseek.manuscript.neural.network import Network, model_of, network_of
from scoreseek.manuscript.neural.recogniser import peaks, token_scores
from scoreseek.manuscript.neural.trainer import Trainer
from scoreseek.manuscript.neural.vocabulary import Vocabulary
from scoreseek.manuscript.staff import MARGIN, Image
from scoreseek.manuscript.synthesis import Sample, Synthesiser, music
from scoreseek.metrics import symbol_error_rate
from scoreseek.progress import Progress, silent

Transcribed = tuple[Image, Sequence[str]]
"""A grey strip and its tokens."""

_RATES = {10: 0.001, 100: 0.002}  # by the number of staves: a few are soon learnt by heart
_BATCH_COLUMNS = 5000
_SIMULATED_SHARE = 0.25  # of each batch, so that symbols which the staves lack are not forgotten
_CURVE_POINTS = 25


@dataclass(frozen=True)
class Budget:
    """Learning ends at whichever runs out first, so that a slow machine takes fewer steps and no longer."""

    steps: int
    seconds: float

    @classmethod
    def suiting(cls, staves: int) -> "Budget":
        return cls(min(max(300 + 12 * staves, 900), 4000), min(120 + 3 * staves, 960))


@dataclass(frozen=True)
class CurvePoint:
    done: float  # the share of the budget
    loss: float  # for each symbol, since the last point
    error: float | None  # symbol error on the held-out staves


def learn(
    base: Model,
    samples: Sequence[Transcribed],
    progress: Progress = silent,
    held_out: Sequence[Transcribed] = (),
    watch: Callable[[CurvePoint], None] = lambda point: None,
    budget: Budget | None = None,
) -> Model:
    """A copy of `base` trained further on the samples, which can also read their new tokens.

    `held_out` staves are only measured for `watch`: they change nothing.
    """
    if base.kind != "neural":
        raise InputError("only a neural model can learn a hand: choose one first")
    staves = [Sample(strip, tuple(tokens)) for strip, tokens in samples if _fits(strip, tokens)]
    if not staves:
        raise InputError("there is nothing to learn from: add transcriptions or confirm some staves")
    budget = budget or Budget.suiting(len(staves))
    tokens = (token for staff in staves for token in staff.tokens)
    torch.manual_seed(0)
    network = network_of(base, Vocabulary(base.vocabulary).grown(music.vocabulary()).grown(tokens))
    trainer = Trainer(network, memory=max(budget.steps // 20, 1), seed=0)
    rate = float(np.interp(len(staves), list(_RATES), list(_RATES.values())))

    started, done, losses, points = time.monotonic(), 0.0, [], 0
    for step, (batch, width) in enumerate(_batches(staves), 1):
        progress(int(100 * done), 100, "Learning the hand")
        losses.append(trainer.step(batch, width, rate * min(step / 20, 1, 1.5 * (1 - done))))
        done = min(max(step / budget.steps, (time.monotonic() - started) / budget.seconds), 1)
        if done * _CURVE_POINTS >= points + 1:
            watch(
                CurvePoint(done, fmean(losses), symbol_error(trainer.average, held_out) if held_out else None)
            )
            losses, points = [], int(done * _CURVE_POINTS)
        if done == 1:
            break
    data = f"{base.provenance.get('data', 'an earlier model')}; then {len(staves)} transcribed staves"
    return model_of(trainer.average, base.settings, {**base.provenance, "data": data})


@torch.no_grad()
def symbol_error(network: Network, staves: Sequence[Transcribed]) -> float:
    """Of the likeliest label in each frame: quick enough to follow while training."""
    pairs = []
    for strip, truth in staves:
        strip = enlarged(strip) if crowded(len(truth), strip.shape[1] - 2 * MARGIN) else strip
        ink = padded(ink_of(strip), strip.shape[1] + -strip.shape[1] % STRIDE)
        shapes, steps = (logits[0].numpy() for logits in network(torch.from_numpy(ink)[None, None]))
        _, read = peaks(token_scores(shapes, steps, network.vocabulary))
        pairs.append((truth, [network.vocabulary.tokens[index] for index in read]))
    return symbol_error_rate(pairs)


def _fits(strip: Image, tokens: Sequence[str]) -> bool:
    return 0 < len(tokens) <= strip.shape[1] // FRAME_WIDTH


def _views(staff: Sample) -> Iterator[Sample]:
    """The staff as the recogniser will read it: as it is, enlarged, or both where that is in doubt."""
    symbols, columns = len(staff.tokens), staff.strip.shape[1] - 2 * MARGIN
    if crowded(symbols, columns * 0.85):
        yield Sample(enlarged(staff.strip), staff.tokens)
    if not crowded(symbols, columns * 1.15):
        yield staff


def _batches(staves: Sequence[Sample]) -> Iterator[tuple[list[Sample], int]]:
    """Endless batches of real and simulated staves, with the width that holds them."""
    chance = Random(0)
    staves = [view for staff in staves for view in _views(staff)]
    widths = sorted(staff.strip.shape[1] for staff in staves)
    # The few staves that are longer still are squeezed, rather than padding all the others.
    width = max(widths[len(widths) * 3 // 4], int(widths[-1] * 0.8), 256) // 16 * 16 + 32
    size = max(_BATCH_COLUMNS // width, 3)
    simulated = round(size * _SIMULATED_SHARE)
    synthesiser = Synthesiser(width - 16, seed=0)

    def shuffled() -> Iterator[Sample]:
        while True:
            yield from chance.sample(staves, len(staves))

    real = shuffled()
    while True:
        yield [*islice(real, size - simulated), *(synthesiser.sample() for _ in range(simulated))], width
