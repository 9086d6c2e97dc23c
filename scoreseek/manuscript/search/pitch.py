"""Diatonic pitch, and the words that queries use for it.

A pitch counts letter names from C0, so middle C is 28. A leap is their difference: a rising third is 2.
"""

from collections.abc import Iterable, Iterator

from scoreseek.manuscript.symbols import is_note, split_token

LETTERS = "cdefgab"
_CLEF_PITCHES = {"clef.F": 24, "clef.C": 28, "clef.G": 32}

ASSUMED_BOTTOM_LINE = 24  # the alto clef's, for music whose clef was not read


def bottom_line_pitch(token: str) -> int | None:
    """The pitch that a clef gives to the bottom line, or None if the token is no clef."""
    shape, step = split_token(token)
    pitch = _CLEF_PITCHES.get(shape[: len("clef.C")])
    return None if pitch is None else pitch - step


def pitches_of(tokens: Iterable[str], bottom_line: int) -> Iterator[tuple[int, int]]:
    """The index and the pitch of each note; `bottom_line` holds until the first clef."""
    for index, token in enumerate(tokens):
        bottom_line = bottom_line_pitch(token) or bottom_line
        shape, step = split_token(token)
        if is_note(shape):
            yield index, bottom_line + step


def pitch_name(pitch: int) -> str:
    return f"{LETTERS[pitch % 7]}{pitch // 7}"


def named_pitch(name: str) -> int:
    return 7 * int(name[1:]) + LETTERS.index(name[0])


def leap_name(leap: int) -> str:
    return f"{leap + (1 if leap > 0 else -1):+d}" if leap else "1"


def named_leap(name: str) -> int:
    number = int(name)
    return number - (1 if number > 0 else -1)


def direction_name(leap: int) -> str:
    return "U" if leap > 0 else "D" if leap < 0 else "R"
