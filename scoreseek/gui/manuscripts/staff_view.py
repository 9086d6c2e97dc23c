"""One straightened staff: its image under the posteriors, and its reading. The scene is in strip pixels."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPalette

from scoreseek.engine.pages import STRIP_HEIGHT, PageStaff, Staff
from scoreseek.engine.pages.pages import Pages
from scoreseek.gui import theme
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.manuscripts.pictures import MARK, mark_box, outline_pen
from scoreseek.gui.manuscripts.posteriors import Overlay
from scoreseek.gui.manuscripts.strips import READING_ROWS, absence, paint_reading, paint_strip, strip_image
from scoreseek.gui.manuscripts.workspace import Passage, Workspace

LANE_TOP, LANE_HEIGHT = STRIP_HEIGHT + 2, 16
READING_TOP = LANE_TOP + LANE_HEIGHT
HEIGHT = READING_TOP + READING_ROWS


@dataclass(frozen=True)
class Drawing:
    image: QImage
    overlay: Overlay | None  # None without an image

    @classmethod
    def of(cls, pages: Pages, staff: PageStaff) -> "Drawing":
        image = strip_image(pages, staff)
        return cls(image, None if image.isNull() else Overlay.of(pages.lattice(staff).posteriorgram()))

    def paint(self, painter: QPainter, palette: QPalette) -> None:
        paint_strip(painter, self.image, palette)
        if overlay := self.overlay:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)  # frames have sharp edges
            painter.drawImage(QRectF(0, 0, overlay.columns, STRIP_HEIGHT), overlay.shading)
            painter.drawImage(QRectF(0, LANE_TOP, overlay.columns, LANE_HEIGHT), overlay.lane)
            painter.restore()


class StaffView(Canvas):
    hovered = Signal(list, float)  # the competing (token, probability) pairs at a column

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Staff")
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.drawing: Drawing | None = None
        self._workspace = workspace
        self._drawn: tuple[int, Staff, str, str] | None = None
        self._anchor = self._reach = 0  # the symbols at the ends of a passage selected by keys
        self._press: float | None = None
        self.show_staff = WhenShown(self, self._show_staff).expire  # reading a staff again takes time
        workspace.staves_changed.connect(self.show_staff)
        workspace.page_changed.connect(self.show_staff)
        workspace.marks_changed.connect(self.refresh)
        workspace.threshold_changed.connect(self.refresh)
        workspace.pointer_changed.connect(self.refresh)
        workspace.revealed.connect(self._reveal)

    def fitting_scale(self, width: int, height: int) -> float:
        return height / HEIGHT

    def _show_staff(self) -> None:
        workspace = self._workspace
        staff = workspace.staff if workspace.levels or workspace.trouble else None
        wanted = (staff.id, staff.geometry, workspace.model, workspace.trouble) if staff else None
        if wanted != self._drawn or staff is None:
            self._drawn = wanted
            self.hint = "Reading the staff…" if staff else absence(workspace)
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
        staff, passage = self._workspace.staff, self._workspace.passage
        if not (self.drawing and staff and self._drawn and self._drawn[0] == staff.id):
            return
        painter.fillRect(
            QRectF(0, LANE_TOP, self.extent.width(), LANE_HEIGHT), self.palette().alternateBase()
        )
        self.drawing.paint(painter, self.palette())
        painter.translate(0, READING_TOP)
        paint_reading(painter, staff, exposed.left(), exposed.right(), self.palette().text().color())
        painter.translate(0, -READING_TOP)
        if passage and passage.staff == staff.id:
            selected = QRectF(passage.left, 0, passage.right - passage.left, HEIGHT)
            painter.fillRect(selected, theme.translucent(theme.BLUE, 0.18))
        painter.setBrush(Qt.BrushStyle.NoBrush)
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
        overlay = self.drawing and self.drawing.overlay
        choices = overlay.competitors(column) if overlay and column is not None else []
        self.hovered.emit(choices, column or 0)

    def _show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.set_extent(QRectF(0, 0, self._drawn[1].width, HEIGHT) if drawing and self._drawn else QRectF())
        self._reveal()

    def _reveal(self) -> None:
        staff, span = self._workspace.staff, self._workspace.passage
        if staff and (places := [span] if span else self._workspace.marks_on(staff.id)):
            self.show_columns(min(place.left for place in places), max(place.right for place in places))
