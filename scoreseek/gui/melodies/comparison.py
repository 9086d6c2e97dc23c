"""A query between the nearest variations of two songs, with its bars coloured by their evidence."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from scoreseek.engine.exploring import stack
from scoreseek.engine.melodies import Explanation, Side
from scoreseek.engine.melodies.scores import notes_in, transposed
from scoreseek.gui import theme
from scoreseek.gui.engraving import ScoreView, Sheet
from scoreseek.gui.engraving.system import SPACE, PlacedSystem, Remark
from scoreseek.gui.engraving.view import MARGIN
from scoreseek.gui.melodies.nodes import describe_node
from scoreseek.gui.melodies.shown import with_trees

COLOURS = theme.SKY, theme.ORANGE
_BRACE, _GAP = 12, 26  # pixels


class Partner:
    """A song's nearest variation, moved to the query's pitch."""

    def __init__(self, side: Side, colour: QColor) -> None:
        self.sheet = Sheet(transposed(side.melody, side.transposition))
        self.colour = colour
        self.note_for = dict(side.pairs)  # from the query's notes

    def bars_for(self, notes: range) -> range:
        """The bars that hold the partners of some of the query's notes."""
        melody = self.sheet.melody
        onsets = [melody.notes[self.note_for[note]].onset for note in notes if note in self.note_for]
        bars = [bisect_right(melody.bars, onset, key=lambda bar: bar.start) for onset in onsets]
        return range(bars[0] - 1, bars[-1]) if bars else range(0)


class Comparison:
    """An explanation, ready to draw. Shares are rounded so that the figures shown still add up."""

    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.query, self.plain = with_trees(explanation.query), Sheet(explanation.query)
        self.partners = [
            Partner(*pair) for pair in zip((explanation.first, explanation.second), COLOURS, strict=True)
        ]
        sides = zip(self.partners, (explanation.first, explanation.second), strict=True)
        self.stack = stack(explanation.query, [(partner.sheet.melody, side.pairs) for partner, side in sides])
        largest = max(map(abs, explanation.bar_shares)) or 1
        self.decimals = int(np.clip(1 - np.floor(np.log10(largest)), 1, 4))
        self.shares = np.diff(np.cumsum(explanation.bar_shares).round(self.decimals), prepend=0)
        self.remarks = {
            bar: Remark(self.figure(share), COLOURS[int(share < 0)], abs(share) / largest)
            for bar, share in enumerate(self.shares)
        }

    def figure(self, value: float) -> str:
        return f"{value:+.{self.decimals}f}".replace("-", "−") if round(value, self.decimals) else "0"


@dataclass(frozen=True)
class _Pair:
    query: PlacedSystem
    line: PlacedSystem
    partner: Partner


class ComparisonView(ScoreView):
    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self._with_trees = False
        self._pairs: list[_Pair] = []

    def show_comparison(self, comparison: Comparison | None, with_trees: bool) -> None:
        self.comparison, self._with_trees = comparison, with_trees
        if comparison:
            sides = comparison.explanation.first, comparison.explanation.second
            self.describe = partial(describe_node, sides=sides)
        self.show_sheet((comparison.query if with_trees else comparison.plain) if comparison else None)

    def lay_out(self, width: float) -> Iterator[PlacedSystem]:
        self._pairs = []
        if not self.comparison:
            return
        query = self.comparison.query if self._with_trees else self.comparison.plain
        first, second = self.comparison.partners
        top, width = float(MARGIN), width - _BRACE
        for rows in _systems(query, first, second, width / SPACE):
            needed = SPACE * max(sheet.score.width_of(bars) for sheet, bars in rows.items())
            lines = {}
            for sheet, bars in rows.items():
                remarks = self.comparison.remarks if sheet is query else {}
                lines[sheet] = PlacedSystem(
                    sheet, bars, QPointF(MARGIN + _BRACE, top), min(width, 1.6 * needed), remarks
                )
                top = lines[sheet].rect.bottom()
            top += _GAP
            self._pairs += [
                _Pair(lines[query], lines[p.sheet], p) for p in (first, second) if p.sheet in lines
            ]
            yield from lines.values()

    def paint_page(self, painter: QPainter, area: QRectF) -> None:
        super().paint_page(painter, area)
        for pair in self._pairs:
            if pair.query.rect.united(pair.line.rect).intersects(area):
                painter.fillRect(
                    QRectF(MARGIN - 2, pair.line.staff.top(), 6, pair.line.staff.height()),
                    pair.partner.colour,
                )


def _systems(query: Sheet, first: Partner, second: Partner, width: float) -> Iterator[dict[Sheet, range]]:
    """For each system, the bars of each melody that has any there, from the top down."""

    def rows(bars: range) -> dict[Sheet, range]:
        notes = notes_in(query.melody, bars)
        found = {first.sheet: first.bars_for(notes), query: bars, second.sheet: second.bars_for(notes)}
        return {sheet: bars for sheet, bars in found.items() if bars}

    start = 0
    for stop in range(1, len(query.melody.bars)):
        if any(sheet.score.width_of(bars) > width for sheet, bars in rows(range(start, stop + 1)).items()):
            yield rows(range(start, stop))
            start = stop
    yield rows(range(start, len(query.melody.bars)))
