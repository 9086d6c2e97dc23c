"""One straightened staff: its image under the posteriors, and its reading. The scene is in strip pixels."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath

from scoreseek.engine.pages import STRIP_HEIGHT, PageStaff, Reading, Staff
from scoreseek.engine.pages.pages import Pages
from scoreseek.gui import theme
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.manuscripts.pictures import MARK, mark_box, outline_pen, to_qimage
from scoreseek.gui.manuscripts.posteriors import Overlay
from scoreseek.gui.manuscripts.workspace import Passage, Workspace
from scoreseek.gui.query.glyphs import paint_staff, paint_token
from scoreseek.notation.tokens import GAP

LANE_TOP, LANE_HEIGHT = STRIP_HEIGHT + 2, 16
READING_TOP, HEIGHT = LANE_TOP + LANE_HEIGHT, 158
_READING_MIDDLE_LINE, _READING_SPACINGS = 126, (3.5, 6.5)
_IMAGE_ZOOM = 3


@dataclass(frozen=True)
class Drawing:
    image: QImage
    overlay: Overlay

    @classmethod
    def of(cls, pages: Pages, staff: PageStaff, model: str | None = None) -> "Drawing":
        image = to_qimage(staff.geometry.strip(pages.image(staff.page), _IMAGE_ZOOM))
        return cls(image, Overlay.of(pages.lattice(staff, model).posteriorgram()))

    def paint(self, painter: QPainter, *, shaded: bool = True) -> None:
        painter.drawImage(QRectF(0, 0, self.image.width() / _IMAGE_ZOOM, STRIP_HEIGHT), self.image)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)  # frames have sharp edges
        if shaded:
            painter.drawImage(QRectF(0, 0, self.overlay.columns, STRIP_HEIGHT), self.overlay.shading)
        painter.drawImage(QRectF(0, LANE_TOP, self.overlay.columns, LANE_HEIGHT), self.overlay.lane)
        painter.restore()


class StaffView(Canvas):
    hovered = Signal(list, float)  # the competing (token, probability) pairs at a column
    clicked = Signal(float)  # a column

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Staff")
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.drawing: Drawing | None = None
        self._workspace = workspace
        self._drawn: tuple[int, Staff, str] | None = None
        self._anchor = self._reach = 0  # the symbols at the ends of a passage selected by keys
        self._press: float | None = None
        workspace.staves_changed.connect(self.show_staff)
        workspace.page_changed.connect(self.show_staff)
        workspace.marks_changed.connect(self.refresh)
        workspace.threshold_changed.connect(self.refresh)
        workspace.pointer_changed.connect(self.refresh)
        workspace.revealed.connect(self._reveal)
        self.show_staff()

    def fitting_scale(self, width: int, height: int) -> float:
        return height / HEIGHT

    def show_staff(self) -> None:
        workspace = self._workspace
        staff = workspace.staff if workspace.levels else None
        wanted = (staff.id, staff.geometry, workspace.model) if staff else None
        if wanted != self._drawn or staff is None:
            self._drawn = wanted
            self.hint = "Reading the staff…" if staff else _absence(workspace)
            self._show_drawing(None)
            workspace.jobs.cancel("staff")
            if staff:
                pages = workspace.project.pages
                workspace.jobs.submit("staff", lambda progress: Drawing.of(pages, staff), self._show_drawing)
        self.refresh()

    def show_columns(self, left: float, right: float) -> None:
        visible = self.mapToScene(self.viewport().rect()).boundingRect()
        if left < visible.left() + 12 or right > visible.right() - 12:
            self.centerOn(min((left + right) / 2, left + visible.width() / 2 - 16), visible.center().y())

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        staff, passage, caret = self._workspace.staff, self._workspace.passage, self._workspace.caret
        if not (self.drawing and staff):
            return
        painter.fillRect(
            QRectF(0, LANE_TOP, self.extent.width(), LANE_HEIGHT), self.palette().alternateBase()
        )
        self.drawing.paint(painter, shaded=caret is None)
        self._draw_reading(painter, staff, exposed)
        if passage and passage.staff == staff.id:
            selected = QRectF(passage.left, 0, passage.right - passage.left, HEIGHT)
            painter.fillRect(selected, theme.translucent(theme.BLUE, 0.18))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if caret:
            painter.setPen(outline_pen(painter, self.palette().highlight().color(), 2))
            painter.drawRoundedRect(QRectF(caret.left, 1, caret.right - caret.left, HEIGHT - 2), 2, 2)
        else:
            painter.setPen(outline_pen(painter, MARK))
            for mark in self._workspace.marks_on(staff.id):
                painter.drawRoundedRect(mark_box(mark), 2, 2)
        if (pointer := self._workspace.pointer) is not None:
            painter.setPen(outline_pen(painter, self.palette().placeholderText().color(), 1))
            painter.drawLine(QLineF(pointer, 0, pointer, READING_TOP))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._workspace.staff:
            self._press = self.scene_point(event).x()
            self._workspace.choose(self._workspace.staff.id)
            self.clicked.emit(self._press)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        column, staff = self.scene_point(event).x(), self._workspace.staff
        if self._press is not None and staff and abs(column - self._press) > 3:
            self._workspace.choose(staff.id, Passage(staff.id, *sorted([self._press, column])))
        self._point_at(column)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._press = None

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        staff = self._workspace.staff
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if staff and step:
            self._select_by_key(staff, step, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif staff and event.key() == Qt.Key.Key_Escape:
            self._workspace.choose(staff.id)
            self._point_at(None)
        else:
            super().keyPressEvent(event)

    def _select_by_key(self, staff: PageStaff, step: int, extend: bool) -> None:
        symbols, begun = staff.reading.symbols, self._workspace.passage
        if not symbols:
            return
        self._reach = min(max(self._reach + step, 0), len(symbols) - 1) if begun else 0
        self._anchor = min(self._anchor, len(symbols) - 1) if begun and extend else self._reach
        first, last = (symbols[index] for index in sorted([self._anchor, self._reach]))
        self._workspace.choose(staff.id, Passage(staff.id, first.left, last.right))
        reached = symbols[self._reach]
        self.show_columns(reached.left, reached.right)
        self._point_at(reached.centre)

    def _point_at(self, column: float | None) -> None:
        self._workspace.point_at(column)
        choices = self.drawing.overlay.competitors(column) if self.drawing and column is not None else []
        self.hovered.emit(choices, column or 0)

    def _show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.set_extent(QRectF(0, 0, self._drawn[1].width, HEIGHT) if drawing and self._drawn else QRectF())
        self._reveal()

    def _reveal(self) -> None:
        staff, span = self._workspace.staff, self._workspace.caret or self._workspace.passage
        if staff and (places := [span] if span else self._workspace.marks_on(staff.id)):
            self.show_columns(min(place.left for place in places), max(place.right for place in places))

    def _draw_reading(self, painter: QPainter, staff: PageStaff, exposed: QRectF) -> None:
        ink, lines = self.palette().text().color(), staff.geometry.lines
        spacing = _spacing_for(staff.recognised)  # so that it stays the same during corrections
        bottom = _READING_MIDDLE_LINE + 2 * spacing
        paint_staff(painter, 0, self.extent.width(), bottom, spacing, ink, lines)
        doubts = QPainterPath()  # one shape, so that overlapping doubts are no darker
        doubts.setFillRule(Qt.FillRule.WindingFill)
        for slot in staff.reading.slots:
            if slot.is_doubtful:
                doubts.addRect(
                    QRectF(slot.left, READING_TOP + 3, slot.right - slot.left, HEIGHT - READING_TOP - 5)
                )
            if slot.best != GAP and exposed.left() - 16 < slot.centre < exposed.right() + 16:
                paint_token(painter, slot.best, slot.centre, bottom, spacing, ink)
        painter.fillPath(doubts, theme.translucent(theme.ORANGE, 0.25))


def _spacing_for(reading: Reading) -> float:
    """Small enough that the notation of a crowded staff does not run together."""
    gaps = np.diff([slot.centre for slot in reading.symbols])
    return float(np.clip(np.percentile(gaps, 30) * 0.85 if len(gaps) else np.inf, *_READING_SPACINGS))


def _absence(workspace: Workspace) -> str:
    """Why no staff is on show."""
    if not (workspace.page and workspace.levels):
        return ""
    if workspace.staves:
        return "Click a staff to see how it was read."
    if workspace.page.width is None:
        return "This page has not been read yet."
    return "No staff was found on this page. If it has any, choose Edit staves and drag over them."
