"""The lesson, which studies the melody and the staff that the other panels have open."""

from functools import cached_property
from typing import TYPE_CHECKING

from scoreseek.engine.changes import Changes
from scoreseek.errors import InputError
from scoreseek.gui.figures import ask_and_save_figure
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.manuscripts.panel import ManuscriptPanel
from scoreseek.gui.melodies.panel import MelodyPanel
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action

if TYPE_CHECKING:
    from scoreseek.gui.lessons.classroom import Classroom


class LessonPanel(Panel):
    title = "&Lesson"

    def __init__(self, melodies: MelodyPanel, manuscripts: ManuscriptPanel) -> None:
        super().__init__(melodies.project, melodies.jobs, melodies.bookmark)
        self._melodies, self._manuscripts = melodies, manuscripts
        self.export = action(self, "This step as PNG or SVG…", self._export)
        self._songs = WhenShown(self, lambda: melodies.identify.library.refresh())
        self._hits = WhenShown(self, manuscripts.workspace.search_again)

    @cached_property
    def classroom(self) -> "Classroom":
        from scoreseek.gui.lessons.classroom import Classroom, MelodyControls, StaffControls, WorkControls

        melodies = MelodyControls(self.project.melodies, self._melodies.identify)
        staves = StaffControls(self._manuscripts.workspace)
        view = Classroom(self.jobs, melodies, staves, WorkControls(self.project))
        view.chapters.setCurrentIndex(self.bookmark.get("chapter", 0))
        commands = [
            action(self, "On the open &staff", view.open_staff, tip="The one chosen in the search"),
            action(self, "On the search's &query", view.open_query),
        ]
        return self.host(self._manuscripts.share_workspace(view), commands=commands, exports=[self.export])

    def project_changed(self, changes: Changes) -> None:
        if changes.melodies:
            self._songs.expire()
        if changes.staves or changes.pages:
            self._hits.expire()
        for view in self.built("classroom"):
            view.staves.project_changed(changes)

    def leave_bookmark(self) -> None:
        for view in self.built("classroom"):
            self.bookmark["chapter"] = view.chapters.currentIndex()

    def _export(self) -> None:
        if not self.classroom.steps:
            raise InputError("go to a step of the lesson first, and then export it")
        ask_and_save_figure(self.jobs, self.classroom.slide, "lesson")
