"""Every occurrence of a motif, in every part of many melodies.

All the notes lie end to end in rows of bytes, one row for each thing that a query can ask about. A term is
matched by comparing whole rows at once, which gives a bit for each place, and by shifting and joining those.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from itertools import pairwise
from math import floor, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.errors import require
from scoreseek.melody.engraving.spelling import spell, spelling_of
from scoreseek.melody.model import Melody
from scoreseek.melody.motif_forms import MOST, NO_REST, NONE, SYMBOLS, Test, exact_form, near_forms
from scoreseek.notation.tokens import DURATIONS
from scoreseek.queries.query import MELODY_SHAPES, And, Melodic, Not, Or, Query, Term, check_tolerance

VERSION = 2
"""Raise it when the same stored work would give another outline."""

Integers = NDArray[np.int64]
Bits = NDArray[np.uint64]
"""One for each place, from the lowest bit of the first word."""

_ROWS = "pitches", "degrees", "rhythm", "dots", "rests"  # the last is the shape of the rest after a note
_NOTE = np.dtype([*((row, "i1") for row in _ROWS), ("bar", "<u2")])
_END = struct.pack("<5bH", NONE, NONE, NONE, 0, NONE, 0)
_CROTCHET = DURATIONS.index("semiminima")
_DOTS = {3: 1, 7: 2}  # by the numerator of a length
_TESTS_KEPT = 128  # while one term is sought; each takes a bit a note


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
        notes["rhythm"], notes["dots"] = np.transpose(
            [_shape(*it.duration.as_integer_ratio()) for it in melody.notes]
        )
        rests = (later.onset - note.end for note, later in pairwise(melody.notes))
        notes["rests"] = [
            *(_shape(*it.as_integer_ratio())[0] if it > 0 else NO_REST for it in rests),
            NO_REST,
        ]
        starts = [bar.start.numerator / bar.start.denominator for bar in melody.bars]
        onsets = [note.onset.numerator / note.onset.denominator for note in melody.notes]
        notes["bar"] = np.searchsorted(starts, onsets, "right") - 1 + first_bar
        packed += [notes.tobytes(), _END]
    return b"".join(packed)


def checked(outline: bytes) -> bytes:
    require(outline.endswith(_END) and not len(outline) % _NOTE.itemsize)
    return outline


@cache
def _shape(numerator: int, denominator: int) -> tuple[int, int]:
    """Its place in `DURATIONS`, and its dots. A triplet is written with the next longer shape."""
    quarters = numerator / denominator * (1.5 if denominator % 3 == 0 else 1)
    if not 0 <= (place := _CROTCHET - floor(log2(quarters) + 1e-9) if quarters else MOST) < len(DURATIONS):
        return MOST, 0
    return place, _DOTS.get(numerator // (numerator & -numerator), 0) * (denominator % 3 > 0)


class Occurrence(NamedTuple):
    """Parts, bars and notes count from 1. A pickup is bar 1, and tied notes are one."""

    id: int
    part: int
    bar: int
    note: int
    length: int  # in notes
    exact: bool = True  # False if it has a changed, added or missing note


class _Matches(NamedTuple):
    places: Integers  # of the first notes, ascending
    lengths: NDArray[np.int8]  # in notes, and negative where the match is not exact


@dataclass(frozen=True, eq=False)
class Found:
    """`ids` are the melodies that answer a query. Their occurrences are of the terms that are not negated."""

    query: Query
    ids: Integers
    counts: Integers  # of each one's occurrences
    _motifs: "Motifs"
    _places: tuple[_Matches, ...]  # of each term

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
        self._rows = {row: notes[row].copy() for row in _ROWS}
        self._part_starts = np.append(0, np.flatnonzero(self._rows["pitches"] == NONE) + 1)[:-1]
        self._starts = _packed(np.roll(self._rows["pitches"] == NONE, 1))
        self._rows["leaps"] = self._leaps(1)

    def search(self, query: Query, tolerance: int = 0) -> Found:
        """AND, OR and NOT speak of whole melodies: two terms may be met in different parts."""
        check_tolerance(tolerance)
        wanted: dict[Term, tuple[_Matches, Integers]] = {}

        def answers(part: Query, negated: bool) -> NDArray[np.bool_]:
            if isinstance(part, Not):
                return ~answers(part.part, not negated)
            if isinstance(part, And | Or):
                join = np.logical_and if isinstance(part, And) else np.logical_or
                return reduce(join, (answers(inner, negated) for inner in part.parts))
            matches = self._matches(part, tolerance)
            counts = np.diff(np.searchsorted(matches.places, self._bounds))
            if not negated:
                wanted[part] = matches, counts
            return counts > 0

        held = answers(query, False)
        counts = sum((term[1] for term in wanted.values()), np.zeros(len(held), np.int64))
        return Found(query, self._ids[held], counts[held], self, tuple(term[0] for term in wanted.values()))

    def described(self, terms: Sequence[_Matches], ids: Integers) -> Iterator[Occurrence]:
        rows = np.searchsorted(self._ids, ids)
        for places, lengths in terms if len(ids) else ():
            span = slice(*np.searchsorted(places, self._bounds[[rows[0], rows[-1] + 1]]))
            places, lengths = places[span], lengths[span]
            melodies = np.searchsorted(self._bounds, places, "right") - 1
            parts = np.searchsorted(self._part_starts, places, "right") - 1
            numbers = parts - np.searchsorted(self._part_starts, self._bounds[melodies]) + 1
            columns = self._ids[melodies], numbers, self._bars[places], places - self._part_starts[parts] + 1
            for *place, length in np.transpose([*columns, lengths])[np.isin(melodies, rows)].tolist():
                yield Occurrence._make((*place, abs(length), length > 0))

    def _matches(self, term: Term, tolerance: int) -> _Matches:
        """Of near matches, one that begins just after another or beside an exact one is the same passage."""
        form, is_melodic = exact_form(term), isinstance(term, Melodic)
        passing = cache(lambda test: _packed(_passes(self._row(test.row), test)))
        passed = lru_cache(_TESTS_KEPT)(lambda test: _back(passing(test._replace(offset=0)), test.offset))
        starts = [self._starts] if isinstance(term, Melodic) and term.at_start else []

        def held(tests: list[Test]) -> Bits:
            return reduce(np.bitwise_and, [*map(passed, tests), *starts])

        exact = held(form.tests)
        if tolerance and (forms := [*near_forms(term)]):
            same, longer, shorter = (
                reduce(np.bitwise_or, (held(it.tests) for it in forms if it.length == form.length + more))
                for more in (0, 1, -1)
            )
            near = same | longer | shorter
            places = np.flatnonzero(_unpacked(exact | near & ~_on(near | exact) & ~_back(exact, 1)))
            is_exact, is_same, is_longer = (
                _unpacked(bits)[places].view(np.int8) for bits in (exact, same, longer)
            )
            lengths = (2 * is_exact - 1) * (form.length + (1 - (is_same | is_exact)) * (2 * is_longer - 1))
        else:
            places = np.flatnonzero(_unpacked(exact))
            lengths = np.full(len(places), form.length, np.int8)
        if is_melodic:
            return _Matches(places, lengths)
        notes = self._symbols[1]
        first = notes[places]
        lengths = (notes[places + abs(lengths) - 1] - first + 1).astype(np.int8) * np.sign(lengths)
        once = np.diff(first, prepend=-1) > 0  # a note, its dot and the rest after it are one place
        return _Matches(first[once].astype(np.int64), lengths[once])

    def _row(self, name: str) -> NDArray[np.int8]:
        if name not in self._rows:  # few searches need these
            self._rows[name] = self._symbols[0] if name == SYMBOLS else self._leaps(2)
        return self._rows[name]

    def _leaps(self, notes: int) -> NDArray[np.int8]:
        pitches = self._rows["pitches"]
        leaps = np.roll(pitches, -notes) - pitches
        leaps[(pitches == NONE) | (np.roll(pitches, -notes) == NONE)] = NONE
        return leaps

    @cached_property
    def _symbols(self) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
        """Each note, its dots and the rest after it; and the note that each of these belongs to."""
        rhythm, dots, rests = (self._rows[row] for row in ("rhythm", "dots", "rests"))
        resting = np.flatnonzero(rests >= 0)
        sizes = 1 + dots + (rests >= 0)
        ends, notes = (
            np.cumsum(sizes, dtype=np.int32),
            np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
        )
        symbols = np.full(len(notes), MELODY_SHAPES.index("dot"), np.int8)
        symbols[ends - sizes] = rhythm
        symbols[ends[resting] - 1] = np.where(rests[resting] == MOST, MOST, rests[resting] + len(DURATIONS))
        return symbols, notes


def _packed(truths: NDArray[np.bool_]) -> Bits:
    packed = np.packbits(truths, bitorder="little")
    return np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8")


def _unpacked(bits: Bits) -> NDArray[np.bool_]:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)


def _back(bits: Bits, places: int) -> Bits:
    """Each place takes the bit of a later one, fewer than 64 places on."""
    moved = bits >> np.uint64(places)
    if places:
        moved[:-1] |= bits[1:] << np.uint64(64 - places)
    return moved


def _on(bits: Bits) -> Bits:
    """Each place takes the bit of the one before."""
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> np.uint64(63)
    return moved


def _passes(values: NDArray[np.int8], test: Test) -> NDArray[np.bool_]:
    if test.low == test.high:
        return values == test.low
    passes = values >= test.low if test.high == MOST else (values >= test.low) & (values <= test.high)
    return reduce(np.logical_and, (values != hole for hole in test.holes), passes)
