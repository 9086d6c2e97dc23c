"""Choose the constants of melody/singing/weights.py on the tuning singers, starting from the present ones.

python -m tests.benchmarks.singing.weights [ROUNDS]
"""

import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.singing.decoys import decoys
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.ranking import fit
from scoreseek.melody.singing.weights import CALIBRATION, FITTED, Calibration
from tests.benchmarks.singing.data import SONGS, melodies, takes

FREE = [name for name in FITTED._fields if name not in ("late", "phrase")]
RIVALS, NUDGE = 10, 0.002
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


def calibrated(weights, queries, tunes):
    """With the song and without it, among a few songs, among the 48 and among all."""
    everything, random, cases = Fitter(tunes, weights), np.random.default_rng(0), []
    for song, transcript in queries:
        scores, chance = fit(everything, transcript), fit(decoys(weights), transcript)
        for others in (random.permutation(SONGS)[:4], np.arange(SONGS), np.arange(len(tunes))):
            others = others[others != song]
            for songs in (others, np.append(others, song)):
                best = songs[np.argsort(-scores[songs])[:20]]
                cases.append((scores[best], chance, len(songs), np.append(best == song, song not in songs)))

    def loss(values):
        shares = (Calibration(*values).probabilities(*case[:3]) @ case[3] for case in cases)
        return -np.log(np.fromiter(shares, float) + HOPELESS).sum()

    return Calibration(*minimize(loss, CALIBRATION, options={"gtol": 0.5}).x.round(2).tolist())


if __name__ == "__main__":
    queries = [(take.song, take.transcript(cut)) for take in takes(tuning=True) for cut in (0, 2)]
    tunes, weights = list(map(traits_of, melodies())), FITTED
    for _ in range(int(sys.argv[1]) if sys.argv[1:] else 0):
        weights = improved(weights, queries, tunes)
    print(weights, calibrated(weights, queries, tunes), sep="\n")
