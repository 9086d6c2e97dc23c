"""The button that offers the look-alikes of the last correction."""

from functools import partial

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QToolButton, QWidget

from scoreseek.engine.pages import Place, Slot
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import action, lit


class FixAll(QToolButton):
    """It is lit while there are some. Its key works while `view` has the focus."""

    wanted = Signal(list)  # of places

    def __init__(self, workspace: Workspace, view: QWidget, followed: SignalInstance) -> None:
        """It looks once `followed` says that the views show an edit, which may also be an undo."""
        super().__init__()
        self._workspace, self._symbols = workspace, workspace.project.symbols
        self._corrected: tuple[int, Slot] | None = None
        self._places: list[Place] = []
        self._action = action(
            view, "Fix all…", self._open, "A", "See where else the book may need that change"
        )
        self._action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.setDefaultAction(self._action)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("Fix all (000)…") + 16)
        followed.connect(self._look)
        self._offer([])

    def set_active(self, active: bool) -> None:
        """The book's symbols are compared beforehand, so that the first correction need not wait for that."""
        self._withdraw()
        if active and (page := self._workspace.page):
            self._workspace.jobs.submit("compare symbols", partial(self._symbols.shapes, page.book))

    def follow(self, staff: int, slot: Slot) -> None:
        self._withdraw()
        self._corrected = staff, slot

    def _look(self) -> None:
        if self._corrected:
            look = partial(self._symbols.look_alikes, *self._corrected)
            self._workspace.jobs.submit(self, look, self._offer, refused=lambda error: self._withdraw())

    def _withdraw(self) -> None:
        self._corrected = None
        self._workspace.jobs.cancel(self)
        self._offer([])

    def _offer(self, places: list[Place]) -> None:
        self._places = places
        self._action.setIconText(f"Fix all ({len(places)})…" if places else "Fix all…")
        self._action.setEnabled(bool(places))
        self.setPalette(lit() if places else QPalette())

    def _open(self) -> None:
        self.wanted.emit(self._places)
