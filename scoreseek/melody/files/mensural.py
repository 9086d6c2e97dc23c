"""The lengths of mensural note shapes, in quarter notes. A minim is a half note."""

from dataclasses import dataclass
from fractions import Fraction

SHAPES = ("maxima", "longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa")
MINIM = SHAPES.index("minima")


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
