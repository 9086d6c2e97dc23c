"""Choose the constants of melody/singing/weights.py on the tuning singers, starting from the present ones.

python -m tests.benchmarks.singing.weights [ROUNDS]
"""

import sys
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.singing.decoys import decoys
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.pacing import misfits, paced
from scoreseek.melody.singing.ranking import fit
from scoreseek.melody.singing.weights import CALIBRATION, FITTED, PACING, Calibration, Pacing
from tests.benchmarks.singing.data import SONGS, melodies, takes

FREE = [name for name in FITTED._fields if name not in ("late", "phrase")]
RIVALS, NUDGE = 10, 0.002
DOUBT = 1.5  # a query whose song is there counts this much more than one whose song is not
HOPELESS = 0.01  # added to each probability, so that a take that fits nothing does not steer the fit


def improved(weights, queries, tunes):
    """One round: raise the right song's share among its rivals, taking scores as linear in the weights."""
    everything, scores, slopes = Fitter(tunes, weights), [], []
    for song, transcript in queries:
        order = np.argsort(-fit(everything, transcript))
        few = [tunes[i] for i in [song, *order[order != song][:RIVALS]]]
        scores.append(fit(Fitter(few, weights), transcript))
        nudged = (weights._replace(**{name: getattr(weights, name) + NUDGE}) for name in FREE)
        slopes.append([(fit(Fitter(few, other), transcript) - scores[-1]) / NUDGE for other in nudged])
    scores, slopes = np.array(scores), np.clip(slopes, -40, 40)

    def loss(step):
        return -np.log(softmax(scores + step @ slopes, axis=1)[:, 0] + HOPELESS).sum() + 4 * step @ step

    steps = minimize(loss, np.zeros(len(FREE))).x.tolist()
    return weights._replace(
        **{n: round(getattr(weights, n) + s, 2) for n, s in zip(FREE, steps, strict=True)}
    )


def looked_at(weights, queries, tunes):
    """For each query: its song, its transcript, every tune's score, and a tune's misfits by its index."""
    everything = Fitter(tunes, weights)
    return [
        (song, it, fit(everything, it), cache(lambda index, it=it: misfits(it, tunes[index])))
        for song, it in queries
    ]


def best_pacing(looks):
    rows = []
    for song, _, scores, misfits_of in looks:
        order = np.argsort(-scores)
        rows.append([[scores[i], *misfits_of(i)] for i in [song, *order[order != song][:RIVALS].tolist()]])

    terms = np.array(rows)

    def loss(values):
        return -np.log(softmax(terms @ values, axis=1)[:, 0] + HOPELESS).sum() + values[1:] @ values[1:] / 4

    values = minimize(loss, [1, *PACING]).x
    return Pacing(*(values[1:] / values[0]).round(2).tolist())


def calibrated(weights, pacing, looks):
    """With the song and without it, among a few songs, among the 48 and among all."""
    random, cases = np.random.default_rng(0), []
    for song, transcript, scores, misfits_of in looks:
        chance = fit(decoys(weights), transcript)
        for others in (random.permutation(SONGS)[:4], np.arange(SONGS), np.arange(len(scores))):
            others = others[others != song]
            for songs in (others, np.append(others, song)):
                final = paced(scores[songs], lambda i, songs=songs, of=misfits_of: of(int(songs[i])), pacing)
                best = np.argsort(-final)[:20]
                truth = np.append(songs[best] == song, song not in songs)
                cases.append(((final[best], chance, len(songs), transcript.steady_seconds), truth))
    costs = np.array([1 if truth[-1] else DOUBT for _, truth in cases])

    def loss(values):
        shares = (Calibration(*values).probabilities(*given) @ truth for given, truth in cases)
        return -costs @ np.log(np.fromiter(shares, float) + HOPELESS)

    return Calibration(*minimize(loss, CALIBRATION, options={"gtol": 0.5}).x.round(2).tolist())


if __name__ == "__main__":
    queries = [(take.song, take.transcript(cut)) for take in takes(tuning=True) for cut in (0, 2)]
    tunes, weights = list(map(traits_of, melodies())), FITTED
    for _ in range(int(sys.argv[1]) if sys.argv[1:] else 0):
        weights = improved(weights, queries, tunes)
    looks = looked_at(weights, queries, tunes)
    pacing = best_pacing(looks)
    print(weights, pacing, calibrated(weights, pacing, looks), sep="\n")
