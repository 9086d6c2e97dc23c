"""Where the user's files go: into the open project, into a new one, or to be named without being added."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from scoreseek.engine.starting import demo_path
from scoreseek.gui.memory import project_for
from scoreseek.gui.own_files import TUNE, Locations, Source
from scoreseek.gui.tasks import Task, load_engine, task_of

if TYPE_CHECKING:
    from scoreseek.gui.window import MainWindow


class Arrivals:
    """On the first screen they start a project. In a view they join the open one."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def ask(self, task: Task, source: Source) -> None:
        load_engine()
        if locations := source.ask(self._window):
            if source is TUNE:
                self._name_tune(task, locations)
            else:
                self._take(task, source.panel, locations)

    def drop(self, task: Task, paths: Sequence[Path]) -> None:
        """One melody is a tune to name, unless it is to be the first of an empty project."""
        load_engine()
        from scoreseek.engine.sorting import holds_pages, is_one_melody

        window, panels = self._window, {source.panel for source in task.sources}
        if (
            TUNE in task.sources
            and is_one_melody(paths)
            and (len(window.project.melodies) or not window.view)
        ):
            self._name_tune(task, paths)
        elif len(panels) == 1:
            self._take(task, panels.pop(), paths)
        else:
            self._take(task, "manuscripts" if holds_pages(paths) else "melodies", paths)

    def add(self, panel: str, locations: Locations) -> None:
        """To the open project, or, if that is the demo and the user would rather, to a new one."""
        window = self._window
        add = partial(window.stage.add, panel, locations)
        if window.project.path != demo_path() or not window.view:
            add()
            return
        start = partial(self._start_project, task_of(window.view), panel, locations)
        box = QMessageBox(window, icon=QMessageBox.Icon.Question)
        box.setObjectName("own project")
        box.setWindowTitle("A project of your own?")
        box.setText("This is the demo, whose music is mostly simulated.")
        box.setInformativeText("In a project of their own, your files are searched and ranked apart from it.")
        own = box.addButton("&New project", QMessageBox.ButtonRole.AcceptRole)
        own.clicked.connect(lambda: QTimer.singleShot(0, window, start))  # once this box has closed
        box.addButton("Add to the &demo", QMessageBox.ButtonRole.ActionRole).clicked.connect(lambda: add())
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(own)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def _take(self, task: Task, panel: str, locations: Locations) -> None:
        if self._window.view:
            self.add(panel, locations)
        else:
            self._start_project(task, panel, locations)

    def _start_project(self, task: Task, panel: str, locations: Locations) -> None:
        if self._window.switch_to(project_for(locations), task):
            self._window.stage.add(panel, locations)

    def _name_tune(self, task: Task, locations: Locations) -> None:
        window = self._window
        has_songs = len(window.project.melodies) or window.project.libraries.names()
        if has_songs or window.switch_to(demo_path(), task):
            window.go("melodies.identify", lambda view: view.show_file(locations[0]))
