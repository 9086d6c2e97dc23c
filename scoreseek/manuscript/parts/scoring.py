"""Scoring up: the reading of some parts in which they sound together."""

from collections.abc import Sequence

from scoreseek.manuscript.parts.part import Part, Place
from scoreseek.manuscript.parts.score import Score, ScoredVoice
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.tokens import GAP


def score_up(parts: Sequence[Part], earlier: Score | None = None) -> Score:
    """`earlier` is the score of the same voices before a correction, which makes the search quicker."""
    return Score(tuple(map(as_read, parts)))


def as_read(part: Part) -> ScoredVoice:
    slots = [(staff, slot) for staff, slot in part.slots if slot.best != GAP]
    tokens = tuple(slot.best for _, slot in slots)
    places = tuple(Place(staff.id, slot.left, slot.right) for staff, slot in slots)
    return ScoredVoice(tokens, places, tuple(interpret(symbols_of(tokens))))
