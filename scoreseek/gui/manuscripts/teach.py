"""Teaching the recogniser a hand: what to correct, the learning curve, and the models."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMessageBox, QPushButton, QStackedWidget, QWidget

from scoreseek.engine import extras
from scoreseek.engine.pages.learning import FEWEST_JUDGES, FEWEST_STAVES, FEWEST_UNKNOWN, Learnt, Trial
from scoreseek.engine.pages.records import PageStaff
from scoreseek.gui import theme
from scoreseek.gui.figures import entitle
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.interpreter import preload_torch
from scoreseek.gui.jobs import Job
from scoreseek.gui.labels import Lines
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.plots import Plot
from scoreseek.gui.widgets import (
    STRETCH,
    Table,
    action,
    ask_file,
    ask_save_path,
    boxed,
    button,
    column,
    hint,
    label,
    row,
)
from scoreseek.plurals import counted
from scoreseek.progress import Progress

if TYPE_CHECKING:
    from scoreseek.engine.pages.learning import CurvePoint

_KINDS = "scoreseek model (*.model)"
_SUGGESTED = 10
_JOB = "learn this hand"
_ERRORS, _LOSS = "Errors on staves kept aside, %", "Training loss for 100 symbols"
_OFFER = (
    "Learning needs PyTorch, which is not installed. Download and install it now?\n\n"
    "It is the build without CUDA, and takes a few hundred megabytes."
)


class TeachView(QWidget):
    correction_wanted = Signal(list)  # of staves
    noticed = Signal(str)
    _measured = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._project, self._jobs = workspace.project, workspace.jobs
        self._workspace = workspace
        self._suggested: list[PageStaff] = []
        self._points: list[CurvePoint] = []
        self.suggestions = Table(("Staff", "Doubtful symbols"))
        self.known, self.outcome = Lines(3), Lines(4, bold=True)
        self.learn, self.cancel = QPushButton("Learn this hand"), QPushButton("Cancel")
        self.cancel.hide()
        self.curve = Plot("Training done, %", _LOSS)
        self._progress = QStackedWidget()
        self._progress.addWidget(hint("While it learns, a curve here shows how it gets on."))
        self._progress.addWidget(self.curve)
        self.models = Table(("Model", "This book"))
        self.use = action(self, "Use", lambda: self._use(self._chosen_model()), tip="For the open book")
        self.use_everywhere = action(
            self,
            "Use for all books",
            lambda: self._project.models.use(self._chosen_model()),
            tip="Also for those added later",
        )
        self.export = action(self, "Export…", self._export)
        self.import_file = action(self, "Import…", self._import)

        correct = action(self, "Correct these", self._correct, tip="From the selected staff to the last")
        steps = (
            _step(
                "1. Correct and confirm some staves", "In the open book, these would teach most. Aim for ten."
            ),
            _step("2. Learn", "A few minutes. Two short trials first show whether it helps."),
            _step("3. Keep, go back or share", "Each book has its own model. All stay in the project."),
        )
        start = row(self.learn, self.cancel, (self.known, 1))
        model_tools = column(
            row(button(self.use), button(self.use_everywhere), STRETCH),
            row(button(self.export), button(self.import_file), STRETCH),
        )
        self.setLayout(
            row(
                (boxed(column(steps[0], (self.suggestions, 1), row(button(correct), STRETCH))), 4),
                (boxed(column(steps[1], start, (self._progress, 1), self.outcome)), 5),
                (boxed(column(steps[2], (self.models, 1), model_tools)), 3),
                margin=8,
                spacing=16,
            )
        )
        self.suggestions.activated.connect(correct.trigger)
        self.models.activated.connect(self.use.trigger)
        self.learn.clicked.connect(self._learn)
        self.cancel.clicked.connect(partial(self._jobs.cancel, _JOB))
        self._measured.connect(self._plot)
        self._jobs.ended.connect(self._end)
        self.forget = WhenShown(self, self._survey).expire
        workspace.page_changed.connect(self.forget)

    def _survey(self) -> None:
        if not self._points:
            self.curve.fix_range((0, 100), (0, 50))
        project, book = self._project, self._book()
        names = project.models.names()
        in_use = project.models.keys().get(book or 0, project.models.key)
        self.models.show_rows([[name, "✓" * (key == in_use)] for key, name in names.items()])
        self.models.selectRow(list(names).index(in_use))

        def survey(progress: Progress) -> tuple[int, int, list[PageStaff]]:
            return (
                project.learning.known_count(book),
                len(project.pages.unknown_staves(book)),
                project.learning.suggestions(_SUGGESTED, book),
            )

        self._jobs.submit("suggestions", survey, self._show_survey, patient=True)

    def _book(self) -> int | None:
        return page.book if (page := self._workspace.page) else None

    def _show_survey(self, survey: tuple[int, int, list[PageStaff]]) -> None:
        known, unknown, self._suggested = survey
        self.known.setText(
            f"Confirmed or transcribed staves in this book: {known:,}.{_advice(known, unknown)}"
        )
        self.learn.setEnabled(known >= FEWEST_STAVES or unknown >= FEWEST_UNKNOWN)
        self.suggestions.show_rows(
            [
                [
                    f"{self._project.pages.caption(staff.page)}, staff {staff.number}",
                    str(sum(slot.is_doubtful for slot in staff.reading.slots)),
                ]
                for staff in self._suggested
            ]
        )
        self.suggestions.selectRow(0)

    def _correct(self) -> None:
        if self._suggested:
            self.correction_wanted.emit(self._suggested[self.suggestions.currentRow() :])

    def _learn(self) -> None:
        if extras.is_installed("train"):
            self._points = []
            self.curve.clear()
            self.outcome.clear()
            self.cancel.show()
            self.cancel.setFocus()
            self.learn.hide()
            self._jobs.submit(_JOB, partial(self._train, self._book()), self._report, title="Learning")
        elif QMessageBox.question(self, "Learn this hand", _OFFER) == QMessageBox.StandardButton.Yes:
            install = partial(extras.install, "train")
            self._jobs.submit("install", install, lambda _: self._learn(), title="Installing PyTorch")

    def _train(self, book: int | None, progress: Progress) -> Learnt:
        preload_torch()
        return self._project.learning.learn_hand(progress, watch=self._measured.emit, book=book)

    def _end(self, job: Job) -> None:
        if job.key == _JOB:
            self.cancel.hide()
            self.learn.show()

    def _plot(self, point: "CurvePoint") -> None:
        """Unless some staves are kept aside to judge by, the curve is that of the training loss."""
        self._points.append(point)
        self._progress.setCurrentWidget(self.curve)
        heights = [100 * (each.loss if each.error is None else each.error) for each in self._points]
        entitle(self.curve, "The recogniser as it learns a hand")
        self.curve.clear()
        self.curve.name_vertical_axis(_LOSS if point.error is None else _ERRORS)
        self.curve.curve(
            [100 * each.done for each in self._points], heights, theme.BLUE, "New model", dots=True
        )
        self.curve.fix_range((0, 100), (0, max(1.15 * max(heights), 5)))

    def _report(self, learnt: Learnt) -> None:
        self.outcome.setText(_account(learnt))
        if any(point.error is not None for point in self._points):
            self.curve.curve([0, 100], [100 * learnt.before] * 2, theme.ORANGE, "Old model", dashed=True)
            top = max([100 * learnt.before, 5, *(100 * (point.error or 0) for point in self._points)])
            self.curve.fix_range((0, 100), (0, 1.3 * top))
        if not self.isVisible():
            self.noticed.emit(self.outcome.text())

    def _use(self, key: str) -> None:
        self._project.models.use(key, self._book())

    def _chosen_model(self) -> str:
        return list(self._project.models.names())[self.models.currentRow()]

    def _export(self) -> None:
        if path := ask_save_path(self, "Export model", "hand.model", _KINDS):
            self._project.models.export_file(path, self._chosen_model())
            self.noticed.emit(f"Wrote the model to {path}")

    def _import(self) -> None:
        if path := ask_file(self, "Import model", _KINDS):
            models = self._project.models
            self._jobs.submit(None, lambda progress: models.import_file(path), self._use)


def _advice(known: int, unknown: int) -> str:
    if known >= FEWEST_STAVES:
        return ""
    if unknown < FEWEST_UNKNOWN:
        return f" At least {FEWEST_STAVES} are needed."
    unjudged = f" Confirm at least {FEWEST_JUDGES}, or the result cannot be checked and is not put to use."
    own = f" With fewer than {FEWEST_STAVES}, it learns from its own surest readings."
    return own + unjudged * (known < FEWEST_JUDGES)


def _account(learnt: Learnt) -> str:
    sources = [counted(learnt.trained, "staff")] * bool(learnt.trained)
    sources += [f"its own surest readings among {learnt.self_taught:,} staves"] * bool(learnt.self_taught)
    sentences = [f"Trained on {' and '.join(sources)}."] * bool(sources) + [*map(_verdict, learnt.trials)]
    if learnt.unmeasured:
        sentences.append(
            "The new model is in the list, but not in use: it may be worse, and too few staves are confirmed "
            f"to tell. Confirm {FEWEST_JUDGES} or more and learn again."
        )
    return " ".join(sentences)


def _verdict(trial: Trial) -> str:
    change = (
        f"On {counted(trial.staves, 'staff')}, each read without having been learnt, "
        f"errors went from {trial.before:.1%} to {trial.after:.1%}."
    )
    if not trial.adopted:
        return f"{change} That is no better, so the old model stays. Confirm more staves and try again."
    surer = " But it is surer of the right symbols." * (trial.after == trial.before)
    return f"{change}{surer} The new model now reads “{trial.book.title}”, and no other book."


def _step(title: str, text: str) -> QWidget:
    return boxed(column(label(title, bold=True), label(text, muted=True, wrap=True), spacing=2))
