"""One bar written out in note values, with the ties and tuplets that keep its beats visible.

Times are in quarter notes from the bar line.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import lcm

from scoreseek.melody.engraving.bars import drawn
from scoreseek.melody.model import Melody
from scoreseek.notation.work import Metre


@dataclass(frozen=True)
class Value:
    undotted: Fraction  # quarter notes
    dots: int

    @cached_property
    def length(self) -> Fraction:
        return self.undotted * (2 - Fraction(1, 2**self.dots))


@dataclass(frozen=True, slots=True)
class Sign:
    """One note head or rest."""

    start: Fraction
    value: Value
    note: int | None  # index into the melody's notes; None for a rest


@dataclass(frozen=True, slots=True)
class Group:
    """Signs in a row, `count` of which take the time of `in_time_of`. Outside tuplets both are 1."""

    signs: tuple[Sign, ...]
    count: int
    in_time_of: int


_VALUES = [Value(Fraction(2) ** power, dots) for power in range(4, -7, -1) for dots in (1, 0)][1:]


def beat_length(metre: Metre | None) -> Fraction:
    if metre is None:
        return Fraction(2)
    unit = Fraction(4, metre.unit)
    compound = metre.beats % 3 == 0 and (metre.beats > 3 or unit < 1)
    return 3 * unit if compound else max(unit, Fraction(1))


def notes_between(melody: Melody, start: Fraction, end: Fraction) -> range:
    """The indices of the notes that sound between two of the melody's times."""
    first = bisect_right(melody.notes, start, key=lambda note: note.end)
    return range(first, bisect_left(melody.notes, end, key=lambda note: note.onset))


def write_bar(melody: Melody, index: int) -> list[Group]:
    bar = drawn(melody, index)
    length = bar.metre.length
    # A bar that is longer or shorter than its time signature has no beats to show.
    metre = bar.time_signature if bar.time_signature and bar.time_signature.length == length else None
    begins: dict[Fraction, int | None] = {Fraction(0): None}
    for number in notes_between(melody, bar.start, bar.end):
        note = melody.notes[number]
        begins[max(note.onset - bar.start, Fraction(0))] = number
        if note.end < bar.end:
            begins[note.end - bar.start] = None
    changes = list(begins)

    groups = []
    for start, end, count in _joined(_stretches(Fraction(0), length, changes, beat_length(metre))):
        in_time_of = 2 ** (count.bit_length() - 1)
        signs: list[Sign] = []
        for first, last in pairwise([start, *(time for time in changes if start < time < end), end]):
            sounding = begins[changes[bisect_right(changes, first) - 1]]
            signs += _signs(first, last, sounding, metre, Fraction(count, in_time_of))
        groups.append(Group(tuple(signs), count, in_time_of))
    return groups


Stretch = tuple[Fraction, Fraction, int]
"""Start, end and the number of the tuplet that fills it, or 1."""


def _stretches(
    start: Fraction, end: Fraction, changes: Sequence[Fraction], beat: Fraction
) -> Iterator[Stretch]:
    inside = [time for time in changes if start < time < end]
    grid = lcm(*((time - start).denominator for time in (*inside, end)))
    count = grid // (grid & -grid)  # its odd part
    length, middle = end - start, (start + end) / 2
    spread_evenly = all(((time - start) * count / length).denominator == 1 for time in inside)
    if count == 1 or (middle not in inside and (length <= beat or spread_evenly)):
        yield start, end, count
        return
    beats = length / beat
    cut = start + beat * max(beats // 2, 1) if beats > 1 else middle
    yield from _stretches(start, cut, changes, beat)
    yield from _stretches(cut, end, changes, beat)


def _joined(stretches: Iterator[Stretch]) -> list[Stretch]:
    """Neighbours without a tuplet become one, so that no note is tied needlessly."""
    joined: list[Stretch] = []
    for start, end, count in stretches:
        if joined and count == joined[-1][2] == 1:
            start = joined.pop()[0]
        joined.append((start, end, count))
    return joined


def _signs(
    start: Fraction, end: Fraction, note: int | None, metre: Metre | None, ratio: Fraction
) -> Iterator[Sign]:
    while start < end:
        room = (end - start) * ratio
        fitting = (value for value in _VALUES if value.length <= room)
        clear = (
            value
            for value in fitting
            if ratio != 1 or not metre or _shows_beats(start, value, metre, note is None)
        )
        value = next(clear, _VALUES[-1])
        yield Sign(start, value, note)
        start += value.length / ratio


def _shows_beats(start: Fraction, value: Value, metre: Metre, rest: bool) -> bool:
    """Whether a reader would expect this value here, rather than shorter ones."""
    beat, end = beat_length(metre), start + value.length
    compound = beat.numerator == 3
    on_beat, ends_on_beat = start % beat == 0, end % beat == 0
    within_beat = start % beat + value.length <= beat
    if compound and not within_beat:
        return on_beat and ends_on_beat
    if rest:
        aligned = not value.dots and (start % beat if within_beat else start) % value.length == 0
        return aligned or (compound and on_beat)
    if within_beat:
        return True
    if on_beat:
        return ends_on_beat or value.undotted >= beat >= value.length - value.undotted
    hides_middle = metre.beats == 4 and start < metre.length / 2 < end
    return value.undotted == beat and start % (beat / 2) == 0 and not hides_middle
