"""The page, with each voice of the chosen work in its colour. The scene is in page pixels."""

from functools import reduce

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPolygonF, qGray

from scoreseek.engine.pages import MARGIN, PageStaff, row_of
from scoreseek.engine.works import PageWork, Place
from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.manuscripts.page_view import PageView, on_page
from scoreseek.gui.manuscripts.pictures import outline_pen
from scoreseek.gui.score.score_view import CHANGED, CLASHING
from scoreseek.gui.score.workspace import ScoreWorkspace, voice_colour

_OTHER_WORK = QColor(Qt.GlobalColor.gray)
_LEGIBLE = 6.5  # screen pixels between staff lines


class Facsimile(PageView):
    def __init__(self, workspace: ScoreWorkspace) -> None:
        self._score_space = workspace
        super().__init__(workspace)
        self.setAccessibleName("Facsimile")
        for changed in (workspace.works_changed, workspace.score_changed):
            changed.connect(self.refresh)
        workspace.place_changed.connect(self._reveal)

    def fitting_scale(self, width: int, height: int) -> float:
        """By the staves, since the margins of a scan, or a page of text, may take half of its width."""
        return width / min(1.03 * self._written().width(), self.extent.width())

    def enlarge(self) -> None:
        """Zoom in on the chosen symbol, if it is too small to be read."""
        if (staff := self._workspace.staff) and self.extent.isValid():
            self.zoom_by(max(_LEGIBLE / (staff.geometry.spacing * self.zoom), 1))
            self._reveal()

    def work_at(self, point: QPointF) -> tuple[PageWork, int, Place] | None:
        """The work and the voice that are written there, and the place itself."""
        if staff := self.staff_at(point):
            column = round(staff.geometry.to_strip(point.x(), point.y())[0])
            for work in self._score_space.works:
                if (voice := work.voice_at(staff.id, column)) is not None:
                    return work, voice, staff_place(staff, column)
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        workspace, found = self._score_space, self.work_at(self.scene_point(event))
        if found is None:
            if self.staff_at(self.scene_point(event)) is None:
                super().mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton or found[0] == workspace.work:
            if found[0] != workspace.work:
                workspace.choose_work(found[0])
            workspace.go_to(found[2])

    def _written(self) -> QRectF:
        """Around the page's staves."""
        boxes = [staff.geometry.region(0, staff.geometry.width) for staff in self._workspace.staves]
        rects = [QRectF(QPointF(*box[:2]), QPointF(*box[2:])) for box in boxes]
        return reduce(QRectF.united, rects) if rects else self.extent

    def _show_staves(self) -> None:
        self.set_extent(self.extent)

    def _reveal(self) -> None:
        staff, place = self._workspace.staff, self._score_space.place
        if staff and place and place.staff == staff.id and self.extent.isValid():
            x0, y0, x1, y1 = staff.geometry.region(place.left, place.right)
            box, seen = (
                QRectF(x0, y0, x1 - x0, y1 - y0),
                self.mapToScene(self.viewport().rect()).boundingRect(),
            )
            x0, _, x1, _ = staff.geometry.region(0, staff.geometry.width)
            for left, right in (x0, x1), (self._written().left(), self._written().right()):
                if right - left < seen.width():  # as much of its surroundings as fits
                    box.setCoords(left, y0, right, y1)
            if not seen.contains(box):
                across = seen.left() <= box.left() and box.right() <= seen.right()
                self.centerOn((seen if across else box).center().x(), box.center().y())
        self.refresh()

    def _draw_staff(self, painter: QPainter, staff: PageStaff) -> None:
        workspace, score = self._score_space, self._score_space.score
        for work, voice, span, opens in workspace.spans_on(staff.id):
            colour = voice_colour(voice) if work == workspace.work else _OTHER_WORK
            left, right = max(span.left, MARGIN / 2), min(span.right, staff.geometry.width - MARGIN / 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.translucent(colour, 0.16))
            painter.drawPolygon(_band(staff, left, right, 1, 12))
            if opens:
                painter.setBrush(colour)
                painter.drawPolygon(_band(staff, left - 3, left, 3))
                if work == workspace.work:
                    self._draw_name(
                        painter, _band(staff, left - 3, left, 3).at(0), work.voice_names[voice], colour
                    )
        marked = [(it.place, CHANGED) for it in score.changes] if score else []
        marked += [(it.place, CLASHING) for it in score.clashes] if score else []
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for place, colour in marked:
            if place.staff == staff.id:
                painter.setPen(outline_pen(painter, colour))
                painter.drawPolygon(_band(staff, place.left, place.right, 2))
        if (chosen := workspace.place) and chosen.staff == staff.id:
            painter.setPen(outline_pen(painter, theme.BLUE, 2))
            painter.drawPolygon(_band(staff, chosen.left - 1, chosen.right + 1, 4))

    def _draw_name(self, painter: QPainter, corner: QPointF, name: str, colour: QColor) -> None:
        painter.save()
        painter.translate(corner)
        painter.scale(1 / self.zoom, 1 / self.zoom)
        painter.setFont(Ink.font(10, bold=True))
        tag = QRectF(0, -12, painter.fontMetrics().horizontalAdvance(name) + 8, 13)
        painter.fillRect(tag, colour)
        painter.setPen(Qt.GlobalColor.white if qGray(colour.rgb()) < 128 else Qt.GlobalColor.black)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)
        painter.restore()


def staff_place(staff: PageStaff, column: int) -> Place:
    """That of the symbol nearest to a column."""
    slot = min(staff.reading.symbols, key=lambda slot: abs(slot.centre - column), default=None)
    return Place(staff.id, slot.left, slot.right) if slot else Place(staff.id, column, column)


def _band(staff: PageStaff, left: float, right: float, reach: int, corners: int = 2) -> QPolygonF:
    """`reach` steps beyond the staff's outer lines."""
    top, bottom = row_of(2 * (staff.geometry.lines - 1) + reach), row_of(-reach)
    return on_page(staff.geometry, QRectF(left, top, right - left, bottom - top), corners)
