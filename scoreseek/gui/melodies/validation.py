"""Cross-validated methods on show: their table, curves, confusion matrix and misses."""

from collections.abc import Callable, Mapping, Sequence
from math import isnan

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtWidgets import QLayout, QScrollArea, QSizePolicy, QStackedWidget, QWidget

from scoreseek.engine.melodies import (
    ORDERS,
    Evaluation,
    Melodies,
    Method,
    Outcome,
    export_evaluations,
    export_outcomes,
)
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.figures import ask_and_save_figure, entitle
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided, Lines, tooltip
from scoreseek.gui.melodies.confusion import ConfusionMatrix
from scoreseek.gui.melodies.outcomes import Outcomes, answer_of
from scoreseek.gui.plots import Legend, Plot
from scoreseek.gui.widgets import (
    Table,
    action,
    ask_save_path,
    boxed,
    choice,
    column,
    hint,
    label,
    offer,
    row,
    sentence,
    splitter,
)
from scoreseek.progress import Progress

_K_COLOURS = dict(zip(ORDERS, (theme.GREEN, theme.ORANGE, theme.PURPLE), strict=True))
_PLACES = 10
_DECORATION = Qt.ItemDataRole.DecorationRole
_COLUMNS = (
    "First: how often the true song is in first place.\n"
    "±: a quarter of the gap between the best fold and the worst.\n"
    "Misses: how many have another song in first place.\n"
    "None: how many are answered “none of these”, whichever song is first."
)


class _Methods(Table):
    """Never smaller than its rows. It stands for the curves' legend, which would repeat their names."""

    def __init__(self, legend: Legend) -> None:
        super().__init__(["Method", "First", "±", "Misses", "None"])
        self._legend = legend
        legend.hide()
        self.stretch(0)
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        header, frame = self.horizontalHeader(), 2 * self.frameWidth()
        widths = (max(self.sizeHintForColumn(at), header.sectionSizeHint(at)) for at in range(header.count()))
        return QSize(sum(widths) + frame, header.sizeHint().height() + self.verticalHeader().length() + frame)

    def show_lines(self) -> None:
        for number, line in enumerate(self._legend.entries.values()):
            self.model().setData(self.model().index(number, 0), line.pixmap(self), _DECORATION)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.updateGeometry()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.show_lines()


