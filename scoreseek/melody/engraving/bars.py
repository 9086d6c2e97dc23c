"""Bars as they are drawn, for music whose source has no regular ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from scoreseek.melody.model import Bar, Melody
from scoreseek.notation.work import Measure, Metre, Voice

_FEWEST_LINES = 3  # with so many written bar lines, the scribe has done the barring
_LONGEST_WRITTEN = 4  # bars' worth of music in a written bar; more is divided all the same
_SHORTEST_FREE, _LONGEST_FREE = 4, 16  # quarter notes between the places where unbarred music may break


@dataclass(frozen=True, slots=True)
class DrawnBar(Bar):
    """Its `metre` gives only its length, which need not be that of its time signature."""

    time_signature: Metre | None
    line: str  # on its right, as MEI names it: "single", "dbl", "end" or "invis"


def drawn(melody: Melody, index: int) -> DrawnBar:
    bar, last = melody.bars[index], index == len(melody.bars) - 1
    if isinstance(bar, DrawnBar):
        return bar
    line = "end" if last else "invis" if melody.unmeasured else "single"
    return DrawnBar(bar.start, bar.metre, None if melody.unmeasured else bar.metre, line)


def drawn_bars(voice: Voice, end: Fraction, first_line: Fraction) -> tuple[DrawnBar, ...]:
    """Bars that keep every written line, and add lines only under a mensuration sign.

    Before the first written line, a bar begins at the time `first_line` unless that line says otherwise.
    """
    inner = [measure.start for measure in voice.measures if 0 < measure.start < voice.notes[-1].end]
    edges = sorted({time for note in voice.notes for time in (note.onset, note.end)})
    closing = [measure for measure in voice.measures if measure.start == end]
    measures = [measure for measure in voice.measures if measure.start < end]
    bars = []
    for measure, following in pairwise([*measures, *(closing or [Measure(end, None)])]):
        start, stop, metre = measure.start, following.start, measure.metre
        if metre is None:
            cuts = list(_breaks(start, stop, edges))
        elif len(inner) >= _FEWEST_LINES and stop - start <= _LONGEST_WRITTEN * metre.length:
            cuts = []
        else:
            origin = start or (stop if len(inner) >= _FEWEST_LINES else first_line)
            first = start + ((origin - start) % metre.length or metre.length)
            cuts = [first + count * metre.length for count in range(-((first - stop) // metre.length))]
        written = "invis" if stop == end and not closing else "dbl" if following.opens_section else "single"
        for left, right in pairwise([start, *cuts, stop]):
            length = Metre((right - left).numerator, 4 * (right - left).denominator)
            bars.append(
                DrawnBar(left, length, metre, written if right == stop else "single" if metre else "invis")
            )
    return tuple(bars)


def _breaks(start: Fraction, stop: Fraction, edges: Sequence[Fraction]) -> Iterator[Fraction]:
    """Places between notes, and if possible outside triplets."""
    for time in edges[bisect_right(edges, start) : bisect_left(edges, stop)]:
        if time - start >= (_LONGEST_FREE if (time - start).denominator % 3 == 0 else _SHORTEST_FREE):
            yield time
            start = time
