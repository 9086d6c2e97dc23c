"""A piece as its file gave it: every part, before any guess about melody, key or metre.

A project stores pieces, so that no file is parsed twice and the user's choices can be applied afresh.
Time is in quarter notes from the start of the file.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

from scoreseek.errors import InputError, decoding, require
from scoreseek.melody.model import Key, Metre, Note, in_ticks

MAX_NOTES = 20_000  # in one part
MAX_QUARTERS = 20_000  # about three hours
MAX_STORED_BYTES = 200_000_000  # unpacked; more than the largest file that is read can give
DEFAULT_TEMPO = 100.0


@dataclass(frozen=True, slots=True)
class Measure:
    """A bar as written. It lasts until the next one starts, whatever its metre says."""

    start: Fraction
    metre: Metre | None
    opens_section: bool = False  # it follows a repeat sign or a double bar


@dataclass(frozen=True)
class Part:
    """One staff or track. Its notes are ordered by onset, then pitch, and may overlap."""

    name: str
    notes: tuple[Note, ...]
    measures: tuple[Measure, ...] = ()  # for MIDI, one for each time signature
    key: Key | None = None
    signature: int | None = None  # sharps, or flats if negative
    velocities: tuple[int, ...] = ()  # one for each note, or none

    def __post_init__(self) -> None:
        check_size(len(self.notes), self.notes[-1].end if self.notes else 0)


@dataclass(frozen=True)
class Piece:
    """Parts that sound together. Each has at least one note."""

    title: str
    parts: tuple[Part, ...]
    tempo: float = DEFAULT_TEMPO  # quarter notes a minute
    notated: bool = True  # False for MIDI, whose times may be inexact and whose signatures may be defaults
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.parts or not all(part.notes for part in self.parts):
            raise InputError("it has no pitched notes")

    @property
    def part_names(self) -> tuple[str, ...]:
        return tuple(part.name or f"Part {number}" for number, part in enumerate(self.parts, 1))

    @property
    def barred(self) -> bool:
        """Whether the file gives every part's bars, so that none need be guessed."""
        return self.notated and all(any(bar.metre for bar in part.measures) for part in self.parts)

    def to_bytes(self) -> bytes:
        record = vars(self) | {"parts": [_part_record(part) for part in self.parts]}
        return zlib.compress(json.dumps(record, separators=(",", ":")).encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Piece":
        with decoding("melody"):
            record = json.loads(zlib.decompressobj().decompress(data, MAX_STORED_BYTES))
            parts = tuple(_part_from(part) for part in record["parts"])
            return cls(**record | {"parts": parts, "warnings": tuple(record["warnings"])})


def piece_from_notes(title: str, notes: Sequence[Note]) -> Piece:
    """A one-part piece in exact time, with no metre or key."""
    return Piece(title, (Part("", tuple(sorted(notes, key=lambda note: (note.onset, note.pitch)))),))


def check_size(notes: int, quarters: Fraction | float) -> None:
    """Refuse a part that is too long to be a melody."""
    if notes > MAX_NOTES:
        raise InputError(f"a part has more than {MAX_NOTES:,} notes")
    if quarters > MAX_QUARTERS:
        raise InputError(f"it lasts more than {MAX_QUARTERS:,} quarter notes")


def _part_record(part: Part) -> dict[str, Any]:
    onsets, durations = [note.onset for note in part.notes], [note.duration for note in part.notes]
    pitches, starts = [note.pitch for note in part.notes], [measure.start for measure in part.measures]
    resolution = lcm(*{time.denominator for time in onsets + durations + starts})
    return {
        "name": part.name,
        "resolution": resolution,
        "notes": [in_ticks(onsets, resolution), in_ticks(durations, resolution), pitches],
        "measures": [
            [start, measure.metre and [measure.metre.beats, measure.metre.unit], measure.opens_section]
            for start, measure in zip(in_ticks(starts, resolution), part.measures, strict=True)
        ],
        "key": part.key and [part.key.tonic, part.key.minor],
        "signature": part.signature,
        "velocities": part.velocities,
    }


def _part_from(record: dict[str, Any]) -> Part:
    resolution = record["resolution"]
    require(all(isinstance(pitch, int) and 0 <= pitch <= 127 for pitch in record["notes"][2]))
    return Part(
        record["name"],
        tuple(
            Note(Fraction(onset, resolution), Fraction(duration, resolution), pitch)
            for onset, duration, pitch in zip(*record["notes"], strict=True)
        ),
        tuple(
            Measure(Fraction(start, resolution), metre and Metre(*metre), opens_section)
            for start, metre, opens_section in record["measures"]
        ),
        record["key"] and Key(*record["key"]),
        record["signature"],
        tuple(record["velocities"]),
    )
