"""The page, with its staves, hits and notes drawn over it. The scene is in page pixels."""

from math import inf, log2

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QTransform

from scoreseek.engine.pages import MARGIN, SPACING, STRIP_HEIGHT, PageStaff, Staff, row_of
from scoreseek.engine.pages.notes import Note
from scoreseek.gui import theme
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.manuscripts.gestures import Gesture, begin_gesture, gripped_end
from scoreseek.gui.manuscripts.page_notice import PageNotice
from scoreseek.gui.manuscripts.pictures import MARK, mark_box, outline_pen
from scoreseek.gui.manuscripts.strips import READING_ROWS, paint_reading
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.notation.tokens import GAP, split_token

_FAINT = 0.05  # alternatives less probable than this are not drawn on the page
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class PageView(Canvas):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Page")
        self.shaping = False  # whether dragging draws and moves staves
        self.showing_symbols = False
        self.whole = False  # whether the page is fitted by its height as well as its width
        self._notes: list[Note] = []
        self._workspace = workspace
        self._gesture: Gesture | None = None
        self._symbols: dict[int, list[tuple[QPolygonF, QColor]]] = {}
        self.notice = PageNotice(workspace, self)
        workspace.page_changed.connect(self._show_page)
        workspace.staves_changed.connect(self._show_staves)
        workspace.marks_changed.connect(self.refresh)
        workspace.threshold_changed.connect(self.refresh)
        workspace.pointer_changed.connect(self.refresh)
        workspace.revealed.connect(self._reveal)
        self._show_page()

    def fitting_scale(self, width: int, height: int) -> float:
        return min(width / self.extent.width(), height / self.extent.height() if self.whole else inf)

    def staff_at(self, point: QPointF) -> PageStaff | None:
        distances = [staff.geometry.distance(point.x(), point.y()) for staff in self._workspace.staves]
        return self._workspace.staves[np.argmin(distances)] if min(distances, default=np.inf) < 3 else None

    def show_notes(self, notes: list[Note]) -> None:
        self._notes = notes
        self.refresh()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        if self._workspace.levels:
            self._draw_image(painter, exposed)
        else:
            self._draw_readings(painter, exposed)
        for staff in self._workspace.staves:
            self._draw_staff(painter, staff)
        painter.setPen(outline_pen(painter, theme.PURPLE, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for note in self._notes:
            if note.box and self._workspace.page and note.page == self._workspace.page.id:
                painter.drawRect(QRectF(QPointF(*note.box[:2]), QPointF(*note.box[2:])))
        if self._gesture and self._gesture.outline:
            self._draw_lines(painter, self._gesture.outline, theme.ORANGE)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.notice.move(self.viewport().pos())
            self.notice.fit(self.viewport().width())
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.scene_point(event)
        staff, passage = self.staff_at(point), self._workspace.passage
        if event.button() == Qt.MouseButton.RightButton:
            if staff and not (passage and passage.staff == staff.id):
                self._workspace.choose(staff.id)
        elif self.extent.isValid():
            panning = event.button() != Qt.MouseButton.LeftButton
            self._gesture = begin_gesture(self, self._workspace, point, staff, self.shaping, panning)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self._gesture.move(self.scene_point(event))
            self.refresh()
            return
        point, shapes = self.scene_point(event), Qt.CursorShape
        staff = self.staff_at(point)
        if not self.shaping:
            self.viewport().setCursor(shapes.IBeamCursor if staff else shapes.OpenHandCursor)
        elif staff and gripped_end(staff, point, self.zoom) is not None:
            self.viewport().setCursor(shapes.SizeHorCursor)
        else:
            self.viewport().setCursor(shapes.SizeAllCursor if staff else shapes.CrossCursor)
        on_chosen = staff is not None and staff is self._workspace.staff
        self._workspace.point_at(
            staff.geometry.to_strip(point.x(), point.y())[0] if staff and on_chosen else None
        )

    def leaveEvent(self, event: QEvent) -> None:
        self._workspace.point_at(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.finish()
            self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        workspace = self._workspace
        across, down = _ARROWS.get(Qt.Key(event.key()), (0, 0))
        shifting = self.shaping and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if (across or down) and shifting and (staff := workspace.staff):
            dx, dy = (way * staff.geometry.spacing / 2 for way in (across, down))
            editor = workspace.project.staves
            workspace.edit_staff(lambda staff: editor.change(staff.id, staff.geometry.shifted(dx, dy)))
        elif down and workspace.staves:
            number = workspace.staff.number + down if workspace.staff else 1
            workspace.choose(workspace.staves[min(max(number, 1), len(workspace.staves)) - 1].id)
            self._reveal()
        else:
            super().keyPressEvent(event)

    def _show_page(self) -> None:
        workspace = self._workspace
        page = workspace.page
        self.hint = "" if workspace.trouble else "Loading the page…"
        if page is None:
            self.hint = "Drop page images, a folder or a PDF here, or choose Add."
        stand_in = QRectF(0, 0, page.width or 0, page.height or 0) if page and workspace.trouble else QRectF()
        self.set_extent(QRectF(workspace.levels[0].rect()) if workspace.levels else stand_in)
        self._reveal()

    def _show_staves(self) -> None:
        self._symbols.clear()
        self.refresh()

    def _reveal(self) -> None:
        staff = self._workspace.staff
        if staff and self.extent.isValid():
            marks = self._workspace.marks_on(staff.id)
            columns = (marks[0].left, marks[-1].right) if marks else (0, staff.geometry.width)
            x0, y0, x1, y1 = staff.geometry.region(*columns)
            place = QRectF(x0, y0, x1 - x0, y1 - y0)
            if not self.mapToScene(self.viewport().rect()).boundingRect().contains(place):
                self.centerOn(place.center())

    def _draw_image(self, painter: QPainter, exposed: QRectF) -> None:
        levels, magnified = self._workspace.levels, painter.deviceTransform().m11()
        image = levels[min(max(int(log2(1 / magnified)), 0), len(levels) - 1)]
        x, y = image.width() / self.extent.width(), image.height() / self.extent.height()
        source = QRectF(exposed.x() * x, exposed.y() * y, exposed.width() * x, exposed.height() * y)
        painter.drawImage(exposed, image, source)

    def _draw_readings(self, painter: QPainter, exposed: QRectF) -> None:
        """In place of an image that cannot be loaded. Each staff is drawn straight, from end to end."""
        painter.fillRect(self.extent, self.palette().alternateBase())
        for staff in self._workspace.staves:
            strip = QRectF(0, 0, staff.geometry.width, STRIP_HEIGHT)
            corners, ink = on_page(staff.geometry, strip), self.palette().text().color()
            if not corners.boundingRect().intersects(exposed):
                continue
            origin, end, _, foot = corners.toList()
            across, down = (end - origin) / strip.width(), (foot - origin) / STRIP_HEIGHT
            painter.save()
            painter.setTransform(
                QTransform(across.x(), across.y(), down.x(), down.y(), origin.x(), origin.y()), True
            )
            painter.translate(0, row_of(4) - READING_ROWS / 2)
            paint_reading(painter, staff, 0, strip.width(), ink)
            painter.restore()

    def _draw_staff(self, painter: QPainter, staff: PageStaff) -> None:
        workspace, geometry = self._workspace, staff.geometry
        chosen = staff is workspace.staff
        top, bottom = row_of(2 * geometry.lines), row_of(-2)
        frame = QRectF(MARGIN / 2, top, geometry.width - MARGIN, bottom - top)
        if self.shaping:
            self._draw_lines(
                painter, geometry, theme.BLUE if geometry.written else QColor(Qt.GlobalColor.gray)
            )
            self._draw_badge(painter, geometry, str(staff.number), theme.BLUE)
        elif staff.corrected and staff.confirmed:
            self._draw_badge(painter, geometry, "✓", theme.RIGHT)
        if self.showing_symbols:
            painter.setPen(Qt.PenStyle.NoPen)
            for shape, colour in self._symbols_of(staff):
                painter.setBrush(colour)
                painter.drawPolygon(shape)
        if chosen or workspace.is_hit(staff.id):
            painter.setPen(outline_pen(painter, theme.BLUE, 2) if chosen else Qt.PenStyle.NoPen)
            painter.setBrush(theme.translucent(theme.ORANGE, 0.16 * workspace.is_hit(staff.id)))
            painter.drawPolygon(on_page(geometry, frame, 12))
        if (passage := workspace.passage) and passage.staff == staff.id:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.translucent(theme.BLUE, 0.25))
            selected = QRectF(passage.left, top, passage.right - passage.left, bottom - top)
            painter.drawPolygon(on_page(geometry, selected, 12))
        painter.setPen(outline_pen(painter, MARK))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for mark in workspace.marks_on(staff.id):
            painter.drawPolygon(on_page(geometry, mark_box(mark)))
        if chosen and (caret := workspace.caret):
            painter.setPen(outline_pen(painter, theme.BLUE))
            painter.drawPolygon(
                on_page(geometry, QRectF(caret.left, top, caret.right - caret.left, bottom - top))
            )
        if chosen and workspace.pointer is not None:
            painter.setPen(outline_pen(painter, theme.BLUE))
            painter.drawPolyline(_points(*geometry.to_page([workspace.pointer] * 2, [top, bottom])))

    def _draw_lines(self, painter: QPainter, staff: Staff, colour: QColor) -> None:
        painter.setPen(outline_pen(painter, colour, 1))
        columns = np.linspace(MARGIN, staff.width - MARGIN, 24)
        for line in range(staff.lines):
            painter.drawPolyline(_points(*staff.to_page(columns, row_of(2 * line))))
        painter.setPen(outline_pen(painter, colour, 2))
        painter.setBrush(Qt.GlobalColor.white)
        for x, y, _ in (staff.path[0], staff.path[-1]):
            painter.drawRect(QRectF(x, y, 0, 0).adjusted(*np.array([-4, -4, 4, 4]) * self._sign_scale(staff)))

    def _draw_badge(self, painter: QPainter, staff: Staff, text: str, colour: QColor) -> None:
        painter.save()
        painter.translate(*map(float, staff.to_page(MARGIN / 2, row_of(6))))
        painter.scale(self._sign_scale(staff), self._sign_scale(staff))
        painter.translate(-12, 0)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(QPointF(), 9, 9)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(QRectF(-12, -12, 24, 24), Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _sign_scale(self, staff: Staff) -> float:
        """Handles and badges keep their size on the screen, until they would hide a small staff."""
        return min(1 / self.zoom, 0.3 * staff.path[0][2])

    def _symbols_of(self, staff: PageStaff) -> list[tuple[QPolygonF, QColor]]:
        if staff.id not in self._symbols:
            self._symbols[staff.id] = [
                (
                    on_page(staff.geometry, symbol_band(token, slot.left, slot.right)),
                    theme.translucent(theme.BLUE if token == slot.best else theme.ORANGE, 0.5 * probability),
                )
                for slot in staff.recognised.slots
                for token, probability in slot.choices
                if token != GAP and probability > _FAINT
            ]
        return self._symbols[staff.id]


def symbol_band(token: str, left: float, right: float) -> QRectF:
    """Where a symbol's posterior is shaded in the strip: at the height of its line or space."""
    shape, step = split_token(token)
    middle, height = (row_of(4), 4 * SPACING) if shape == "barline" else (row_of(step), 1.25 * SPACING)
    return QRectF(left, middle - height / 2, right - left, height)


def on_page(staff: Staff, rect: QRectF, corners: int = 2) -> QPolygonF:
    """A rectangle of the strip, bent as the staff is, with that many corners along each long side."""
    columns = np.linspace(rect.left(), rect.right(), corners)
    return _points(
        *staff.to_page([*columns, *columns[::-1]], np.repeat([rect.top(), rect.bottom()], corners))
    )


def _points(xs: np.ndarray, ys: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)])
