"""A melody in modern notation. A `Score` breaks it into systems, each a picture with its geometry."""

from fractions import Fraction

from scoreseek.melody.engraving.systems import EngravedBar, Head, Score, System
from scoreseek.melody.engraving.values import notes_between
from scoreseek.melody.model import Melody
from scoreseek.melody.trees import REST

__all__ = ["REST", "EngravedBar", "Head", "Score", "System", "notes_at"]


def notes_at(melody: Melody, time: float) -> range:
    """The indices of the notes that sound at a time, in quarter notes."""
    return notes_between(melody, Fraction(time), Fraction(time) + Fraction(1, 1000))
