"""A small synthesiser with a soft, struck tone. Any stretch can be made alone, so playing starts at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.model import Note

_PARTIALS = np.array([0.30, 0.14, 0.06, 0.035, 0.015])  # amplitudes
_ATTACK, _RELEASE, _DECAY = 0.008, 0.04, 1.6  # seconds


class Synthesiser:
    def __init__(self, notes: Sequence[Note], tempo: float, rate: int) -> None:
        """`tempo` is in quarter notes a minute and `rate` in samples a second."""
        self._rate = rate
        self._onsets = np.array([float(note.onset) for note in notes]) * 60 / tempo
        self._ends = np.array([float(note.end) for note in notes]) * 60 / tempo
        self._frequencies = 440 * 2 ** ((np.array([note.pitch for note in notes]) - 69) / 12)

    def samples(self, first: int, count: int) -> NDArray[np.float32]:
        """Mono samples between -1 and 1. Sample 0 is at the melody's time 0."""
        times = np.arange(first, first + count) / self._rate
        sound = np.zeros(count, np.float32)
        sounding = (self._onsets < (first + count) / self._rate) & (self._ends > first / self._rate)
        for index in np.flatnonzero(sounding):
            during = (times >= self._onsets[index]) & (times < self._ends[index])
            age, left = times[during] - self._onsets[index], self._ends[index] - times[during]
            # Each note fades before its end, so that repeated notes are heard apart and nothing clicks.
            envelope = np.minimum(age / _ATTACK, 1) * np.minimum(left / _RELEASE, 1)
            sound[during] += envelope * self._tone(self._frequencies[index], age)
        return sound

    def _tone(self, frequency: float, age: NDArray[np.float64]) -> NDArray[np.float64]:
        harmonics = np.arange(1, len(_PARTIALS) + 1)
        amplitudes = _PARTIALS * (harmonics * frequency < self._rate / 2)
        waves = np.sin(2 * np.pi * frequency * np.outer(age, harmonics))
        return (waves * np.exp(-np.outer(age, np.sqrt(harmonics)) / _DECAY)) @ amplitudes
