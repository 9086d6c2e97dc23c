"""Palestrina's masses in music21's corpus, as parts on simulated staves."""

import importlib.util
from dataclasses import replace
from functools import cache
from pathlib import Path

from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.parts import ReadPage, ReadStaff, Span, part_of
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import Staff
from scoreseek.melody.files import read_pieces
from scoreseek.notation.symbols import Clef
from scoreseek.notation.tokens import GAP, token_of
from tests.notation.shorthand import tokens

CORPUS = Path(importlib.util.find_spec("music21").origin).parent / "corpus/palestrina"
VALUES = {16: "longa", 8: "brevis", 4: "semibrevis", 2: "minima", 1: "semiminima", 0.5: "fusa"}
CLEFS = [Clef("C", 0), Clef("C", 4), Clef("C", 6), Clef("F", 6)]
APART = 16  # columns between symbols


@cache
def mass(name, quarters=144):
    """The tokens of each voice, as far as that."""
    (work,) = read_pieces(CORPUS / f"{name}.krn")
    return [_written(voice, clef, quarters) for voice, clef in zip(work.voices, CLEFS, strict=False)]


def _written(voice, clef, quarters):
    found, time = [token_of(f"clef.{clef.letter}", clef.step), "metersign.C/-L3"], 0
    for note in voice.notes:
        if note.onset < quarters:
            step = note.spelling.degree - clef.bottom_line
            found += _figures("rest", 4, note.onset - time) + _figures("note", step, note.duration)
            time = note.end
    return (*found, "barline-L1", "barline-L1")


def _figures(kind, step, length):
    found = []
    for quarters, value in VALUES.items():
        if kind == "note" and length == 1.5 * quarters:
            return [*found, token_of(f"note.{value}", step), token_of("dot", step | 1)]
        while length >= quarters:
            found, length = [*found, token_of(f"{kind}.{value}", step)], length - quarters
    return found


def slot(index, choices):
    """`choices` is a token, of which the recogniser is all but sure, or tokens with their probabilities."""
    choices = {choices: 0.9999, GAP: 0.0001} if isinstance(choices, str) else choices
    return Slot(30 + APART * index, 42 + APART * index, tuple(choices.items()), next(iter(choices)))


def staff(id, symbols, row=0, left=0, width=None, settled=()):
    """`symbols` may be shorthand. Without any, the staff is blank."""
    symbols = tokens(symbols) if isinstance(symbols, str) else symbols
    right, y = width or left + APART * len(symbols) + 10, 100 + 100 * row
    reading = of_slots(slot(index, choices) for index, choices in enumerate(symbols)) if symbols else None
    return ReadStaff(id, Staff(((left, y, 8), (right, y, 8))), reading, settled)


def page(first_id, *staves, place=0):
    """Each staff is its shorthand, or that and its indent in pixels. All end at one margin."""
    rows = [(it, 0) if isinstance(it, str) else it for it in staves]
    found = (staff(first_id + row, text, row, left, 200) for row, (text, left) in enumerate(rows))
    return ReadPage(tuple(found), place=place)


def parts(voices, settled=None):
    """One staff for each voice, whose id is the voice's number."""
    staves = {id: staff(id, symbols) for id, symbols in enumerate(voices)}
    staves |= {id: replace(staves[id], settled=ranges) for id, ranges in (settled or {}).items()}
    return [part_of([Span(id)], staves) for id in staves]


def changed(voices, number, index, *instead):
    """The voices with one symbol replaced by any number of others."""
    own = voices[number]
    return [*voices[:number], (*own[:index], *instead, *own[index + 1 :]), *voices[number + 1 :]]


def notes(score):
    return [[(it.onset, it.pitch.degree) for it in voice.events if it.sounds] for voice in score.voices]
