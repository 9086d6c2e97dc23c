"""Pages and passages as Qt images. These can be made on any thread."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from scoreseek.engine.pages import SPACING, STRIP_HEIGHT, Image, Mark, row_of
from scoreseek.engine.pages.pages import Pages
from scoreseek.gui import theme
from scoreseek.notation.tokens import Shape, split_token

MARK = theme.VERMILION
_SMALLEST_LEVEL = 500  # pixels
_SNIPPET_ZOOM = 2
_FAR = 200  # columns between marks, which are then cut out separately
_TRIM = 6  # rows left off the top and the bottom of a snippet
SNIPPET_ROWS = STRIP_HEIGHT - 2 * _TRIM


def to_qimage(pixels: Image) -> QImage:
    """From grey, RGB or RGBA."""
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    height, width, channels = pixels.shape
    if channels == 4:
        image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
        return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    # Qt's own conversion would hold the interpreter's lock, and with it the window, for all of a large scan.
    image = QImage(width, height, QImage.Format.Format_RGB32)
    inside = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA if channels == 3 else cv2.COLOR_GRAY2BGRA, dst=inside)
    return image


def pyramid(page: Image) -> list[QImage]:
    levels = [to_qimage(page)]
    while max(page.shape[:2]) > _SMALLEST_LEVEL and min(page.shape[:2]) > 1:
        page = cv2.resize(page, (page.shape[1] // 2, page.shape[0] // 2), interpolation=cv2.INTER_AREA)
        levels.append(to_qimage(page))
    return levels


def mark_box(mark: Mark) -> QRectF:
    """In the strip: tall enough for the symbol's stem, whichever way it points."""
    shape, step = split_token(mark.token)
    middle = row_of(4 if shape == "barline" else step)
    reach = SPACING * (2.2 if Shape.of(shape).family in ("clef", "barline", "metersign") else 1.2)
    return QRectF(mark.left, middle - reach, mark.right - mark.left, 2 * reach)


def outline_pen(painter: QPainter, colour: QColor, width: float = 1.5) -> QPen:
    """As heavy at any zoom, and on a fine screen or figure as on a coarse one."""
    pen = QPen(colour, width * painter.paintEngine().paintDevice().devicePixelRatioF())
    pen.setCosmetic(True)
    return pen


@dataclass(frozen=True)
class Snippet:
    """A piece of a straightened staff, with the boxes of its matched symbols, in the piece's own columns."""

    image: QImage
    boxes: tuple[QRectF, ...]

    @property
    def columns(self) -> float:
        return self.image.width() / _SNIPPET_ZOOM


def snippets(pages: Pages, staff: int, marks: Sequence[Mark], least: int) -> list[Snippet]:
    """One for each cluster of marks, together at least `least` columns wide."""
    clusters: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: (mark.staff != staff, mark.staff, mark.left)):
        if clusters and clusters[-1][-1].staff == mark.staff and mark.left - clusters[-1][-1].right < _FAR:
            clusters[-1].append(mark)
        else:
            clusters.append([mark])
    if not clusters:
        return [_snippet(pages, staff, [], least)]
    return [_snippet(pages, cluster[0].staff, cluster, least // len(clusters)) for cluster in clusters]


def paint_snippets(painter: QPainter, pieces: Sequence[Snippet], area: QRectF) -> None:
    """Side by side, as large as fits."""
    columns = sum(piece.columns + SPACING for piece in pieces) - SPACING
    scale = min(area.width() / columns, area.height() / SNIPPET_ROWS)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(area.left(), area.center().y() - scale * SNIPPET_ROWS / 2)
    painter.scale(scale, scale)
    painter.setPen(outline_pen(painter, MARK))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for piece in pieces:
        painter.drawImage(QRectF(0, 0, piece.columns, SNIPPET_ROWS), piece.image)
        for box in piece.boxes:
            painter.drawRoundedRect(box, 2, 2)
        painter.translate(piece.columns + SPACING, 0)
    painter.restore()


def _snippet(pages: Pages, id: int, marks: Sequence[Mark], least: int) -> Snippet:
    staff = pages.staff(id)
    width = staff.geometry.width
    left, right = min((m.left for m in marks), default=0), max((m.right for m in marks), default=0)
    span = min(max(right - left + 2 * SPACING, least), width)
    left = min(max((left + right - span) // 2, 0), width - span)
    strip = staff.geometry.strip(pages.image(staff.page), _SNIPPET_ZOOM)
    rows = slice(_TRIM * _SNIPPET_ZOOM, -_TRIM * _SNIPPET_ZOOM)
    image = to_qimage(strip[rows, left * _SNIPPET_ZOOM : (left + span) * _SNIPPET_ZOOM])
    return Snippet(image, tuple(mark_box(mark).translated(-left, -_TRIM) for mark in marks))
