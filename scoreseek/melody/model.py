"""A melody as every later stage sees it. Time is exact, in quarter notes from the first bar line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Note:
    """One sounding note, ties already joined. Rests are the time between notes."""

    onset: Fraction
    duration: Fraction
    pitch: int  # MIDI number

    @property
    def end(self) -> Fraction:
        return self.onset + self.duration


@dataclass(frozen=True, slots=True)
class Metre:
    beats: int
    unit: int

    @property
    def length(self) -> Fraction:
        return Fraction(4 * self.beats, self.unit)

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


@dataclass(frozen=True, slots=True)
class Bar:
    start: Fraction
    metre: Metre

    @property
    def end(self) -> Fraction:
        return self.start + self.metre.length


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int  # pitch class, C = 0
    minor: bool = False


@dataclass(frozen=True)
class Choices:
    """What the user overrides in reading a piece. `None` leaves it to the file or to an estimate."""

    part: int | None = None
    key: Key | None = None
    metre: Metre | None = None
    pickup: Fraction | None = None  # quarter notes before the first full bar


@dataclass(frozen=True)
class Melody:
    """One voice in whole bars.

    Notes are in order and never overlap. Bars follow one another from time 0 and cover every note, so a
    pickup begins after a rest. `sources` says where "part", "key", "metre" and "pickup" came from:
    "file", "estimated" or "user".
    """

    title: str
    notes: tuple[Note, ...]
    bars: tuple[Bar, ...]
    key: Key
    tempo: float = 100.0  # quarter notes a minute
    part: int = 0
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    warnings: tuple[str, ...] = ()


def in_ticks(times: Iterable[Fraction], quarter: int) -> list[int]:
    """`quarter` is the ticks in a quarter note, and must be a multiple of every denominator."""
    return [time.numerator * (quarter // time.denominator) for time in times]
