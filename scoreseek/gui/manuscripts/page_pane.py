"""The page with its tools: zoom, overlay, and shaping the staves."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from scoreseek.engine.pages import PageStaff
from scoreseek.gui.labels import Elided
from scoreseek.gui.manuscripts.page_view import PageView
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import (
    action,
    boxed,
    button,
    column,
    label,
    menu_button,
    pop_up,
    row,
    toggle,
)

_SHAPING_HELP = "Drag over a missed staff to add it. Drag a staff to move it, or a handle to stretch it."


class PagePane(QWidget):
    def __init__(self, workspace: Workspace, passage_actions: list[QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self._editor = workspace.project.staves
        self._passage_actions = passage_actions
        self._menu_point = QPointF()
        self.view = PageView(workspace)
        self.title = Elided(bold=True)

        self.show_symbols = toggle(
            self, "S&ymbols", self._set_mode, "Shade each recognised symbol by its probability"
        )
        self.shape = toggle(
            self, "Edit sta&ves", self._set_mode, "Draw, move, split, reorder and delete staves"
        )
        self.enlarge = toggle(
            self, "Whole pa&ge", self._fit_whole, "Give the page all the room, and show all of it", "Ctrl+G"
        )
        zooms = [
            action(
                self, "−", lambda: self.view.zoom_by(1 / 1.4), QKeySequence.StandardKey.ZoomOut, "Zoom out"
            ),
            action(self, "Fit", self.view.fit, "Ctrl+0", "Undo the zooming"),
            action(self, "+", lambda: self.view.zoom_by(1.4), QKeySequence.StandardKey.ZoomIn, "Zoom in"),
        ]
        self.page_actions = [
            action(self, "Rotate left", lambda: self._on_page(lambda page: self._editor.rotate(page, -1))),
            action(self, "Rotate right", lambda: self._on_page(lambda page: self._editor.rotate(page, 1))),
            action(self, "Find staves again", lambda: self._on_page(self._editor.find_again)),
        ]
        self.staff_actions = [
            self._staff_action("Split here", self._split),
            self._staff_action(
                "Earlier in the reading order", lambda staff: self._editor.reorder(staff.id, staff.number - 1)
            ),
            self._staff_action(
                "Later in the reading order", lambda staff: self._editor.reorder(staff.id, staff.number + 1)
            ),
            self._staff_action("Switch between four and five lines", self._switch_lines),
            self._staff_action("Switch between blank and written", self._switch_written),
            self._staff_action("Delete staff", lambda staff: self._editor.delete(staff.id)),
        ]
        self.staff_actions[-1].setShortcut(QKeySequence.StandardKey.Delete)
        self.staff_actions[-1].setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

        tools = row(
            label(_SHAPING_HELP, muted=True, wrap=True),
            menu_button("Staff", self.staff_actions[1:]),
            menu_button("Page", self.page_actions),
        )
        tools.setStretch(0, 1)
        self._shaping_tools = boxed(tools)
        header = row(
            (self.title, 1), *map(button, (self.show_symbols, self.shape, self.enlarge, *zooms)), spacing=4
        )
        self.setLayout(column(header, self._shaping_tools, (self.view, 1), spacing=4))

        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._offer_menu)
        workspace.page_changed.connect(self._show_title)
        workspace.captions_changed.connect(self._show_title)
        self._set_mode()
        self._show_title()

    def _show_title(self) -> None:
        page = self._workspace.page
        self.title.setText(self._workspace.caption(page.id) if page else "")

    def _fit_whole(self) -> None:
        self.view.whole = self.enlarge.isChecked()
        self.view.fit()

    def _set_mode(self) -> None:
        self.view.showing_symbols, self.view.shaping = self.show_symbols.isChecked(), self.shape.isChecked()
        self._shaping_tools.setVisible(self.view.shaping)
        for entry in self.staff_actions:
            entry.setEnabled(self.view.shaping)
        if self.view.shaping:
            self.view.setFocus()
        self.view.refresh()

    def _on_page(self, change: Callable[[int], object]) -> None:
        if page := self._workspace.page:
            self._workspace.edit(lambda: change(page.id))

    def _staff_action(self, text: str, change: Callable[[PageStaff], object]) -> QAction:
        return action(self, text, lambda: self._workspace.edit_staff(change))

    def _split(self, staff: PageStaff) -> None:
        self._editor.split(staff.id, staff.geometry.to_strip(self._menu_point.x(), self._menu_point.y())[0])

    def _switch_lines(self, staff: PageStaff) -> None:
        self._editor.change(staff.id, replace(staff.geometry, lines=4 if staff.geometry.lines == 5 else 5))

    def _switch_written(self, staff: PageStaff) -> None:
        self._editor.change(staff.id, replace(staff.geometry, written=not staff.geometry.written))

    def _offer_menu(self, position: QPoint) -> None:
        self._menu_point = self.view.scene_point(QPointF(position))
        offered = self.staff_actions if self.view.shaping else self._passage_actions
        pop_up(self.view.viewport(), position, [*offered, *self.page_actions])
