"""The table of the lengths that each figure of a work may take under each mensuration."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scoreseek.counterpoint.search import Costs, Table
from scoreseek.notation.figures import Figure
from scoreseek.notation.lengths import GRID_COSTS, QUARTER, Option, options_of
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.symbols import Value

_FINER = 3  # than the rules' own ticks, so that proportions come out whole
TICKS = _FINER * QUARTER  # in a quarter note
_NATS = 0.5  # in one unit of the rules' costs
_DUPLE_GRIDS = 0.25  # their share in duple time, where no perfection holds a note in place
_OUT_OF_CONTEXT = 7  # in those units, for a length that the neighbours as they were read do not call for

Options = tuple[Option, ...]


class FigureTable:
    """Figures that may take the same lengths share a row."""

    def __init__(self, mensurations: Sequence[Mensuration]) -> None:
        self.mensurations = mensurations
        self._rows: dict[tuple[Options, ...], int] = {}
        self._alone: dict[Figure, int] = {}

    def row(self, figure: Figure) -> int:
        """Of a figure whose neighbours are not known."""
        if figure not in self._alone:
            self._alone[figure] = self._row(tuple(_anywhere(figure, it) for it in self.mensurations))
        return self._alone[figure]

    def rows(self, passage: Sequence[Figure]) -> list[int]:
        """Of the figures between two bar lines or signs."""
        if not any(it.perfect for it in self.mensurations) and not any(it.coloured for it in passage):
            return list(map(self.row, passage))
        columns = [
            [
                _widened(own, figure, mensuration)
                for figure, own in zip(passage, options_of(passage, mensuration), strict=True)
            ]
            for mensuration in self.mensurations
        ]
        return list(map(self._row, zip(*columns, strict=True)))

    def arrays(self) -> tuple[Table, Table, Costs]:
        """For the search: where each row's options begin, their ticks and grids, and their costs."""
        counts = [len(options) for row in self._rows for options in row]
        firsts, columns = np.cumsum([0, *counts]), len(self.mensurations)
        places = columns * np.arange(len(self._rows))[:, None] + np.arange(columns + 1)
        listed = np.array([option for row in self._rows for it in row for option in it], int).reshape(-1, 6)
        scales = [float(it.proportion) * _FINER for it in self.mensurations] * len(self._rows)
        spans = np.delete(listed, 1, axis=1)
        ticks = np.where(spans > 1, np.rint(spans * np.repeat(scales, counts)[:, None]), 1).clip(1)
        strict = [1 if it.perfect else _DUPLE_GRIDS for it in self.mensurations] * len(self._rows)
        costs = _NATS * np.column_stack([listed[:, 1], np.outer(np.repeat(strict, counts), GRID_COSTS)])
        return firsts[places].astype(np.int32), ticks.astype(np.int32), costs.astype(np.float32)

    def _row(self, options: tuple[Options, ...]) -> int:
        return self._rows.setdefault(options, len(self._rows))


@lru_cache(maxsize=4096)
def _anywhere(figure: Figure, mensuration: Mensuration) -> Options:
    """The lengths that it takes between shorter notes, or between its like and a longer one."""
    shorter, longer = Figure(Value(min(figure.value + 1, Value.SEMIFUSA))), Figure(Value.MAXIMA)
    contexts = (shorter, figure, shorter), (Figure(figure.value), figure, longer)
    return _cheapest([option for passage in contexts for option in options_of(passage, mensuration)[1]])


@lru_cache(maxsize=4096)
def _widened(own: Options, figure: Figure, mensuration: Mensuration) -> Options:
    known = {option.ticks for option in own}
    others = (it for it in _anywhere(figure, mensuration) if it.ticks not in known)
    return _cheapest([*own, *(it._replace(cost=it.cost + _OUT_OF_CONTEXT) for it in others)])


def _cheapest(options: Sequence[Option]) -> Options:
    """Of those that differ only in cost, the cheapest."""
    found: dict[Option, Option] = {}
    for option in sorted(options, key=lambda option: option.cost):
        found.setdefault(option._replace(cost=0), option)
    return tuple(found.values())
