"""A sheet of symbols cut from their pages, to be ticked. Only those scrolled into view are ever cut."""

from collections.abc import Sequence
from functools import partial
from html import escape
from itertools import islice

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QLineF, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from scoreseek.engine.pages import SPACING, STRIP_HEIGHT, Image, Mark, Place, Reading, row_of
from scoreseek.engine.pages.pages import Pages
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.lists import Index
from scoreseek.gui.manuscripts.pictures import mark_box, outline_pen, to_qimage
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.names import token_name
from scoreseek.gui.widgets import paint_hint
from scoreseek.notation.tokens import GAP, split_token
from scoreseek.progress import Progress

_COLUMNS, _ZOOM = 5 * SPACING, 2  # of the strip in a crop, and pixels on screen for each
_PAD = 4
_CELL = QSize(_COLUMNS * _ZOOM + 2 * _PAD, STRIP_HEIGHT * _ZOOM + 2 * _PAD)
_CUTTERS = 3  # pages that are loaded at once


class CropSheet(QListWidget):
    """A click or Space ticks a crop, and Shift with a click ticks all since the last one."""

    opened = Signal(Place)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.places: Sequence[Place] = ()
        self.hint = ""  # shown while the sheet is empty
        self.crops: dict[Place, tuple[QImage, str]] = {}  # each with its caption
        self._items: dict[Place, QListWidgetItem] = {}
        self._wanted: list[Place] = []  # those that the last repaint had no crop for
        self._cutting: set[Place] = set()
        self.setAccessibleName("Symbols")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_CropDelegate(self))

    @property
    def ticked(self) -> list[Place]:
        return [self.places[row] for row in sorted(index.row() for index in self.selectedIndexes())]

    def show_places(self, places: Sequence[Place], hint: str = "") -> None:
        """Those that were on the sheet before keep their ticks."""
        ticked, scrolled = set(self.ticked), self.verticalScrollBar().value()
        self.clear()
        self.places, self.hint, self._items, self._wanted = places, hint, {}, []
        self.crops = {place: self.crops[place] for place in places if place in self.crops}
        # An image that could not be loaded may have been relinked.
        self.crops = {place: crop for place, crop in self.crops.items() if not crop[0].isNull()}
        for place in places:
            item = self._items[place] = QListWidgetItem(self)
            item.setSelected(place in ticked)
            self._describe(item, place)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled if self.crops else 0)
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        last, index = self.currentIndex(), self.indexAt(event.position().toPoint())
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and index.isValid():
            run = QItemSelection(last if last.isValid() else self.model().index(0, 0), index)
            self.selectionModel().select(run, QItemSelectionModel.SelectionFlag.Select)
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        elif event.button() == Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:  # Qt would untick the run's last crop
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if item := self.itemAt(event.position().toPoint()):
            item.setSelected(not item.isSelected())  # as it was before the first click
            self.opened.emit(self.places[self.row(item)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_O and self.currentItem():
            self.opened.emit(self.places[self.currentRow()])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._wanted = []
        super().paintEvent(event)
        self._cut()
        if not self.places:
            paint_hint(self, self.hint)

    def want(self, place: Place) -> None:
        self._wanted.append(place)

    def _cut(self) -> None:
        """Have the wanted crops made, each with the others of its page, a few pages at a time."""
        lacking = (it for it in self._wanted if it not in self.crops and it not in self._cutting)
        for place in islice(lacking, _CUTTERS - len(self._cutting)):
            self._cutting.add(place)
            work = partial(_crops_beside, self._workspace.project.pages, place, self.places)
            self._workspace.jobs.submit(None, work, partial(self._keep, place))

    def _keep(self, asked: Place, crops: dict[Place, tuple[QImage, str]]) -> None:
        self._cutting.discard(asked)
        self.crops |= crops
        for place in filter(self._items.__contains__, crops):
            self._describe(self._items[place], place)
        self._cut()
        self.viewport().update()

    def _describe(self, item: QListWidgetItem, place: Place) -> None:
        lines = [f"Read as: {token_name(place.slot.best)}"]
        lines += [f"Would be: {token_name(place.token)}"] * (place.token != place.slot.best)
        lines += [self.crops[place][1]] if place in self.crops else []
        item.setData(Qt.ItemDataRole.AccessibleTextRole, ". ".join(lines))
        item.setToolTip("<br>".join(f"<nobr>{escape(line)}</nobr>" for line in lines))


def _crops_beside(
    pages: Pages, place: Place, places: Sequence[Place], progress: Progress
) -> dict[Place, tuple[QImage, str]]:
    """The crops of all the places on that one's page. One that cannot be made is a null image."""
    try:
        page = pages.staff(place.staff).page
        pixels, staves = pages.image(page), {staff.id: staff for staff in pages.staves(page)}
        caption = pages.caption(page)
    except InputError as error:
        return {place: (QImage(), str(error))}
    near = [other for other in places if other.staff in staves]
    strips = {id: staves[id].geometry.strip(pixels, _ZOOM) for id in {other.staff for other in near}}
    return {place: (QImage(), "")} | {
        other: (
            _crop(strips[other.staff], other, staves[other.staff].reading),
            f"{caption}, staff {staves[other.staff].number}",
        )
        for other in near
    }


def _crop(strip: Image, place: Place, reading: Reading) -> QImage:
    """Where a symbol would be added, those that are read already get a dot, or one might be added twice."""
    crop = to_qimage(strip[:, _left(place) * _ZOOM :][:, : _COLUMNS * _ZOOM])
    if place.slot.best == GAP:
        with QPainter(crop) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.ORANGE)
            for slot in reading.symbols:
                centre = QPointF(slot.centre - _left(place), row_of(split_token(slot.best)[1]))
                painter.drawEllipse(centre * _ZOOM, 2.5, 2.5)
    return crop


def _left(place: Place) -> int:
    return max(round(place.slot.centre) - _COLUMNS // 2, 0)


class _CropDelegate(QStyledItemDelegate):
    def __init__(self, sheet: CropSheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        place, picture = self._sheet.places[index.row()], option.rect.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        ticked = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.fillRect(option.rect.adjusted(1, 1, -1, -1), theme.GREEN if ticked else option.palette.base())
        painter.fillRect(picture, option.palette.alternateBase())
        if place not in self._sheet.crops:
            self._sheet.want(place)
        elif (image := self._sheet.crops[place][0]).isNull():
            painter.drawText(picture, Qt.AlignmentFlag.AlignCenter, "No image")
        else:
            painter.drawImage(picture.topLeft(), image)
        if place.slot.best == GAP:
            foot = picture.adjusted(0, picture.height() - option.fontMetrics.height(), 0, 0)
            painter.fillRect(foot, option.palette.window())
            painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, "to add")
        if ticked:
            corner = QRect(picture.topLeft(), QSize(20, 20))
            painter.fillRect(corner, theme.GREEN)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(corner, Qt.AlignmentFlag.AlignCenter, "✓")
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(option.palette.text().color())
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        painter.setClipRect(picture)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(picture.topLeft())
        painter.scale(_ZOOM, _ZOOM)
        painter.translate(-_left(place), 0)
        painter.setPen(outline_pen(painter, theme.BLUE))
        box = mark_box(
            Mark(place.staff, place.slot.left, place.slot.right, place.token or place.slot.best, 1)
        )
        painter.drawRoundedRect(box, 2, 2)
        height = box.center().y()  # of the line or space
        for edge, way in ((box.left(), -1), (box.right(), 1)):
            painter.drawLine(QLineF(edge, height, edge + way * SPACING / 2, height))
        painter.restore()
