"""What the main window expects of a panel: views over one kind of material, each built when first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.project import Project
from scoreseek.errors import Failure
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.memory import Bookmark
from scoreseek.gui.own_files import Locations

Entries = Sequence[QAction | None]
"""Of a menu. None is a separator."""

_View = TypeVar("_View", bound=QWidget)


@dataclass(frozen=True)
class Offers:
    """What the window shows for a view: buttons in its header, the panel's menu, and the Export menu."""

    tools: Sequence[QAction] = ()
    commands: Entries = ()
    exports: Entries = ()


class Panel(QStackedWidget):
    """Each view is a cached property, named in `tasks.VIEWS`, that ends with `host`.

    An `InputError` raised by any slot is shown in the window's banner, so panels need not catch it.
    """

    title = ""  # of its menu
    noticed = Signal(str, list)
    hosted = Signal(QWidget)
    going = Signal(str, object)
    adding = Signal(str, object)  # a panel's name, and files that were dropped on one of the views

    def __init__(self, project: Project, jobs: Jobs, bookmark: Bookmark) -> None:
        super().__init__()
        self.project, self.jobs, self.bookmark = project, jobs, bookmark
        self.offers: dict[QWidget, Offers] = {}
        self.addWidget(QWidget())  # or the first view would be shown by being built

    def host(
        self, view: _View, *, tools: Entries = (), commands: Entries = (), exports: Entries = ()
    ) -> _View:
        self.offers[view] = Offers([*filter(None, tools)], commands, exports)
        self.addWidget(view)
        self.hosted.emit(view)
        return view

    def built(self, *names: str) -> list[Any]:
        """Those of these views that exist so far."""
        return [vars(self)[name] for name in names if name in vars(self)]

    def go(self, name: str, prepare: Callable[[Any], object] | None = None) -> None:
        """Bring any panel's view to the front, once it is loaded and has been given to `prepare`."""
        self.going.emit(name, prepare)

    def add(self, locations: Locations) -> None:
        """Add files and folders to the project."""
        raise NotImplementedError

    def project_changed(self, changes: Changes) -> None:
        """Called on the window's thread after any edit, undo or import; bursts arrive as one call."""
        raise NotImplementedError

    def leave_bookmark(self) -> None:
        """Write what the views show into `bookmark`."""

    def notify(self, message: str, failures: Sequence[Failure] = ()) -> None:
        """Tell the user something in the banner, listing each input that failed."""
        self.noticed.emit(message, list(failures))
