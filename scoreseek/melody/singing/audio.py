"""Sound as mono samples. FFmpeg decodes every format, through PyAV."""

import struct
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
_UNSTATED = 0.25  # seconds by which a whole file's sound may fall short of its stated length


class Resampler:
    """Turns a stream of sound into `Samples`. Those of the two channels of "stereo" alternate."""

    def __init__(self, layout: str = "mono") -> None:
        import av

        self._resampler = av.AudioResampler("flt", layout, RATE)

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

    chunks, seconds, stated, resampler = [NO_SAMPLES], 0.0, 0.0, Resampler("stereo")
    sizes: list[int] = []
    options = {"format_whitelist": _CONTAINERS}
    # Before its release 19, PyAV fails on a tag that is not UTF-8 unless it is told otherwise.
    tags: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    with (
        suppress(av.FFmpegError, ValueError),
        av.open(BytesIO(data), "r", options=options, **tags) as file,
    ):
        stated, is_mp3 = (file.duration or 0) / av.time_base, file.format.name == "mp3"
        for frame in _frames(file, sizes):
            seconds += frame.samples / frame.sample_rate
            if max(seconds, stated) > 60 * MAX_MINUTES + 1:
                raise InputError(f"it lasts more than {MAX_MINUTES} minutes: cut out the part with the tune")
            chunks.append(resampler.convert(frame))
        chunks.append(resampler.convert(None))
    if not seconds:
        raise InputError("no sound can be read from it: it is cut short, damaged or not a recording")
    whole = seconds > stated - _UNSTATED and not _is_cut(data, sizes if is_mp3 else [])
    left, right = np.nan_to_num(np.concatenate(chunks), posinf=0, neginf=0).reshape(-1, 2).T
    # One channel of a badly wired transfer is inverted, and would cancel the other.
    return (left + right if left @ right >= 0 else left - right) / 2, whole


def _is_cut(data: bytes, mp3_frames: list[int]) -> bool:
    """For the formats that FFmpeg measures by what is left of them."""
    if order := {b"RIFF": "<I", b"FORM": ">I"}.get(data[:4]):  # a stream of unknown length states about 2 GB
        return bool(len(data) + 1000 < struct.unpack_from(order, data, 4)[0] < 2**31 - 2**16)
    if data.startswith(b"OggS"):  # its last page is marked so, and lists the sizes of its segments
        page = data[data.rindex(b"OggS") :]
        return len(page) < 27 or not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    # An MP3 that states no length has a constant bit rate, and its frames differ by a byte at most.
    earlier = mp3_frames[1:-1]
    return bool(earlier) and max(earlier) - min(earlier) <= 1 and mp3_frames[-1] < min(earlier)


def _frames(file: Any, sizes: list[int]) -> Iterator[Any]:
    """Those of the first sound stream. Damaged packets are passed over. `sizes` gets each packet's."""
    import av

    for packet in file.demux(audio=0) if file.streams.audio else ():
        sizes += [packet.size] * bool(packet.size)
        with suppress(av.InvalidDataError):
            yield from packet.decode()
