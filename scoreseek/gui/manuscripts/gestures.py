"""What a drag on the page does: pan, select a passage, or draw, move or stretch a staff."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF

from scoreseek.engine.pages import PageStaff, Staff
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.manuscripts.workspace import Passage, Workspace

_SLIP = 4  # screen pixels that a click may move without becoming a drag
_GRIP = 10  # screen pixels around a staff's end


@dataclass
class Gesture:
    """Pans the view. Points are in page pixels."""

    view: Canvas
    workspace: Workspace
    start: QPointF
    outline: Staff | None = None  # the staff as it would be, were the drag to end here

    def move(self, point: QPointF) -> None:
        self.view.pan((point - self.start) * self.view.zoom)

    def finish(self) -> None:
        pass

    def is_drag(self, point: QPointF) -> bool:
        return QLineF(self.start, point).length() * self.view.zoom > _SLIP


@dataclass(kw_only=True)
class _Select(Gesture):
    staff: PageStaff

    def move(self, point: QPointF) -> None:
        if self.is_drag(point):
            left, right = sorted(self.staff.geometry.to_strip(p.x(), p.y())[0] for p in (self.start, point))
            self.workspace.choose(self.staff.id, Passage(self.staff.id, left, right))


@dataclass(kw_only=True)
class _Move(Gesture):
    staff: PageStaff
    end: int | None  # the end that was gripped, if any

    def move(self, point: QPointF) -> None:
        if self.end is not None:
            self.outline = self.staff.geometry.with_end_at(self.end, point.x(), point.y())
        elif self.outline or self.is_drag(point):
            shift = point - self.start
            self.outline = self.staff.geometry.shifted(shift.x(), shift.y())

    def finish(self) -> None:
        if outline := self.outline:
            self.workspace.edit(lambda: self.workspace.project.staves.change(self.staff.id, outline))


class _Draw(Gesture):
    def move(self, point: QPointF) -> None:
        box = QRectF(self.start, point).normalized()
        path = tuple((x, box.bottom(), box.height() / 4) for x in (box.left(), box.right()))
        plausible = box.width() > box.height() > max(_SLIP / self.view.zoom, 12)
        self.outline = Staff(path) if plausible else None

    def finish(self) -> None:
        if (outline := self.outline) and (page := self.workspace.page):
            self.workspace.edit(lambda: self.workspace.project.staves.draw(page.id, outline.box))


def begin_gesture(
    view: Canvas, workspace: Workspace, point: QPointF, staff: PageStaff | None, shaping: bool, panning: bool
) -> Gesture:
    if panning or not (staff or shaping):
        return Gesture(view, workspace, point)
    if staff is None:
        return _Draw(view, workspace, point)
    workspace.choose(staff.id)
    if not shaping:
        return _Select(view, workspace, point, staff=staff)
    return _Move(view, workspace, point, staff=staff, end=gripped_end(staff, point, view.zoom))


def gripped_end(staff: PageStaff, point: QPointF, zoom: float) -> int | None:
    """0 or -1, if the point is on that end's handle."""
    ends = {end: QLineF(QPointF(*staff.geometry.path[end][:2]), point).length() for end in (0, -1)}
    return next((end for end, distance in ends.items() if distance * zoom < _GRIP), None)
