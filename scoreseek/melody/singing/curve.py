"""The pitch of a sound over time, by SwiftF0 (Nieradzik, 2025), a small network that runs on onnxruntime."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows

from scoreseek.melody.singing.audio import RATE, Samples
from scoreseek.metrics import Floats

HOP = 256  # samples from one frame to the next
FRAME = HOP / RATE  # seconds
REACH = 12  # frames on either side that the network hears

_CYCLE = np.ones(11) / 11  # the mean over one swing of a vibrato
_SWINGS = 19  # frames for which a vibrato must last
_SLIDE = 15  # semitones a second
_FADING, _HUM = 12, 3  # decibels below the voice, and above the quietest sound
_SHRILL = 1400  # Hz. The network stops at 2,093 Hz, and whistling goes an octave higher

Levels = list[tuple[int, int, float]]  # first frame, frame after the last, pitch


@dataclass(frozen=True, eq=False)
class Curve:
    """One value of each for every `FRAME`. `curve[a:b]` is a stretch, in frames."""

    pitch: Floats  # MIDI numbers, with fractions
    confidence: Floats  # that there is a pitch, from 0 to 1
    loudness: Floats  # decibels below full scale

    def __len__(self) -> int:
        return len(self.pitch)

    def __getitem__(self, frames: slice) -> "Curve":
        return Curve(*(values[frames] for values in vars(self).values()))

    def __add__(self, other: "Curve") -> "Curve":
        return Curve(*map(np.append, vars(self).values(), vars(other).values()))

    @property
    def heard(self) -> Floats:
        """The pitch, with NaN where there is none."""
        return np.where(self.confidence >= 0.5, self.pitch, np.nan)

    @property
    def steadiness(self) -> Floats:
        """From 0 to 1: how far each frame is a held pitch, and not a slide, a consonant or a distant hum."""
        if len(self) < 2:
            return np.zeros(len(self))
        slope = abs(np.gradient(self.pitch)) / FRAME
        loud = np.percentile(self.loudness, 90)
        near = np.clip(1 + (self.loudness - loud + _FADING) / _FADING, 0.1, 1)
        return self.confidence * near / (1 + (slope / _SLIDE) ** 2)

    def without_vibrato(self) -> "Curve":
        """Where the pitch swings about a level, that level. Each swing would otherwise pass for a note."""
        if len(self) < 2 * _SWINGS:
            return self
        level = np.convolve(np.pad(self.pitch, len(_CYCLE) // 2, "edge"), _CYCLE, "valid")
        swing, levels, sure = (windows(row, _SWINGS) for row in (self.pitch - level, level, self.confidence))
        crossings = np.count_nonzero(np.diff(swing > 0), axis=1)
        even = (np.ptp(levels, axis=1) < 0.6) & (sure.min(axis=1) >= 0.5) & (crossings >= 3)
        swinging = even & (np.median(abs(swing), axis=1) > 0.2) & (abs(swing).max(axis=1) < 2)
        return replace(self, pitch=np.where(np.convolve(swinging, np.ones(_SWINGS)) > 0, level, self.pitch))

    def without_hum(self) -> "Curve":
        """With no pitch where only the background is heard, such as mains hum between the phrases."""
        if not len(self):
            return self
        floor, loud = np.percentile(self.loudness, (2, 90))
        hum = self.loudness < min(floor + _HUM, loud - _FADING)
        return replace(self, confidence=np.where(hum, 0, self.confidence))

    def tones(self, hold: float) -> Levels:
        """Its level stretches.

        A step of a semitone begins a new one if it lasts `hold` seconds. So does a dip in loudness.
        """
        from swift_f0 import PitchResult, segment_notes

        hertz = 440 * 2 ** ((self.pitch - 69) / 12)
        frames = PitchResult(np.arange(len(self)) * FRAME, hertz, self.confidence, self.loudness)
        return [
            (round(note.start / FRAME), round(note.end / FRAME), float(_midi(note.pitch_hz)))
            for note in segment_notes(frames, pitch_hold_ms=1000 * hold)
        ]


NO_CURVE = Curve(np.zeros(0), np.zeros(0), np.zeros(0))


def track(samples: Samples) -> Curve:
    """A frame for each whole `HOP` of samples."""
    frames = len(samples) // HOP
    if not frames:
        return NO_CURVE
    samples = samples - samples.mean()  # the offset of a cheap converter would pass for loudness
    slowing = 2 if _is_shrill(samples[: frames * HOP]) else 1
    if slowing > 1:
        samples = np.fft.irfft(np.fft.rfft(samples) * slowing, slowing * len(samples)).astype(np.float32)
    # The network takes faint sound for silence. A click must not pass for the level.
    peak = np.percentile(abs(samples[: frames * slowing * HOP]).reshape(-1, HOP).max(axis=1), 98)
    gain = float(np.clip(0.2 / max(peak, 1e-9), 1, 1000))
    found = _network().detect(samples * gain, RATE)
    loudness = found.loudness_db - 20 * np.log10(gain)
    curve = Curve(_midi(found.pitch_hz * slowing), found.confidence.clip(0, 1), loudness)
    return curve[: frames * slowing : slowing]


def _is_shrill(samples: Samples) -> bool:
    power = (abs(np.fft.rfft(samples.reshape(-1, HOP) * np.hanning(HOP))) ** 2).sum(axis=0)
    return bool(power[_SHRILL * HOP // RATE :].sum() > power[2:].sum() / 2)


def _midi(hertz: Floats | float) -> Floats:
    return np.asarray(69 + 12 * np.log2(np.maximum(hertz, 1) / 440))


@cache
def _network() -> Any:
    from swift_f0 import SwiftF0

    return SwiftF0(threads=1, spin=False)
