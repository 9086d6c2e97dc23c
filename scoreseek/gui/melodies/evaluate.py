"""The Evaluate view: cross-validation of every method, and what each got wrong."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import isnan

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QScrollArea, QStackedWidget, QWidget

from scoreseek.engine.melodies import (
    ORDERS,
    TABLE,
    Evaluation,
    FoldCount,
    Melodies,
    Method,
    Outcome,
    export_evaluations,
    export_outcomes,
)
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.figures import ask_and_save_figure
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Job, Jobs
from scoreseek.gui.labels import Elided, tooltip
from scoreseek.gui.melodies.confusion import ConfusionMatrix
from scoreseek.gui.melodies.explain import Case
from scoreseek.gui.melodies.outcomes import Outcomes, answer_of
from scoreseek.gui.plots import Plot
from scoreseek.gui.widgets import (
    Table,
    action,
    ask_save_path,
    boxed,
    button,
    choice,
    column,
    hint,
    row,
    sentence,
    splitter,
)
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_FOLDS: dict[str, FoldCount] = {"Standard folds": None, "5 folds": 5, "10 folds": 10, "Leave one out": "loo"}
_ROWS = sorted(TABLE, key=lambda row: list(Method).index(row[0]))
_K_COLOURS = dict(zip(ORDERS, (theme.GREEN, theme.ORANGE, theme.PURPLE), strict=True))
_PLACES = 10
_COLUMNS = (
    "First: how often the true song is in first place.\n"
    "±: a quarter of the gap between the best fold and the worst.\n"
    "Misses: how many have another song in first place.\n"
    "None: how many are answered “none of these”, whichever song is first."
)
_IDLE = (
    "Cross-validation hides each variation in turn, and asks every method to name its song.\n"
    "Press Run to start."
)


class EvaluateView(QWidget):
    """Runs when first looked at. The methods go one by one, and each is shown as it ends."""

    explanation_wanted = Signal(list, int)

    def __init__(self, melodies: Melodies, jobs: Jobs) -> None:
        super().__init__()
        self._melodies, self._jobs = melodies, jobs
        self.evaluations: list[Evaluation] = []
        self._names: Mapping[int, str] = {}
        self._running = WhenShown(self, self._start)
        self._job: Job | None = None

        self.folds = choice(
            "Folds", list(_FOLDS), "The standard folds are those of your labels, or else three"
        )
        self.run = action(self, "Run", self._start, tip="Cross-validate every method")
        self.summary = Elided(muted=True)
        self.table = Table(["Method", "First", "±", "Misses", "None"])
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setToolTip(tooltip(_COLUMNS))
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height()
            + len(_ROWS) * self.table.verticalHeader().defaultSectionSize()
            + 4
        )
        self.curves = Plot("Songs listed", "Right song among them (%)")
        self.matrix, self._matrix_title = ConfusionMatrix(), Elided()
        self.outcomes = Outcomes()
        self.hint = hint(_IDLE)
        self.exports = [
            action(self, "Evaluation table as CSV…", self._export_table),
            action(self, "Every variation's outcome as CSV…", self._export_outcomes),
            action(self, "Success curves as PNG or SVG…", lambda: ask_and_save_figure(self.curves, "curves")),
            action(
                self, "Confusion matrix as PNG or SVG…", lambda: ask_and_save_figure(self.matrix, "confusion")
            ),
        ]

        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(self.matrix)
        results = splitter(
            "evaluate",
            (boxed(column(self.table, (self.curves, 1))), 390),
            (boxed(column(self._matrix_title, (scroller, 1))), 580),
            (self.outcomes, 290),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.hint)
        self._pages.addWidget(results)
        self.setLayout(
            column(row(self.folds, button(self.run), (self.summary, 1)), (self._pages, 1), margin=6)
        )

        self.folds.currentIndexChanged.connect(self._start)
        self.table.itemSelectionChanged.connect(self._show_selected)
        self.matrix.picked.connect(self.outcomes.narrow)
        self.outcomes.widened.connect(self.matrix.unpick)
        self.outcomes.opened.connect(self._explain)
        jobs.ended.connect(self._note_cancelling)
        self._say(_IDLE)

    @property
    def selected(self) -> Evaluation:
        return self.evaluations[max(self.table.currentRow(), 0)]

    def forget(self) -> None:
        """The melodies have changed."""
        self._jobs.cancel(self)
        self._say(_IDLE)
        self._running.expire()

    def _say(self, text: str) -> None:
        self.evaluations = []
        self.table.show_rows([])
        self.summary.setText("")
        self.hint.setText(text)
        self._pages.setCurrentIndex(0)
        for export in self.exports:
            export.setEnabled(False)

    def _start(self) -> None:
        self._say("")
        self.curves.clear()
        self.curves.fix_range((1, _PLACES), (0, 100))
        self.matrix.show_answers([])
        self.outcomes.wait()
        self._matrix_title.setText("Each method is shown as soon as it ends.")
        self._pages.setCurrentIndex(1)
        self._run_next()

    def _run_next(self) -> None:
        done, folds = len(self.evaluations), _FOLDS[self.folds.currentText()]

        def work(progress: Progress) -> tuple[Evaluation, dict[int, str]]:
            names = {v.id: v.name for v in self._melodies.variations()}
            return self._melodies.evaluate(*_ROWS[done], folds, progress), names

        title = f"Cross-validating method {done + 1} of {len(_ROWS)}"
        self._job = self._jobs.submit(self, work, self._take, title=title, refused=self._refuse)
        self._fill_table("running…")

    def _fill_table(self, state: str) -> None:
        """`state` is that of the first method that has not ended."""
        waiting = [method.caption(k) for method, k in _ROWS[len(self.evaluations) :]]
        rows = [[name, state * (index == 0), "", "", ""] for index, name in enumerate(waiting)]
        self.table.show_rows([*map(_table_row, self.evaluations), *rows], disabled=len(rows))

    def _refuse(self, error: InputError) -> None:
        self._say(f"{sentence(error)}\n\nAdd several variations of each song, then come back.")

    def _note_cancelling(self, job: Job) -> None:
        if job is self._job and job.cancelled.is_set():
            if self.evaluations:
                self._fill_table("cancelled")
            else:
                self._say(_IDLE)

    def _take(self, result: tuple[Evaluation, dict[int, str]]) -> None:
        evaluation, self._names = result
        self.evaluations.append(evaluation)
        self._fill_table("")
        self._draw_curves()
        if len(self.evaluations) == 1:
            self.table.selectRow(0)
            self.summary.setText(_summary(evaluation))
            for export in self.exports:
                export.setEnabled(True)
        if len(self.evaluations) < len(_ROWS):
            self._run_next()

    def _show_selected(self) -> None:
        if self.evaluations:
            evaluation = self.selected
            none = "; ? is “none of these”" * bool(evaluation.abstentions)
            self._matrix_title.setText(f"{evaluation.caption}: true songs in rows, answers in columns{none}")
            self.matrix.show_answers((outcome.song, answer_of(outcome)) for outcome in evaluation.outcomes)
            self.outcomes.show_outcomes(evaluation.outcomes, self._names)
            self._draw_curves()

    def _draw_curves(self) -> None:
        self.curves.clear()
        places = range(1, min(len(self.selected.songs), _PLACES) + 1)
        for evaluation in self.evaluations:
            method = evaluation.method
            colour = {Method.BEST: theme.BLUE, Method.EDIT: theme.VERMILION}.get(
                method, _K_COLOURS[evaluation.k]
            )
            rates, published = 100 * evaluation.top_n[: len(places)], method in (Method.PAPER, Method.EDIT)
            self.curves.curve(
                places, rates, colour, evaluation.caption, dashed=published, dots=evaluation is self.selected
            )
        lowest = 100 * min(evaluation.top_n[0] for evaluation in self.evaluations)
        self.curves.fix_range((0.9, places[-1] + 0.2), (max(5 * (lowest // 5) - 5, 0), 100))
        self.curves.chart.getAxis("bottom").setTicks([[(place, str(place)) for place in places]])

    def _explain(self, outcomes: Sequence[Outcome], index: int) -> None:
        self.explanation_wanted.emit([self._case(self.selected, outcome) for outcome in outcomes], index)

    def _case(self, evaluation: Evaluation, outcome: Outcome) -> Case:
        name, missed = self._names.get(outcome.id, ""), outcome.rank > 1
        unseen = (
            "this variation"
            if evaluation.leave_one_out
            else f"fold {outcome.fold}, which holds this variation"
        )
        answer = f"was taken for “{outcome.chosen}”" if missed else "was named rightly"
        return Case(
            f"{name} {'got “none of these”' if outcome.none_of_these else answer}",
            f"{evaluation.caption}, trained without {unseen}. The true song came in place {outcome.rank}.",
            ("the true song", "the song in first place" if missed else "the runner-up"),
            partial(self._melodies.explain_outcome, evaluation, outcome),
            outcome.id,
        )

    def _export_table(self) -> None:
        if path := ask_save_path(self, "Export evaluation", "evaluation.csv", "CSV (*.csv)"):
            export_evaluations(path, self.evaluations)

    def _export_outcomes(self) -> None:
        evaluation = self.selected
        if path := ask_save_path(self, "Export outcomes", "outcomes.csv", "CSV (*.csv)"):
            export_outcomes(path, evaluation, self._names)


def _table_row(evaluation: Evaluation) -> list[str]:
    dispersion = "–" if isnan(evaluation.dispersion) else f"{100 * evaluation.dispersion:.1f}"
    none = str(len(evaluation.abstentions)) if evaluation.method is Method.BEST else "–"
    return [evaluation.caption, f"{evaluation.success:.1%}", dispersion, str(len(evaluation.misses)), none]


def _summary(evaluation: Evaluation) -> str:
    folds = "each left out in turn" if evaluation.leave_one_out else f"in {len(evaluation.folds)} folds"
    variations, songs = counted(len(evaluation.outcomes), "variation"), counted(len(evaluation.songs), "song")
    text = f"{variations} of {songs}, {folds}."
    if evaluation.untested:
        text += f" Not asked, because no other fold holds their song: {evaluation.untested:,}."
    if evaluation.twins:
        text += f" Asked without their twins: {evaluation.twins:,}."
    return text
