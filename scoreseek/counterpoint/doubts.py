"""What is asked of a joint reading, and what it answers. Costs are in nats."""

from fractions import Fraction
from math import inf
from typing import NamedTuple

from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.symbols import Symbol


class Doubt(NamedTuple):
    """One place in a voice, with the symbols that may stand there. `Other()` is also no symbol at all."""

    choices: tuple[tuple[Symbol, float], ...]  # cheapest first, and that one costs nothing
    lost_before: float = inf  # the cost of a note or a rest that was lost just before this place
    lost_dot: float = inf  # and of a dot that was lost after it

    @staticmethod
    def certain(symbol: Symbol) -> "Doubt":
        return Doubt(((symbol, 0.0),))


class Taken(NamedTuple):
    """A symbol of the joint reading. Times are in quarter notes from the start of the work."""

    doubt: int  # the index of its place; of a lost symbol, that of the next place
    choice: int | None  # None for a lost symbol
    symbol: Symbol
    onset: Fraction
    length: Fraction
    mensuration: Mensuration  # without a metre
    moved: Fraction = Fraction(0)  # how far a bar line was moved to hold its bar to the right length


class Joint(NamedTuple):
    voices: list[list[Taken]]
    score: float  # what the voices gain by sounding together, less the costs of the choices
