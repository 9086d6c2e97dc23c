"""Symbol tokens as the elements of a mensural MEI layer. Each keeps its token as its label."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from scoreseek.manuscript.search.pitch import bottom_line_pitch, pitch_name
from scoreseek.manuscript.symbols import DURATIONS, is_note, split_token

_ACCIDENTALS = {"accidental.flat": "f", "accidental.natural": "n", "accidental.sharp": "s"}
_MENSURS = {
    "metersign.C": {"sign": "C"},
    "metersign.C/": {"sign": "C", "slash": "1"},
    "metersign.O": {"sign": "O"},
    "metersign.O/": {"sign": "O", "slash": "1"},
    "metersign.CZ": {"sign": "C", "num": "3"},
    "metersign.Z": {"num": "3"},
}
_LIGATURE_LETTERS = {"ligature.start": "s", "ligature.middle": "m", "ligature.end": "e", "dot": "d"}
_LIGATURE = re.compile(r"[sm](d?m)*d?[me]")
_PITCHES = range(10 * 7)  # MEI has ten octaves
_MINIM = DURATIONS.index("minima")
_BLACK_SHARE = 0.9  # white notation fills its long notes too, but only for a passage


def is_black(tokens: Sequence[str]) -> bool:
    """Whether these are in black notation, judged by the notes that are void in white."""
    notes = [_head(shape) for shape, _ in map(split_token, tokens) if is_note(shape)]
    filled = [filled for value, filled in filter(None, notes) if value < _MINIM]
    return sum(filled) > _BLACK_SHARE * len(filled)


def clef_pitch(token: str) -> int | None:
    """The pitch that a clef gives to the bottom line. MEI has no clefs but those on a line of the staff."""
    return bottom_line_pitch(token) if split_token(token)[1] in (0, 2, 4, 6, 8) else None


def layer_elements(
    tokens: Sequence[str], zones: Sequence[str], bottom_line: int | None, black: bool
) -> list[Element]:
    """`bottom_line` is the pitch that holds until the first clef. With None, notes have only their place."""
    elements = []
    for token, zone in zip(tokens, zones, strict=True):
        bottom_line = clef_pitch(token) or bottom_line
        tag, attributes = _element(token, bottom_line, black)
        elements.append(Element(tag, attributes, label=token, facs=zone))
    return _with_ligatures(elements)


def _element(token: str, bottom_line: int | None, black: bool) -> tuple[str, dict[str, str]]:
    shape, step = split_token(token)
    family, _, name = shape.partition(".")
    place = {"loc": str(step)}
    pitch = place
    if bottom_line is not None and bottom_line + step in _PITCHES:
        pitch = dict(zip(("pname", "oct"), pitch_name(bottom_line + step), strict=True))
    if is_note(shape):
        return "note", _duration(shape, black) | pitch
    if family == "rest" and name in DURATIONS:
        return "rest", {"dur": name} | place
    if clef_pitch(token):
        return "clef", {"shape": name[0], "line": str(step // 2 + 1)}
    if shape in _ACCIDENTALS:
        return "accid", {"accid": _ACCIDENTALS[shape]} | place
    if shape in _MENSURS:
        return "mensur", _MENSURS[shape]
    if re.fullmatch(r"digit\.[1-9][0-9]?", shape):
        return "mensur", {"num": name}
    others = {"dot": ("dot", place), "custos": ("custos", pitch), "barline": ("barLine", {})}
    return others.get(shape, ("annot", {}))


def _head(shape: str) -> tuple[int, bool] | None:
    """The value that a note's shape has in white notation, and whether it is filled. None if unknown."""
    family, _, name = shape.replace("~", "").removesuffix(".void").partition(".")
    if family == "ligature" or name == "square":
        return DURATIONS.index("brevis"), "~" in shape or name == "square"
    if name not in DURATIONS:
        return None
    value = DURATIONS.index(name)
    return value, "~" in shape or (value > _MINIM and not shape.endswith(".void"))


def _duration(shape: str, black: bool) -> dict[str, str]:
    if (head := _head(shape)) is None:
        return {}
    value, filled = head
    if black and value > _MINIM:  # its minim is drawn as white notation's semiminim, and so on
        value -= 1
    usually_filled = black or value > _MINIM
    return {"dur": DURATIONS[value]} | ({"colored": "true"} if filled != usually_filled else {})


def _with_ligatures(elements: Sequence[Element]) -> list[Element]:
    """Members that lack a partner, as a recogniser may leave them, stay single notes."""
    shapes = [split_token(element.attrib["label"])[0].replace("~", "") for element in elements]
    letters = "".join(_LIGATURE_LETTERS.get(shape, " ") for shape in shapes)
    layer = list(elements)
    for match in reversed(list(_LIGATURE.finditer(letters))):
        ligature = Element("ligature")
        ligature.extend(layer[match.start() : match.end()])
        layer[match.start() : match.end()] = [ligature]
    return layer
