"""A run of notes as arrays, for the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import truediv

import numpy as np

from scoreseek.melody.model import Note


@dataclass(frozen=True)
class Line:
    """Onsets and durations in quarter notes, and MIDI pitches, each of shape (notes,)."""

    onsets: np.ndarray
    durations: np.ndarray
    pitches: np.ndarray

    @classmethod
    def of(cls, notes: Sequence[Note]) -> "Line":
        return cls(
            np.array([truediv(*note.onset.as_integer_ratio()) for note in notes]),
            np.array([truediv(*note.duration.as_integer_ratio()) for note in notes]),
            np.array([note.pitch for note in notes]),
        )

    def __getitem__(self, chosen: slice | np.ndarray) -> "Line":
        return Line(self.onsets[chosen], self.durations[chosen], self.pitches[chosen])

    def __len__(self) -> int:
        return len(self.onsets)

    @property
    def ends(self) -> np.ndarray:
        return self.onsets + self.durations

    @cached_property
    def spans(self) -> np.ndarray:
        """The time from each onset to the next; for the last note, its duration."""
        return np.append(self.onsets[1:] - self.onsets[:-1], self.durations[-1])
