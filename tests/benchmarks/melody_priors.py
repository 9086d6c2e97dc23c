"""Fit resources/melody/priors.npz to the folk songs in music21's corpus.

    python -m tests.benchmarks.melody_priors

One tune in ten is held out, and the accuracy on those is printed.
"""

import random
from pathlib import Path

import numpy as np
from music21 import common
from scipy.optimize import minimize
from scipy.special import log_softmax

from scoreseek.melody.files import read_pieces
from scoreseek.melody.interpret import beat, metre
from scoreseek.melody.interpret.bars import in_written_bars
from scoreseek.melody.interpret.key import key_features
from scoreseek.melody.interpret.line import Line
from scoreseek.melody.interpret.priors import PRIORS
from scoreseek.melody.interpret.voice import top_line
from scoreseek.melody.model import Metre
from scoreseek.notation.work import Work

CORPUS = Path(common.getCorpusFilePath())
DANCE_BOOKS = ("oneills1850", "ryansMammoth", "airdsAirs")
SAME_AS = {Metre(2, 2): Metre(4, 4), Metre(12, 8): Metre(6, 8), Metre(4, 8): Metre(2, 4)}


def parts_in(folder):
    pieces = [piece for path in sorted((CORPUS / folder).glob("*.abc")) for piece in read_pieces(path)]
    return [
        p.voices[0] for p in pieces if isinstance(p, Work) and p.voices[0].key and len(p.voices[0].notes) > 15
    ]


def excerpt(line, chance):
    """The whole tune or, since queries are often fragments, a part of it."""
    if chance.random() < 0.6:
        return line[:120]
    length = chance.randint(12, min(len(line), 40))
    start = chance.choice([0, chance.randint(0, len(line) - length)])
    return line[start : start + length]


def sung(line, chance):
    """Now and then, the tune as it would be transcribed from someone who sings out of tune."""
    if chance.random() < 0.75:
        return line
    offset = chance.uniform(-0.5, 0.5)
    errors = [round(chance.gauss(offset, 0.35)) for _ in line.pitches]
    return Line(line.onsets, line.durations, line.pitches + errors)


def fit(name, scores_of, gradient_of, size, truths, penalty):
    """Weights that maximise the probability of the true class. `scores_of(weights)` is (tunes, classes)."""
    training = np.arange(len(truths)) % 10 > 0
    rows = np.arange(len(truths))

    def loss(weights):
        logs = log_softmax(scores_of(weights), axis=1)
        errors = np.exp(logs)
        errors[rows, truths] -= 1
        value = -logs[rows, truths][training].sum() + penalty * weights @ weights / 2
        return value, gradient_of(errors * training[:, None]) + penalty * weights

    weights = minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options={"maxiter": 250}).x
    right = scores_of(weights).argmax(axis=1) == truths
    print(f"{name}: {right[~training].mean():.1%} of {(~training).sum()} held-out tunes")
    return weights


def fit_keys(parts, chance):
    features, truths = [], []
    for part in parts:
        line = Line.of(part.notes)
        degrees = np.bincount((line.pitches - part.key.tonic) % 12, minlength=12)
        features.append(key_features(sung(excerpt(line, chance), chance)))
        truths.append(part.key.tonic + 12 * (degrees[3] > degrees[4]))  # Essen marks every tune as major
    table = np.concatenate(features)

    def scores_of(weights):
        return (table @ weights.reshape(-1, 2)).reshape(-1, 12, 2).transpose(0, 2, 1).reshape(-1, 24)

    def gradient_of(errors):
        return (table.T @ errors.reshape(-1, 2, 12).transpose(0, 2, 1).reshape(-1, 2)).ravel()

    return fit("Key", scores_of, gradient_of, 2 * table.shape[1], np.array(truths), 3.0).reshape(-1, 2)


