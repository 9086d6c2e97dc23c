"""What the main window expects of each of its tabs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.project import Project
from scoreseek.errors import Failure
from scoreseek.gui.jobs import Jobs


class Panel(QWidget):
    """An `InputError` raised by any slot is shown in the window's banner, so panels need not catch it."""

    noticed = Signal(str, list)
    adding = Signal(object)

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__()
        self.project = project
        self.jobs = jobs

    def start(self) -> None:
        """Begin to fetch what the views show. A tab that is not in front waits for the one that is."""

    def menu_actions(self) -> Sequence[QAction | None]:
        """The entries of the panel's own menu; None is a separator."""
        raise NotImplementedError

    def add_paths(self, paths: Sequence[Path]) -> None:
        """Take the files and folders dropped on the window."""
        raise NotImplementedError

    def add_to_own_project(self, add: Callable[[Any], object]) -> None:
        """Call `add` with this panel or, if the user would rather leave the demo, with the new project's."""
        self.adding.emit(add)

    def project_changed(self, changes: Changes) -> None:
        """Called on the window's thread after any edit, undo or import; bursts arrive as one call."""
        raise NotImplementedError

    def notify(self, message: str, failures: Sequence[Failure] = ()) -> None:
        """Tell the user something in the banner, listing each input that failed."""
        self.noticed.emit(message, list(failures))
