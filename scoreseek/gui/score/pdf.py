"""A score on A4 paper."""

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QPageLayout, QPageSize, QPainter, QPdfWriter

from scoreseek.engine.works.engraving import Engraving
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.score.sheet import lay_out

_WIDTH = 870  # of the sheet, which makes a staff 5.4 mm high, and fits three systems of five voices
_MARGIN = 15  # millimetres
_HEADING, _FOOTER = 70, 20
_INK = Ink(*map(QColor, ("white", "black", "black")))


def pdf_of(engraving: Engraving) -> bytes:
    """It can be made on any thread. A system of very many voices is made small enough for the page."""
    work, file = engraving.score.work, QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setTitle(work.name)
    writer.setCreator("scoreseek")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN] * 4), QPageLayout.Unit.Millimeter)
    tallest = lay_out(engraving, _WIDTH, _INK.text)[0].rect.height() + _HEADING + _FOOTER
    scale = min(writer.width() / _WIDTH, writer.height() / tallest)
    page = QRectF(0, 0, writer.width() / scale, writer.height() / scale)
    with QPainter(writer) as painter:
        painter.scale(scale, scale)
        painter.setFont(_INK.font(20))
        if painter.fontMetrics().horizontalAdvance(work.name) > page.width():
            painter.setFont(_INK.font(12))  # two lines then fit above the composer
        painter.drawText(page, Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, work.name)
        painter.setFont(_INK.font(12))
        painter.drawText(page.adjusted(0, _HEADING / 2, 0, 0), Qt.AlignmentFlag.AlignRight, work.composer)
        top, number = 0.0, 1  # of the page, on the endless sheet
        for system in lay_out(engraving, page.width(), _INK.text, _HEADING):
            if system.bars.start and system.rect.bottom() - top > page.height() - _FOOTER:
                writer.newPage()
                top, number = system.rect.top(), number + 1
                painter.setFont(_INK.font(11))
                painter.drawText(
                    page, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, str(number)
                )
            painter.save()
            painter.translate(0, -top)
            system.paint(painter, _INK)
            painter.restore()
    return bytes(file.data().data())
