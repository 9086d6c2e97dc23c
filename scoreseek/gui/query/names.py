"""Symbols and terms in plain words."""

from dataclasses import replace

from scoreseek.engine.queries import ANY, Melodic, Row, SymbolTerm, Term
from scoreseek.notation.names import interval_name
from scoreseek.notation.tokens import GAP, Shape, split_token

_DURATIONS = {
    "longa": "long",
    "brevis": "breve",
    "semibrevis": "semibreve",
    "minima": "minim",
    "semiminima": "semiminim",
    "square": "square note",
}
_SHAPES = {
    ANY: "any symbol",
    "note.*": "any note",
    "rest.*": "any rest",
    "clef.*": "any clef",
    "barline": "bar line",
    "metersign.C/": "cut C sign",
    "metersign.O/": "cut O sign",
    "metersign.C.": "dotted C sign",
    "metersign.O.": "dotted O sign",
    "metersign.Cr": "reversed C sign",
    "barline.double": "double bar line",
    "barline.repeat": "repeat sign",
}
_FAMILIES = {
    "note": "{}",
    "rest": "{} rest",
    "clef": "{} clef",
    "accidental": "{}",
    "metersign": "{} sign",
    "digit": "figure {}",
    "ligature": "{} of a ligature",
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_ALWAYS_IN_ONE_PLACE = ("barline", "metersign", "fermata")


def shape_name(shape: str) -> str:
    family, name, traits, filled = Shape.of(shape)
    if shape in _SHAPES or not name or family not in _FAMILIES or ANY in shape:
        return _SHAPES.get(shape, shape)
    words = _FAMILIES[family].format(_DURATIONS.get(name, name))
    return " ".join([*["filled"] * filled, *traits, words])


def place_name(step: int) -> str:
    if 0 <= step <= 8:
        return f"in the {_ORDINALS[step // 2]} space" if step % 2 else f"on the {_ORDINALS[step // 2]} line"
    side, distance = ("below", -step) if step < 0 else ("above", step - 8)
    if distance == 1:
        return f"just {side} the staff"
    if distance // 2 > len(_ORDINALS):
        return f"far {side} the staff"
    return f"{side if distance % 2 else 'on'} the {_ORDINALS[distance // 2 - 1]} ledger line {side} the staff"


def token_name(token: str) -> str:
    """Such as “minim in the third space”."""
    return "no symbol" if token == GAP else term_name(SymbolTerm(*split_token(token)))


def interval_names(term: Term | None) -> str:
    """Such as “up a third, the same note, down a twelfth”. Other forms of term have none."""
    if not (isinstance(term, Melodic) and term.form == "intervals"):
        return ""
    steps = (None if word == ANY else int(word) - (1 if int(word) > 0 else -1) for word in term.words)
    return ", ".join("any note" if it is None else interval_name(it) or "the same note" for it in steps)


def term_name(term: Term) -> str:
    match term:
        case Melodic(at_start=True):
            return f"{term_name(replace(term, at_start=False))}, at the start"
        case Melodic(form, words, _, rhythm, unbroken) if rhythm or unbroken:
            timed = f", with {term_name(Melodic('rhythm', rhythm))}" if rhythm else ""
            return term_name(Melodic(form, words)) + timed + ", no rests" * unbroken
        case Row(symbols):
            return "in a row: " + ", ".join(map(term_name, symbols))
        case Melodic("rhythm", words):
            return "rhythm " + ", ".join(shape_name(f"note.{word}") for word in words)
        case Melodic(form, words):
            return f"{form} {' '.join(words)}".replace("-", "−")
    if term.step is None or term.shape.startswith(_ALWAYS_IN_ONE_PLACE):
        return shape_name(term.shape)
    return f"{shape_name(term.shape)} {place_name(term.step)}"
