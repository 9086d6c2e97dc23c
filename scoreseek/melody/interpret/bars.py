"""Laying notes out in whole bars."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from scoreseek.errors import InputError
from scoreseek.melody.model import Bar, Metre, Note
from scoreseek.notation.work import Measure, in_ticks, quarters

MAX_BARS = 5_000


@dataclass(frozen=True)
class Layout:
    """Notes in bars. The first bar starts at time 0 and holds the first note; the last holds the last."""

    notes: tuple[Note, ...]
    bars: tuple[Bar, ...]

    @property
    def main_metre(self) -> Metre:
        return Counter(bar.metre for bar in self.bars).most_common(1)[0][0]

    @property
    def pickup(self) -> Fraction:
        """Quarter notes from the first note to the first bar line at or after it."""
        return -self.notes[0].onset % self.bars[0].metre.length


def in_regular_bars(notes: Sequence[Note], metre: Metre, pickup: Fraction) -> Layout:
    start = notes[0].onset - -pickup % metre.length
    return in_written_bars(notes, [Measure(start, metre)])


def in_written_bars(notes: Sequence[Note], measures: Sequence[Measure]) -> Layout:
    """Make whole bars of written ones, which must all have a metre.

    Two short bars that add up to one are joined. Otherwise a short bar is a pickup, and is right-aligned,
    if it opens the piece or a section; any other is filled with a rest. A long bar is cut into several, and
    what is left over gets a metre of its own.
    """
    end = notes[-1].end
    ends = [measure.start for measure in measures[1:]] + [max(end, measures[-1].start)]
    bars: list[Bar] = []
    starts: list[Fraction] = []
    shifts: list[Fraction] = []  # what is added to the times from each of `starts` on
    time, joined = Fraction(0), False
    for index, (measure, until) in enumerate(zip(measures, ends, strict=True)):
        if joined or until <= notes[0].onset or measure.start >= end:
            joined = False
            continue
        metre, length, lead = measure.metre, until - measure.start, Fraction(0)
        assert metre
        is_last = until >= end
        if length < metre.length and not is_last:
            both = ends[index + 1] - measure.start
            joined = index > 0 and (both == metre.length or (both < metre.length and ends[index + 1] >= end))
            if index == 0 or (not joined and measure.opens_section and 2 * length <= metre.length):
                lead = metre.length - length
        starts.append(measure.start)
        shifts.append(time + lead - measure.start)
        for part in _cut(min(length, end - measure.start), metre, is_last):
            bars.append(Bar(time, part))
            time += part.length
        if len(bars) > MAX_BARS:
            raise InputError(f"the melody has more than {MAX_BARS:,} bars")
    return _trimmed(_shifted(notes, starts, shifts), bars)


def metre_lasting(length: Fraction, unit: int = 4) -> Metre | None:
    """The metre whose bar has this length, counted in `unit` or as few shorter notes as will do."""
    while unit <= 32:
        beats = length * unit / 4
        if beats.denominator == 1:
            return Metre(int(beats), unit)
        unit *= 2
    return None


def _cut(length: Fraction, metre: Metre, is_last: bool) -> list[Metre]:
    if length <= metre.length:
        return [metre]
    count = min(ceil(length / metre.length), MAX_BARS + 1)
    left_over = length % metre.length
    if left_over and not is_last:
        absorbed = 2 * left_over <= metre.length
        if irregular := metre_lasting(left_over + absorbed * metre.length, metre.unit):
            return [metre] * (count - 1 - absorbed) + [irregular]
    return [metre] * count


def _shifted(notes: Sequence[Note], starts: list[Fraction], shifts: list[Fraction]) -> list[Note]:
    if not any(shifts):
        return list(notes)
    quarter, (onsets, froms, steps) = in_ticks([note.onset for note in notes], starts, shifts)
    return [
        note.at(quarters(onset + steps[bisect_right(froms, onset) - 1], quarter))
        for note, onset in zip(notes, onsets, strict=True)
    ]


def _trimmed(notes: list[Note], bars: list[Bar]) -> Layout:
    """Drop the empty bars before the first note."""
    first = bisect_right(bars, notes[0].onset, key=lambda bar: bar.start) - 1
    if first:
        offset = bars[first].start
        notes = _shifted(notes, [offset], [-offset])
        bars = [Bar(bar.start - offset, bar.metre) for bar in bars[first:]]
    return Layout(tuple(notes), tuple(bars))
