"""The chapters, the slide and the way through them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QTabBar, QWidget

from scoreseek.errors import InputError
from scoreseek.gui.figures import entitle
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided
from scoreseek.gui.lessons import melody_controls, staff_controls, work_controls
from scoreseek.gui.lessons.board import Step
from scoreseek.gui.lessons.controls import Controls
from scoreseek.gui.lessons.melody_controls import MelodyControls
from scoreseek.gui.lessons.slide import Slide
from scoreseek.gui.lessons.staff_controls import StaffControls
from scoreseek.gui.lessons.work_controls import WorkControls
from scoreseek.gui.widgets import action, button, column, row, sentence

CHAPTERS = (*melody_controls.CHAPTERS, *staff_controls.CHAPTERS, *work_controls.CHAPTERS)
_LAST = -1
_BUSY = "Working it out…"


class _Chapters(QTabBar):
    def paintEvent(self, event: QPaintEvent) -> None:
        """The style alone hardly shows the present one from the back of a room."""
        super().paintEvent(event)
        tab = self.tabRect(self.currentIndex())
        with QPainter(self) as painter:
            painter.fillRect(tab.adjusted(2, tab.height() * 7 // 8, -2, 0), self.palette().link())


class Classroom(QWidget):
    def __init__(
        self, jobs: Jobs, melodies: MelodyControls, staves: StaffControls, works: WorkControls
    ) -> None:
        super().__init__()
        self._jobs, self.melodies, self.staves, self.works = jobs, melodies, staves, works
        self.steps: list[Step] = []
        self._wanted: int | None = 0  # the step to open when the steps arrive; None keeps the place
        self.chapters = _Chapters(drawBase=False, expanding=False)
        self.chapters.setAccessibleName("Chapter")
        for number, name in enumerate(CHAPTERS, 1):
            self.chapters.addTab(f"{number}  {name}")
        self.slide = Slide()
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setAccessibleName("Step")
        self.position.setPageStep(1)
        self.position.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.place = Elided(muted=True)
        self.back = self._stepper("‹ Back", -1, "Left", "PgUp")
        self.next = self._stepper("Next ›", 1, "Right", "PgDown")
        footer = row(button(self.back), button(self.next), (self.position, 1), (self.place, 1), spacing=10)
        self.setLayout(column(self.chapters, melodies, staves, works, (self.slide, 1), footer, margin=6))

        self.chapters.currentChanged.connect(self._open_chapter)
        self.position.valueChanged.connect(self._show_step)
        self.slide.picked.connect(lambda target: self._controls.pick(target))
        melodies.melody.chosen.connect(lambda: self.slide.setFocus())
        staves.entered.connect(self._start_over)
        for controls in (melodies, staves, works):
            controls.changed.connect(partial(self._remake_for, controls))

    def open_staff(self) -> None:
        self.staves.return_to_staff()
        self.chapters.setCurrentIndex(CHAPTERS.index(staff_controls.FRAMES))

    def open_query(self) -> None:
        self.staves.take_query()
        self.chapters.setCurrentIndex(CHAPTERS.index(staff_controls.QUERIES))

    def showEvent(self, event: QShowEvent) -> None:
        self.slide.setFocus()
        self._remake()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._controls.nudge(event.key() == Qt.Key.Key_Up)
        elif Qt.Key.Key_1 <= event.key() < Qt.Key.Key_1 + len(CHAPTERS):
            self.chapters.setCurrentIndex(event.key() - Qt.Key.Key_1)
        else:
            super().keyPressEvent(event)

    @property
    def _controls(self) -> Controls:
        if (chapter := CHAPTERS[self.chapters.currentIndex()]) in melody_controls.CHAPTERS:
            return self.melodies
        return self.staves if chapter in staff_controls.CHAPTERS else self.works

    def _stepper(self, text: str, direction: int, *keys: str) -> QAction:
        made = action(
            self, text, partial(self._step, direction), tip=f"{text.strip('‹› ')} ({' or '.join(keys)})"
        )
        made.setShortcuts([QKeySequence(key) for key in keys])
        return made

    def _step(self, direction: int) -> None:
        """Past either end of a chapter lies the next, so that a clicker can give the whole lesson."""
        if self._wanted is not None:
            return  # a chapter is on its way, and must not be skipped unseen
        if 0 <= self.position.value() + direction < len(self.steps):
            self.position.setValue(self.position.value() + direction)
        elif 0 <= self.chapters.currentIndex() + direction < len(CHAPTERS):
            self.chapters.setCurrentIndex(self.chapters.currentIndex() + direction)
            if direction < 0 and self._wanted is not None:
                self._wanted = _LAST

    def _open_chapter(self) -> None:
        self._show_steps([], _BUSY)
        self._wanted = 0
        self._remake()

    def _start_over(self) -> None:
        self._wanted = 0
        self.slide.setFocus()

    def _remake_for(self, controls: Controls) -> None:
        if controls is self._controls and self.isVisible():
            self._remake()

    def _remake(self) -> None:
        for controls in (self.melodies, self.staves, self.works):
            controls.setVisible(controls is self._controls)
        try:
            lesson = self._controls.prepare(CHAPTERS[self.chapters.currentIndex()])
        except InputError as error:
            self._jobs.cancel(self)
            self._refuse(error)
        else:
            self.place.setText(_BUSY)
            self._jobs.submit(self, lesson, self._show_steps, refused=self._refuse)

    def _refuse(self, error: InputError) -> None:
        self._show_steps([], sentence(error))

    def _show_steps(self, steps: list[Step], hint: str = "") -> None:
        """After a change of subject, the same step if there are as many, else the start of the same topic."""
        index, old = self.position.value(), self.slide.step
        if self._wanted is not None:
            index = len(steps) - 1 if self._wanted == _LAST else 0
        elif len(steps) != len(self.steps):
            index = next((at for at, step in enumerate(steps) if old and step.topic == old.topic), 0)
        self.steps, self._wanted, self.slide.hint = steps, None, hint
        self.position.setRange(0, max(len(steps) - 1, 0))
        self.position.setValue(index)
        self._show_step()

    def _show_step(self) -> None:
        index, chapter = self.position.value(), self.chapters.currentIndex()
        step = self.steps[index] if self.steps else None
        self.slide.show_step(step, self.slide.hint)
        self.place.setText(f"Step {index + 1} of {len(self.steps)}: {step.topic}" if step else "")
        entitle(self.slide, f"{CHAPTERS[chapter]} · {step.topic}" if step else "")
        self.back.setEnabled(index > 0 or chapter > 0)
        self.next.setEnabled(index + 1 < len(self.steps) or chapter + 1 < len(CHAPTERS))
