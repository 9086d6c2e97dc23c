"""What folk songs teach about keys, metres and rhythms, as fitted by tests/benchmarks/melody_priors.py."""

from functools import cache

import numpy as np

from scoreseek.shipped import RESOURCES

PRIORS = RESOURCES / "melody" / "priors.npz"


@cache
def prior(name: str) -> np.ndarray:
    with np.load(PRIORS) as arrays:
        return arrays[name].astype(float)
