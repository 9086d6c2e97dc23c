"""Tokens, `SHAPE-POSITION`: how symbols are spelled in queries, transcriptions and projects.

A step counts lines and spaces upwards from the bottom line: L1 is 0, S1 is 1, L2 is 2 and S0 is -1.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from scoreseek.errors import InputError

GAP = ""
"""The label of a stretch of staff that holds no symbol."""

MIDDLE_LINE, TOP_LINE = 4, 8  # steps

DURATIONS = ("maxima", "longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa")

_TOKEN = re.compile(r"(?P<shape>.+?)[-:](?P<kind>[LS])(?P<number>-?\d{1,2})")
_STEM = re.compile(r"(_up|_down|[\\/])$")
_MURET_DURATIONS = {
    "quadrupleWhole": "maxima",
    "doubleWhole": "longa",
    "breve": "brevis",
    "breveBlack": "brevis~",
    "longaBlack": "longa~",
    "whole": "semibrevis",
    "wholeBlack": "semibrevis~",
    "half": "minima",
    "quarter": "semiminima",
    "seminima": "semiminima",
    "eighth": "fusa",
    "sixteenth": "semifusa",
}
_MURET_SHAPES = {"metersign.Ccut": "metersign.C/", "verticalLine": "barline"}


class Shape(NamedTuple):
    """The parts of a shape's name. Any text is a shape, since users may bring their own.

    >>> Shape.of("note.fusa.void")
    Shape(family='note', name='fusa', traits=('void',), filled=False)
    """

    family: str
    name: str
    traits: tuple[str, ...]
    filled: bool  # marked with ~

    @staticmethod
    def of(shape: str) -> "Shape":
        family, _, rest = shape.replace("~", "").partition(".")
        # The dot in a sign's name is the one drawn inside it.
        name, *traits = [rest] if family == "metersign" else rest.split(".")
        return Shape(family, name, tuple(traits), "~" in shape)


def position_name(step: int) -> str:
    return f"{'LS'[step % 2]}{step // 2 + 1}"


def token_of(shape: str, step: int) -> str:
    return f"{shape}-{position_name(step)}"


@lru_cache(maxsize=8192)
def split_token(token: str) -> tuple[str, int]:
    """The shape and the step of a token."""
    match = _TOKEN.fullmatch(token)
    if match is None:
        raise InputError(f"“{token}” is not a symbol: write SHAPE-POSITION, such as note.minima-S3")
    return match["shape"], 2 * (int(match["number"]) - 1) + (match["kind"] == "S")


def shape_of(token: str) -> str:
    """GAP for GAP."""
    return token and split_token(token)[0]


def canonical_shape(shape: str) -> str:
    """Our spelling of a shape written by SEILS or MuRET."""
    family, _, name = shape.partition(".")
    if family not in ("note", "rest") or not name:
        return _MURET_SHAPES.get(shape, shape)
    name = _STEM.sub("", name)
    return f"{family}.{_MURET_DURATIONS.get(name, name)}"


def canonical_token(token: str) -> str:
    shape, step = split_token(token)
    return token_of(canonical_shape(shape), step)


def is_note(shape: str) -> bool:
    """Whether the shape sounds a pitch, alone or as a member of a ligature."""
    return shape.startswith(("note.", "ligature"))
