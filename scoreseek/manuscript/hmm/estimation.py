"""Estimating the states from aligned staves."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoreseek.manuscript.hmm.alignment import Alignment
from scoreseek.manuscript.hmm.features import WINDOW_SIZE, Features, raised, windows
from scoreseek.manuscript.hmm.states import Chains, Floats, States
from scoreseek.notation.tokens import split_token

MOST_STATES = 12
MOST_EXAMPLES = 200  # of one symbol in Baum-Welch: more would only take longer


@dataclass(frozen=True)
class Smoothing:
    dimensions: int  # kept by the discriminant analysis
    ridge: float  # added to the shared covariance, as a part of its mean variance
    shape_frames: float  # the weight, in frames, of the same shape at other staff positions
    gap_components: int


COARSE = Smoothing(24, 3, 200, 4)
"""Strong smoothing for the first rounds, so that the states do not fit a wrong first alignment."""
FINE = Smoothing(64, 0.005, 8, 16)


def fit_lengths(alignments: Sequence[Alignment], vocabulary: tuple[str, ...]) -> Chains:
    """Each shape gets nearly as many states as its narrow examples have frames."""
    shapes = [split_token(token)[0] for token in vocabulary]
    durations = defaultdict(list)
    for alignment in alignments:
        for label, duration in zip(alignment.labels, alignment.durations, strict=True):
            durations[shapes[label - 1]].append(duration)
    narrow = {shape: np.percentile(frames, 15) for shape, frames in durations.items()}
    return Chains(vocabulary, np.clip([round(0.8 * narrow[shape]) for shape in shapes], 2, MOST_STATES))


def scatter_of(alignments: Sequence[Alignment]) -> Floats:
    """The sum of every window's outer product, which no alignment changes."""
    scatter = np.zeros((WINDOW_SIZE, WINDOW_SIZE))
    for alignment in alignments:
        rows = windows(alignment.features)
        scatter += rows.T @ rows
    return scatter


def estimate(
    alignments: Sequence[Alignment], chains: Chains, scatter: Floats, smoothing: Smoothing
) -> States:
    """Each state from the frames aligned with it, drawn towards the same shape at other positions."""
    count = chains.first[-1]
    sums, frames, visits = np.zeros((count, WINDOW_SIZE)), np.zeros(count), np.zeros(count)
    for alignment in alignments:
        used = np.unique(alignment.state)
        sums[used] += (alignment.state == used[:, None]).astype(np.float32) @ windows(alignment.features)
        frames += np.bincount(alignment.state, minlength=count)
        visits += np.bincount(alignment.state[np.diff(alignment.state, append=-1) != 0], minlength=count)
    own = sums / np.maximum(frames, 1)[:, None]
    projection = _discriminants(own, frames, scatter, smoothing)

    means, leave = own @ projection, (visits + 1) / (frames + 2)
    for steps, chain in _shapes(chains):
        leave[chain] = (visits[chain].sum(axis=0) + 1) / (frames[chain].sum(axis=0) + 2)
        shared = _from_other_positions(own[chain], frames[chain], steps, projection)
        trust = (frames[chain] / (frames[chain] + smoothing.shape_frames))[..., None]
        means[chain] = trust * means[chain] + (1 - trust) * shared
    gap = _gap_mixture(alignments, projection, smoothing.gap_components)
    return States(chains, projection, means.astype(np.float32), leave, *gap)


