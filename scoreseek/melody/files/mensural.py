"""The lengths of mensural notes, in quarter notes. A minim is a half note.

In triple time a note's length depends on its neighbours. The short notes between two long ones must fill
whole groups of three: one too many is taken from a long note, which becomes imperfect, and one too few
doubles the last short note, which is called alteration.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from scoreseek.melody.files.notation import VoiceWriter
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import check_size

SHAPES = ("maxima", "longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa")
MINIM = SHAPES.index("minima")
PROPORTION_WARNING = "Mensural proportions are not applied: notes keep their plain lengths."


@dataclass(frozen=True)
class Mensuration:
    """How many of the next shape, 2 or 3, make each of the four longest."""

    maximodus: int = 2
    modus: int = 2
    tempus: int = 2
    prolatio: int = 2

    @classmethod
    def of_sign(cls, sign: str) -> "Mensuration":
        """From a sign such as "O", "C." or "C|"."""
        return cls(
            tempus=3 if sign.upper().startswith("O") else 2, prolatio=3 if "." in sign or "·" in sign else 2
        )

    def division(self, shape: int) -> int:
        """How many of the next shape make this one, which is an index into SHAPES."""
        return (self.maximodus, self.modus, self.tempus, self.prolatio)[shape] if shape < MINIM else 2

    def length(self, shape: int, division: int | None = None) -> Fraction:
        """`division` overrides the mensuration: 3 for a perfect or dotted note, 2 for an imperfect one."""
        if shape == len(SHAPES):
            return Fraction(1, 8)
        return (division or self.division(shape)) * self.length(shape + 1)


@dataclass
class Figure:
    """A mensural note or rest."""

    shape: int  # an index into SHAPES
    mensuration: Mensuration
    pitches: tuple[Pitch, ...]  # none for a rest
    division: int | None = None  # 3 if perfect, 2 if imperfect, None while the context may decide
    factor: Fraction = Fraction(1)  # 2 if altered
    dotted: bool = False
    divides: bool = False  # its dot ends a group of three, and does not lengthen it
    syllable: str = ""

    @property
    def length(self) -> Fraction:
        lengthened = 3 if self.dotted and not self.divides else None
        return self.mensuration.length(self.shape, self.division or lengthened) * self.factor

    def is_open(self, shape: int) -> bool:
        """Whether this is a note of that shape whose length may still change."""
        stated = self.division or self.factor != 1 or (self.dotted and not self.divides)
        return self.shape == shape and bool(self.pitches) and not stated


def write_passage(writer: VoiceWriter, time: Fraction, figures: list[Figure]) -> Fraction:
    """Write figures that share a mensuration and have no bar line between them. Returns their end."""
    check_size(len(figures), 0)
    for shape in reversed(range(MINIM)):
        if figures and figures[0].mensuration.division(shape) == 3:
            _fill_perfections(figures, shape)
    for figure in figures:
        for pitch in figure.pitches:
            writer.add(time, figure.length, pitch)
        writer.sing(time, figure.syllable)
        time += figure.length
    return time


def _fill_perfections(figures: list[Figure], shape: int) -> None:
    """Settle each run of notes shorter than `shape`, which is worth three of the next."""
    unit = figures[0].mensuration.length(shape + 1)
    long_notes = {index: figure for index, figure in enumerate(figures) if figure.shape <= shape}
    lead = Fraction(0)  # how far into its group of three the long note before the run starts
    for start, end in pairwise([-1, *long_notes, len(figures)]):
        before, run, after = long_notes.get(start), figures[start + 1 : end], long_notes.get(end)
        if cut := _point_of_division(run, unit):
            _settle(before, run[:cut], None, shape, lead, ends_group=True)
            before, run, lead = None, run[cut:], Fraction(0)
        # A note before its like always stays perfect.
        _settle(before, run, None if end + 1 in long_notes else after, shape, lead, ends_group=bool(after))
        is_imperfect = after and after.length == 2 * unit
        lead = _excess(before, run, unit, lead) if is_imperfect else Fraction(0)


def _point_of_division(run: list[Figure], unit: Fraction) -> int:
    """How many figures precede a dot of division, or 0. A dot divides if lengthening would not add up."""
    uneven = sum(figure.length for figure in run) % unit
    time = Fraction(0)
    for count, figure in enumerate(run, 1):
        if uneven and figure.dotted and not figure.division:
            figure.divides |= (time + figure.mensuration.length(figure.shape)) % unit == 0
        if figure.divides:
            return count
        time += figure.length
    return 0


def _excess(before: Figure | None, run: list[Figure], unit: Fraction, lead: Fraction) -> Fraction:
    """How many units are left over after whole groups of three."""
    return (lead + Fraction(sum(figure.length for figure in (before, *run) if figure)) / unit) % 3


def _settle(
    before: Figure | None,
    run: list[Figure],
    after: Figure | None,
    shape: int,
    lead: Fraction,
    ends_group: bool,
) -> None:
    if not run:
        return
    last = run[-1]
    excess = _excess(before, run, last.mensuration.length(shape + 1), lead)
    givers = [figure for figure in (before, after) if figure and figure.is_open(shape)]
    alterable = ends_group and last.is_open(shape + 1)
    if excess == 1 and givers:
        givers[0].division = 2
    elif excess == 2 and len(givers) == 2 and not (alterable and _is_pair(run, shape)):
        givers[0].division = givers[1].division = 2
    elif excess == 2 and alterable:
        last.factor = Fraction(2)


def _is_pair(run: list[Figure], shape: int) -> bool:
    """Whether a run is worth just two of the shape after `shape`."""
    return sum(figure.length for figure in run) == 2 * run[0].mensuration.length(shape + 1)
