"""The work under study, and which of its symbols is taken to be lost."""

from functools import partial

from PySide6.QtCore import Signal

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui.lessons import works
from scoreseek.gui.lessons.board import Step, Target
from scoreseek.gui.lessons.controls import Controls, Lesson, chooser, fill
from scoreseek.gui.widgets import STRETCH, action, button, row
from scoreseek.progress import Progress

CHAPTERS = ("Parts to a score",)
_NO_WORK = "there is no work of several voices. Choose Add for your own pages, or File › Open the demo"


class WorkControls(Controls):
    _listed = Signal(list, int)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._chosen = self._lost = 0
        self.work = chooser("Work", "The work to score up", self._choose, 24)
        self.earlier = action(self, "◀", partial(self._move, -1), tip="Lose the dot or rest before (Up)")
        self.later = action(
            self, "Lose another symbol ▶", partial(self._move, 1), tip="The next dot or rest (Down)"
        )
        self.setLayout(row(self.work, button(self.earlier), button(self.later), STRETCH))
        self._listed.connect(self._show_works)

    def prepare(self, chapter: str) -> Lesson:
        return partial(self._steps, self._chosen, self._lost)

    def pick(self, target: Target) -> None:
        """Nothing in these pictures is chosen by a click."""

    def nudge(self, up: bool) -> None:
        self._move(-1 if up else 1)

    def _steps(self, chosen: int, lost: int, progress: Progress) -> list[Step]:
        found = sorted(
            (it for it in self._project.works.all(progress) if it.voices[1:]),
            key=lambda it: len(it.voices) < 3,
        )
        chosen = min(chosen, len(found) - 1)
        self._listed.emit([work.name for work in found], chosen)
        if not found:
            raise InputError(_NO_WORK)
        return works.steps(works.Subject.of(self._project, found[chosen], lost))

    def _show_works(self, names: list[str], chosen: int) -> None:
        fill(self.work, names, chosen)
        self.setEnabled(bool(names))

    def _choose(self, index: int) -> None:
        self._chosen, self._lost = index, 0
        self.changed.emit()

    def _move(self, by: int) -> None:
        self._lost += by
        self.changed.emit()
