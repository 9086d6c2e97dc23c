"""Work on pages whose images were replaced, which fits none of the present pages."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from scoreseek.engine.pages import SPACING, PageStaff
from scoreseek.engine.pages.pages import SetAside
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.glyphs import paint_staff, paint_token
from scoreseek.gui.widgets import STRETCH, action, button, column, label, row

_HELP = (
    "These pages' images were replaced, and this work fits none of the pages now here. It is not searched or "
    "learnt from. Add the old image again, under any name, and the work goes back to it."
)
_STAFF_HEIGHT, _SCALE = 56, 0.7


class SetAsideList(QWidget):
    counted = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._entries: list[SetAside] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Work set aside")
        self.list.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.copy = action(self, "Copy", self._copy, tip="Copy the chosen page's work as text")
        self.discard = action(self, "Discard", self._discard, tip="Remove the chosen page's work")
        tools = row(STRETCH, button(self.copy), button(self.discard), spacing=2)
        self.setLayout(column(label(_HELP, muted=True, wrap=True), (self.list, 1), tools, spacing=4))

    def refresh(self) -> None:
        pages = self._workspace.project.pages
        self._workspace.jobs.submit(
            "set aside", lambda progress: pages.work_set_aside(), self._show, patient=True
        )

    def _show(self, entries: list[SetAside]) -> None:
        if entries == self._entries:
            return
        self._entries = entries
        self.list.clear()
        widest = max((staff.geometry.width for entry in entries for staff in entry.staves), default=1)
        self.list.setIconSize(QRectF(0, 0, widest * _SCALE, _STAFF_HEIGHT).size().toSize())
        for entry in entries:
            heading = self._add(entry, entry.caption)
            font = heading.font()
            font.setBold(True)
            heading.setFont(font)
            for staff in entry.staves:
                self._add(entry, f"Staff {staff.number}, {'confirmed' if staff.confirmed else 'edited'}")
                self._add(entry, "").setIcon(QIcon(self._drawn(staff)))
            for note in entry.notes:
                self._add(entry, note.text or "Bookmark")
        self.list.setCurrentRow(0)
        self.counted.emit(len(entries))

    def _add(self, entry: SetAside, text: str) -> QListWidgetItem:
        item = QListWidgetItem(text, self.list)
        item.setData(Qt.ItemDataRole.UserRole, self._entries.index(entry))
        return item

    def _drawn(self, staff: PageStaff) -> QPixmap:
        ratio, width = self.devicePixelRatioF(), staff.geometry.width * _SCALE
        picture = QPixmap(round(width * ratio), round(_STAFF_HEIGHT * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        ink, spacing = self.palette().text().color(), SPACING * _SCALE
        bottom = _STAFF_HEIGHT / 2 + 2 * spacing
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_staff(painter, 0, width, bottom, spacing, ink, staff.geometry.lines)
            for slot in staff.reading.symbols:
                paint_token(painter, slot.best, slot.centre * _SCALE, bottom, spacing, ink)
        return picture

    def _chosen(self) -> SetAside:
        return self._entries[self.list.currentItem().data(Qt.ItemDataRole.UserRole)]

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(str(self._chosen()))

    def _discard(self) -> None:
        self._workspace.project.pages.remove([self._chosen().page.id])