def baum_welch(alignments: Sequence[Alignment], states: States) -> States:
    """Refit each symbol's HMM on the stretches aligned with it, with `states` as the prior."""
    examples = defaultdict(list)
    for alignment in alignments:
        points = windows(alignment.features) @ states.projection
        for index, label in enumerate(alignment.labels):
            example = points[alignment.symbol == index]
            if len(example) >= states.chains.lengths[label - 1]:
                examples[label].append(example)
    means, leave = states.means.copy(), states.leave.copy()
    for label, found in examples.items():
        chain = states.chains.of(label)
        sample = found[:: -(-len(found) // MOST_EXAMPLES)]
        means[chain], leave[chain] = _fit_symbol(sample, means[chain], leave[chain])
    return replace(states, means=means, leave=leave)


def _fit_symbol(examples: Sequence[Features], means: Features, leave: Floats) -> tuple[Floats, Floats]:
    from hmmlearn.hmm import GaussianHMM

    # It warns of every rare symbol, which the prior takes care of.
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    # hmmlearn lets a sequence stop in any state. A closing frame that only one more state can explain makes
    # every example pass through the whole chain.
    closing = np.full((1, means.shape[1]), 100.0)
    prior_means = np.vstack([means, closing])
    transitions = np.diag([*(1 - leave), 1]) + np.diag(leave, 1)
    model = GaussianHMM(
        len(prior_means),
        transmat_prior=1 + FINE.shape_frames * transitions,
        means_prior=prior_means,
        means_weight=FINE.shape_frames,
        n_iter=2,
        params="tm",
        init_params="",
    )
    model.startprob_, model.transmat_ = np.eye(len(prior_means))[0], transitions
    model.means_, model.covars_ = prior_means, np.ones_like(prior_means)
    frames = np.vstack([part for example in examples for part in (example, closing)])
    model.fit(frames, [len(example) + 1 for example in examples])
    return model.means_[:-1], np.diag(model.transmat_, 1)


def _discriminants(means: Floats, frames: Floats, scatter: Floats, smoothing: Smoothing) -> Features:
    """Linear discriminant analysis: the directions that tell states apart, scaled to unit variance within."""
    from scipy.linalg import eigh

    within = (scatter - (means.T * frames) @ means) / frames.sum()
    within += np.eye(WINDOW_SIZE) * (smoothing.ridge * np.trace(within) / WINDOW_SIZE + 1e-6)
    # Weighted by their frames, the gap and the commonest notes would choose every direction.
    weight = np.sqrt(np.minimum(frames, frames[1:].max()))
    centred = means - np.average(means, axis=0, weights=frames)
    strongest = WINDOW_SIZE - smoothing.dimensions, WINDOW_SIZE - 1
    return eigh((centred.T * weight) @ centred, within, subset_by_index=strongest)[1].astype(np.float32)


def _shapes(chains: Chains) -> list[tuple[list[int], np.ndarray]]:
    """For each shape, its steps and its (steps, chain length) states."""
    labels: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for label, (shape, step) in enumerate(map(split_token, chains.vocabulary), 1):
        labels[shape][step] = label
    return [(list(at), np.array([chains.of(label) for label in at.values()])) for at in labels.values()]


def _from_other_positions(means: Floats, frames: Floats, steps: list[int], projection: Features) -> Floats:
    """What one shape should look like at each of its steps, judging by its examples moved there.

    Near positions count most, since stems change direction in mid-staff. Lines and spaces look different, so
    an odd distance counts less.
    """
    shared, total = np.zeros((*frames.shape, projection.shape[1])), np.full(frames.shape, 1e-12)
    for target, step in enumerate(steps):
        for source in np.flatnonzero(frames.any(axis=1)):
            distance = step - steps[source]
            likeness = 0.5 ** abs(distance) * (0.15 if distance % 2 else 1) if distance else 1e-3
            weight = likeness * np.sqrt(frames[source])
            shared[target] += weight[:, None] * (raised(means[source], distance) @ projection)
            total[target] += weight
    return shared / total[..., None]


def _gap_mixture(
    alignments: Sequence[Alignment], projection: Features, components: int
) -> tuple[Features, Floats]:
    """Means and shares by k-means."""
    from scipy.cluster.vq import kmeans, vq

    blank = np.zeros((1, projection.shape[1]), dtype=np.float32)
    points = np.vstack([blank, *(windows(a.features)[a.state == 0][::4] @ projection for a in alignments)])
    means, _ = kmeans(points, points[:: -(-len(points) // components)], thresh=1e-3)
    return means, (np.bincount(vq(points, means)[0], minlength=len(means)) + 1) / (len(points) + len(means))
