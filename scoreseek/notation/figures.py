"""Figures: a note or a rest with its value, colour and dot, which are all that its length depends on."""

from collections.abc import Sequence
from typing import NamedTuple

from scoreseek.notation.ligatures import ligature_values, ligatures
from scoreseek.notation.symbols import Dot, Ink, NoteSymbol, Other, Rest, Stated, Symbol, Value

_BLACK_SHARE = 0.8  # white notation fills its long notes too, but only for a passage


class Figure(NamedTuple):
    value: Value
    rest: bool = False
    coloured: bool = False
    dotted: bool = False
    divides: bool | None = None  # whether its dot is one of division, if that is stated
    stated: Stated | None = None
    filled_minim: bool = False  # drawn as both a semiminim and a coloured minim are


def figures_of(symbols: Sequence[Symbol]) -> dict[int, Figure]:
    """By the index of their symbols. Chant has none, since its notes have no measured length."""
    if is_chant(symbols):
        return {}
    black = is_black(symbols)
    linked: dict[int, Value] = {}
    for members in ligatures(symbols):
        notes = [note for index in members if isinstance(note := symbols[index], NoteSymbol)]
        linked |= dict(zip(members, ligature_values(notes, black), strict=True))
    figures, before = {}, -1
    for index, symbol in enumerate(symbols):
        if isinstance(symbol, NoteSymbol):
            if black or not symbol.square:
                figures[index] = _note_figure(symbol, linked.get(index), black)
        elif isinstance(symbol, Rest):
            figures[index] = figure_of(symbol, black)
        elif isinstance(symbol, Dot) and before in figures:
            figures[before] = figures[before]._replace(dotted=True, divides=symbol.divides)
        if not isinstance(symbol, (Dot, Other)):
            before = index
    return figures


def figure_of(symbol: NoteSymbol | Rest, black: bool) -> Figure:
    """Of a symbol by itself, in black notation or in white. A note of a ligature is taken for a breve."""
    if isinstance(symbol, Rest):
        return Figure(symbol.value, rest=True, stated=symbol.stated)
    return _note_figure(symbol, Value.BREVIS if symbol.link else None, black)


def is_black(symbols: Sequence[Symbol]) -> bool:
    """Whether a page is in black notation, judged by the notes that are void in white."""
    notes = [symbol for symbol in symbols if isinstance(symbol, NoteSymbol) and symbol.ink != Ink.RED]
    filled = [note.ink == Ink.FILLED for note in notes if (note.value or 0) <= Value.MINIMA]
    stemmed = len(notes) - len(filled)  # a run of semiminims with one coloured note is still white
    return sum(filled) > _BLACK_SHARE * len(filled) and 4 * len(filled) > stemmed


def is_chant(symbols: Sequence[Symbol]) -> bool:
    """Whether most of the single notes are square."""
    squares = [symbol.square for symbol in symbols if isinstance(symbol, NoteSymbol) and not symbol.link]
    return 2 * sum(squares) > len(squares)


def _note_figure(note: NoteSymbol, in_ligature: Value | None, black: bool) -> Figure:
    value = note.value if note.value is not None else Value.BREVIS if note.square else in_ligature
    if value is None:
        return Figure(Value.SEMIMINIMA)
    if note.ink in (Ink.PLAIN, Ink.COLOURED):
        return Figure(value, coloured=note.ink == Ink.COLOURED, stated=note.stated)
    if value <= Value.MINIMA:
        return Figure(value, coloured=note.ink != (Ink.FILLED if black else Ink.VOID))
    if black:  # its minim is drawn as white notation's semiminim, and so on down
        return Figure(Value(value - 1), coloured=note.ink != Ink.FILLED)
    if note.ink == Ink.VOID:  # a void head with one flag is the other way to write a semiminim
        return Figure(Value(value - 1))
    return Figure(value, filled_minim=value == Value.SEMIMINIMA)
