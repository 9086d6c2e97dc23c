"""Painting symbols on a staff. `bottom` is the bottom line's y, and lines are `spacing` apart."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QByteArray, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer

from scoreseek.engine.queries import SymbolTerm
from scoreseek.gui.query.outlines import SPACE, outline
from scoreseek.gui.theme import translucent
from scoreseek.notation.tokens import MIDDLE_LINE, TOP_LINE, Shape, is_note, split_token

_FRAME = 5  # spaces around a shape's centre that its drawing may fill


def paint_staff(
    painter: QPainter,
    left: float,
    right: float,
    bottom: float,
    spacing: float,
    colour: QColor,
    lines: int = 5,
) -> None:
    painter.save()
    painter.setPen(QPen(translucent(colour, 0.5), max(spacing / 10, 0.6)))
    for line in range(lines):
        painter.drawLine(QLineF(left, bottom - line * spacing, right, bottom - line * spacing))
    painter.restore()


def paint_token(
    painter: QPainter, token: str, x: float, bottom: float, spacing: float, colour: QColor
) -> None:
    """The token centred on `x`, with its ledger lines."""
    paint_symbol(painter, SymbolTerm(*split_token(token)), x, bottom, spacing, colour)


def paint_symbol(
    painter: QPainter, symbol: SymbolTerm, x: float, bottom: float, spacing: float, colour: QColor
) -> None:
    """A symbol with no position is drawn near the middle of the staff."""
    step = usual_step(symbol.shape) if symbol.step is None else symbol.step
    if is_note(symbol.shape):
        for ledger in [*range(-2, step - 1, -2), *range(TOP_LINE + 2, step + 1, 2)]:
            paint_staff(painter, x - spacing, x + spacing, bottom - ledger * spacing / 2, spacing, colour, 1)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setOpacity(painter.opacity() * colour.alphaF())
    painter.translate(x, bottom - step * spacing / 2)
    painter.scale(spacing, spacing)
    if drawing := _drawing(symbol.shape, step > MIDDLE_LINE, colour.name()):
        drawing.render(painter, QRectF(-_FRAME, -_FRAME, 2 * _FRAME, 2 * _FRAME))
    else:
        _paint_initials(painter, symbol.shape, QColor(colour.rgb()))
    painter.restore()


def usual_step(shape: str) -> int:
    family = Shape.of(shape).family
    steps = {"clef.G": 2, "clef.F": 6, "barline": 0, "fermata": 9, "dot": 3, "custos": 3, "accidental": 3}
    return steps.get(shape, steps.get(family, 3 if is_note(shape) else MIDDLE_LINE))


def symbols_pixmap(symbols: Sequence[SymbolTerm], size: QSize, colour: QColor, staff: bool = True) -> QPixmap:
    """Symbols spread evenly over a staff that fills the height, sharp on any screen."""
    ratio = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    steps = [0, TOP_LINE, *(symbol.step for symbol in symbols if symbol.step is not None)]
    spacing = max(2 * size.height() // (max(steps) - min(steps) + 4), 2)
    bottom = round(size.height() / 2 + (max(steps) + min(steps)) * spacing / 4) - 0.5
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if staff:
            paint_staff(painter, 1, size.width() - 1, bottom, spacing, colour)
        for index, symbol in enumerate(symbols):
            paint_symbol(
                painter, symbol, size.width() * (index + 0.5) / len(symbols), bottom, spacing, colour
            )
    return pixmap


def token_icon(token: str, height: int = 32) -> QIcon:
    """The token on a short staff, in the palette's present text colour."""
    colour = QGuiApplication.palette().text().color()
    return QIcon(symbols_pixmap([SymbolTerm(*split_token(token))], QSize(height, height), colour))


@lru_cache(maxsize=512)
def _drawing(shape: str, stem_down: bool, colour: str) -> QSvgRenderer | None:
    if (body := outline(shape, stem_down)) is None:
        return None
    edge = _FRAME * SPACE
    frame = f'viewBox="{-edge} {-edge} {2 * edge} {2 * edge}"'
    svg = f'<svg {frame}><g fill="{colour}" color="{colour}">{body}</g></svg>'
    return QSvgRenderer(QByteArray(svg.encode()))


def _paint_initials(painter: QPainter, shape: str, colour: QColor) -> None:
    """A shape with no drawing is shown by the start of its name, in a frame. The unit is a staff space."""
    family, name, *_ = Shape.of(shape)
    font = QFont(painter.font())
    font.setPixelSize(32)
    font.setBold(True)
    letters = QPainterPath()
    letters.addText(QPointF(), font, family[:1] + name if name == "*" else (name or family)[:2])
    painter.setPen(QPen(colour, 0.1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(-1.4, -1, 2.8, 2), 0.3, 0.3)
    scale = 2.3 / max(letters.boundingRect().width(), 38)
    painter.scale(scale, scale)
    painter.fillPath(letters.translated(-letters.boundingRect().center()), colour)
