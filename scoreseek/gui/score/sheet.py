"""A score laid out in systems, for the screen or for paper. Places are in pixels of the unzoomed sheet."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from scoreseek.engine.works.engraving import Engraving, Glyph, ScoreSystem
from scoreseek.gui.engraving.ink import Ink

SPACE = 6.5  # between two staff lines
_RING = 1.3 * SPACE
_WIDEST_NAME = 70
_NAME_SIZE, _NUMBER_SIZE = 11, 10
_BRACKET_ROOM = 14
_SHORT_LINE = 0.65  # a last system that fills less of the width than this is not stretched

Symbols = Collection[tuple[int, int]]
"""Each by its voice and its index there."""


@dataclass
class SheetSystem:
    """Its place is known at once; it is engraved when first painted."""

    engraving: Engraving
    bars: range
    rect: QRectF  # of the music, without the names
    colour: str

    @cached_property
    def engraved(self) -> ScoreSystem:
        return self.engraving.engrave(self.bars, self.rect.width() / SPACE)

    @property
    def is_engraved(self) -> bool:
        return "engraved" in vars(self)

    @cached_property
    def boxes(self) -> dict[Glyph, QRectF]:
        return {glyph: self._box(glyph) for glyph in self.engraved.glyphs}

    @cached_property
    def staves(self) -> list[QRectF]:
        picture, space = self._picture, self._picture.width() / self.engraved.size[0]
        tops = (picture.top() + top * space for top in self.engraved.tops)
        return [QRectF(picture.left(), top, picture.width(), 4 * space) for top in tops]

    def ring(self, painter: QPainter, symbols: Symbols, colour: QColor, *, filled: bool = False) -> None:
        """A dot or an accidental is shown by its note."""
        shown = {(voice, self.engraving.score.voices[voice].note_of(index)) for voice, index in symbols}
        painter.setPen(Qt.PenStyle.NoPen if filled else QPen(colour, 1.5))
        painter.setBrush(colour if filled else Qt.BrushStyle.NoBrush)
        for glyph in self.engraved.glyphs:
            if (glyph.voice, glyph.symbol) in shown:
                painter.drawEllipse(self._box(glyph).center(), _RING, _RING)

    def paint(self, painter: QPainter, ink: Ink) -> None:
        """An indented system has the voices' names, and any other the number of its first bar."""
        self._renderer.render(painter, self._picture)
        painter.setPen(ink.text)
        if self.rect.left() <= _BRACKET_ROOM:
            painter.setFont(ink.font(_NUMBER_SIZE))
            painter.drawText(
                self.staves[0].topLeft() + QPointF(SPACE, -2 * SPACE),
                self.engraving.bar_label(self.bars.start),
            )
            return
        painter.setFont(ink.font(_NAME_SIZE))
        for voice, staff in zip(self.engraving.score.voices, self.staves, strict=True):
            name = painter.fontMetrics().elidedText(
                voice.music.name, Qt.TextElideMode.ElideRight, _WIDEST_NAME
            )
            room = QRectF(0, staff.top(), staff.left() - _BRACKET_ROOM, staff.height())
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name)

    def _box(self, glyph: Glyph) -> QRectF:
        renderer, scale = self._renderer, self._picture.width() / self._renderer.viewBoxF().width()
        box = renderer.transformForElement(glyph.element).mapRect(renderer.boundsOnElement(glyph.element))
        return QRectF(self._picture.topLeft() + box.topLeft() * scale, box.size() * scale)

    @cached_property
    def _renderer(self) -> QSvgRenderer:
        return QSvgRenderer(QByteArray(self.engraved.svg.replace("currentColor", self.colour).encode()))

    @cached_property
    def _picture(self) -> QRectF:
        """Notes far from their staves make a picture taller than was allowed for, and it is then shrunk."""
        width, height = self.engraved.size
        space = min(SPACE, self.rect.height() / height)
        return QRectF(self.rect.left(), self.rect.top(), width * space, height * space)


def lay_out(engraving: Engraving, width: float, colour: QColor, top: float = 0) -> list[SheetSystem]:
    """The systems one below the other."""
    metrics, height = QFontMetricsF(Ink.font(_NAME_SIZE)), engraving.system_height * SPACE
    widest = max(metrics.horizontalAdvance(voice.music.name) for voice in engraving.score.voices)
    indent, room = min(widest + 2, _WIDEST_NAME), width - _BRACKET_ROOM - SPACE
    lines, systems = engraving.break_lines(room / SPACE, indent / SPACE), []
    for number, bars in enumerate(lines):
        left, needed = indent * (number == 0), engraving.width_of(bars) * SPACE
        short = bars is lines[-1] and needed < _SHORT_LINE * room
        rect = QRectF(
            _BRACKET_ROOM + left, top + number * height, 1.2 * needed if short else room - left, height
        )
        systems.append(SheetSystem(engraving, bars, rect, colour.name()))
    return systems
