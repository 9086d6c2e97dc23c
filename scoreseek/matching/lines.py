"""A voice as two rows of small numbers, which is what is indexed and aligned.

A pitch is its degree, so accidentals play no part: sources and editors differ most in those. A length is
counted in half doublings, so that a minim is 2, a dotted minim 3 and a semibreve 4. Rests are left out.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import Note, Voice

Codes = NDArray[np.int8]

VERSION = 1
"""Raise it when a work gives other lines, or lines another index."""

NO_LENGTH = -128
"""The length of every note of a line that has no rhythm, such as a chant."""

_SIZES = struct.Struct("<II")
_LEGATO = 0.8  # of the time to the next note; a shorter silence is articulation, and no rest
_EVEN_FROM = 8  # notes; fewer may be equal by chance
_SIGNATURES = sorted(range(-6, 7), key=abs)
_SCALES = np.array([[(7 * pitch + 1 - sharps) % 12 < 7 for pitch in range(12)] for sharps in _SIGNATURES])
_DEGREES = np.array([[Pitch.spelled(pitch, sharps).degree for pitch in range(12)] for sharps in _SIGNATURES])


@dataclass(frozen=True, eq=False)
class Line:
    """One entry a note. `bars` count from 1, and are 0 where the source has none."""

    degrees: Codes
    lengths: Codes
    bars: NDArray[np.int16]
    words: bytes = b""  # of a chant, a byte a syllable: 1 where it ends a word, and else 0

    def __len__(self) -> int:
        return len(self.degrees)

    @property
    def measured(self) -> bool:
        return bool(len(self)) and self.lengths[0] != NO_LENGTH


def top_notes(voice: Voice) -> list[Note]:
    """The notes of a voice's line: of those that begin together, the highest."""
    notes = voice.notes
    return [
        note
        for note, after in zip(notes, (*notes[1:], None), strict=True)
        if not after or after.onset != note.onset
    ]


def line_of(voice: Voice) -> Line:
    """
    >>> from scoreseek.melody.files import read_text
    >>> line = line_of(read_text("L:1/4\\nC2 D3/2 E/").voices[0])
    >>> line.degrees.tolist(), line.lengths.tolist()
    ([28, 29, 30], [2, 1, -2])
    """
    notes = top_notes(voice)
    times = np.array(
        [(*note.onset.as_integer_ratio(), *note.duration.as_integer_ratio()) for note in notes], float
    ).T
    onsets, durations = times[::2] / times[1::2]
    spans = np.append(np.diff(onsets), durations[-1])
    lengths = length_codes(np.where(durations > _LEGATO * spans, spans, durations))
    words = b""
    if voice.unmeasured or _is_even(spans):
        lengths[:] = NO_LENGTH
        words = b"".join(bytes(max(length - 1, 0)) + b"\1" for length in voice.word_lengths)
        words = words or bytes(not note.syllable.endswith("-") for note in notes if note.syllable)
    spelled = [note.spelling.degree for note in notes if note.spelling]
    degrees = spelled if len(spelled) == len(notes) else _degrees_of([note.pitch for note in notes])
    return Line(np.array(degrees, np.int8), lengths, _bars(voice, onsets), words)


def pack_lines(lines: Sequence[Line]) -> bytes:
    rows = (
        (
            _SIZES.pack(len(it), len(it.words)),
            it.degrees.tobytes(),
            it.lengths.tobytes(),
            it.bars.astype("<i2").tobytes(),
            it.words,
        )
        for it in lines
    )
    return b"".join(part for row in rows for part in row)


def unpack_lines(data: bytes) -> list[Line]:
    lines, at = [], 0
    while at < len(data):
        notes, syllables = _SIZES.unpack_from(data, at)
        codes, at = (
            np.frombuffer(data, np.int8, 4 * notes, at + _SIZES.size),
            at + _SIZES.size + 4 * notes + syllables,
        )
        lines.append(
            Line(
                codes[:notes],
                codes[notes : 2 * notes],
                codes[2 * notes :].view("<i2"),
                data[at - syllables : at],
            )
        )
    return lines


def _is_even(spans: NDArray[np.floating]) -> bool:
    """Whether notes are all equally long but for the last, as they are where chant is given a rhythm."""
    return len(spans) >= _EVEN_FROM and bool(np.ptp(spans[:-1]) < 0.01)


def length_codes(quarters: ArrayLike) -> Codes:
    return np.rint(2 * np.log2(np.clip(quarters, 2**-8, 2**8))).astype(np.int8)


def _degrees_of(pitches: Sequence[int]) -> Codes:
    """Of MIDI numbers, spelled under the signature that fits most of them."""
    octaves, classes = np.divmod(pitches, 12)
    signature = np.argmax(_SCALES @ np.bincount(classes, minlength=12))
    return (_DEGREES[signature, classes] + 7 * octaves).astype(np.int8)


def _bars(voice: Voice, onsets: NDArray[np.float64]) -> NDArray[np.int16]:
    """A MIDI file lists only the bars where the metre changes. An upbeat counts with the first bar."""
    if voice.unmeasured or not voice.measures:
        return np.zeros(len(onsets), np.int16)
    starts = np.array([float(measure.start) for measure in voice.measures])
    full = np.array(
        [
            measure.metre.beats * 4 / measure.metre.unit if measure.metre else np.inf
            for measure in voice.measures
        ]
    )
    spans = np.diff(starts, append=max(onsets[-1], starts[-1]))
    counts = np.maximum(np.floor(spans / full + 1e-6), 1)
    within = np.maximum(np.searchsorted(starts, onsets, side="right") - 1, 0)
    further = np.floor((onsets - starts[within]) / full[within] + 1e-6)
    further = np.where(within < len(starts) - 1, np.minimum(further, counts[within] - 1), further)
    upbeat = len(starts) > 1 and spans[0] < full[0] < np.inf
    return np.clip((np.cumsum(counts) - counts)[within] + further + 1 - upbeat, 1, 32_000).astype(np.int16)
