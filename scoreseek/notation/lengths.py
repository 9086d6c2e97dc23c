"""The lengths of mensural notes: perfection, imperfection, alteration, dots and coloration.

The rules are those in Willi Apel, The Notation of Polyphonic Music, 900-1600. They allow each note a few
lengths. Each has a cost, which depends on where in the perfection the note starts and ends, and the cheapest
choice for the whole passage is found by dynamic programming over those places. So one misread note shifts
its neighbours only until the rules can take up the difference.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreseek.notation.coloration import beside_colour, minor_colour
from scoreseek.notation.figures import Figure
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.runs import Run, divides, is_made_up, runs
from scoreseek.notation.symbols import Stated, Value

QUARTER = 144  # ticks; every length that the rules give is a whole number of them
_WIDEST_LEAD = 30  # places that cost this much more than the best are given up

# Costs, chosen on the tuning half of tests/benchmarks/mensural.py. Only their proportions matter.
_IMPERFECTION = 1
_FROM_IN_FRONT = 1  # more, if the note before imperfects it
_OF_A_PART = 5  # more, if only a part of it is imperfected
_LEFT_PERFECT = 13  # although shorter notes follow
_MAY_BE_LEFT_PERFECT = 8  # the same, where they fill several perfections, or cannot be counted
_ALTERATION = 2
_LAST_RESORT = 3  # more, if two are left over from a longer run
_NOT_A_PAIR = 10  # more, if the count does not call for it
_DIVISION = 2
_NEEDLESS_DOT = 5
_GUARDING_DOT = 4  # one that only keeps the parts of a duple note perfect
_NOT_MADE_UP = 3  # a dot of addition with no shorter note after it
_UNUSUAL_COLOUR = 4
_SHORT_REST = 6
_SYNCOPATION = 6  # a perfect note that begins inside a perfection
_OPEN_END = 17  # a note that should complete a perfection and does not
_OFF_THE_BEAT = 4
_MISPLACED_REST = 8
_UNFINISHED = 4  # a bar line or a sign inside a perfection


class Option(NamedTuple):
    """A length that a figure may take. It costs more for each of four grids, in ticks, that it misses."""

    ticks: int
    cost: int = 0
    ends: int = 1  # it must end at a multiple of this
    within: int = 1  # it should begin at a multiple of this, and of the next two
    beat: int = 1
    rest: int = 1


GRID_COSTS = _OPEN_END, _SYNCOPATION, _OFF_THE_BEAT, _MISPLACED_REST


def options_of(figures: Sequence[Figure], mensuration: Mensuration) -> list[tuple[Option, ...]]:
    """What the rules allow each figure of a passage, before the proportion."""
    rules = _Rules(figures, mensuration)
    return [rules.options(index) for index in range(len(figures))]


@lru_cache(maxsize=64)
def lengths(figures: tuple[Figure, ...], mensuration: Mensuration, closed: bool) -> tuple[Fraction, ...]:
    """In quarter notes, before the proportion. The passage is `closed` if a bar line or a sign ends it.

    >>> breve, semibreve = Figure(Value.BREVIS), Figure(Value.SEMIBREVIS)
    >>> passage = (breve, breve, semibreve, semibreve, breve)
    >>> [int(length) for length in lengths(passage, Mensuration((2, 2, 3, 2)), closed=True)]
    [12, 12, 4, 8, 12]
    """
    if not mensuration.perfect and not any(figure.coloured for figure in figures):
        return tuple(map(_alone, figures))
    return _chosen(figures, mensuration, closed)


@lru_cache(maxsize=256)
def _alone(figure: Figure) -> Fraction:
    """In duple time and without colour, no length depends on another."""
    return _chosen((figure,), Mensuration(), closed=False)[0]


def _chosen(figures: Sequence[Figure], mensuration: Mensuration, closed: bool) -> tuple[Fraction, ...]:
    rules = _Rules(figures, mensuration)
    chosen = rules.cheapest(closed)
    return tuple(
        _stated(figure.value, figure.stated, mensuration) if figure.stated else _in_quarters(ticks)
        for figure, ticks in zip(figures, chosen, strict=True)
    )


def _stated(value: Value, stated: Stated, mensuration: Mensuration) -> Fraction:
    return (stated.division or mensuration.division(value)) * mensuration.length(value + 1) * stated.factor


@lru_cache(maxsize=256)
def _in_quarters(ticks: int) -> Fraction:
    return Fraction(ticks, QUARTER)


class _Rules:
    def __init__(self, figures: Sequence[Figure], mensuration: Mensuration) -> None:
        self.figures, self.mensuration, self.perfect = figures, mensuration, mensuration.perfect
        self.regular = [int(mensuration.length(value) * QUARTER) for value in range(len(Value) + 1)]
        self.period = self.regular[self.perfect[0] if self.perfect else Value.BREVIS]
        self.longest_beat = self.regular[self.perfect[-1] + 1] if self.perfect else self.period
        self.minor_colour = minor_colour(figures, self.regular, self.perfect)
        self.beside_colour = beside_colour(figures, self.minor_colour)
        found = [(level, run) for level in self.perfect for run in self._runs(level)]
        self.run_from = {(level, run.first): run for level, run in found}
        self.run_to = {(level, run.last): run for level, run in found}

    def options(self, index: int) -> tuple[Option, ...]:
        """A note may be syncopated by the next smaller value, but seldom by less."""
        figure = self.figures[index]
        beat = 1 if figure.coloured else min(self.regular[figure.value + 1], self.longest_beat)
        rest = min(self.regular[figure.value], self.period) if figure.rest else 1
        return tuple(
            Option(*option[:4], beat, rest if option.ticks >= rest else beat)
            for option in self._lengths(index)
        )

    def _lengths(self, index: int) -> Iterator[Option]:
        figure = self.figures[index]
        if figure.stated:
            yield Option(round(_stated(figure.value, figure.stated, self.mensuration) * QUARTER))
            return
        if index in self.minor_colour:
            yield Option(self.minor_colour[index])
            return
        divided_in_three = self.mensuration.division(figure.value) == 3 and not figure.coloured
        for option in self._undotted(index):
            is_regular = option.ticks == self.regular[figure.value]
            if not figure.dotted:
                yield option
                continue
            if divided_in_three and is_regular:
                # A dot of perfection. Where no shorter note threatens, it ends a longer perfection instead.
                longer = [level for level in self.perfect if level < figure.value]
                needless = bool(longer) and not is_made_up(self.figures, index)
                yield option._replace(cost=option.cost + _NEEDLESS_DOT * needless)
                if needless:
                    yield option._replace(ends=self.regular[longer[-1]])
                continue
            if not (divided_in_three or figure.divides) and (is_regular or figure.coloured):
                made_up = is_made_up(self.figures, index)
                yield Option(option.ticks * 3 // 2, option.cost + _NOT_MADE_UP * (not made_up))
            if is_regular and any(level > figure.value for level in self.perfect) and figure.divides is None:
                yield option._replace(cost=option.cost + _GUARDING_DOT)
            if figure.divides and (is_regular or not self.perfect):
                yield option
            elif self.perfect and figure.divides is not False:
                # A dot of division ends the smallest perfection that can hold the note.
                holding = [level for level in self.perfect if level <= figure.value] or self.perfect[:1]
                yield option._replace(cost=option.cost + _DIVISION, ends=self.regular[holding[-1]])

    def cheapest(self, closed: bool) -> list[int]:
        # Each place in the period keeps its cost, and the lengths that lead there as a linked list.
        places: dict[int, tuple[int, tuple]] = {0: (0, ())}
        for choices in map(self.options, range(len(self.figures))):
            reached: dict[int, tuple[int, tuple]] = {}
            limit = min(cost for cost, _ in places.values()) + _WIDEST_LEAD
            for place, (cost, path) in places.items():
                if cost > limit:
                    continue
                for ticks, own_cost, ends, within, beat, rest in choices:
                    end = (place + ticks) % self.period
                    total = cost + own_cost + (_OPEN_END if end % ends else 0)
                    total += _SYNCOPATION if place % within else 0
                    total += (_OFF_THE_BEAT if place % beat else 0) + (_MISPLACED_REST if place % rest else 0)
                    if end not in reached or total < reached[end][0]:
                        reached[end] = total, (ticks, path)
            places = reached
        _, (_, path) = min(places.items(), key=lambda it: it[1][0] + _UNFINISHED * (closed and it[0] > 0))
        chosen = []
        while path:
            ticks, path = path
            chosen.append(ticks)
        return chosen[::-1]

    def _undotted(self, index: int) -> Iterator[Option]:
        figure = self.figures[index]
        value, regular = figure.value, self.regular[figure.value]
        inside = [level for level in self.perfect if level >= value]  # the perfections that it is made of
        if figure.coloured:
            yield from self._coloured(value, inside)
            return
        before = self.figures[index - 1] if index else None
        after = self.figures[index + 1] if index + 1 < len(self.figures) else None
        cost = self._cost_of_staying_perfect(index) if value in inside else 0
        yield Option(regular, cost, within=self.regular[inside[0]] if inside else 1)
        if index in self.beside_colour:
            yield from self._coloured(Value.MINIMA, [])
        if figure.rest:
            # A long rest is drawn through two spaces or three, and no rest shows its colour.
            coloured = self._coloured_sides(index) if value in inside or not self.perfect else 0
            if coloured or (value in inside and value == Value.LONGA):
                yield Option(regular * 2 // 3, _SHORT_REST * (coloured < 2 or not self.perfect))
            return
        if inside:
            yield from self._imperfected(figure, before, after, inside)
        if value - 1 in self.perfect and (after is None or after.value < value):  # or before a bar line
            yield Option(2 * regular, self._cost_of_altering(index), ends=self.regular[value - 1])

    def _runs(self, level: int) -> Iterator[Run]:
        """The lower levels are settled first, since the treatises count their perfections as units."""
        lower = tuple(2 if value <= level else it for value, it in enumerate(self.mensuration.divisions))
        figures = [
            figure._replace(dotted=False)
            if divides(self.figures, index, level) and 3 not in lower[figure.value :][:1]
            else figure
            for index, figure in enumerate(self.figures)
        ]
        if 3 in lower:
            ticks = _Rules(figures, Mensuration(lower)).cheapest(closed=False)
        else:
            ticks = [self.regular[figure.value] * (3 if figure.dotted else 2) // 2 for figure in figures]
        return runs(self.figures, level, ticks, self.regular[level + 1])

    def _cost_of_altering(self, index: int) -> int:
        """The last note of a run is doubled to make up a perfection, above all where the run is worth two."""
        counts = self.run_to[self.figures[index].value - 1, index][2:]
        if 2 in counts:
            return _ALTERATION
        return _ALTERATION + (_LAST_RESORT if any(count % 3 == 2 for count in counts) else _NOT_A_PAIR)

    def _cost_of_staying_perfect(self, index: int) -> int:
        """Shorter notes after a perfect one imperfect it, unless they fill a perfection of their own."""
        figure = self.figures[index]
        run = self.run_from.get((figure.value, index + 1))
        if figure.rest or figure.dotted or run is None or run.thirds == 3:
            return 0
        last = self.figures[run.last]
        before_longer = all(it.value <= figure.value for it in self.figures[run.last + 1 : run.last + 2])
        alterable = last.value == figure.value + 1 and not last.rest and before_longer
        if run.thirds == 2 and alterable:
            return 0
        return _LEFT_PERFECT if run.thirds % 3 in (1, 2) else _MAY_BE_LEFT_PERFECT

    def _coloured_sides(self, index: int) -> int:
        """On how many sides of a rest the nearest note is coloured, other than in minor color."""
        sides = range(index - 1, max(index - 4, -1), -1), range(index + 1, min(index + 4, len(self.figures)))
        nearest = (next((at for at in side if not self.figures[at].rest), index) for side in sides)
        return sum(self.figures[at].coloured and at not in self.minor_colour for at in nearest)

    def _imperfected(
        self, figure: Figure, before: Figure | None, after: Figure | None, inside: Sequence[int]
    ) -> Iterator[Option]:
        """A shorter neighbour takes a third of the note, or of a perfection at either end of it."""
        regular = self.regular[figure.value]
        before_its_like = after is not None and after.value == figure.value
        for level in inside:
            if before_its_like and level == figure.value:
                continue
            whole, third = self.regular[level], self.regular[level + 1]
            cost = _IMPERFECTION + _OF_A_PART * (level > figure.value)
            from_behind = after is not None and after.value > level
            from_in_front = before is not None and before.value > level
            if from_behind:
                yield Option(regular - third, cost, within=whole)
            if from_in_front:
                yield Option(regular - third, cost + _FROM_IN_FRONT, ends=whole)
            if from_behind and from_in_front and level > figure.value:
                yield Option(regular - 2 * third, 2 * cost - _OF_A_PART)
            if level == figure.value and len(inside) > 1 and (from_behind or from_in_front):
                part = self.regular[inside[1] + 1]
                yield Option(regular - third - part, cost + _IMPERFECTION + _OF_A_PART)

    def _coloured(self, value: Value, inside: Sequence[int]) -> Iterator[Option]:
        """Colour takes away a third. The parts of a perfection keep their length, and group in twos."""
        regular = self.regular[value]
        if inside:
            # A duple note in a coloured perfection is only grouped anew, like the parts of any other.
            regrouped = value not in inside and self.perfect[0] < value
            yield Option(regular * 2 // 3, _UNUSUAL_COLOUR * regrouped)
            if len(inside) > 1:
                yield Option(regular * 4 // 9, _UNUSUAL_COLOUR)
            elif self.perfect[0] < value:
                yield Option(regular, _UNUSUAL_COLOUR * (not regrouped))
        else:
            yield Option(regular * 2 // 3, _UNUSUAL_COLOUR * bool(self.perfect))
            yield Option(regular, _UNUSUAL_COLOUR * (not self.perfect))
