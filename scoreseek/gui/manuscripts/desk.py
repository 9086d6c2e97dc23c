"""The Correct view: the page, the whole of its chosen staff with the reading, and the corrector."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QToolButton, QWidget

from scoreseek.engine.pages import PageStaff
from scoreseek.gui.labels import Elided
from scoreseek.gui.manuscripts.corrector import Corrector
from scoreseek.gui.manuscripts.page_view import PageView
from scoreseek.gui.manuscripts.proof import Proof
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import action, boxed, button, column, row, splitter
from scoreseek.plurals import counted


class Desk(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.page, self.view = PageView(workspace), Proof(workspace)
        self.page.whole = True
        self.page.setFocusProxy(self.view)
        self.corrector = Corrector(workspace, self.view, workspace.staves_changed)
        self.corrector.set_active(False)
        self.caption, self.title = Elided(bold=True), Elided()
        turns = [
            action(self, "‹", partial(workspace.turn, -1), tip="Previous page"),
            action(self, "›", partial(workspace.turn, 1), tip="Next page"),
        ]
        self.steps = [
            action(self, "Previous staff", partial(self._step, -1), "PgUp"),
            action(self, "Next staff", partial(self._step, 1), "PgDown", "Leave this one unconfirmed"),
        ]
        page = column(row((self.caption, 1), *map(button, turns), spacing=3), (self.page, 1), spacing=4)
        staff = column(row((self.title, 1), *map(button, self.steps), spacing=3), (self.view, 1), spacing=4)
        panes = splitter("correct", (boxed(page), 340), (boxed(staff), 1000))
        self.setLayout(column((panes, 1), self.corrector, margin=4, spacing=4))
        for tool in self.findChildren(QToolButton):  # the keys must go on working after a click
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        self.view.clicked.connect(self.corrector.go_to)
        self.view.taken.connect(self.corrector.take)
        for changed in workspace.staves_changed, workspace.page_changed, workspace.captions_changed:
            changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self.corrector.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.corrector.set_active(False)

    def _step(self, direction: int) -> None:
        workspace, chosen = self._workspace, self._workspace.staff
        number = chosen.number if chosen else 0
        written = (it for it in workspace.staves[::direction] if it.geometry.written)
        if staff := next((it for it in written if (it.number - number) * direction > 0), None):
            workspace.choose(staff.id)
        else:
            workspace.turn(direction)

    def _show(self) -> None:
        workspace, staff = self._workspace, self._workspace.staff
        self.caption.setText(workspace.caption(workspace.page.id) if workspace.page else "")
        self.title.setText(
            f"Staff {staff.number} of {len(workspace.staves)}: {_advice(staff)}" if staff else ""
        )


def _advice(staff: PageStaff) -> str:
    if staff.known or not staff.geometry.written:
        return f"{staff.status}."
    if doubts := sum(slot.is_doubtful for slot in staff.reading.slots):
        return f"{counted(doubts, 'doubt')}. Click or type each right suggestion, then press Enter."
    return "no doubts. Press Enter if all of it is right."
