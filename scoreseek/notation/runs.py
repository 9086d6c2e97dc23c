"""Runs: the shorter notes between two notes of a perfect value, whose number decides those notes' lengths."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from scoreseek.notation.figures import Figure


class Run(NamedTuple):
    first: int
    last: int
    thirds: Fraction  # of a perfection, that its notes are worth
    after_dot: Fraction  # the same, of those after its last dot, which may be one of division after all


def runs(figures: Sequence[Figure], level: int, ticks: Sequence[int], third: int) -> Iterator[Run]:
    """`ticks` are the figures' lengths before this level changes any. A dot of division ends a run."""
    first = worth = at_dot = 0
    for index, figure in enumerate(figures):
        if figure.value <= level:
            first, worth, at_dot = index + 1, 0, 0
            continue
        worth += ticks[index]
        if index + 1 == len(figures) or figures[index + 1].value <= level or divides(figures, index, level):
            yield Run(first, index, Fraction(worth, third), Fraction(worth - at_dot, third))
            first, worth, at_dot = index + 1, 0, 0
        elif figure.dotted:
            at_dot = worth


def divides(figures: Sequence[Figure], index: int, level: int) -> bool:
    """Whether a figure's dot plainly ends a perfection of that level, and adds nothing to it."""
    figure = figures[index]
    if not figure.dotted or figure.value > level + 1 or figure.divides is False:
        return False
    return bool(figure.divides) or not is_made_up(figures, index)


def is_made_up(figures: Sequence[Figure], index: int) -> bool:
    """Whether a shorter figure follows, to make up for a dot of addition."""
    return index + 1 < len(figures) and figures[index + 1].value > figures[index].value
