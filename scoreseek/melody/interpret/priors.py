"""What folk songs teach about keys, metres and rhythms, as fitted by tests/benchmarks/melody_priors.py."""

from functools import cache
from pathlib import Path

import numpy as np

PRIORS = Path(__file__).parents[2] / "resources" / "melody" / "priors.npz"


@cache
def prior(name: str) -> np.ndarray:
    with np.load(PRIORS) as arrays:
        return arrays[name].astype(float)
