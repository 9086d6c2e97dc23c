"""The Lesson tab. It is built when first shown, so that it costs nothing at launch."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QShowEvent

from scoreseek.engine.changes import Changes
from scoreseek.errors import InputError
from scoreseek.gui.figures import ask_and_save_figure
from scoreseek.gui.manuscripts.panel import ManuscriptPanel
from scoreseek.gui.melodies.panel import MelodyPanel
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, column

if TYPE_CHECKING:
    from scoreseek.gui.lessons.classroom import Classroom


class LessonPanel(Panel):
    def __init__(self, melodies: MelodyPanel, manuscripts: ManuscriptPanel) -> None:
        super().__init__(melodies.project, melodies.jobs)
        self._melodies, self._manuscripts = melodies, manuscripts
        self._room = column()
        self.setLayout(self._room)
        self.export = action(self, "&Export this step as PNG or SVG…", self._export)
        self._menu = [
            action(self, "On this &melody", partial(self._open, 0)),
            action(self, "On this &staff", partial(self._open, 3)),
            action(self, "On this &query", partial(self._open, 5)),
            action(self, "On a &work in parts", partial(self._open, 6)),
            None,
            self.export,
        ]

    @cached_property
    def classroom(self) -> "Classroom":
        from scoreseek.gui.lessons.classroom import Classroom, MelodyControls, StaffControls, WorkControls

        melodies = MelodyControls(self.project.melodies, self._melodies.identify)
        staves = StaffControls(self._manuscripts.workspace)
        classroom = Classroom(self.jobs, melodies, staves, WorkControls(self.project))
        self._room.addWidget(classroom)
        return classroom

    def menu_actions(self) -> Sequence[QAction | None]:
        return self._menu

    def add_paths(self, paths: Sequence[Path]) -> None:
        raise InputError("drop files on the Melodies tab or the Manuscripts tab, and then study them here")

    def project_changed(self, changes: Changes) -> None:
        if self._room.count():
            self.classroom.staves.project_changed(changes)

    def showEvent(self, event: QShowEvent) -> None:
        self.classroom.show()
        self._room.activate()

    def _open(self, chapter: int) -> None:
        self.classroom.chapters.setCurrentIndex(chapter)

    def _export(self) -> None:
        if not (self.isVisible() and self.classroom.steps):
            raise InputError("go to a step of the lesson first, and then export it")
        ask_and_save_figure(self.classroom.slide, "lesson")
