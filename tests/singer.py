"""Simulated singing, whistling and speech, and files of them."""

import av
import numpy as np

from scoreseek.melody.files import read_text
from scoreseek.melody.singing.audio import RATE

VOICE, WHISTLE, FIDDLE = (1, 0.6, 0.4, 0.2, 0.1), (1,), tuple(1 / n for n in range(1, 9))
CODECS = {".wav": "pcm_s16le", ".flac": "flac", ".mp3": "libmp3lame", ".ogg": "libopus", ".m4a": "aac"}


def pitches_of(tune):
    return [note.pitch for note in _notes(tune)]


def sing(tune, shift=-5.3, quarter=0.42, drift=0.0, vibrato=0.15, partials=VOICE):
    """ABC in quarter notes, `shift` semitones away and `drift` more by the end. `quarter` is in seconds."""
    notes = _notes(tune)
    onsets, ends = (np.array([float(getattr(n, it)) * quarter for n in notes]) for it in ("onset", "end"))
    times = np.arange(int(ends[-1] * RATE)) / RATE
    index = np.searchsorted(onsets, times, "right") - 1
    age, left, written = times - onsets[index], ends[index] - times, np.array(pitches_of(tune), float)
    slide = (written[np.maximum(index - 1, 0)] - written[index]) * np.exp(-age / 0.02)
    wobble = vibrato * np.sin(2 * np.pi * 5.7 * times)
    pitch = written[index] + slide + shift + drift * times / times[-1] + wobble
    return _voiced(pitch, np.clip(age / 0.04, 0, 1) * np.clip(left / 0.06, 0, 1), partials)


def speak(seconds=4, glide=1):
    """Syllables whose pitch glides all the time. With a small `glide` it is a monotone."""
    times = np.arange(seconds * RATE) / RATE
    syllable, age = np.divmod(times, 0.22)
    slopes = glide * np.random.default_rng(0).choice([-35, -25, 25, 30], int(syllable[-1]) + 1)
    return _voiced(50 + slopes[syllable.astype(int)] * (age - 0.1), np.sin(np.pi * age / 0.18).clip(0), VOICE)


def noise(seconds=3, level=0.1):
    return np.random.default_rng(0).normal(0, level, int(seconds * RATE)).astype(np.float32)


def raw(samples, rate):
    """As a microphone gives them."""
    times = np.arange(len(samples) * rate // RATE) * RATE / rate
    return (np.interp(times, np.arange(len(samples)), samples) * 32767).astype(np.int16).tobytes()


def write(path, samples, rate=48_000, layout="stereo", codec=None, **options):
    channels = np.atleast_2d(samples)
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = av.AudioFrame.from_ndarray(channels, "fltp", ("mono", "stereo")[len(channels) - 1])
    frame.sample_rate = RATE
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec or CODECS[path.suffix], rate, layout=layout)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def _notes(tune):
    return read_text(f"L:1/4\n{tune}").voices[0].notes


def _voiced(pitch, envelope, partials):
    phase = 2 * np.pi * np.cumsum(440 * 2 ** ((pitch - 69) / 12)) / RATE
    sound = sum(level * np.sin(number * phase) for number, level in enumerate(partials, 1)) * envelope
    sound = np.pad(0.4 * sound / sum(partials), RATE // 5)
    return (sound + noise(len(sound) / RATE + 1, 0.002)[: len(sound)]).astype(np.float32)
