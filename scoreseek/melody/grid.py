"""A melody on the grid of its metre: whole-number time, and the metrical level of each position."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from math import lcm

from scoreseek.melody.model import Melody, Metre
from scoreseek.notation.work import in_ticks

PRIMES = (2, 3, 5, 7, 11, 13)
MAX_ARITY = PRIMES[-1]
MAX_DEPTH = 7
"""Levels in a bar's tree, the root included. In 4/4 the last one holds sixty-fourth notes."""


@cache
def arities(metre: Metre) -> tuple[int, ...]:
    """Into how many parts the metre divides the bar, level by level. Below these, every part is halved."""
    compound = metre.beats > 3 and metre.beats % 3 == 0
    beats = metre.beats // 3 if compound else metre.beats
    factors = []
    for prime in PRIMES:
        while beats % prime == 0:
            factors.append(prime)
            beats //= prime
    return (*factors, 3) if compound else tuple(factors)


@cache
def _level(metre: Metre, offset: int, length: int) -> int:
    planned, level = arities(metre), 0
    while offset % length and level < MAX_DEPTH - 1:
        offset *= planned[level] if level < len(planned) else 2
        level += 1
    return level


@dataclass(frozen=True)
class Grid:
    """Times in ticks, which are as exact as fractions and many times quicker."""

    quarter: int  # ticks in a quarter note
    onsets: list[int]
    ends: list[int]
    bar_lines: list[int]  # one more than there are bars
    metres: list[Metre]

    @classmethod
    def of(cls, melody: Melody) -> "Grid":
        onsets = [note.onset for note in melody.notes]
        durations = [note.duration for note in melody.notes]
        bar_lines = [bar.start for bar in melody.bars] + [bar.end for bar in melody.bars[-1:]]
        quarter = lcm(*{time.denominator for time in onsets + durations + bar_lines})
        starts = in_ticks(onsets, quarter)
        ends = [start + length for start, length in zip(starts, in_ticks(durations, quarter), strict=True)]
        return cls(quarter, starts, ends, in_ticks(bar_lines, quarter), [bar.metre for bar in melody.bars])

    def bar_at(self, tick: int) -> int:
        return min(bisect_right(self.bar_lines, tick), len(self.metres)) - 1

    def level_at(self, tick: int) -> int:
        """0 on a bar line, 1 where the bar is first divided, and so on: the higher, the weaker."""
        bar = self.bar_at(tick)
        start, end = self.bar_lines[bar : bar + 2]
        return _level(self.metres[bar], tick - start, end - start)
