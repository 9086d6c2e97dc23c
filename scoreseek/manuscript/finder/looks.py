"""Telling ruled staves from rows of text, ornament and lines that show through the leaf."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scoreseek.manuscript.finder.track import Track


@dataclass(frozen=True)
class Look:
    clarity: float
    weakest: float
    between: float
    depth: float


def look_at(track: Track) -> Look:
    profile = track.profile
    between = [profile[upper + 4 : lower - 3].max(initial=0) for upper, lower in pairwise(track.rows)]
    lines = profile[track.rows]
    return Look(lines.mean(), lines.min(), float(np.sort(between)[-1]), track.depth)
