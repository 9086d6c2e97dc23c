"""Training the HMMs from staves and their transcriptions."""

import itertools
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding.ngram import Gram, NGram, count_grams
from scoreseek.manuscript.hmm import estimation
from scoreseek.manuscript.hmm.alignment import first_guess, realign, spread
from scoreseek.manuscript.hmm.features import Features, frame_features, windows
from scoreseek.manuscript.hmm.recogniser import MOST_SYMBOLS, ORDER, Weights, decoder_of, model_of
from scoreseek.manuscript.hmm.states import Chains, States
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.staff import Image, unzoomed
from scoreseek.metrics import symbol_error_rate
from scoreseek.notation.tokens import split_token, token_of
from scoreseek.progress import Progress, silent, tracked

FIRST_LENGTH = 3  # states of every symbol, until its width is known
ROUNDS = 10
COARSE_ROUNDS = 3
LENGTH_ROUNDS = (4, 6)  # before these, the number of states is fitted again

CANDIDATES = [Weights(*pair) for pair in itertools.product((0.02, 0.03, 0.045, 0.07), (0, 1, 2))]
ERROR_NOISE = 0.05  # added to the symbol error, so that a few symbols cannot decide the scale
UNTUNED = Weights(0.045, 1)
HELD_OUT = range(3, 61)  # staves: an eighth of all, within these bounds

Example = tuple[Features, Sequence[str]]


def train_hmm(samples: Sequence[tuple[Image, Sequence[str]]], progress: Progress = silent) -> Model:
    """Train on grey strips and their tokens, given in page order.

    A first model is trained without the last staves, and the weights are tuned on those. Being a block, they
    share few pages with the rest. The model returned has then been trained on every staff.
    """
    require_trainer()
    staves = ((unzoomed(strip), tokens) for strip, tokens in samples)
    usable = [(strip, tokens) for strip, tokens in staves if 0 < FIRST_LENGTH * len(tokens) <= strip.shape[1]]
    if not usable:
        raise InputError("there is nothing to train on: no staff has a transcription that fits it")
    examples = [
        (frame_features(strip), tokens) for strip, tokens in tracked(usable, progress, "Measuring staves")
    ]
    held_out = min(len(examples) // 8, HELD_OUT[-1])
    steps, total = itertools.count(), ROUNDS + (ROUNDS + len(CANDIDATES)) * (held_out in HELD_OUT)

    def step(activity: str) -> None:
        progress(next(steps), total, activity)

    weights = UNTUNED
    if held_out in HELD_OUT:
        weights = _tune(*_fit(examples[:-held_out], step), examples[-held_out:], step)
    provenance = {
        "name": "Hidden Markov models",
        "data": f"{len(examples)} transcribed staves",
        "command": "scoreseek pages train --recogniser hmm",
        "licence": "that of its training data",
    }
    return model_of(*_fit(examples, step), weights, provenance)


def require_trainer() -> None:
    """Reading needs no hmmlearn, so scoreseek installs without it where it has no wheel."""
    if not find_spec("hmmlearn"):
        raise InputError(
            "training HMMs needs hmmlearn, which has no wheel for Python 3.14. Install scoreseek with Python "
            f"3.13, or get a C++ compiler and run {sys.executable} -m pip install hmmlearn"
        )


def _fit(examples: Sequence[Example], step: Callable[[str], None]) -> tuple[States, Counter[Gram]]:
    """hmmlearn cannot train on chains of symbols, so forced alignment alternates with fitting each one."""
    vocabulary = _vocabulary({token for _, tokens in examples for token in tokens})
    label_of = {token: label for label, token in enumerate(vocabulary, 1)}
    chains = Chains(vocabulary, np.full(len(vocabulary), FIRST_LENGTH))
    alignments = [
        first_guess(features, np.array([label_of[token] for token in tokens]), chains)
        for features, tokens in examples
    ]
    scatter = estimation.scatter_of(alignments)
    for number in range(ROUNDS):
        step("Aligning and fitting symbols")
        if number in LENGTH_ROUNDS:
            chains = estimation.fit_lengths(alignments, vocabulary)
            alignments = [spread(alignment, chains) for alignment in alignments]
        smoothing = estimation.COARSE if number < COARSE_ROUNDS else estimation.FINE
        states = estimation.estimate(alignments, chains, scatter, smoothing)
        alignments = [realign(alignment, states) for alignment in alignments]
    return estimation.baum_welch(alignments, states), count_grams(
        (alignment.labels.tolist() for alignment in alignments), ORDER
    )


def _vocabulary(seen: set[str]) -> tuple[str, ...]:
    """The symbols seen, and each a line higher and lower, which is learnt by moving its examples."""
    moved = {
        token_of(shape, step + shift)
        for shape, step in map(split_token, seen)
        for shift in (-2, 2)
        if -2 <= step + shift <= 10
    }
    if len(seen | moved) > MOST_SYMBOLS:
        raise InputError(f"the transcriptions need more than {MOST_SYMBOLS} different symbols")
    return tuple(sorted(seen | moved))


def _tune(
    states: States, grams: Counter[Gram], examples: Sequence[Example], step: Callable[[str], None]
) -> Weights:
    """The weights with the lowest product of symbol error and cross-entropy."""
    ngram = NGram.from_counts(grams, len(states.chains.vocabulary))
    truths = [tokens for _, tokens in examples]
    scores = [states.scores(windows(features) @ states.projection) for features, _ in examples]

    def loss(weights: Weights) -> float:
        step("Tuning the posterior scale")
        decoder = decoder_of(states, ngram, weights)
        readings = [decoder.lattice(staff * weights.scale).reading() for staff in scores]
        error = symbol_error_rate(zip(truths, (reading.best for reading in readings), strict=True))
        return (error + ERROR_NOISE) * sum(map(_cross_entropy, truths, readings))

    return min(CANDIDATES, key=loss)


def _cross_entropy(truth: Sequence[str], reading: Reading) -> float:
    """Of a staff's index. Each term is capped, so that errors in a transcription do not dominate."""
    probabilities = dict.fromkeys(truth, 0.0) | {
        token: spot.probability for token, spot in reading.spots.items()
    }
    right = [p if token in truth else 1 - p for token, p in probabilities.items()]
    return float(-np.log(np.maximum(right, 1e-4)).sum())
