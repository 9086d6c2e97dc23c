"""Variants in columns, so that aligned notes stand above one another. Each is aligned with one reference."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from scoreseek.melody.engraving.mei import in_bass_clef
from scoreseek.melody.engraving.spelling import signature_of, spelling_of
from scoreseek.melody.model import Melody
from scoreseek.notation.pitch import Pitch, signature_alterations

_LONGEST_RUN = 3

Pairs = Sequence[tuple[int, int]]
"""(the reference's note, the variant's note), rising in both."""


class Placed(NamedTuple):
    column: int
    pitch: Pitch
    accidental: int | None  # to be written before it: -1 for a flat, 0 for a natural, 1 for a sharp
    length: Fraction  # in quarter notes
    bar: int  # from 0
    aligned: bool  # False if it has no partner
    usual: bool  # whether its pitch is the commonest of its column, in any octave
    omitted: int = 0  # how many notes without partners are left out after it


@dataclass(frozen=True)
class Stack:
    rows: tuple[tuple[Placed, ...], ...]  # the reference first
    stability: Mapping[int, float]  # by the reference's columns: the share of the rows with the usual pitch
    columns: int
    signature: int
    bass: bool


def stack(reference: Melody, variants: Sequence[tuple[Melody, Pairs]]) -> Stack:
    """The variants are already at the reference's pitch.

    Among several, long passages without partners are cut short, or each would leave a gap in all the others.
    """
    omitted: list[Counter[int]] = [Counter() for _ in range(1 + len(variants))]
    if len(variants) > 2:
        variants = [_shortened(*variant, its) for variant, its in zip(variants, omitted[1:], strict=True)]
    spine = _spine(len(reference.notes), [pairs for _, pairs in variants])
    partnered = {own for _, pairs in variants for own, _ in pairs}
    members = [(reference, [(note, note) for note in range(len(spine))]), *variants]
    heard: list[Counter[int]] = [Counter() for _ in spine]
    for melody, pairs in members:
        for own, other in pairs:
            heard[own][melody.notes[other].pitch % 12] += 1
    usual = [counts.most_common(1)[0] for counts in heard]

    rows, signature = [], signature_of(reference)
    spellings = {note.pitch: spelling_of(note, reference.key) for note in reference.notes}
    for (melody, pairs), left_out in zip(members, omitted, strict=True):
        partners = {other: own for own, other in pairs if own in partnered}
        starts, row = [bar.start for bar in melody.bars], []
        in_force: dict[tuple[int, int], int] = {}  # by bar and degree
        for index, (note, column) in enumerate(
            zip(melody.notes, _columns(len(melody.notes), pairs, spine), strict=True)
        ):
            pitch = note.spelling or spellings.get(note.pitch) or spelling_of(note, reference.key)
            bar = 0 if melody.unmeasured else bisect_right(starts, note.onset) - 1
            expected = in_force.get((bar, pitch.degree), signature_alterations(signature)[pitch.letter])
            in_force[bar, pitch.degree] = pitch.alteration
            accidental = None if pitch.alteration == expected else pitch.alteration
            agrees = index in partners and note.pitch % 12 == usual[partners[index]][0]
            length = Fraction(0) if melody.unmeasured else note.duration
            row.append(
                Placed(column, pitch, accidental, length, bar, index in partners, agrees, left_out[index])
            )
        rows.append(tuple(row))
    stability = {column: count / len(members) for column, (_, count) in zip(spine, usual, strict=True)}
    return Stack(
        tuple(rows), stability, 1 + max(row[-1].column for row in rows), signature, in_bass_clef(reference)
    )


def _shortened(melody: Melody, pairs: Pairs, omitted: Counter[int]) -> tuple[Melody, Pairs]:
    """`omitted` counts the notes that are dropped after each one that is kept."""
    kept: dict[int, int] = {}
    paired, run = {other for _, other in pairs}, 0
    for note in range(len(melody.notes)):
        run = 0 if note in paired else run + 1
        if run <= _LONGEST_RUN:
            kept[note] = len(kept)
        else:
            omitted[len(kept) - 1] += 1
    notes = tuple(melody.notes[note] for note in kept)
    return replace(melody, notes=notes), [(own, kept[other]) for own, other in pairs]


def _spine(notes: int, alignments: Sequence[Pairs]) -> list[int]:
    """The column of each of the reference's notes: the first that leaves room for every variant's notes."""
    needs: list[list[tuple[int, int]]] = [[(note - 1, 1)] for note in range(notes)]  # (earlier note, columns)
    for pairs in alignments:
        for (earlier, its_partner), (note, partner) in pairwise([(-1, -1), *pairs]):
            needs[note].append((earlier, partner - its_partner))
    columns = {-1: -1}
    for note, its_needs in enumerate(needs):
        columns[note] = max(columns[earlier] + room for earlier, room in its_needs)
    return [columns[note] for note in range(notes)]


def _columns(notes: int, pairs: Pairs, spine: Sequence[int]) -> Iterator[int]:
    """A note with no partner follows the one before it."""
    fixed = {other: spine[own] for own, other in pairs}
    column = spine[pairs[0][0]] - pairs[0][1] - 1 if pairs else -1
    for note in range(notes):
        yield (column := fixed.get(note, column + 1))
