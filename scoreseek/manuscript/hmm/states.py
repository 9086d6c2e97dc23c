"""The states of every symbol's HMM, and how well each explains a frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.hmm.features import Features

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Chains:
    """Which states belong to which symbol. The gap is label 0 and state 0, and the vocabulary follows."""

    vocabulary: tuple[str, ...]
    lengths: Indices  # the states of each symbol

    @cached_property
    def first(self) -> Indices:
        """Each label's first state, and then the number of states."""
        return np.cumsum([0, 1, *self.lengths])

    def of(self, label: int) -> Indices:
        return np.arange(self.first[label], self.first[label + 1])


@dataclass(frozen=True, eq=False)
class States:
    """A symbol's state is one Gaussian, and the gap a mixture: it also holds frames, initials and stains.

    All share one covariance, which `projection` turns into the identity.
    """

    chains: Chains
    projection: Features  # (WINDOW_SIZE, dimensions)
    means: Features  # (states, dimensions)
    leave: Floats  # (states,): the probability of moving on after a frame
    gap_means: Features  # (components, dimensions)
    gap_shares: Floats  # (components,)

    def scores(self, points: Features, states: Indices | slice = slice(None)) -> Features:
        """(frames, states) log-likelihoods of projected windows, less a constant for each frame.

        The first of `states` must be the gap.
        """
        scores = _log_likelihoods(points, self.means[states])
        scores[:, 0] = (_log_likelihoods(points, self.gap_means) + np.log(self.gap_shares)).max(axis=1)
        return scores


def _log_likelihoods(points: Features, means: Features) -> Features:
    return points @ means.T - (means**2).sum(axis=1) / 2