def steady_tunes(parts):
    """(line from the first bar line, tonic, metre) of each tune whose bars are all alike."""
    for part in parts:
        if all(measure.metre for measure in part.measures):
            layout = in_written_bars(top_line(part, 100, exact=True).notes, part.measures)
            usual = SAME_AS.get(layout.main_metre, layout.main_metre)
            if usual in metre.METRES and all(bar.metre == layout.main_metre for bar in layout.bars):
                yield Line.of(layout.notes), part.key.tonic, usual


def fit_metres(tunes, chance):
    traits = sum(metre.TRAIT_SIZES)
    counts = [np.zeros((len(tunes), size, traits), np.float32) for size in metre.SIXTEENTHS]
    echoes = []
    for row, (whole, tonic, _) in enumerate(tunes):
        line = excerpt(whole, chance)
        steps = np.floor(line.onsets * 4 + 0.01).astype(int)
        columns = metre.note_traits(line, tonic, np.abs(line.onsets * 4 - steps) > 0.01)
        for table, size in zip(counts, metre.SIXTEENTHS, strict=True):
            np.add.at(table[row], (steps[:, None] % size, columns), 1)
        echoes.append(metre.echoes(line).sum(axis=0))
    echoes = np.array(echoes, float)
    echo_scale = 0.3  # evens out the sizes of the gradients
    firsts = np.unique(metre.FIRST_OF)
    tables = [table.reshape(len(tunes), -1) for table in counts]
    turns = [
        (np.arange(size) - np.arange(size)[:, None]) % size for size in metre.SIXTEENTHS
    ]  # [phase, step]
    split = len(metre.METRE_OF) * traits

    def unpack(weights):
        return weights[:split].reshape(-1, traits), weights[split:].reshape(echoes.shape[1:]) * echo_scale

    def scores_of(weights):
        places, echo = unpack(weights)
        blocks = zip(tables, firsts, turns, strict=True)
        scores = [
            table @ places[first + turn].reshape(len(turn), -1).T.astype("f") for table, first, turn in blocks
        ]
        return np.hstack(scores) + (echoes * echo).sum(axis=2)[:, metre.METRE_OF]

    def gradient_of(errors):
        places = np.zeros((len(metre.METRE_OF), traits))
        for table, first, turn in zip(tables, firsts, turns, strict=True):
            block = errors[:, first : first + len(turn)].T.astype("f") @ table
            np.add.at(places, first + turn, block.reshape(len(turn), len(turn), traits))
        echo = (np.add.reduceat(errors, firsts, axis=1)[:, :, None] * echoes).sum(axis=0)
        return np.append(places, echo * echo_scale)

    truths = firsts[[metre.METRES.index(usual) for _, _, usual in tunes]]
    places, echo = unpack(
        fit("Metre and phase", scores_of, gradient_of, split + echoes[0].size, truths, 20.0)
    )
    return places.T, echo


def count_rhythms(tunes):
    """[metre, place in the bar, note value], in ticks. Value 0 counts the places where tunes begin."""
    counts = np.zeros((len(beat.METRES), 4 * beat.TICKS, beat.LONGEST + 1))
    for line, _, usual in tunes:
        family = Metre(4, 4) if usual == Metre(2, 4) else usual
        if family in beat.METRES:
            ticks = np.round(line.onsets * beat.TICKS).astype(int)
            places, values = ticks % int(family.length * beat.TICKS), np.diff(ticks)
            known = (values > 0) & (values <= beat.LONGEST)
            np.add.at(counts[beat.METRES.index(family)], (places[:-1][known], values[known]), 1)
            counts[beat.METRES.index(family), places[0], 0] += 1
    return counts


def main():
    songs = parts_in("essenFolksong")
    dances = [part for book in DANCE_BOOKS for part in parts_in(book)[::4]]
    tunes = list(steady_tunes(songs + dances))
    places, echoes = fit_metres(tunes, random.Random(0))
    arrays = {
        "key": fit_keys(songs, random.Random(0)),
        "places": places,
        "echoes": echoes,
        "rhythms": count_rhythms(tunes),
    }
    np.savez_compressed(PRIORS, **{name: array.astype(np.float32) for name, array in arrays.items()})


if __name__ == "__main__":
    main()
