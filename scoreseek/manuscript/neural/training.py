"""Teaching a model a new hand or notation from transcribed staves."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch

from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.batches import Transcribed, batches, views_of
from scoreseek.manuscript.neural.inputs import FRAME_WIDTH
from scoreseek.manuscript.neural.network import model_of, network_of
from scoreseek.manuscript.neural.recogniser import NeuralRecogniser
from scoreseek.manuscript.neural.trainer import Trainer
from scoreseek.manuscript.neural.vocabulary import Vocabulary
from scoreseek.manuscript.staff import Image, unzoomed
from scoreseek.manuscript.synthesis import music
from scoreseek.metrics import symbol_error_rate
from scoreseek.progress import Progress, silent

_RATES = {0: 0.0005, 10: 0.001, 100: 0.002}  # by the number of staves: a few are soon learnt by heart
_CURVE_POINTS = 20
_SELF_TRAINING_FROM = 0.4  # of the steps
# torch's threads spin while they wait for each other. If one loses its core, a step takes ten times as long.
_THREADS = min(max((os.cpu_count() or 1) // 2, 1), 4)


def steps_for(staves: int) -> int:
    """To learn from this many transcribed staves. No clock takes part, so a busy machine learns the same."""
    return min(1000 + 20 * staves, 7000) if staves else 600


@dataclass(frozen=True)
class CurvePoint:
    done: float  # the share of the steps
    loss: float  # for each symbol, since the last point
    error: float | None  # symbol error on the held-out staves


def learn(
    base: Model,
    samples: Sequence[Transcribed],
    progress: Progress = silent,
    held_out: Sequence[Transcribed] = (),
    watch: Callable[[CurvePoint], None] = lambda point: None,
    steps: int | None = None,
    unlabelled: Sequence[Image] = (),
) -> Model:
    """A copy of `base` trained further on the samples, which can also read their new tokens.

    `held_out` staves are only measured for `watch`: they change nothing. The model also learns from its own
    readings of the `unlabelled` strips, once it knows the hand a little, or at once if there are no samples.
    """
    if base.kind != "neural":
        raise InputError("only a neural model can learn a hand: choose one first")
    staves = [(strip, tokens) for strip, tokens in samples if _fits(strip, tokens)]
    reader = NeuralRecogniser(base)
    views = list(views_of(staves or surest(unlabelled, reader), reader))
    if not views:
        raise InputError("there is nothing to learn from: add transcriptions or confirm some staves")
    steps = steps or steps_for(len(staves))
    seen = (token for _, tokens in staves for token in tokens)
    torch.manual_seed(0)
    torch.set_num_threads(_THREADS)
    network = network_of(base, Vocabulary(base.vocabulary).grown(music.vocabulary()).grown(seen))
    trainer = Trainer(network, memory=max(steps // 20, 1), seed=0)
    rate = float(np.interp(len(staves), list(_RATES), list(_RATES.values())))
    counts = {"untranscribed": len(unlabelled), "transcribed": len(staves)}
    sources = " and ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    data = f"{base.provenance.get('data', 'an earlier model')}; then {sources} staves"

    def learnt() -> Model:
        return model_of(trainer.average, base.settings, {**base.provenance, "data": data})

    done, step, losses, points = 0.0, 0, [], 0
    supply = batches(views)
    while done < 1:
        progress(int(100 * done), 100, "Learning the hand")
        if unlabelled and done >= _SELF_TRAINING_FROM:
            reader = NeuralRecogniser(learnt())
            own = list(views_of(surest(unlabelled, reader), reader))
            supply, unlabelled = batches(views, own) if staves else batches(own or views), ()
        step += 1
        losses.append(trainer.step(*next(supply), rate * min(step / 20, 1, 1.5 * (1 - done))))
        done = step / steps
        if done * _CURVE_POINTS >= points + 1:
            watch(CurvePoint(done, fmean(losses), symbol_error(learnt(), held_out) if held_out else None))
            losses, points = [], int(done * _CURVE_POINTS)
    return learnt()


def symbol_error(model: Model, staves: Sequence[Transcribed]) -> float:
    recogniser = NeuralRecogniser(model)
    return symbol_error_rate((truth, recogniser.reading(strip).best) for strip, truth in staves)


def surest(strips: Sequence[Image], recogniser: NeuralRecogniser) -> list[Transcribed]:
    """The two thirds that hold the least doubt for each symbol, with their best readings."""
    read = [(strip, recogniser.reading(strip)) for strip in strips]
    read.sort(key=lambda pair: sum(1 - slot.confidence for slot in pair[1].slots) / (1 + len(pair[1].best)))
    return [(strip, reading.best) for strip, reading in read[: len(read) * 2 // 3] if reading.best]


def _fits(strip: Image, tokens: Sequence[str]) -> bool:
    return 0 < len(tokens) <= unzoomed(strip).shape[1] // FRAME_WIDTH
