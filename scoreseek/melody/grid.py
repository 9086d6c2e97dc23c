"""A melody on the grid of its metre: whole-number time, and the metrical level of each position."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cache, cached_property
from operator import add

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
def _level(planned: tuple[int, ...], offset: int, length: int) -> int:
    level = 0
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
        bar_lines = [bar.start for bar in melody.bars] + [bar.end for bar in melody.bars[-1:]]
        quarter, (starts, lengths, lines) = in_ticks(
            [note.onset for note in melody.notes], [note.duration for note in melody.notes], bar_lines
        )
        return cls(quarter, starts, [*map(add, starts, lengths)], lines, [bar.metre for bar in melody.bars])

    @cached_property
    def bars(self) -> list[int]:
        """The bar in which each note begins."""
        return self._bars_at(self.onsets)

    @cached_property
    def last_bars(self) -> list[int]:
        """The bar in which each note ends."""
        return self._bars_at([end - 1 for end in self.ends])

    @cached_property
    def levels(self) -> list[int]:
        """Of each onset: 0 on a bar line, 1 where the bar is first divided, and so on. Higher is weaker."""
        lines, planned = self.bar_lines, [*map(arities, self.metres)]
        return [
            _level(planned[bar], onset - lines[bar], lines[bar + 1] - lines[bar])
            for onset, bar in zip(self.onsets, self.bars, strict=True)
        ]

    def _bars_at(self, ticks: list[int]) -> list[int]:
        lines = self.bar_lines[:-1]
        return [bisect_right(lines, tick) - 1 for tick in ticks]
