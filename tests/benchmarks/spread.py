"""How far a figure might move on another sample of the same size."""

import numpy as np


def spread(values, weights=None):
    """Half the width of the 95% bootstrap interval of `sum(values) / sum(weights)`, by default their mean."""
    parts = np.column_stack([values, np.ones(len(values)) if weights is None else weights])
    draws = np.random.default_rng(0).choice(parts, (2000, len(parts))).sum(axis=1)
    low, high = np.quantile(draws[:, 0] / draws[:, 1], [0.025, 0.975])
    return (high - low) / 2


def share(outcomes):
    return f"{np.mean(outcomes):.1%} ± {100 * spread(outcomes):.1f}"
