"""Painting a straightened staff and its reading, in the strip's own columns and rows."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPalette

from scoreseek.engine.pages import STRIP_HEIGHT, PageStaff, Reading, Slot
from scoreseek.engine.pages.pages import Pages
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.manuscripts.pictures import to_qimage
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.glyphs import paint_staff, paint_token
from scoreseek.notation.details import parted

READING_ROWS = 60
_MIDDLE_LINE, _SPACINGS = 28, (3.5, 6.5)
_ZOOM = 3
_REACH = 16  # columns from a symbol's centre that its drawing may fill


def strip_image(pages: Pages, staff: PageStaff) -> QImage:
    """A null image if the page cannot be loaded. Call it off the window's thread."""
    try:
        return to_qimage(staff.geometry.strip(pages.image(staff.page), _ZOOM))
    except InputError:
        return QImage()


def paint_strip(painter: QPainter, image: QImage | None, palette: QPalette, left: float = 0) -> None:
    """None is an image that is still to come."""
    if image is None:
        return
    if image.isNull():
        painter.save()
        painter.translate(left + _REACH, STRIP_HEIGHT / 2)
        painter.scale(1 / painter.transform().m11(), 1 / painter.transform().m22())
        painter.setPen(palette.placeholderText().color())
        painter.drawText(0, 0, "No image")
        painter.restore()
    else:
        painter.drawImage(QRectF(0, 0, image.width() / _ZOOM, STRIP_HEIGHT), image)


def paint_reading(painter: QPainter, staff: PageStaff, left: float, right: float, ink: QColor) -> None:
    """The notation between two columns, `READING_ROWS` high, with the doubts tinted."""
    spacing = _spacing_for(staff.recognised)  # so that it stays the same during corrections
    bottom = _MIDDLE_LINE + 2 * spacing
    paint_staff(painter, 0, staff.geometry.width, bottom, spacing, ink, staff.geometry.lines)
    doubts = QPainterPath()  # one shape, so that overlapping doubts are no darker
    doubts.setFillRule(Qt.FillRule.WindingFill)
    for slot in staff.reading.slots:
        if left - _REACH < slot.centre < right + _REACH:
            if slot.is_doubtful:
                doubts.addRect(QRectF(slot.left, 0, slot.right - slot.left, READING_ROWS - 2))
            if slot.best:
                _paint_slot(painter, slot, bottom, spacing, ink)
    painter.fillPath(doubts, theme.translucent(theme.ORANGE, 0.25))


def _paint_slot(painter: QPainter, slot: Slot, bottom: float, spacing: float, ink: QColor) -> None:
    """With the details that we have a drawing of."""
    token, details = parted(slot.drawn)
    colour = theme.VERMILION if "red" in details else ink
    paint_token(painter, slot.drawn if "dotted" in details else token, slot.centre, bottom, spacing, colour)


def _spacing_for(reading: Reading) -> float:
    """Small enough that the notation of a crowded staff does not run together."""
    gaps = np.diff([slot.centre for slot in reading.symbols])
    return float(np.clip(np.percentile(gaps, 30) * 0.85 if len(gaps) else np.inf, *_SPACINGS))


def absence(workspace: Workspace) -> str:
    """Why no staff is on show."""
    if not (workspace.page and (workspace.levels or workspace.trouble)):
        return ""
    if workspace.staves:
        return "Click a staff to see how it was read."
    if workspace.page.width is None:
        return "This page has not been read yet."
    return "No staff was found on this page. To draw one, choose Edit staves under Search, and drag over it."
