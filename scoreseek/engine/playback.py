"""Music as sound, made a stretch at a time so that playing starts at once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from scoreseek.melody.model import Melody
from scoreseek.melody.sound import Synthesiser
from scoreseek.notation.work import Note

if TYPE_CHECKING:
    from scoreseek.engine.works import WorkScore


class Performance:
    """Notes between two times, as 16-bit mono samples.

    Times are in quarter notes, `tempo` in quarter notes a minute and `rate` in samples a second. Samples are
    counted from the performance's start.
    """

    def __init__(
        self, notes: Sequence[Note], start: float, end: float, tempo: float, rate: int, volume: float = 1
    ) -> None:
        self._synthesiser, self._volume = Synthesiser(notes, tempo, rate), volume
        self._quarter = 60 * rate / tempo  # samples
        self._first = round(start * self._quarter)
        self.length = round(end * self._quarter) - self._first

    @classmethod
    def of_melody(cls, melody: Melody, bars: range | None, rate: int) -> "Performance":
        """Some bars, or else the melody from its first note to its last."""
        start, end = melody.notes[0].onset, melody.notes[-1].end
        if bars:
            start, end = melody.bars[bars[0]].start, melody.bars[bars[-1]].end
        return cls(melody.notes, float(start), float(end), melody.tempo, rate)

    @classmethod
    def of_score(
        cls, score: "WorkScore", muted: Collection[int], start: float, tempo: float, rate: int
    ) -> "Performance":
        """At the work's transposition, with a minim as a half note. `muted` holds indices of its voices."""
        notes = [
            replace(note, pitch=note.pitch + score.work.transposition)
            for voice in score.voices
            if voice.number not in muted
            for note in voice.music.notes
        ]
        end = max(voice.music.notes[-1].end for voice in score.voices)
        return cls(notes, start, float(end), tempo, rate, 0.8 / sqrt(len(score.voices)))

    def samples(self, start: int, count: int) -> bytes:
        """Silence follows the end."""
        samples = np.clip(self._synthesiser.samples(self._first + start, count) * self._volume, -1, 1)
        samples[max(self.length - start, 0) :] = 0
        return (samples * np.iinfo(np.int16).max).astype(np.int16).tobytes()

    def time_at(self, sample: int) -> float:
        """In quarter notes of the music."""
        return (self._first + max(sample, 0)) / self._quarter
