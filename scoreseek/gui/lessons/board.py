"""A step of a lesson, and the board that its picture is drawn on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from scoreseek.gui.engraving.ink import Ink

WIDTH, HEIGHT = 1150, 400
"""Of a picture, in the board's units. They are about pixels in a window of 1280 × 720."""

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Step:
    topic: str
    sentence: str  # in plain words
    term: str  # the same in the terms of the papers
    draw: Callable[["Board"], object]


@dataclass(frozen=True)
class Target:
    """A part of the picture that a click chooses."""

    kind: str  # "bar", "note", "column" or "threshold"
    value: float
    rect: QRectF  # in the widget's pixels


def chance(probability: float) -> str:
    """A probability of any size. Only certainty is written 0% or 100%."""
    if probability <= 0 or probability >= 1:
        return f"{probability:.0%}"
    if probability >= 0.9995:
        return ">99.9%"
    if probability >= 0.01:
        return f"{probability:.1%}"
    if probability >= 1e-6:
        return np.format_float_positional(100 * probability, 2, fractional=False, trim="-") + "%"
    digits, _, power = f"{probability:.1e}".partition("e")
    return f"{digits}×10{str(int(power)).translate(_RAISED)}"


def signed(value: float, decimals: int = 1) -> str:
    return f"{value:+.{decimals}f}".replace("-", "−") if round(value, decimals) else "0"


class Board:
    """A painter with a few habits. It notes what it writes, for screen readers, and what can be clicked."""

    def __init__(self, painter: QPainter, ink: Ink) -> None:
        self.painter, self.ink = painter, ink
        self.written: list[str] = []
        self.targets: list[Target] = []

    def write(
        self,
        rect: QRectF,
        text: str,
        size: int = 20,
        colour: QColor | None = None,
        align: Qt.AlignmentFlag = LEFT,
        *,
        bold: bool = False,
    ) -> None:
        """Text that does not fit is set a little smaller, and then cut short."""
        flags = align | Qt.TextFlag.TextWordWrap
        self.written.append(text)
        text = text.replace("_", "_\N{ZERO WIDTH SPACE}")  # names are often those of files
        for pixels in range(size, size * 3 // 4 - 1, -1):
            font = self.ink.font(pixels, bold)
            font.setHintingPreference(
                QFont.HintingPreference.PreferNoHinting
            )  # or scaling spoils the spacing
            metrics = QFontMetricsF(font)
            needed = metrics.boundingRect(rect, flags, text)
            if needed.width() <= rect.width() and needed.height() <= max(rect.height(), metrics.height() + 1):
                break
        else:
            if needed.width() > rect.width():  # a single word is too long
                flags = align | Qt.TextFlag.TextWrapAnywhere
            lines = max(rect.height() // metrics.lineSpacing(), 1)
            text = metrics.elidedText(
                text, Qt.TextElideMode.ElideMiddle, rect.width() * (0.85 * lines + 0.14)
            )
        self.painter.setFont(font)
        self.painter.setPen(colour or self.ink.text)
        self.painter.drawText(rect, flags | Qt.TextFlag.TextDontClip, text)

    def box(
        self, rect: QRectF, fill: QColor | None = None, edge: QColor | None = None, width: float = 2
    ) -> None:
        self.painter.setPen(QPen(edge, width) if edge else Qt.PenStyle.NoPen)
        self.painter.setBrush(fill or Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(rect, 6, 6)

    def line(self, start: QPointF, end: QPointF, colour: QColor, width: float = 2) -> None:
        self.painter.setPen(QPen(colour, width))
        self.painter.drawLine(QLineF(start, end))

    def dot(
        self, centre: QPointF, radius: float, fill: QColor | None = None, edge: QColor | None = None
    ) -> None:
        self.painter.setPen(QPen(edge, 3) if edge else Qt.PenStyle.NoPen)
        self.painter.setBrush(fill or Qt.BrushStyle.NoBrush)
        self.painter.drawEllipse(centre, radius, radius)

    def meter(self, rect: QRectF, probability: float, colour: QColor | None = None) -> None:
        self.painter.fillRect(rect, self.ink.wash(0.1, self.ink.text))
        filled = QRectF(rect.left(), rect.top(), rect.width() * probability, rect.height())
        self.painter.fillRect(filled, colour or self.ink.accent)

    def offer(self, kind: str, value: float, rect: QRectF) -> None:
        self.targets.append(Target(kind, value, self.painter.transform().mapRect(rect)))

    @contextmanager
    def within(self, room: QRectF, extent: QRectF, most: float = 3.6) -> Iterator[None]:
        """Draw in the coordinates of `extent`, centred in the room and enlarged up to `most` times."""
        scale = min(room.width() / extent.width(), room.height() / extent.height(), most)
        self.painter.save()
        self.painter.translate(room.center())
        self.painter.scale(scale, scale)
        self.painter.translate(-extent.center())
        try:
            yield
        finally:
            self.painter.restore()


def rows(room: QRectF, count: int, most: float = 1e9, gap: float = 0) -> list[QRectF]:
    """Equal rows from the top, each at most that high."""
    pitch = min((room.height() + gap) / max(count, 1), most + gap)
    return [QRectF(room.left(), room.top() + row * pitch, room.width(), pitch - gap) for row in range(count)]


def columns(room: QRectF, count: int, most: float = 1e9, gap: float = 0) -> list[QRectF]:
    """Equal columns around the middle, each at most that wide."""
    pitch = min((room.width() + gap) / max(count, 1), most + gap)
    left = room.center().x() - (count * pitch - gap) / 2
    return [QRectF(left + column * pitch, room.top(), pitch - gap, room.height()) for column in range(count)]


def part(rect: QRectF, left: float, width: float) -> QRectF:
    """A piece of a row, measured from its left end, or with a negative `left` from its right end."""
    return QRectF((rect.right() if left < 0 else rect.left()) + left, rect.top(), width, rect.height())


def slim(rect: QRectF, height: float) -> QRectF:
    return QRectF(rect.left(), rect.center().y() - height / 2, rect.width(), height)
