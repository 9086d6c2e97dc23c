"""ABC's text: the fields that describe a tune, their escapes, and the words under the notes."""

import html
import re
from collections.abc import Sequence
from fractions import Fraction

FIELD_NAMES = {
    **{"X": "number", "T": "title", "C": "composer", "O": "origin", "A": "area", "R": "rhythm"},
    **{"B": "book", "D": "discography", "F": "address", "G": "group", "H": "history", "N": "notes"},
    **{"S": "source", "Z": "transcription", "W": "words"},
}
ACCENTS = {
    **{"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306"},
    **{".": "\u0307", '"': "\u0308", "o": "\u030a", "H": "\u030b", "v": "\u030c", "c": "\u0327"},
    **{",": "\u0327", ";": "\u0328"},
}
LETTERS = {
    **{"ss": "ß", "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "dh": "ð", "DH": "Ð"},
    **{"th": "þ", "TH": "Þ", "/o": "ø", "/O": "Ø", "/l": "ł", "/L": "Ł", "/d": "đ", "/D": "Đ"},
}
ESCAPE = re.compile(
    rf"""(?P<brace>\{{)?\\(?:
        (?P<hex>u(?![dD][89a-fA-F])[0-9a-fA-F]{{4}}|U000[01][0-9a-fA-F]{{4}}) | (?P<octal>[23][0-7]{{2}})
        |(?P<letter>{"|".join(LETTERS)})
        |(?P<accent>[{re.escape("".join(ACCENTS))}])(?P<base>[A-Za-z]|\{{[A-Za-z]\}})
        |(?P<plain>.?)
    )(?(brace)\}})""",
    re.VERBOSE,
)
SYLLABLE = re.compile(r"(?:\\.|[^\s_*|\\-])+-?|[_*|-]")


def plain_text(value: str) -> str:
    """Text with ABC's escapes, such as \\"o, \\u00f6 and &ouml;, made into letters."""
    return html.unescape(ESCAPE.sub(_unescaped, value))


def underlay(words: str, onsets: Sequence[Fraction | None]) -> tuple[list[tuple[Fraction, str]], bool]:
    """The syllables of a w: field with their onsets, and whether all found a note. None is a bar line."""
    sung: list[tuple[Fraction, str]] = []
    place = 0
    for token in SYLLABLE.findall(words):
        if token == "|":
            while place < len(onsets) and onsets[place] is not None:
                place += 1
            continue
        while place < len(onsets) and onsets[place] is None:
            place += 1
        if place == len(onsets):
            return sung, False
        if (onset := onsets[place]) is not None and token not in "_*-":  # which pass over a note
            sung.append((onset, plain_text(re.sub(r"(?<!\\)~", " ", token))))
        place += 1
    return sung, True


def _unescaped(escape: re.Match[str]) -> str:
    if escape["hex"] or escape["octal"]:
        return chr(int(escape["hex"][1:], 16) if escape["hex"] else int(escape["octal"], 8))
    if escape["accent"]:
        return escape["base"].strip("{}") + ACCENTS[escape["accent"]]
    return LETTERS[escape["letter"]] if escape["letter"] else escape["plain"]
