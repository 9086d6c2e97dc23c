"""Symbol tokens, `SHAPE-POSITION`, and the transcriptions made of them.

A step counts lines and spaces upwards from the bottom line: L1 is 0, S1 is 1, L2 is 2 and S0 is -1.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from scoreseek.errors import InputError

GAP = ""
"""The label of a stretch of staff that holds no symbol."""

MAX_TRANSCRIPTION_BYTES = 200_000  # about 10,000 symbols; a full page has under 1,000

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


def read_transcription(path: Path) -> list[tuple[str, ...]]:
    """The tokens of each written staff, from an `.agnostic` file. A leading empty line keeps one whole."""
    if path.stat().st_size > MAX_TRANSCRIPTION_BYTES:
        raise InputError(f"the transcription is larger than {MAX_TRANSCRIPTION_BYTES // 1000} kB")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError("the transcription is not UTF-8 text: save it as UTF-8") from None
    staves = []
    for number, line in enumerate(lines, 1):
        try:
            staves.append(tuple(map(canonical_token, line.split())))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    staves = [tokens for tokens in staves if tokens]
    return _split_at_custodes(staves[0]) if len(staves) == 1 and lines[0].strip() else staves


def format_transcription(staves: Sequence[Sequence[str]]) -> str:
    return "".join(" ".join(tokens) + "\n" for tokens in staves if tokens)


def _split_at_custodes(tokens: tuple[str, ...]) -> list[tuple[str, ...]]:
    """SEILS does not mark where a staff ends, but the next one begins wherever a clef follows a custos."""
    breaks = [
        index
        for index, (before, token) in enumerate(pairwise(tokens), 1)
        if before.startswith("custos") and token.startswith("clef.")
    ]
    return [tokens[start:end] for start, end in pairwise([0, *breaks, len(tokens)])]
