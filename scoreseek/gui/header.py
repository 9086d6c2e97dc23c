"""The one row above a view: the way back, the task and its views, and what the view offers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from scoreseek.gui.focus import underline_tabs
from scoreseek.gui.panel import Entries, Offers
from scoreseek.gui.tasks import Task, View, task_of
from scoreseek.gui.widgets import STRETCH, button, menu_button, row


class Header(QWidget):
    view_chosen = Signal(str)

    def __init__(
        self, back: Sequence[QAction], tasks: Sequence[QAction], add: QMenu, export: QMenu, help: QAction
    ) -> None:
        super().__init__()
        self._listed: list[View] = []
        self._task: Task | None = None
        self.task = menu_button("", tasks)
        self.task.setAccessibleName("Job")
        self.task.setToolTip("Go to another job")
        font = self.task.font()
        font.setBold(True)
        self.task.setFont(font)
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setAccessibleName("View")
        underline_tabs(self.tabs)
        self.more = menu_button("More", [])
        self._tools = row(spacing=4)
        self._add, self._export = menu_button("Add", []), menu_button("Export", [])
        self._add.setMenu(add)
        self._export.setMenu(export)
        ways = row(*map(button, back), self.task, spacing=4)
        offers = row(self._tools, self._add, self._export, button(help), spacing=4)
        more = row(self.more)
        for buttons in ways, more, offers:
            buttons.setContentsMargins(0, 0, 0, 4)
        layout = row(ways, row(self.tabs, more, spacing=6), STRETCH, offers, spacing=14)
        layout.setContentsMargins(6, 5, 6, 0)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(lambda index: self.view_chosen.emit(self._listed[index].name))

    def show_view(self, view: View | None) -> None:
        """A view that is kept under More has a tab from when it is opened until the task is left."""
        if view is None:
            self._task = None
            return
        task = task_of(view)
        opened = [*self._listed, view] if task is self._task else [view]
        self._task, self._listed = task, [it for it in task.views if not it.rare or it in opened]
        self.task.setText(f"{task.title}   ")
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for listed in self._listed:
            self.tabs.addTab(listed.title)
        self.tabs.setCurrentIndex(self._listed.index(view))
        self.tabs.blockSignals(False)
        self.tabs.setVisible(len(task.views) > 1)
        self.more.menu().clear()
        for rare in (it for it in task.views if it not in self._listed):
            self.more.menu().addAction(rare.title, partial(self.view_chosen.emit, rare.name))
        self.more.setVisible(len(self._listed) < len(task.views))

    def show_offers(self, offers: Offers) -> None:
        while item := self._tools.takeAt(0):
            if tool := item.widget():
                tool.hide()
                tool.deleteLater()
        for entry in offers.tools:
            self._tools.addWidget(button(entry))
        self._export.setEnabled(bool(offers.exports))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, self.palette().mid())


def fill(menu: QMenu, entries: Entries) -> None:
    for old in menu.actions():  # `clear` would make PySide forget a submenu's action, which is shown again
        menu.removeAction(old)
        if old.isSeparator():
            old.deleteLater()
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        else:
            menu.addAction(entry)
    menu.menuAction().setEnabled(bool(entries))
