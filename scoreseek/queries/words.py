"""The words that queries use for pitches and leaps.

A pitch is a degree, which counts letter names from C0. A leap is a difference of two: a rising third is 2.
"""

from scoreseek.notation.pitch import Pitch

ANY = "*"


def pitch_name(degree: int) -> str:
    return str(Pitch(degree)).lower()


def named_pitch(name: str) -> int:
    return Pitch.of(name[0], int(name[1:])).degree


def leap_name(leap: int) -> str:
    return f"{leap + (1 if leap > 0 else -1):+d}" if leap else "1"


def named_leap(name: str) -> int:
    number = int(name)
    return number - (1 if number > 0 else -1)


def direction_name(leap: int) -> str:
    return "U" if leap > 0 else "D" if leap < 0 else "R"


def word_bounds(form: str, word: str, most: int) -> tuple[int, int]:
    """The lowest and the highest pitch, leap or scale degree that a word allows, within `most` of 0."""
    if word == ANY:
        return -most, most
    if form == "contour":
        return {"U": (1, most), "D": (-most, -1), "R": (0, 0)}[word]
    value = named_pitch(word) if form == "pitches" else named_leap(word) if form == "intervals" else int(word)
    return value, value
