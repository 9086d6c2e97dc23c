"""Mensurations, and how signs and digits change them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import takewhile
from math import prod

from scoreseek.notation.symbols import Digit, MensurationSign, Proportion, Value
from scoreseek.notation.work import Metre

MINIM = Fraction(2)  # quarter notes
LEVELS = ("modusmaior", "modusminor", "tempus", "prolatio")  # the names of the divisions, as MEI has them
_FINEST_PROPORTION = 10_000  # beyond it, proportions upon proportions make exact arithmetic slow

TimeSign = MensurationSign | Digit | Proportion


@dataclass(frozen=True)
class Mensuration:
    """How long each value is. Under O, a breve is three semibreves:

    >>> Mensuration((2, 2, 3, 2)).length(Value.BREVIS)
    Fraction(12, 1)
    """

    divisions: tuple[int, ...] = (2, 2, 2, 2)  # of the maxima, the long, the breve and the semibreve
    proportion: Fraction = Fraction(1)  # the factor on every length
    metre: Metre | None = None  # the modern bar, if a sign is written
    black_minims: bool = False  # whether a filled head with a plain stem is a minim, as under CZ

    def division(self, value: int) -> int:
        """How many of the next value make this one."""
        return self.divisions[value] if value < Value.MINIMA else 2

    def length(self, value: int) -> Fraction:
        """In quarter notes, before the proportion, of a note that nothing changes."""
        return _length(self.divisions, value)

    @cached_property
    def perfect(self) -> list[int]:
        """The values that divide in three, longest first."""
        return [value for value, division in enumerate(self.divisions) if division == 3]


@cache
def _length(divisions: tuple[int, ...], value: int) -> Fraction:
    return MINIM * prod(divisions[value:]) / 2 ** max(value - Value.MINIMA, 0)


def after_signs(
    before: Mensuration, signs: Sequence[TimeSign], values: Sequence[Value], opening: bool
) -> Mensuration:
    """The mensuration after some signs that stand together, and before notes of these values.

    Digits at the `opening` of a voice give a metre, but no proportion: there is nothing to compare with.
    """
    mensuration = before
    written = [sign for sign in signs if isinstance(sign, MensurationSign)]
    for sign in written:
        mensuration = _signed(mensuration, sign)
    # Of two digits the upper is the numerator, whichever was read first.
    digits = sorted((sign for sign in signs if isinstance(sign, Digit)), key=lambda digit: -digit.step)
    if digits and not mensuration.black_minims:
        numbers = [digit.number for digit in digits[:2]]
        mensuration = _numbered(mensuration, written[-1].letter if written else "", numbers, values)
        if opening:
            mensuration = replace(mensuration, proportion=Fraction(1))
        mensuration = replace(mensuration, metre=_metre_of_digits(mensuration, numbers))
    for later in takewhile(lambda sign: not isinstance(sign, MensurationSign), reversed(signs)):
        if isinstance(later, Proportion):
            mensuration = _scaled(mensuration, later.factor)
    return mensuration


def _signed(before: Mensuration, sign: MensurationSign) -> Mensuration:
    if sign.z:
        after = Mensuration((2, 2, 2, 3), metre=Metre(3, 2), black_minims=True)
    elif sign.letter:
        tempus, prolation = 3 if sign.letter == "O" else 2, 3 if sign.dot else 2
        if prolation == 3:
            metre = Metre(3 * tempus, 2)
        else:
            metre = Metre(3, 1) if tempus == 3 else Metre(4 if sign.stroke or sign.reversed else 2, 2)
        after = Mensuration((2, 2, tempus, prolation), metre=metre)
    else:
        after = replace(before, proportion=Fraction(1))
    pairs = zip(sign.divisions, after.divisions, strict=True)
    return replace(after, divisions=tuple(stated or usual for stated, usual in pairs))


def _numbered(
    before: Mensuration, letter: str, numbers: Sequence[int], values: Sequence[Value]
) -> Mensuration:
    """`letter` is that of the sign that the digits stand beside, if any."""
    if _is_time_signature(numbers):
        return Mensuration()
    if numbers == [2] and letter:  # the circle then speaks of the long, and the 2 of the breve
        return Mensuration((2, 3 if letter == "O" else 2, 2, 2), metre=Metre(4, 2))
    if numbers == [2] and before.perfect:
        return Mensuration()
    count, in_time_of = numbers if len(numbers) == 2 else (numbers[0], 2 if numbers[0] % 3 == 0 else 1)
    if count % 3 == 0 and len(numbers) == 1:  # a 3 that is repeated confirms the proportion
        before = replace(before, proportion=Fraction(1))
    after = _scaled(before, Fraction(in_time_of, count))
    if count % 3 == 0 and not before.perfect:
        return replace(after, divisions=(2, 2, 2, 3) if _moves_in_minims(values) else (2, 2, 3, 2))
    return replace(after, divisions=(2, 2, 2, 2)) if in_time_of % 3 == 0 and after.proportion == 1 else after


def _scaled(before: Mensuration, factor: Fraction) -> Mensuration:
    proportion = before.proportion * factor
    usable = 0 < proportion.numerator * proportion.denominator <= _FINEST_PROPORTION
    return replace(before, proportion=proportion) if usable else before


def _is_time_signature(numbers: Sequence[int]) -> bool:
    return len(numbers) == 2 and numbers[1] in (4, 8) and numbers[0] != 2 * numbers[1]


def _moves_in_minims(values: Sequence[Value]) -> bool:
    """Whether a 3 groups minims, and not semibreves. The last note may be long in either case."""
    breves = sum(value <= Value.BREVIS for value in values[:-1])
    return values.count(Value.MINIMA) > values.count(Value.SEMIBREVIS) + 4 * breves


def _metre_of_digits(mensuration: Mensuration, numbers: Sequence[int]) -> Metre | None:
    if _is_time_signature(numbers):
        return Metre(*numbers)
    if not mensuration.perfect:
        return mensuration.metre or Metre(2, 2)
    minims = mensuration.length(max(mensuration.perfect[0], Value.BREVIS)) * mensuration.proportion / MINIM
    if minims.denominator > 1:
        return None
    return Metre(3, 1) if minims == 6 else Metre(int(minims), 2)
