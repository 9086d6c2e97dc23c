"""An open project's views, one at a time, and the place at which they were left."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.project import Project
from scoreseek.engine.starting import demo_path
from scoreseek.errors import InputError
from scoreseek.gui.jobs import Jobs, make_qt_classes
from scoreseek.gui.memory import Bookmark, bookmark_of, keep_bookmark
from scoreseek.gui.own_files import Locations
from scoreseek.gui.panel import Offers, Panel
from scoreseek.gui.panes import pane_sizes, restore_pane_sizes
from scoreseek.gui.tasks import VIEWS, Task, View, load_engine, task_of
from scoreseek.progress import Progress

if TYPE_CHECKING:
    from scoreseek.gui.lessons.panel import LessonPanel
    from scoreseek.gui.manuscripts.panel import ManuscriptPanel
    from scoreseek.gui.melodies.panel import MelodyPanel

Prepare = Callable[[Any], object] | None
_Panel = TypeVar("_Panel", bound=Panel)

_FILLING = "The demo is being made, this once. Its melodies come first, and then its pages."
_CHANGE_INTERVAL_MS = 30
_IMPORT_INTERVAL_MS = 400  # while long work pours changes in, the views follow at a slower pace


class Stage(QStackedWidget):
    moved = Signal()  # `view`, or what it offers
    edited = Signal()
    noticed = Signal(str, list)
    hosted = Signal(QWidget)
    adding = Signal(str, object)
    _changed = Signal(object)

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__()
        self.project, self.jobs = project, jobs
        self.view: View | None = None  # None while the first screen is in front
        self.trail: list[View | None] = []  # the way back
        self.ready = False  # whether the engine is loaded, and views may be
        self._filling = False  # the demo
        self._left = False
        self._first: str | None = None  # the view for a project with no bookmark
        self._bookmark = bookmark_of(project.path)
        self._panels: list[Panel] = []
        self._shown: QWidget | None = None
        self._waiting: list[Callable[[], object]] = []  # until it is ready
        self._last: dict[Task, View] = {}
        self._changes = Changes()
        self._change_timer = QTimer(self, singleShot=True)
        self._change_timer.timeout.connect(self._pass_on_changes)
        self._changed.connect(self._gather_changes)
        project.subscribe(self._changed.emit)
        self.addWidget(QWidget())

    @cached_property
    def melodies(self) -> "MelodyPanel":
        from scoreseek.gui.melodies.panel import MelodyPanel

        return self._adopt(MelodyPanel(self.project, self.jobs, self._bookmark))

    @cached_property
    def manuscripts(self) -> "ManuscriptPanel":
        from scoreseek.gui.manuscripts.panel import ManuscriptPanel

        return self._adopt(ManuscriptPanel(self.project, self.jobs, self._bookmark))

    @cached_property
    def lesson(self) -> "LessonPanel":
        from scoreseek.gui.lessons.panel import LessonPanel

        return self._adopt(LessonPanel(self.melodies, self.manuscripts))

    @property
    def settled(self) -> bool:
        return self.ready and self.jobs.idle and not self._change_timer.isActive()

    @property
    def panel(self) -> Panel | None:
        return getattr(self, self.view.panel) if self.view and self._shown else None

    @property
    def offers(self) -> Offers:
        return self.panel.offers[self._shown] if self.panel and self._shown else Offers()

    def start(self, *, resume: bool) -> None:
        project, classes = self.project, make_qt_classes()

        def look(progress: Progress) -> Callable[[Project, Progress], None] | None:
            """Returns what fills the demo, if that is still to be done."""
            load_engine()
            from scoreseek.engine import demo

            # The project may be a stranger's, and opening it must not call on the servers that it names.
            project.pages.downloads_freely = False
            if project.path == demo_path():
                return None if demo.is_filled(project) else demo.fill
            if len(project.pages) or len(project.melodies):
                self._first = "manuscripts.browse" if len(project.pages) else "melodies.identify"
            return None

        def begin(fill: Callable[[Project, Progress], None] | None) -> None:
            if self._left:
                return
            if next(classes, False):
                QTimer.singleShot(0, self, partial(begin, fill))
                return
            self.ready = True
            if fill:
                self._filling = True
                self.jobs.submit(None, partial(fill, project), filled, title="Preparing the demo")
            while self._waiting:
                self._waiting.pop(0)()
            self.edited.emit()

        def filled(_: None) -> None:
            self._filling = False

        def refuse(error: InputError) -> None:
            begin(None)
            self.jobs.failed.emit(error)

        self.jobs.submit(None, look, begin, refused=refuse)
        if resume:
            self.resume()

    def resume(self) -> None:
        """Go where the project was left, or else, but for the demo, to a view of what it holds."""
        if (left := str(self._bookmark.get("view"))) in VIEWS:
            self.go(left)
        else:
            self._when_ready(self._go_to_first)

    def add(self, panel: str, locations: Locations) -> None:
        """Whichever view the user has gone to by the time that the panel is loaded."""
        view = next(view for view in VIEWS.values() if view.panel == panel)
        self._after_loading(None, view, lambda: getattr(self, panel).add(locations))

    def undo(self, *, again: bool = False) -> None:
        (self.project.redo if again else self.project.undo)()
        if "manuscripts" in vars(self):
            self.manuscripts.intake.catch_up()  # pages may have come back unread

    def go(self, name: str | None, prepare: Prepare = None) -> None:
        """Bring a view to the front, once it is loaded and has been given to `prepare`."""
        view = VIEWS[name] if name else None
        if view != self.view:
            self.trail.append(self.view)
        self._move(view, prepare)

    def go_to_task(self, task: Task) -> None:
        self.go(self._last.get(task, task.views[0]).name)
        self._when_ready(self._mention_filling)

    def go_back(self) -> None:
        self._move(self.trail.pop(), None)

    def leave(self) -> None:
        if self._left:
            return
        self._left = True
        self.jobs.close()
        if bookmark := self.bookmark():
            keep_bookmark(self.project.path, bookmark)
        self._change_timer.stop()
        self._changed.disconnect()
        for panel in self._panels:
            panel.close()
        self.project.close()

    def _go_to_first(self) -> None:
        if self._first and not self.trail:
            self.go(self._first)

    def _mention_filling(self) -> None:
        if self._filling:
            self.noticed.emit(_FILLING, [])

    def _move(self, view: View | None, prepare: Prepare) -> None:
        def arrive() -> None:
            if self.view is view and not self._shown:
                self._move(view, prepare)

        if self._shown:  # by a job, because writing the settings waits for the disk
            keep = partial(keep_bookmark, self.project.path, self.bookmark())
            self.jobs.submit((self, "bookmark"), lambda _: keep(), patient=True)
        self.view, self._shown = view, None
        try:
            if view and view.loaded and self.ready:
                self._show(view, prepare)
            else:
                self.setCurrentIndex(0)
                if view:
                    self._after_loading((self, "load"), view, arrive)
        finally:
            self.moved.emit()

    def _when_ready(self, then: Callable[[], object]) -> None:
        if self.ready:
            then()
        else:
            self._waiting.append(then)

    def _after_loading(self, key: Hashable, view: View, then: Callable[[], object]) -> None:
        self._when_ready(lambda: self.jobs.submit(key, lambda _: view.load(), lambda _: then()))

    def _show(self, view: View, prepare: Prepare) -> None:
        panel = getattr(self, view.panel)
        widget = self._shown = getattr(panel, view.attribute)
        self._last[task_of(view)] = view
        try:
            if prepare:
                prepare(widget)
        finally:
            panel.setCurrentWidget(widget)
            self.setCurrentWidget(panel)

    def _adopt(self, panel: _Panel) -> _Panel:
        self._panels.append(panel)
        self.addWidget(panel)
        panel.noticed.connect(self.noticed)
        panel.going.connect(self.go)
        panel.adding.connect(self.adding)
        panel.hosted.connect(lambda view: restore_pane_sizes(view, self._bookmark.get("panes", {})))
        panel.hosted.connect(self.hosted)
        return panel

    def bookmark(self) -> Bookmark:
        """Where the project would now be left."""
        if self.view and self._shown:
            self._bookmark["view"] = self.view.name
            if not self.window().isFullScreen():  # as it is while presenting, with larger panes
                self._bookmark.setdefault("panes", {}).update(pane_sizes(self._shown))
            for panel in self._panels:
                panel.leave_bookmark()
        return deepcopy(self._bookmark)

    def _gather_changes(self, changes: Changes) -> None:
        self._changes |= changes
        self.edited.emit()
        if not self._change_timer.isActive():
            self._change_timer.start(
                _IMPORT_INTERVAL_MS if self.jobs.busy_with_long_work else _CHANGE_INTERVAL_MS
            )

    def _pass_on_changes(self) -> None:
        changes, self._changes = self._changes, Changes()
        for panel in self._panels:
            panel.project_changed(changes)
