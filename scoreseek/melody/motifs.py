"""Every occurrence of a motif, in every part of many melodies.

All the notes lie end to end in rows of bytes, one row for each thing that a query can ask about. A term is
matched by comparing whole rows at once.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from math import floor, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.errors import InputError, require
from scoreseek.melody.engraving.spelling import spell, spelling_of
from scoreseek.melody.model import Melody
from scoreseek.notation.tokens import DURATIONS
from scoreseek.queries.query import ANY, And, Melodic, Not, Or, Query, Term, why_not_in
from scoreseek.queries.words import named_leap, named_pitch

VERSION = 1
"""Raise it when the same stored work would give another outline."""

Integers = NDArray[np.int64]

_NOTE = np.dtype([("pitches", "i1"), ("degrees", "i1"), ("rhythm", "i1"), ("bar", "<u2")])
_NONE, _MOST = -128, 127  # the first fills the place after each part's last note, and matches nothing
_END = struct.pack("<bbbH", _NONE, _NONE, _NONE, 0)
_CROTCHET = DURATIONS.index("semiminima")
_DIRECTIONS = {"U": (1, _MOST), "D": (-_MOST, -1), "R": (0, 0)}
_SPARSE = 50  # once fewer than one place in so many is left, only those are looked at


def outline_of(parts: Sequence[tuple[Melody, int]]) -> bytes:
    """Of a work's parts, each with the number of its first bar. Scale degrees count from the parts' key."""
    packed = []
    for melody, first_bar in parts:
        spelled = [spelling_of(note, melody.key) for note in melody.notes]
        tonics = (pitch for pitch in spelled if pitch.midi % 12 == melody.key.tonic)
        tonic = next(tonics, spell(melody.key.tonic, melody.key)).degree
        notes = np.empty(len(spelled), _NOTE)
        notes["pitches"] = [pitch.degree for pitch in spelled]
        notes["degrees"] = (notes["pitches"] - tonic) % 7 + 1
        notes["rhythm"] = [_shape(*note.duration.as_integer_ratio()) for note in melody.notes]
        starts = [bar.start.numerator / bar.start.denominator for bar in melody.bars]
        onsets = [note.onset.numerator / note.onset.denominator for note in melody.notes]
        notes["bar"] = np.searchsorted(starts, onsets, "right") - 1 + first_bar
        packed += [notes.tobytes(), _END]
    return b"".join(packed)


def checked(outline: bytes) -> bytes:
    require(outline.endswith(_END) and not len(outline) % _NOTE.itemsize)
    return outline


@cache
def _shape(numerator: int, denominator: int) -> int:
    """Its place in `DURATIONS`, whatever its dots. A triplet is written with the next longer shape."""
    quarters = numerator / denominator * (1.5 if denominator % 3 == 0 else 1)
    return _CROTCHET - floor(log2(quarters) + 1e-9) if quarters else _MOST


class Occurrence(NamedTuple):
    """Parts, bars and notes count from 1. A pickup is bar 1, and tied notes are one."""

    id: int
    part: int
    bar: int
    note: int
    length: int  # in notes


@dataclass(frozen=True, eq=False)
class Found:
    """`ids` are the melodies that answer a query. Their occurrences are of the terms that are not negated."""

    query: Query
    ids: Integers
    counts: Integers  # of each one's occurrences
    _motifs: "Motifs"
    _places: tuple[tuple[Integers, int], ...]  # where each term begins, and its length

    def occurrences(self, id: int | None = None) -> list[Occurrence]:
        """In one melody or in all, in order."""
        return sorted(
            {*self._motifs.described(self._places, self.ids if id is None else self.ids[self.ids == id])}
        )


class Motifs:
    """It never changes once built, so threads can share it."""

    def __init__(self, ids: Sequence[int], outlines: Sequence[bytes]) -> None:
        """The ids ascend."""
        notes = np.frombuffer(b"".join(outlines), _NOTE)
        self._ids = np.array(ids, np.int64)
        self._bounds = np.cumsum([0, *map(len, outlines)]) // _NOTE.itemsize
        self._bars = notes["bar"].copy()
        self._rows = {form: notes[form].copy() for form in ("pitches", "degrees", "rhythm")}
        pitches = self._rows["pitches"]
        leaps = np.roll(pitches, -1) - pitches
        leaps[(pitches == _NONE) | (np.roll(pitches, -1) == _NONE)] = _NONE
        self._rows |= {"intervals": leaps, "contour": leaps}
        self._part_starts = np.append(0, np.flatnonzero(pitches == _NONE) + 1)[:-1]

    def search(self, query: Query) -> Found:
        """AND, OR and NOT speak of whole melodies: two terms may be met in different parts."""
        wanted: dict[Term, tuple[Integers, int, Integers]] = {}

        def answers(part: Query, negated: bool) -> NDArray[np.bool_]:
            if isinstance(part, Not):
                return ~answers(part.part, not negated)
            if isinstance(part, And | Or):
                join = np.logical_and if isinstance(part, And) else np.logical_or
                return reduce(join, (answers(inner, negated) for inner in part.parts))
            places, length = self._matches(part)
            counts = np.diff(np.searchsorted(places, self._bounds))
            if not negated:
                wanted[part] = places, length, counts
            return counts > 0

        held = answers(query, False)
        counts = sum((term[2] for term in wanted.values()), np.zeros(len(held), np.int64))
        return Found(query, self._ids[held], counts[held], self, tuple(term[:2] for term in wanted.values()))

    def described(self, terms: Sequence[tuple[Integers, int]], ids: Integers) -> Iterator[Occurrence]:
        rows = np.searchsorted(self._ids, ids)
        for places, length in terms if len(ids) else ():
            places = places[slice(*np.searchsorted(places, self._bounds[[rows[0], rows[-1] + 1]]))]
            melodies = np.searchsorted(self._bounds, places, "right") - 1
            parts = np.searchsorted(self._part_starts, places, "right") - 1
            numbers = parts - np.searchsorted(self._part_starts, self._bounds[melodies]) + 1
            columns = self._ids[melodies], numbers, self._bars[places], places - self._part_starts[parts] + 1
            for row in np.transpose(columns)[np.isin(melodies, rows)].tolist():
                yield Occurrence(*row, length)  # type: ignore[call-arg]

    def _matches(self, term: Term) -> tuple[Integers, int]:
        """Where a term begins, ascending, and how many notes it has."""
        if cause := why_not_in(term, melodies=True):
            raise InputError(cause)
        assert isinstance(term, Melodic)
        row, ranges = self._rows[term.form], [_range(term.form, word) for word in term.words]
        tests = sorted(enumerate(ranges), key=lambda test: test[1][1] - test[1][0])  # the strictest first
        room = max(len(row) - len(ranges), 0)
        if term.at_start:
            places = self._part_starts[self._part_starts < room]
        else:
            possible = np.ones(room, bool)
            while tests and (len(tests) == len(ranges) or _SPARSE * np.count_nonzero(possible) > room):
                offset, allowed = tests.pop(0)
                possible &= _within(row[offset : offset + room], *allowed)
            places = np.flatnonzero(possible)
        for offset, allowed in tests:
            places = places[_within(row[places + offset], *allowed)]
        return places, len(ranges) + (term.form in ("intervals", "contour"))


def _range(form: str, word: str) -> tuple[int, int]:
    if word == ANY:
        return -_MOST, _MOST
    if form == "contour":
        return _DIRECTIONS[word]
    if form == "rhythm" and word not in DURATIONS:
        raise InputError(f"“{word}” is none of the lengths {', '.join(DURATIONS)}")
    read = {"pitches": named_pitch, "intervals": named_leap, "degrees": int, "rhythm": DURATIONS.index}[form]
    return read(word), read(word)  # type: ignore[operator]


def _within(values: NDArray[np.int8], low: int, high: int) -> NDArray[np.bool_]:
    if low == high:
        return values == low
    return values >= low if high == _MOST else (values >= low) & (values <= high)
