"""An open project's views, one at a time, and the place at which they were left."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.project import Project
from scoreseek.engine.starting import demo_path
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.memory import bookmark_of, keep_bookmark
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
        self.ready = False  # whether the engine has been loaded
        self.filling = False  # the demo
        self._bookmark = bookmark_of(project.path)
        self._panels: list[Panel] = []
        self._shown: QWidget | None = None
        self._prepare: Prepare = None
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
        return self.jobs.idle and not self._change_timer.isActive()

    @property
    def panel(self) -> Panel | None:
        return getattr(self, self.view.panel) if self.view and self._shown else None

    @property
    def offers(self) -> Offers:
        return self.panel.offers[self._shown] if self.panel and self._shown else Offers()

    def start(self, *, resume: bool) -> None:
        """To `resume` is to go where the project was left, or else to a view of what it holds."""
        project = self.project

        def look(progress: Progress) -> tuple[str | None, Callable[[Project, Progress], None] | None]:
            load_engine()
            from scoreseek.engine import demo

            # The project may be a stranger's, and opening it must not call on the servers that it names.
            project.pages.downloads_freely = False
            self.ready = True
            if project.path == demo_path():
                return None, None if demo.is_filled(project) else demo.fill
            if len(project.pages):
                return "manuscripts.browse", None
            return "melodies.identify" if len(project.melodies) else None, None

        def begin(first: str | None, fill: Callable[[Project, Progress], None] | None) -> None:
            if fill:
                self.filling = True
                self.jobs.submit(
                    None,
                    lambda progress: fill(project, progress),
                    lambda _: setattr(self, "filling", False),
                    title="Preparing the demo",
                )
            if self.view:
                self._load()
            elif first and resume and not self.trail:
                self.go(first)
            self.edited.emit()

        self.jobs.submit(None, look, lambda found: begin(*found))
        if resume and (left := str(self._bookmark.get("view"))) in VIEWS:
            self.go(left)

    def go(self, name: str | None, prepare: Prepare = None) -> None:
        """Bring a view to the front, once it is loaded and has been given to `prepare`."""
        view = VIEWS[name] if name else None
        if view != self.view:
            self.trail.append(self.view)
        self._move(view, prepare)

    def go_to_task(self, task: Task) -> None:
        self.go(self._last.get(task, task.views[0]).name)

    def go_back(self) -> None:
        self._move(self.trail.pop(), None)

    def leave(self) -> None:
        self._leave_bookmark()
        self.jobs.close()
        self._change_timer.stop()
        self._changed.disconnect()
        for panel in self._panels:
            panel.close()
        self.project.close()

    def _move(self, view: View | None, prepare: Prepare) -> None:
        self._leave_bookmark()
        self.jobs.cancel((self, "load"))
        self.view, self._prepare, self._shown = view, prepare, None
        try:
            if view and view.loaded and self.ready:
                self._show(view)
            else:
                self.setCurrentIndex(0)
                self._load()
        finally:
            self.moved.emit()

    def _load(self) -> None:
        if (view := self.view) and self.ready and not self._shown:
            self.jobs.submit((self, "load"), lambda _: view.load(), lambda _: self._move(view, self._prepare))

    def _show(self, view: View) -> None:
        panel = getattr(self, view.panel)
        widget = self._shown = getattr(panel, view.attribute)
        self._last[task_of(view)] = view
        try:
            if self._prepare:
                self._prepare(widget)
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

    def _leave_bookmark(self) -> None:
        if self.view and self._shown:
            self._bookmark["view"] = self.view.name
            if not self.window().isFullScreen():  # as it is while presenting, with larger panes
                self._bookmark.setdefault("panes", {}).update(pane_sizes(self._shown))
            for panel in self._panels:
                panel.leave_bookmark()
            keep_bookmark(self.project.path, self._bookmark)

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
