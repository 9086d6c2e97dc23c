"""Sound as mono samples. FFmpeg decodes every format, through PyAV."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoreseek.errors import InputError

Samples = NDArray[np.float32]
"""Mono, from -1 to 1, at `RATE`."""

RATE = 16_000  # samples a second
NO_SAMPLES = np.zeros(0, np.float32)
MAX_MINUTES, MAX_MEGABYTES = 10, 400
SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff")

# FFmpeg goes by content, and some of its other formats are playlists that would open files or addresses.
_CONTAINERS = "wav,flac,mp3,ogg,mov,aac,aiff,matroska"


class Resampler:
    """Turns a stream of sound into `Samples`."""

    def __init__(self) -> None:
        import av

        self._resampler = av.AudioResampler("flt", "mono", RATE)

    def convert(self, frame: Any) -> Samples:
        """One of PyAV's frames, or None for what is still held back."""
        parts = [part.to_ndarray()[0] for part in self._resampler.resample(frame)]
        return np.concatenate([*parts, NO_SAMPLES])

    def convert_raw(self, data: bytes, rate: int) -> Samples:
        """16-bit mono samples, as a microphone gives them."""
        import av

        frame = av.AudioFrame.from_ndarray(np.frombuffer(data, np.int16)[None], "s16", "mono")
        frame.sample_rate = rate
        return self.convert(frame)


def decode(data: bytes) -> tuple[Samples, bool]:
    """The sound in a file's bytes, and whether that is all that the file promises."""
    import av

    chunks, seconds, stated, resampler = [NO_SAMPLES], 0.0, 0.0, Resampler()
    options = {"format_whitelist": _CONTAINERS}
    with (
        suppress(av.FFmpegError, ValueError),
        av.open(BytesIO(data), "r", options=options, metadata_errors="ignore") as file,
    ):
        stated = (file.duration or 0) / av.time_base
        for frame in _frames(file):
            seconds += frame.samples / frame.sample_rate
            if max(seconds, stated) > 60 * MAX_MINUTES + 1:
                raise InputError(f"it lasts more than {MAX_MINUTES} minutes: cut out the part with the tune")
            chunks.append(resampler.convert(frame))
        chunks.append(resampler.convert(None))
    if not seconds:
        raise InputError("no sound can be read from it: it is cut short, damaged or not a recording")
    # FFmpeg measures a WAV file by its size, and so misses what the header promised.
    cut = data.startswith(b"RIFF") and len(data) + 1000 < int.from_bytes(data[4:8], "little") < 2**31 - 2**16
    return np.nan_to_num(np.concatenate(chunks), posinf=0, neginf=0), not cut and seconds > stated - 0.5


def _frames(file: Any) -> Iterator[Any]:
    """Those of the first sound stream. Damaged packets are passed over."""
    import av

    for packet in file.demux(audio=0) if file.streams.audio else ():
        with suppress(av.InvalidDataError):
            yield from packet.decode()
