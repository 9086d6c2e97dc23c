"""A melody as sound, made a stretch at a time so that playing starts at once."""

import numpy as np

from scoreseek.melody.model import Melody
from scoreseek.melody.sound import Synthesiser


class Performance:
    """Some bars, or else the melody from its first note to its last, as 16-bit mono samples.

    `rate` is in samples a second, and samples are counted from the performance's start.
    """

    def __init__(self, melody: Melody, bars: range | None, rate: int) -> None:
        start, end = melody.notes[0].onset, melody.notes[-1].end
        if bars:
            start, end = melody.bars[bars[0]].start, melody.bars[bars[-1]].end
        self._synthesiser = Synthesiser(melody.notes, melody.tempo, rate)
        self._quarter = 60 * rate / melody.tempo  # samples
        self._first = round(start * self._quarter)
        self.length = round(end * self._quarter) - self._first

    def samples(self, start: int, count: int) -> bytes:
        """Silence follows the end."""
        samples = self._synthesiser.samples(self._first + start, count)
        samples[max(self.length - start, 0) :] = 0
        return (samples * np.iinfo(np.int16).max).astype(np.int16).tobytes()

    def time_at(self, sample: int) -> float:
        """In quarter notes of the melody."""
        return (self._first + max(sample, 0)) / self._quarter
