"""A melody as every later stage sees it. Time is exact, in quarter notes from the first bar line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from scoreseek.notation.work import Key, Metre, Note


@dataclass(frozen=True, slots=True)
class Bar:
    start: Fraction
    metre: Metre

    @property
    def end(self) -> Fraction:
        return self.start + self.metre.length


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
    signature: int | None = None  # as written: sharps, or flats if negative; None if the source has none
    unmeasured: bool = False  # as chant is: its bars only serve the ranking, and are not shown
