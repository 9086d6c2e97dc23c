"""Choose the constants of melody/singing/weights.py on the tuning singers, starting from the present ones.

python -m tests.benchmarks.singing.weights weights       one round; the review depends on these
python -m tests.benchmarks.singing.weights calibration   once the others are in place
"""

import sys
from contextlib import suppress

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from scoreseek.errors import InputError
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.singing.audio import decode
from scoreseek.melody.singing.curve import HOP, Curve, track
from scoreseek.melody.singing.decoys import by_chance
from scoreseek.melody.singing.review import Tunes, findings, reviewed
from scoreseek.melody.singing.transcript import Recording, Transcript
from scoreseek.melody.singing.weights import CALIBRATION, FITTED, REVIEW, Calibration, Review
from tests.benchmarks.singing.data import SONGS, melodies, takes

FREE = {name: 0.05 if "leap" in name else 1 for name in FITTED._fields if name not in ("late", "phrase")}
RIVALS, NUDGE, STAY = 8, 0.002, 10
DOUBT = 1.5  # a query whose song is there counts this much more than one whose song is not
HOPELESS = 0.01  # added to each probability, so that a take that fits nothing does not steer the fit


def poorer(curve, random):
    """Simulated from a real take: other intervals, drift, stray notes and octaves, and a wandering tempo."""

    def wander(knots, size):
        return np.interp(range(len(curve)), np.linspace(0, len(curve), knots), random.normal(0, size, knots))

    middle = np.nanmedian(curve.heard)
    pitch = middle + (curve.pitch - middle) * random.uniform(0.7, 1.15) + wander(4, 0.6)
    for start, stop, _ in curve.tones(0.08):
        pitch[start:stop] += 0.3 * random.standard_t(3) - 12 * (random.random() < 0.005)
    if random.random() < 0.05:
        pitch[random.integers(len(curve)) :] -= 12
    frames = np.cumsum(2 ** (wander(12, 0.15) + random.normal(0, 0.12))).astype(int)
    return Curve(pitch, curve.confidence, curve.loudness)[frames[frames < len(curve)]]


def queries_of(curves):
    """Each (song, curve) whole, in three stretches, and twice as a poorer singer's."""
    random = np.random.default_rng(0)
    for song, it in curves:
        for curve in (it, it[125:], it[:350], it[190:], poorer(it, random), poorer(it, random)[125:]):
            with suppress(InputError):
                yield song, Transcript.of(Recording(np.zeros(len(curve) * HOP, np.float32), curve))


def improved(queries, tunes):
    """Raise the right song's share among its rivals, taking scores as linear in the weights."""
    everything, scores, slopes, review = Tunes(tunes), [], [], (1, *REVIEW)
    for song, transcript in queries:
        found = everything.scores(transcript)
        order = np.argsort(-found)
        few = [song, *order[order != song][:RIVALS]]
        if not 1e-4 < softmax(found[few])[0] < 0.997:  # it would not move the fit
            continue
        few = [tunes[i] for i in few]
        terms = findings(transcript, few)
        nudged = (FITTED._replace(**{n: getattr(FITTED, n) + NUDGE * unit}) for n, unit in FREE.items())
        changes = [(findings(transcript, few, other)[:, 0] - terms[:, 0]) / NUDGE for other in nudged]
        scores.append(terms @ review)
        slopes.append([*terms.T[1:], *changes])
    scores, slopes = np.array(scores), np.clip(slopes, -40, 40)

    def loss(step):
        return -np.log(softmax(scores + step @ slopes, axis=1)[:, 0] + HOPELESS).sum() + STAY * step @ step

    of_review, steps = np.split(minimize(loss, np.zeros(slopes.shape[1])).x, [len(REVIEW)])
    moved = {n: getattr(FITTED, n) + s * FREE[n] for n, s in zip(FREE, steps.tolist(), strict=True)}
    weights = FITTED._replace(**{name: round(value, 2) for name, value in moved.items()})
    return weights, Review(*(REVIEW + of_review).round(2).tolist())


def calibrated(queries, tunes):
    """With the song and without it, among a few songs, among the 48 and among all."""
    random, everything, cases = np.random.default_rng(0), Tunes(tunes), []
    for song, transcript in queries:
        chance, scores = by_chance(transcript), everything.scores(transcript)
        scores[:SONGS] = reviewed(transcript, tunes[:SONGS])
        for others in (random.permutation(SONGS)[:4], np.arange(SONGS), np.arange(len(scores))):
            others = others[others != song]
            for songs in (others, np.append(others, song)):
                best = songs[np.argsort(-scores[songs])[:20]]
                truth = np.append(best == song, song not in songs)
                cases.append(((scores[best], chance, len(songs), transcript.steady_seconds), truth))
    costs = np.array([1 if truth[-1] else DOUBT for _, truth in cases])

    def loss(values):
        shares = (Calibration(*values).probabilities(*given) @ truth for given, truth in cases)
        return -costs @ np.log(np.fromiter(shares, float) + HOPELESS) / len(cases)

    return Calibration(*minimize(loss, CALIBRATION, options={"gtol": 1e-3}).x.round(2).tolist())


if __name__ == "__main__":
    curves = [(take.song, track(decode(take.data)[0])) for take in takes(tuning=True)]
    choose = {"weights": improved, "calibration": calibrated}[sys.argv[1]]
    print(choose(queries_of(curves), list(map(traits_of, melodies()))))
