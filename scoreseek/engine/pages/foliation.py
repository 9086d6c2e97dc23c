"""Folio labels that run on from a first one."""

import re
from collections.abc import Iterator
from itertools import count

from scoreseek.errors import InputError

_LABEL = re.compile(r"(?P<prefix>.*?)(?P<number>\d{1,6}|\b[ivxlcdm]+?)(?P<side>[rv]?)(?:(?P<dash>[-–/])\w+)?")
_NUMERALS = dict(zip(
    ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
    (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
    strict=True,
))  # fmt: skip


def labels_from(first: str) -> Iterator[str]:
    """For leaves (12r), numbered pages (p. 5) or openings (12v–13r), in Arabic or small Roman numerals.

    >>> from itertools import islice
    >>> list(islice(labels_from("f. 9v"), 3)), list(islice(labels_from("2v–3r"), 2))
    (['f. 9v', 'f. 10r', 'f. 10v'], ['2v–3r', '3v–4r'])
    """
    parts = _LABEL.fullmatch(first := first.strip())
    if not parts:
        raise InputError(f"“{first}” is not a first label: write 12r, p. 5, iii or 12v–13r")
    prefix, number, side, dash = parts.groups()
    if not number.isdigit() and side == "v":  # iv is four, and not the back of leaf i
        number, side = number + side, ""
    start = (
        int(number) if number.isdigit() else next((n for n in range(1, 4000) if _roman(n) == number), None)
    )
    if start is None:
        raise InputError(f"“{number}” is not a Roman numeral")

    def label(page: int) -> str:
        leaf = page // 2 if side else page
        return (f"{leaf:0{len(number) * number.startswith('0')}}" if number.isdigit() else _roman(leaf)) + (
            side and "rv"[page % 2]
        )

    pages = count(2 * start + (side == "v") if side else start, 2 if dash else 1)
    return (prefix + label(page) + (dash + label(page + 1) if dash else "") for page in pages)


def _roman(number: int) -> str:
    numeral = ""
    for letters, value in _NUMERALS.items():
        times, number = divmod(number, value)
        numeral += letters * times
    return numeral
