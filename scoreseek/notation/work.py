"""A work and its voices, as they are written: before any guess about melody, key or metre.

Time is exact, in quarter notes from the start of the work. A project stores works, so that no file is parsed
twice and the user's choices can be applied afresh.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

from scoreseek.errors import InputError, decoding, require
from scoreseek.notation.names import told_apart
from scoreseek.notation.pitch import Pitch

MAX_NOTES = 20_000  # in one voice
MAX_QUARTERS = 20_000  # about three hours
MAX_STORED_BYTES = 200_000_000  # unpacked; more than the largest file that is read can give
DEFAULT_TEMPO = 100.0
RECORDED = {"medium": "recording"}  # in the metadata


@dataclass(frozen=True, slots=True)
class Note:
    """One sounding note, ties already joined. Rests are the time between notes.

    >>> Note(Fraction(0), Fraction(3, 2), 70, Pitch.of("B", 4, -1), "Ky-").end
    Fraction(3, 2)
    """

    onset: Fraction  # quarter notes
    duration: Fraction
    pitch: int  # MIDI number
    spelling: Pitch | None = None  # of that pitch; None where the source has none, as in MIDI
    syllable: str = ""  # of the first verse; it ends in a hyphen if its word goes on
    editorial: bool = False  # whether its accidental is an editor's suggestion; a project does not store this

    @property
    def end(self) -> Fraction:
        return self.onset + self.duration

    def at(self, onset: Fraction, duration: Fraction | None = None) -> "Note":
        """The same note at another time, and perhaps of another length."""
        length = self.duration if duration is None else duration
        return Note(onset, length, self.pitch, self.spelling, self.syllable, self.editorial)


@dataclass(frozen=True, slots=True)
class Metre:
    """A time signature: `Metre(6, 8)` is 6/8, whose `length` is 3 quarter notes."""

    beats: int
    unit: int

    @property
    def length(self) -> Fraction:
        return quarters(4 * self.beats, self.unit)

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


@dataclass(frozen=True, slots=True)
class Key:
    """`Key(7)` is G major, and `Key(2, minor=True)` is D minor."""

    tonic: int  # pitch class, C = 0
    minor: bool = False


@dataclass(frozen=True, slots=True)
class Measure:
    """A bar as written. It lasts until the next one starts, whatever its metre says."""

    start: Fraction
    metre: Metre | None
    opens_section: bool = False  # it follows a repeat sign or a double bar


@dataclass(frozen=True)
class Voice:
    """A file's part, staff or track, or a run of staves in a book.

    Its notes are ordered by onset, then pitch, and may overlap.
    """

    name: str
    notes: tuple[Note, ...]
    measures: tuple[Measure, ...] = ()  # for MIDI, one for each time signature
    key: Key | None = None
    signature: int | None = None  # the opening one: sharps, or flats if negative
    velocities: tuple[int, ...] = ()  # one for each note, or none
    unmeasured: bool = False  # as chant is: it has no metre, and its lengths are nominal
    word_lengths: tuple[int, ...] = ()  # in syllables, where the source spaces the notes by them

    def __post_init__(self) -> None:
        check_size(len(self.notes), self.notes[-1].end if self.notes else 0)


@dataclass(frozen=True)
class Work:
    """Voices that sound together, and what their source says about them. Each voice has at least one note.

    >>> work = Work.of_notes("Call", [Note(Fraction(0), Fraction(1), 67), Note(Fraction(1), Fraction(2), 72)])
    >>> work.voice_names, work.voices[0].notes[-1].end
    (('Part 1',), Fraction(3, 1))
    """

    title: str  # of a movement, its own
    voices: tuple[Voice, ...]
    tempo: float = DEFAULT_TEMPO  # quarter notes a minute
    notated: bool = True  # False for MIDI, whose times may be inexact and whose signatures may be defaults
    warnings: tuple[str, ...] = ()
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)  # such as "composer" or "origin"
    work_title: str = ""  # of the cycle or mass that this is a movement of
    titled: bool = True  # False where the title only stands in for one, as a file's name does

    def __post_init__(self) -> None:
        if not self.voices or not all(voice.notes for voice in self.voices):
            raise InputError("it has no pitched notes")

    @classmethod
    def of_notes(cls, title: str, notes: Iterable[Note]) -> "Work":
        """A work of one voice in exact time, with no metre or key."""
        return cls(title, (Voice("", in_order(notes)),))

    @property
    def recorded(self) -> bool:
        """Whether its notes were heard in a recording."""
        return RECORDED.items() <= self.metadata.items()

    @property
    def voice_names(self) -> tuple[str, ...]:
        return told_apart([voice.name or f"Part {number}" for number, voice in enumerate(self.voices, 1)])

    @property
    def barred(self) -> bool:
        """Whether the source gives every voice's bars, so that none need be guessed."""
        return self.notated and all(any(bar.metre for bar in voice.measures) for voice in self.voices)

    def to_bytes(self) -> bytes:
        """The form in which a project stores it."""
        record = vars(self) | {
            "metadata": dict(self.metadata),
            "parts": list(map(_voice_record, self.voices)),
        }
        del record["voices"]
        return zlib.compress(json.dumps(record, separators=(",", ":")).encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Work":
        """The inverse of `to_bytes`. Works of format 1 have no metadata, spellings or syllables."""
        with decoding("melody"):
            record = json.loads(zlib.decompressobj().decompress(data, MAX_STORED_BYTES))
            voices = tuple(_voice_from(voice) for voice in record.pop("parts"))
            work = cls(**record | {"voices": voices, "warnings": tuple(record["warnings"])})
            require(all(isinstance(text, str) for text in (work.work_title, *work.metadata.values())))
            return work


def in_order(notes: Iterable[Note]) -> tuple[Note, ...]:
    """The notes as a voice holds them: by onset, then pitch."""
    # Floats compare much faster than fractions, which only break their ties.
    return tuple(sorted(notes, key=lambda n: (n.onset.numerator / n.onset.denominator, n.onset, n.pitch)))


def in_ticks(*rows: Iterable[Fraction]) -> tuple[int, list[list[int]]]:
    """The fewest ticks to a quarter note that make all these times whole, and each row of times in them."""
    ratios = [[time.as_integer_ratio() for time in row] for row in rows]
    quarter = lcm(*{denominator for row in ratios for _, denominator in row})
    return quarter, [[above * (quarter // below) for above, below in row] for row in ratios]


quarters = lru_cache(maxsize=1 << 14, typed=True)(Fraction)
"""`quarters(ticks, quarter)` is that fraction. Making one is slow, and the same few recur."""


def check_size(notes: int, length: Fraction | float) -> None:
    """Refuse a voice that is too long to be a melody."""
    if notes > MAX_NOTES:
        raise InputError(f"a part has more than {MAX_NOTES:,} notes")
    if length > MAX_QUARTERS:
        raise InputError(f"it lasts more than {MAX_QUARTERS:,} quarter notes")


def _voice_record(voice: Voice) -> dict[str, Any]:
    onsets, durations = [note.onset for note in voice.notes], [note.duration for note in voice.notes]
    pitches, starts = [note.pitch for note in voice.notes], [measure.start for measure in voice.measures]
    resolution, (*times, bar_lines) = in_ticks(onsets, durations, starts)
    return {
        "name": voice.name,
        "resolution": resolution,
        "notes": [*times, pitches],
        "degrees": [note.spelling and note.spelling.degree for note in voice.notes],
        "syllables": [note.syllable for note in voice.notes],
        "measures": [
            [start, measure.metre and [measure.metre.beats, measure.metre.unit], measure.opens_section]
            for start, measure in zip(bar_lines, voice.measures, strict=True)
        ],
        "key": voice.key and [voice.key.tonic, voice.key.minor],
        "signature": voice.signature,
        "velocities": voice.velocities,
        "unmeasured": voice.unmeasured,
        **({"word_lengths": voice.word_lengths} if voice.word_lengths else {}),
    }


def _voice_from(record: dict[str, Any]) -> Voice:
    resolution, (onsets, durations, pitches) = record["resolution"], record["notes"]
    degrees, syllables = (
        record.get("degrees", [None] * len(pitches)),
        record.get("syllables", [""] * len(pitches)),
    )
    require(all(isinstance(pitch, int) and 0 <= pitch <= 127 for pitch in pitches))
    require(all(isinstance(syllable, str) for syllable in set(syllables)))
    spellings = {pair: _spelling(*pair) for pair in set(zip(pitches, degrees, strict=True))}
    rows = zip(onsets, durations, pitches, degrees, syllables, strict=True)
    return Voice(
        record["name"],
        tuple(
            Note(
                quarters(onset, resolution),
                quarters(length, resolution),
                pitch,
                spellings[pitch, degree],
                text,
            )
            for onset, length, pitch, degree, text in rows
        ),
        tuple(
            Measure(quarters(start, resolution), metre and Metre(*metre), opens_section)
            for start, metre, opens_section in record["measures"]
        ),
        record["key"] and Key(*record["key"]),
        record["signature"],
        tuple(record["velocities"]),
        record.get("unmeasured", False),
        tuple(bytes(list(record.get("word_lengths", ())))),
    )


def _spelling(pitch: int, degree: int | None) -> Pitch | None:
    if degree is None:
        return None
    spelling = Pitch(degree, pitch - Pitch(degree).midi)
    require(abs(spelling.alteration) <= 2)
    return spelling
