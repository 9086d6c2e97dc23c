"""What sets a real scribe apart from a fair copy. Each quirk has a strength from 0, for none, to 1."""

from dataclasses import dataclass, field, fields
from random import Random
from typing import Any

_SCHOOLS = ("white", "round", "baroque", "black", "chant", "printed")


def _among(*shares: float) -> Any:
    """A quirk that this share of the hands has, in each of `_SCHOOLS`."""
    return field(default=0.0, metadata=dict(zip(_SCHOOLS, shares, strict=True)))


@dataclass(frozen=True)
class Quirks:
    inventive: float = _among(0.9, 0.9, 0.8, 0.7, 0.5, 0.9)  # signs in forms of the scribe's own
    teardrops: float = _among(0.4, 0.12, 0.1, 0, 0, 0.1)  # heads drawn out to a point towards the stem
    large: float = _among(0.35, 0, 0, 0.3, 0.15, 0)  # notes that fill a space or more, as in a choirbook
    heavy: float = _among(0.2, 0.25, 0.25, 0, 0, 0.3)  # a pen that leaves little of a void head
    hasty: float = _among(0.35, 0.6, 0.5, 0.3, 0.3, 0)  # bowed strokes, and uneven heads and stems
    clubbed: float = _among(0.15, 0.25, 0.2, 0.05, 0, 0.7)  # stems that thicken towards the tip
    needles: float = _among(0.35, 0.2, 0.2, 0.3, 0.3, 0)  # stems that thin out
    light: float = _among(0.4, 0.45, 0.3, 0.6, 0.3, 0.4)  # accidentals, dots and bar lines in a finer pen
    loose: float = _among(0.4, 0.6, 0.5, 0.7, 0.2, 0.2)  # dots and accidentals that stray from their notes
    crowded: float = _among(0.45, 0.2, 0.2, 0.25, 0.2, 0.3)  # signs that reach over each other
    tailed: float = _among(0, 0, 0, 0.5, 0, 0)  # lozenges whose stems are short tails, mostly downwards
    skewed: float = _among(0.15, 0.1, 0, 0.5, 0.5, 0)  # squares that slope and sag


def stray(chance: Random, spread: float) -> float:
    """A normal deviate. A quirk of no strength draws none, so it leaves a fair copy as it is."""
    return chance.gauss(0, spread) if spread else 0.0


def random_quirks(chance: Random, school: str) -> Quirks:
    return Quirks(
        *(chance.uniform(0.2, 1) * (chance.random() < it.metadata[school]) for it in fields(Quirks))
    )
