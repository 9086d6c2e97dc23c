"""The symbols of mensural notation and chant: what is written, before its context gives it a meaning.

A token from a page becomes one of them through `symbol_of`. The readers of encoded music make them directly,
and may state what a page leaves open.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from fractions import Fraction
from functools import lru_cache

from scoreseek.notation.pitch import Pitch
from scoreseek.notation.tokens import DURATIONS, GAP, Shape, is_note, split_token

CLEF_DEGREES = {"F": Pitch.of("F", 3).degree, "C": Pitch.of("C", 4).degree, "G": Pitch.of("G", 4).degree}
ALTERATIONS = {"flat": -1, "natural": 0, "sharp": 1}
_FARTHEST_CLEF = 20  # steps from the bottom line
_SIGN = re.compile(r"(?P<letter>[CO]?)(?P<marks>[r./]*)(?P<z>Z?)")


class Value(IntEnum):
    """The note values, longest first: `value + 1` is the next shorter."""

    MAXIMA, LONGA, BREVIS, SEMIBREVIS, MINIMA, SEMIMINIMA, FUSA, SEMIFUSA = range(8)

    @property
    def word(self) -> str:
        """As tokens and MEI spell it."""
        return DURATIONS[self]


VALUES = {value.word: value for value in Value}


class Ink(Enum):
    """A page shows a head void, filled or red. An encoding says only whether it is coloured."""

    VOID = auto()
    FILLED = auto()
    RED = auto()
    PLAIN = auto()
    COLOURED = auto()


@dataclass(frozen=True, slots=True)
class Stated:
    """What an encoding says about a length: the value's division in 2 or 3, and a factor on the result."""

    division: int | None = None
    factor: Fraction = Fraction(1)


@dataclass(frozen=True, slots=True)
class Link:
    """How a note is drawn in its ligature."""

    place: str  # "start", "middle" or "end"
    drawing: frozenset[str]  # of "oblique", "up", "left", "right" and "plain"; empty if it is not known


@dataclass(frozen=True, slots=True)
class NoteSymbol:
    step: int
    value: Value | None  # the shape's value in white notation; None in a ligature and for an unknown shape
    ink: Ink = Ink.PLAIN
    link: Link | None = None
    square: bool = False  # as in chant
    accidental: int | None = None  # one that an encoding attaches to this note alone
    alteration: int | None = None  # in semitones, where an encoding states how the note sounds
    stated: Stated | None = None


@dataclass(frozen=True, slots=True)
class Rest:
    step: int
    value: Value
    stated: Stated | None = None


@dataclass(frozen=True, slots=True)
class Clef:
    """
    >>> str(Pitch(Clef("G", 2).bottom_line))
    'E4'
    """

    letter: str
    step: int

    @property
    def bottom_line(self) -> int:
        """The degree of the staff's bottom line."""
        return CLEF_DEGREES[self.letter] - self.step


@dataclass(frozen=True, slots=True)
class Accidental:
    step: int
    alteration: int


@dataclass(frozen=True, slots=True)
class Signature:
    """A key signature that an encoding states. On a page it is the accidentals after the clef."""

    sharps: int


@dataclass(frozen=True, slots=True)
class Dot:
    step: int = 0
    divides: bool | None = None  # whether it is a dot of division, where an encoding says


@dataclass(frozen=True, slots=True)
class MensurationSign:
    letter: str = ""  # "C" or "O"
    dot: bool = False
    stroke: bool = False
    reversed: bool = False
    z: bool = False  # the Spanish sign for three minims to the bar
    divisions: tuple[int | None, ...] = (None,) * 4  # of the maxima down to the semibreve, where stated


@dataclass(frozen=True, slots=True)
class Digit:
    number: int
    step: int = 4


@dataclass(frozen=True, slots=True)
class Proportion:
    """An encoding's factor on all lengths from here to the next sign."""

    factor: Fraction


@dataclass(frozen=True, slots=True)
class BarLine:
    kind: str = ""  # "double", "repeat", or none for a single line


@dataclass(frozen=True, slots=True)
class Custos:
    step: int


@dataclass(frozen=True, slots=True)
class Other:
    """A symbol with no effect on pitch or time, such as a fermata or a shape of the user's own."""


Symbol = (
    NoteSymbol
    | Rest
    | Clef
    | Accidental
    | Signature
    | Dot
    | MensurationSign
    | Digit
    | Proportion
    | BarLine
    | Custos
    | Other
)


@lru_cache(maxsize=8192)
def symbol_of(token: str) -> Symbol:
    """The symbol that a token spells. GAP, which is no symbol, has no effect either.

    >>> symbol_of("clef.C-L3")
    Clef(letter='C', step=4)
    """
    if token == GAP:
        return Other()
    spelling, step = split_token(token)
    shape = Shape.of(spelling)
    if is_note(spelling):
        return _note(shape, step)
    match shape.family, shape.name:
        case "rest", name:
            return Rest(step, VALUES.get(name, Value.SEMIMINIMA))
        case "clef", name if name[:1] in CLEF_DEGREES and abs(step) <= _FARTHEST_CLEF:
            return Clef(name[0], step)
        case "accidental", name if name in ALTERATIONS:
            return Accidental(step, ALTERATIONS[name])
        case "dot", _:
            return Dot(step)
        case "metersign", name if name and (sign := _SIGN.fullmatch(name)):
            marks = sign["marks"]
            return MensurationSign(sign["letter"], "." in marks, "/" in marks, "r" in marks, bool(sign["z"]))
        case "digit", name if re.fullmatch("[1-9][0-9]?", name):
            return Digit(int(name), step)
        case "barline", name:
            return BarLine(name)
        case "custos", _:
            return Custos(step)
    return Other()


def symbols_of(tokens: Iterable[str]) -> list[Symbol]:
    return list(map(symbol_of, tokens))


def _note(shape: Shape, step: int) -> NoteSymbol:
    value, square = VALUES.get(shape.name), shape.name == "square"
    flagged = value is not None and value > Value.MINIMA
    filled = shape.filled or square or (flagged and "void" not in shape.traits)
    ink = Ink.RED if "red" in shape.traits else Ink.FILLED if filled else Ink.VOID
    if shape.family == "note":
        return NoteSymbol(step, value, ink, square=square)
    return NoteSymbol(step, None, ink, Link(shape.name, frozenset(shape.traits) - {"red"}))
