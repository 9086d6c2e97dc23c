"""The reading of some voices in which they sound together, cadence together and end together."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, cycle

import numpy as np

from scoreseek.counterpoint.doubts import Doubt, Joint, Taken
from scoreseek.counterpoint.figures import TICKS, FigureTable
from scoreseek.counterpoint.graph import LOST, NO_DOT, Arc, Graph, usual_bar
from scoreseek.counterpoint.harmony import pulse_of, table
from scoreseek.counterpoint.search import BAR, FIGURE, SIGN, TARGET, UNWRITTEN_SIGN, search
from scoreseek.counterpoint.signs import DUPLE, Meanings, opening_signs, signs_of, unwritten
from scoreseek.notation.interpreter import Event, interpret
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.symbols import BarLine, Dot, Rest, Value

_TRIAL_WIDTH = 100  # for choosing an unwritten mensuration
_MOST_STEPS = 4_500_000  # of all hypotheses, which narrows the beam for very long works
_WEIGHT = 0.8  # of the harmony in two voices. It is less in more, whose meetings are not independent.
_HARSHEST = -2.5  # nats; composers do write what the table has seldom seen
_NO_BETTER = 2.0  # nats
_PLAINLY_DUPLE = 0.25  # nats a note
_NO_TIME = Fraction(0)

Steps = list[list[int]]


def read_together(
    voices: Sequence[Sequence[Doubt]],
    widths: Sequence[int] = (400, 1600, 6400),
    hold_bars: bool = True,
    weight: float = 0,
) -> Joint:
    """Each voice's symbols, with their times. Each place gives one symbol, and lost ones come between.

    `widths` are the numbers of hypotheses that are kept, tried in turn until one finds nothing better.
    With `hold_bars`, regular bars are held to their length. A `weight` for the harmony makes the scores
    of different numbers of voices comparable.

    Two voices without a sign, which fit only if a breve is three semibreves:

    >>> from scoreseek.notation.symbols import NoteSymbol
    >>> upper = [NoteSymbol(step, Value.SEMIBREVIS) for step in (7, 9, 7, 6, 8, 6, 9, 11, 9) * 2]
    >>> lower = [NoteSymbol(step, Value.BREVIS) for step in (0, 4, 0) * 2]
    >>> taken = read_together([[*map(Doubt.certain, voice)] for voice in (upper, lower)])
    >>> [int(each.length) for each in taken.voices[1]]
    [12, 12, 12, 12, 12, 12]
    """
    events = [interpret([doubt.choices[0][0] for doubt in doubts]) for doubts in voices]
    notes = sum(event.sounds for own in events for event in own)
    first, *wider = dict.fromkeys(max(min(width, _MOST_STEPS // max(notes, 1)), 10) for width in widths)
    weight = weight or _WEIGHT / math.sqrt(max(len(voices) - 1, 1))
    bar = usual_bar(events) if hold_bars else 0
    ensemble, opening = _Ensemble(voices, events, {DUPLE: 0.0}, bar, weight), DUPLE
    score, steps = ensemble.search(opening, first)
    if len(voices) > 1 and not any(map(opening_signs, events)) and score < _PLAINLY_DUPLE * notes:
        trials = unwritten(events)
        ensemble = _Ensemble(voices, events, trials, bar, weight)
        opening = max(trials, key=lambda it: ensemble.search(it, min(first, _TRIAL_WIDTH))[0] - trials[it])
        score, steps = ensemble.search(opening, first)
    for width in wider if len(voices) > 1 else ():
        before = score
        score, steps = max((score, steps), ensemble.search(opening, width))
        if 0 < score < before + _NO_BETTER:
            break
    return Joint(ensemble.taken(steps, opening), score)


class _Ensemble:
    """The graphs of all the voices, as the arrays that the search takes."""

    def __init__(
        self,
        voices: Sequence[Sequence[Doubt]],
        events: Sequence[Sequence[Event]],
        trials: Meanings,
        bar: int,
        weight: float,
    ) -> None:
        signs = signs_of(voices, events, trials)
        figures = FigureTable([*dict.fromkeys([*trials, *(it for own in signs for it in own.mensurations)])])
        self._voices, self._mensurations = voices, figures.mensurations
        self._graphs = [Graph(*each, figures, bar) for each in zip(voices, events, signs, strict=True)]
        self._arcs = [arc for graph in self._graphs for node in graph.arcs for arc in node]
        counts = [len(node) for graph in self._graphs for node in graph.arcs]
        firsts = np.cumsum([0, *counts], dtype=np.int32)
        offsets = np.cumsum([0, *(len(graph.arcs) for graph in self._graphs)])
        self._owners = np.repeat(np.arange(len(voices)), np.diff(firsts[offsets]))
        listed = np.array([arc[:6] for arc in self._arcs])
        ahead = np.concatenate([graph.ahead for graph in self._graphs])
        arcs = listed[:, 1:].astype(np.int32)
        arcs[:, TARGET] += offsets[self._owners]
        arcs = np.column_stack([arcs, ahead[arcs[:, TARGET]]])
        nodes = offsets[:-1] + [graph.start for graph in self._graphs]
        starts = np.column_stack([nodes, ahead[nodes]]).astype(np.int32)
        pulse = TICKS * pulse_of([float(event.length) for own in events for event in own if event.sounds])
        harmony = np.maximum(table(), _HARSHEST) * np.float32(weight)
        self._arrays = (
            *(starts, firsts, arcs, listed[:, 0].astype(np.float32)),
            *(*figures.arrays(), harmony, pulse),
        )

    def search(self, opening: Mensuration, width: int) -> tuple[float, Steps]:
        score, steps = search(*self._arrays, self._mensurations.index(opening), width)
        return score, steps[::-1].tolist()

    def taken(self, steps: Steps, opening: Mensuration) -> list[list[Taken]]:
        paths: list[list[tuple[Arc, int]]] = [[] for _ in self._voices]
        for arc, time in steps:
            paths[self._owners[arc]].append((self._arcs[arc], time))
        return [_within_bars(self._along(voice, path, opening)) for voice, path in enumerate(paths)]

    def _along(self, voice: int, path: list[tuple[Arc, int]], mensuration: Mensuration) -> Iterator[Taken]:
        doubts, graph, reached = self._voices[voice], self._graphs[voice], 0

        def at(index: int, choice: int, ticks: int, length: int = 0) -> Taken:
            symbol = doubts[index].choices[choice][0]
            return Taken(index, choice, symbol, _quarters(ticks), _quarters(length), mensuration)

        for (arc, time), (_, then) in zip(path, [*path[1:], path[-1]], strict=True):
            if arc.kind in (SIGN, UNWRITTEN_SIGN):
                mensuration = self._mensurations[arc.detail]
            yield from (at(index, graph.passed[index], time) for index in range(reached, arc.doubt))
            reached = max(reached, arc.doubt + (arc.choice != LOST))
            if arc.kind == BAR:
                yield at(arc.doubt, arc.choice, then)._replace(moved=_quarters(then - time))
            elif arc.choice != LOST:
                yield at(arc.doubt, arc.choice, time, then - time)
            elif arc.kind == FIGURE:
                rest = Rest(4, Value(arc.value))
                yield Taken(arc.doubt, None, rest, _quarters(time), _quarters(then - time), mensuration)
            if arc.dot == LOST:
                yield Taken(reached, None, Dot(), _quarters(then), _NO_TIME, mensuration)
            elif arc.dot != NO_DOT:
                yield from (at(index, graph.passed[index], then) for index in range(reached, arc.dot))
                choices = enumerate(doubts[arc.dot].choices)
                yield at(arc.dot, next(choice for choice, (it, _) in choices if isinstance(it, Dot)), then)
                reached = arc.dot + 1


def _within_bars(taken: Iterable[Taken]) -> list[Taken]:
    """Fills a bar that is too short with rests, and halves the last notes of one that is too long."""
    found: list[Taken] = []
    start = 0
    for each in taken:
        if each.moved > 0:
            found += _rests(each)
        elif each.moved < 0:
            found[start:] = _shortened(found[start:], -each.moved)
        found.append(each)
        if isinstance(each.symbol, BarLine):
            start = len(found)
    return found


def _rests(line: Taken) -> Iterator[Taken]:
    onset, mensuration = line.onset - line.moved, line.mensuration
    for value in reversed(Value):
        length = mensuration.length(value) * mensuration.proportion
        longer = mensuration.length(value - 1) * mensuration.proportion if value else length
        missing = line.onset - onset
        for _ in range(math.ceil((missing % longer if value else missing) / length)):
            own = (line.onset - onset) % length or length
            yield Taken(line.doubt, None, Rest(4, value), onset, own, mensuration)
            onset += own


def _shortened(bar: Sequence[Taken], excess: Fraction) -> Iterator[Taken]:
    lengths = [each.length for each in bar]
    for index in cycle(reversed(range(len(bar)))):
        cut = min(lengths[index] / 2, excess)
        lengths[index], excess = lengths[index] - cut, excess - cut
        if not excess:
            break
    for each, onset, length in zip(bar, accumulate(lengths, initial=bar[0].onset), lengths, strict=False):
        yield each._replace(onset=onset, length=length)


@lru_cache(maxsize=8192)
def _quarters(ticks: int) -> Fraction:
    return Fraction(ticks, TICKS)