class ValidationView(QWidget):
    """The methods go one by one, and each is shown as it ends. `noun` names what they choose between."""

    explanation_wanted = Signal(list, int)

    def __init__(
        self, melodies: Melodies, jobs: Jobs, rows: Sequence[tuple[Method, int]], noun: str, idle: str
    ) -> None:
        super().__init__()
        self._melodies, self._jobs = melodies, jobs
        self._rows, self._noun, self._idle = rows, noun, idle
        self.evaluations: list[Evaluation] = []
        self._names: Mapping[int, str] = {}

        self.run = action(self, "Run", self._start, tip="Cross-validate every method")
        self.summary = Elided(muted=True)
        self.curves = Plot(f"{noun.capitalize()}s listed", f"Right {noun} listed (%)")
        self.table = _Methods(self.curves.legend)
        self.table.setToolTip(tooltip(_COLUMNS.replace("song", noun)))
        self.matrix, self._matrix_title = ConfusionMatrix(), Elided()
        self.outcomes = Outcomes(noun)
        self.hint = hint(self._idle)
        self.exports = [
            action(self, "Evaluation table as CSV…", self._export_table),
            action(self, "Every variation's outcome as CSV…", self._export_outcomes),
            action(
                self,
                "Success curves as PNG or SVG…",
                lambda: ask_and_save_figure(jobs, self.curves, "curves"),
            ),
            action(
                self,
                "Confusion matrix as PNG or SVG…",
                lambda: ask_and_save_figure(jobs, self.matrix, "confusion"),
            ),
        ]

        self.rival = choice(
            "Method to compare with",
            tip="McNemar's exact test, on the melodies that only one of the two gets right",
        )
        self.difference = Lines(3, muted=True)
        self._pages = QStackedWidget()

        self.rival.activated.connect(self._compare)
        self.table.itemSelectionChanged.connect(self._show_selected)
        self.matrix.picked.connect(self.outcomes.narrow)
        self.outcomes.widened.connect(self.matrix.unpick)
        self.outcomes.opened.connect(self._explain)

    def arrange(self, controls: QLayout, right: QWidget, under_matrix: QWidget | None = None) -> None:
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(self.matrix)
        middle = column(self._matrix_title, (scroller, 1), *[(under_matrix, 1)] if under_matrix else [])
        against = row(label("Against"), (self.rival, 1))
        results = splitter(
            f"validate {self._noun}",
            (boxed(column(self.table, against, self.difference, (self.curves, 1))), 390),
            (boxed(middle), 580),
            (right, 290),
        )
        self._pages.addWidget(self.hint)
        self._pages.addWidget(results)
        self.setLayout(column(controls, (self._pages, 1), margin=6))
        self._say(self._idle)

    @property
    def selected(self) -> Evaluation:
        return self.evaluations[max(self.table.currentRow(), 0)]

    def forget(self) -> None:
        """The melodies have changed."""
        self._jobs.cancel(self)
        self._say(self._idle)

    def _work(self, method: Method, k: int) -> Callable[[Progress], Evaluation]:
        """What a job is to do, under the settings on show."""
        raise NotImplementedError

    def _summary(self, evaluation: Evaluation) -> str:
        raise NotImplementedError

    def _explain(self, outcomes: Sequence[Outcome], index: int) -> None:
        raise NotImplementedError

    def _say(self, text: str) -> None:
        self.evaluations = []
        self.table.show_rows([])
        self.summary.setText("")
        self.rival.clear()
        self.difference.setText("")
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
        done = len(self.evaluations)
        evaluate = self._work(*self._rows[done])

        def work(progress: Progress) -> tuple[Evaluation, dict[int, str]]:
            names = {v.id: v.name for v in self._melodies.variations()}
            return evaluate(progress), names

        title = f"Cross-validating method {done + 1} of {len(self._rows)}"
        self._jobs.submit(
            self, work, self._take, title=title, refused=self._refuse, stopped=self._note_cancelling
        )
        self._fill_table("running…")

    def _fill_table(self, state: str) -> None:
        """`state` is that of the first method that has not ended."""
        waiting = [method.caption(k) for method, k in self._rows[len(self.evaluations) :]]
        rows = [[name, state * (index == 0), "", "", ""] for index, name in enumerate(waiting)]
        self.table.show_rows([*map(_table_row, self.evaluations), *rows], disabled=len(rows))
        self.table.show_lines()

    def _refuse(self, error: InputError) -> None:
        self._say(f"{sentence(error)}\n\nAdd several melodies of each {self._noun}, then come back.")

    def _note_cancelling(self) -> None:
        if self.evaluations:
            self._fill_table("cancelled")
        else:
            self._say(self._idle)

    def _take(self, result: tuple[Evaluation, dict[int, str]]) -> None:
        evaluation, self._names = result
        self.evaluations.append(evaluation)
        self._fill_table("")
        self._draw_curves()
        offer(self.rival, [it.caption for it in self.evaluations])
        self._compare()
        if len(self.evaluations) == 1:
            self.summary.setText(self._summary(evaluation))
            self.table.selectRow(0)
            for export in self.exports:
                export.setEnabled(True)
        if len(self.evaluations) < len(self._rows):
            self._run_next()

    def _show_selected(self) -> None:
        if self.evaluations and self.rival.count():
            evaluation = self.selected
            none = "; ? is “none of these”" * bool(evaluation.abstentions)
            self._matrix_title.setText(
                f"{evaluation.caption}: true {self._noun}s in rows, answers in columns{none}"
            )
            basis = self.summary.text()
            entitle(self.matrix, f"Confusion of {self._noun}s", self._matrix_title.text(), basis)
            entitle(self.curves, f"How often the right {self._noun} is listed", basis)
            self.matrix.show_answers((outcome.song, answer_of(outcome)) for outcome in evaluation.outcomes)
            self.outcomes.show_outcomes(evaluation.outcomes, self._names)
            self._draw_curves()
            self._compare()

    def _compare(self) -> None:
        """The selected method against the rival, or against another if it is the rival itself."""
        own, others = self.selected, [it for it in self.evaluations if it is not self.selected]
        if not others:
            self.difference.setText("")
            return
        if self.evaluations[self.rival.currentIndex()] is own:
            self.rival.setCurrentIndex(self.evaluations.index(others[0]))
        difference = own.against(self.evaluations[self.rival.currentIndex()])
        verdict = "The difference is significant" if difference.is_significant else "That could be chance"
        p = "p < 0.001" if difference.p < 0.001 else f"p = {difference.p:.2g}"
        self.difference.setText(
            f"{own.caption} alone is right for {difference.first_only:,}, "
            f"and the other alone for {difference.second_only:,}. {verdict} ({p})."
        )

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
        self.table.show_lines()
        lowest = 100 * min(evaluation.top_n[0] for evaluation in self.evaluations)
        self.curves.fix_range((0.9, places[-1] + 0.2), (max(5 * (lowest // 5) - 5, 0), 100))
        self.curves.chart.getAxis("bottom").setTicks([[(place, str(place)) for place in places]])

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
