"""A voice's possible readings as a graph. Its nodes are the voice's places, and its arcs take one symbol."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple, get_args

import numpy as np

from scoreseek.counterpoint.doubts import Doubt
from scoreseek.counterpoint.figures import TICKS, FigureTable
from scoreseek.counterpoint.harmony import NO_LEAP
from scoreseek.counterpoint.search import BAR, END, FIGURE, SIGN, SILENT, UNWRITTEN_SIGN
from scoreseek.counterpoint.signs import Signs
from scoreseek.notation.figures import Figure, figure_of, figures_of, is_black
from scoreseek.notation.interpreter import Boundary, Event, Timed
from scoreseek.notation.symbols import BarLine, Dot, NoteSymbol, Rest, Value

LOST = -1  # in place of a choice, or of the place of a dot
NO_DOT = -2
_DEAREST = 13.0  # no arc costs more
_LOST_VALUES = {Value.LONGA: 2.0, Value.BREVIS: 1.0, Value.SEMIBREVIS: 0.3, Value.MINIMA: 0.0}
_LOST_VALUES |= {Value.SEMIMINIMA: 0.0, Value.FUSA: 0.5, Value.SEMIFUSA: 2.0}
_IN_LIGATURE = {Value.SEMIBREVIS: 2.0, Value.BREVIS: 2.0, Value.LONGA: 3.5}  # whose drawing is not known
_LONGEST_BAR = 16  # quarter notes; lines further apart divide sections
_FEWEST_BARS = 6
_BARS_AROUND = 8
_ACTIVE = (Dot, *get_args(Timed), *get_args(Boundary))


class Arc(NamedTuple):
    """The first five fields after the cost are the columns that the search reads."""

    cost: float
    kind: int
    target: int
    detail: int = 0
    degree: int = SILENT
    sequel: int = NO_LEAP
    doubt: int = 0
    choice: int = LOST
    dot: int = NO_DOT  # the place of its dot
    value: int = 0  # of a lost symbol


def usual_bar(voices: Sequence[Sequence[Event]]) -> int:
    """In ticks, or 0 if the voices have no regular bar lines."""
    bars = [length for events in voices for length in _bars(events).values()]
    return _commonest(bars, 0.3) if len(bars) >= _FEWEST_BARS * len(voices) else 0


class Graph:
    """`events` interpret the cheapest choices, and `bar` is the `usual_bar`."""

    def __init__(
        self, doubts: Sequence[Doubt], events: Sequence[Event], signs: Signs, table: FigureTable, bar: int
    ) -> None:
        self._doubts, self._events, self._table, self._signs = doubts, events, table, signs
        symbols = [event.symbol for event in events]
        self._black, self._figures = is_black(symbols), figures_of(symbols)
        self._rows = self._rows_in_context()
        self._bar, self._bars = bar, _bars(events)
        self._lines, self._next_degrees = self._pitches()
        self._dots = [next((cost for it, cost in d.choices if isinstance(it, Dot)), inf) for d in doubts]
        passing = list(_passing(doubts))
        self._passing = [cost for cost, _ in passing]
        self.passed = [choice for _, choice in passing]  # what stands at a place that no arc takes
        self.arcs: list[list[Arc]] = [[] for _ in range(len(doubts) + 1)]  # by node, cheapest first
        self._onward = [(len(doubts), 0.0)] * len(self.arcs)  # the next node that has arcs, and its cost
        self._add_arcs()
        self._add_lost()
        self.start = self._onward[0][0]
        times = np.cumsum([0, *(round(float(event.length) * TICKS) for event in events)], dtype=np.int32)
        last = max((index for index, event in enumerate(events) if event.sounds), default=0)
        self.ahead = times[last] - times  # the ticks from each node to the last note

    def _add_arcs(self) -> None:
        """A node's least cost is charged on the way to it, so that the search learns of it early."""
        self.arcs[-1] = [Arc(0.0, END, len(self._doubts), doubt=len(self._doubts))]
        for index in reversed(range(len(self._doubts))):
            node, cost = self._onward[index + 1]
            cost += self._passing[index]
            if arcs := list(self._taking(index)):
                arcs += [Arc(arc[0] + cost, *arc[1:]) for arc in self.arcs[node] if arc[0] + cost < _DEAREST]
                node, cost = index, min(arcs)[0]
                self.arcs[node] = [Arc(arc[0] - cost, *arc[1:]) for arc in arcs] if cost else arcs
            self._onward[index] = node, cost

    def _add_lost(self) -> None:
        rests = [(value, self._table.row(Figure(value, rest=True)), it) for value, it in _LOST_VALUES.items()]
        for node, arcs in enumerate(self.arcs[:-1]):
            if arcs:
                missing = self._doubts[node].lost_before
                arcs += [
                    Arc(missing + cost, FIGURE, node, row, doubt=node, value=value)
                    for value, row, cost in rests
                    if missing + cost < _DEAREST
                ]
                later = self._signs.later if missing < inf else {}
                signs = later if self._events[node].onset else self._signs.opening
                number = self._table.mensurations.index
                arcs += [
                    Arc(cost, UNWRITTEN_SIGN, node, number(it), doubt=node) for it, cost in signs.items()
                ]
                arcs.sort()

    def _taking(self, index: int) -> Iterator[Arc]:
        """The arcs that take a symbol at this place."""
        node, onward = self._onward[index + 1]
        dots = None
        for choice, (symbol, cost) in enumerate(self._doubts[index].choices):
            if isinstance(symbol, (NoteSymbol, Rest)):
                dots = dots or list(self._dottings(index))
                yield from self._figure_arcs(index, choice, symbol, cost, dots)
            elif isinstance(symbol, BarLine):
                if cost + onward < _DEAREST / 2:
                    yield Arc(cost + onward, BAR, node, self._bar_at(index), doubt=index, choice=choice)
            elif onward < _DEAREST:
                for mensuration, more in self._signs.written.get((index, choice), {}).items():
                    detail = self._table.mensurations.index(mensuration)
                    yield Arc(cost + more + onward, SIGN, node, detail, doubt=index, choice=choice)

    def _dottings(self, index: int) -> Iterator[tuple[float, int, int]]:
        """How a figure may go on: each way's cost, the node that it leads to, and the place of its dot."""
        node, onward = self._onward[index + 1]
        yield onward, node, NO_DOT
        yield onward + self._doubts[index].lost_dot, node, LOST
        passed = 0.0
        for later in range(index + 1, len(self._doubts)):
            node, onward = self._onward[later + 1]
            if self._dots[later] < _DEAREST:
                yield passed + self._dots[later] + onward, node, later
            if (passed := passed + self._passing[later]) > _DEAREST / 3:
                break

    def _figure_arcs(
        self, index: int, choice: int, symbol: Timed, cost: float, dots: list[tuple[float, int, int]]
    ) -> Iterator[Arc]:
        read = self._figures.get(index)
        figure = figure_of(symbol, self._black)
        values = [(figure, 0.0)]
        degree, sequel = SILENT, NO_LEAP
        if isinstance(symbol, NoteSymbol):
            degree, following = self._lines[index] + symbol.step, self._next_degrees[index]
            sequel = NO_LEAP if following == SILENT else following - degree
            if symbol.link and symbol.value is None:
                usual = (
                    read.value if read and getattr(self._events[index].symbol, "link", None) else figure.value
                )
                others = {} if symbol.link.drawing else _IN_LIGATURE
                values = [(figure._replace(value=it), more) for it, more in (others | {usual: 0.0}).items()]
        for plain, more in values:
            for dotting, node, dot in dots:
                if (total := cost + more + dotting) < _DEAREST:
                    same = read and plain[:3] == read[:3] and read.dotted == (dot != NO_DOT)
                    row = (
                        self._rows[index]
                        if same
                        else self._table.row(plain if dot == NO_DOT else plain._replace(dotted=True))
                    )
                    yield Arc(total, FIGURE, node, row, degree, sequel, index, choice, dot)

    def _rows_in_context(self) -> dict[int, int]:
        rows: dict[int, int] = {}
        marks = (
            i
            for i, event in enumerate(self._events)
            if i in self._figures or isinstance(event.symbol, Boundary)
        )
        for is_passage, group in groupby(marks, self._figures.__contains__):
            if is_passage:
                indices = list(group)
                rows.update(zip(indices, self._table.rows([self._figures[i] for i in indices]), strict=True))
        return rows

    def _pitches(self) -> tuple[list[int], list[int]]:
        """At each place, the degree of the bottom line, and that of the note that comes next."""
        lines, following, line, degree = [], [], 0, SILENT
        for event in reversed(self._events):
            following.append(degree)
            if isinstance(event.symbol, NoteSymbol) and event.pitch:
                degree, line = event.pitch.degree, event.pitch.degree - event.symbol.step
            elif isinstance(event.symbol, Rest):
                degree = SILENT
            lines.append(line)
        last = next((line for line in lines if line), 0)
        return [line or last for line in reversed(lines)], following[::-1]

    def _bar_at(self, index: int) -> int:
        """The length that the bars around a place have."""
        if not self._bar:
            return 0
        near = sorted(self._bars, key=lambda other: abs(other - index))[:_BARS_AROUND]
        return _commonest([self._bars[other] for other in near], 0.7) or self._bar


def _passing(doubts: Sequence[Doubt]) -> Iterator[tuple[float, int]]:
    """For each place, the cost and the index of the cheapest choice that has no effect on time."""
    after_figure = False
    for doubt in doubts:
        read = doubt.choices[0][0]
        if not isinstance(read, _ACTIVE) or (isinstance(read, Dot) and not after_figure):
            yield 0.0, 0
        else:
            choices = enumerate(doubt.choices)
            yield next(
                ((cost, index) for index, (it, cost) in choices if not isinstance(it, _ACTIVE)), (inf, 0)
            )
            after_figure = isinstance(read, (NoteSymbol, Rest))


def _bars(events: Sequence[Event]) -> dict[int, int]:
    """The ticks between each bar line and the one before, by its index."""
    lines = [(index, event.onset) for index, event in enumerate(events) if isinstance(event.symbol, BarLine)]
    return {
        index: round((end - start) * TICKS) for (_, start), (index, end) in pairwise(lines) if end > start
    }


def _commonest(bars: Sequence[int], share: float) -> int:
    length, count = Counter(bars).most_common(1)[0] if bars else (0, 0)
    return length if count >= share * len(bars) and length <= _LONGEST_BAR * TICKS else 0
