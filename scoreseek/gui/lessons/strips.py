"""A stretch of a staff as a picture, and the things that line up under it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPolygonF

from scoreseek.engine.lessons.staves import Glyph, Working
from scoreseek.engine.pages import SPACING, STRIP_HEIGHT
from scoreseek.gui import theme
from scoreseek.gui.lessons.bars import FOCUS
from scoreseek.gui.lessons.board import RIGHT, WIDTH, Board, chance, part, rows, slim
from scoreseek.gui.query.glyphs import paint_staff, paint_token
from scoreseek.gui.query.names import token_name
from scoreseek.notation.tokens import GAP, TOP_LINE, Shape, split_token

_OFFERED = 4  # columns to a click


@dataclass(frozen=True)
class Stretch:
    """The strip's columns from `left` to `right`, spread over the board from `x` to `x + width`."""

    left: float
    right: float
    x: float = 0
    width: float = WIDTH
    trim: int = 0  # rows left off the strip's top, and off its bottom

    @classmethod
    def around(
        cls, column: float, columns: int, span: float, x: float = 0, width: float = WIDTH, trim: int = 0
    ) -> "Stretch":
        """`span` of a strip's `columns`, with `column` as near the middle as may be."""
        left = max(min(column - span / 2, columns - span), 0)
        return cls(left, left + span, x, width, trim)

    @classmethod
    def whole(cls, columns: int, x: float = 0, width: float = WIDTH, tallest: float = 110) -> "Stretch":
        fitted = min(width, columns * tallest / STRIP_HEIGHT)
        return cls(0, columns, x + (width - fitted) / 2, fitted)

    @property
    def scale(self) -> float:
        return self.width / (self.right - self.left)

    @property
    def height(self) -> float:
        """Of the strip."""
        return (STRIP_HEIGHT - 2 * self.trim) * self.scale

    def at(self, column: float) -> float:
        return self.x + (min(max(column, self.left), self.right) - self.left) * self.scale

    def rect(self, left: float, right: float, top: float, height: float) -> QRectF:
        return QRectF(self.at(left), top, self.at(right) - self.at(left), height)

    def paint_image(self, board: Board, image: QImage, top: float) -> QRectF:
        """The image is a strip at any zoom. A click on it chooses a column."""
        zoom = image.height() / STRIP_HEIGHT
        right = min(self.right, image.width() / zoom)
        room = self.rect(self.left, right, top, self.height)
        source = self.left, self.trim, right - self.left, STRIP_HEIGHT - 2 * self.trim
        board.painter.drawImage(room, image, QRectF(*(zoom * length for length in source)))
        for column in range(int(self.left), int(right), _OFFERED):
            board.offer(
                "column", column + _OFFERED / 2, self.rect(column, column + _OFFERED, top, self.height)
            )
        return room

    def paint_reading(
        self, board: Board, row: QRectF, glyphs: Sequence[Glyph], lines: int, odd: Collection[Glyph] = ()
    ) -> None:
        """Symbols on a staff of their own, each under its place. The `odd` places are tinted."""
        spacing = min(row.height() / 8, 0.8 * SPACING * self.scale)
        bottom = row.center().y() + 2 * spacing
        for glyph in (glyph for glyph in odd if self.left <= glyph.middle <= self.right):
            tinted = self.rect(glyph.left, glyph.right, row.top() + 2, row.height() - 4)
            board.box(tinted, board.ink.wash(0.35, FOCUS))
        paint_staff(board.painter, self.x, self.x + self.width, bottom, spacing, board.ink.text, lines)
        for glyph in (glyph for glyph in glyphs if self.left <= glyph.middle <= self.right):
            paint_token(board.painter, glyph.token, self.at(glyph.middle), bottom, spacing, board.ink.text)

    def paint_curve(self, board: Board, row: QRectF, working: Working, token: str, colour: QColor) -> None:
        """The token's posterior, frame by frame. The row's top is certainty."""
        frames = np.arange(working.frame_at(self.left), working.frame_at(self.right) + 1)
        width, heights = working.posteriorgram.frame_width, row.bottom() - row.height() * working.curve(token)
        corners = [
            QPointF(self.at((f + side) * width), heights[f]) for f in frames.tolist() for side in (0, 1)
        ]
        floor = [QPointF(corner.x(), row.bottom()) for corner in (corners[-1], corners[0])]
        board.painter.fillRect(
            QRectF(self.x, row.top(), self.width, row.height()), board.ink.wash(0.06, board.ink.text)
        )
        board.painter.setPen(Qt.PenStyle.NoPen)
        board.painter.setBrush(colour)
        board.painter.drawPolygon(QPolygonF(corners + floor))

    def paint_cursor(self, board: Board, column: float, top: float, bottom: float) -> None:
        board.line(
            QPointF(self.at(column), top), QPointF(self.at(column), bottom), theme.translucent(FOCUS, 0.85), 3
        )


def spoken(token: str) -> str:
    """Such as “a minim in the third space”."""
    name = token_name(token)
    return name if token == GAP else f"{'an' if name[0] in 'aeioFO' else 'a'} {name}"


def paint_symbol(board: Board, rect: QRectF, token: str, lines: int = 5) -> None:
    """On a short staff that fills the rectangle."""
    shape, step = (GAP, 0) if token == GAP else split_token(token)
    reach = 3 * (Shape.of(shape).family == "clef")
    steps = [0, TOP_LINE, step - reach, step + reach]
    spacing = min(2 * rect.height() / (max(steps) - min(steps) + 5), rect.width() / 4)
    bottom = rect.center().y() + (max(steps) + min(steps)) * spacing / 4
    paint_staff(board.painter, rect.left(), rect.right(), bottom, spacing, board.ink.text, lines)
    if token != GAP:
        paint_token(board.painter, token, rect.center().x(), bottom, spacing, board.ink.text)


def paint_choices(board: Board, room: QRectF, choices: Sequence[tuple[str, float]], lines: int) -> None:
    """Symbols with their names and probabilities, one a row."""
    for row, (token, probability) in zip(rows(room, len(choices), 80), choices, strict=True):
        paint_symbol(board, part(row, 0, 56), token, lines)
        words = slim(part(row, 70, row.width() - 70), 28).translated(0, -9)
        board.write(part(words, 0, words.width() - 110), token_name(token), 21)
        board.write(part(words, -110, 110), chance(probability), 21, align=RIGHT, bold=True)
        track = QRectF(words.left(), words.bottom() + 3, words.width(), 12)
        board.meter(track, probability, board.ink.quiet if token == GAP else None)
