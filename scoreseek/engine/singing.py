"""Recordings as queries: sound that is still coming in, a stretch of a recording, and its mended notes.

A recording's file is opened as any other melody's is. Its `OpenMelody.work` is then a `Transcript`.
"""

import threading
from collections import deque

import numpy as np

from scoreseek.engine.melodies.subjects import OpenMelody
from scoreseek.engine.playback import Performance
from scoreseek.errors import InputError
from scoreseek.melody.interpret import interpret
from scoreseek.melody.singing.audio import NO_SAMPLES, RATE, Resampler
from scoreseek.melody.singing.curve import FRAME, HOP, NO_CURVE, REACH, track
from scoreseek.melody.singing.transcript import Recording, Transcript

__all__ = ["FRAME", "Listener", "Recording", "Replay", "Transcript", "opened", "stretch_of"]

MAX_LIVE_SECONDS = 30
_SUNG, _PAUSE = 2.0, 3.0  # seconds of singing, and of the silence after it that ends a query


def opened(transcript: Transcript) -> OpenMelody:
    """A transcript in bars, ready to be ranked, shown or added."""
    return OpenMelody(interpret(transcript), transcript.title, transcript)


def stretch_of(melody: OpenMelody, start: float = 0, end: float | None = None) -> OpenMelody:
    """The part of a recording between two times, in seconds.

    `project.melodies.identify(stretch_of(project.melodies.open("tape.flac"), 62, 75))`
    """
    if not isinstance(melody.work, Transcript):
        raise InputError("only a recording has a stretch in seconds")
    return opened(melody.work.between(start, end))


class Replay(Performance):
    """The sound of a stretch, or from a `note` on, at `rate` samples a second. Its times are in seconds."""

    def __init__(self, transcript: Transcript, rate: int, note: int | None = None) -> None:
        first = transcript.stretch.start if note is None else transcript.tones[note].start
        self._sound = transcript.recording.samples[first * HOP : transcript.stretch.stop * HOP]
        self._start, self._rate = first * FRAME, rate
        self.length = len(self._sound) * rate // RATE

    def samples(self, start: int, count: int) -> bytes:
        places = np.arange(start, start + count) * RATE / self._rate
        first = start * RATE // self._rate
        near = np.append(self._sound[first : first + count * RATE // self._rate + 3], 0)
        sound = np.interp(places - first, np.arange(len(near)), near).clip(-1, 1)
        return (sound * np.iinfo(np.int16).max).astype(np.int16).tobytes()

    def time_at(self, sample: int) -> float:
        return self._start + max(sample, 0) / self._rate


class Listener:
    """Follows the pitch of 16-bit mono sound as it comes in, at `rate` samples a second.

    One thread may call `hear` while another calls `recording`. Sound past `MAX_LIVE_SECONDS` is dropped.

    >>> listener = Listener(48_000)
    >>> listener.hear(bytes(96_000))
    0.0
    >>> round(listener.recording().seconds, 1)
    1.0
    """

    def __init__(self, rate: int) -> None:
        self._rate, self._room = rate, 2 * rate * MAX_LIVE_SECONDS
        self._waiting: deque[bytes] = deque()
        self._lock = threading.Lock()
        self._resampler: Resampler | None = None
        self._recording = Recording(NO_SAMPLES, NO_CURVE)

    def hear(self, data: bytes) -> float:
        """Takes whole samples, and returns at once with their peak, from 0 to 1."""
        if kept := data[: self._room]:
            self._waiting.append(kept)
            self._room -= len(kept)
        return float(abs(np.frombuffer(data, np.int16) / 2**15).max(initial=0))

    def recording(self) -> Recording:
        """All that has been heard. Only the new sound is tracked, with the frames that were at the edge."""
        with self._lock:
            if data := b"".join(self._waiting.popleft() for _ in range(len(self._waiting))):
                self._resampler = self._resampler or Resampler()
                samples = np.append(self._recording.samples, self._resampler.convert_raw(data, self._rate))
                settled = max(len(self._recording.curve) - REACH, 0)
                first = max(settled - REACH, 0)
                curve = self._recording.curve[:settled] + track(samples[first * HOP :])[settled - first :]
                self._recording = Recording(samples, curve)
            return self._recording

    @property
    def finished(self) -> bool:
        """Whether the limit is reached, or the singer had stopped by the latest `recording`."""
        sung = np.flatnonzero(self._recording.curve.steadiness > 0.5) * FRAME
        stopped = len(sung) * FRAME > _SUNG and self._recording.seconds - sung[-1] > _PAUSE
        return bool(stopped or not self._room)
