"""The recogniser measured on the known staves: the poster's table and curves, and its calibration."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreseek.engine.pages import Evaluation, Retrieval
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.figures import entitle
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.plots import Plot
from scoreseek.gui.widgets import Table, boxed, column, hint, label, row, sentence
from scoreseek.plurals import counted

_HEADER = ("Queries", "Number", "AP", "mAP", "AP, best reading", "mAP, best reading", "Gain in mAP")
_TIPS = {
    2: "Average precision over all pairs of a query and a staff",
    3: "The mean over the queries of each one's average precision",
}


class EvaluateView(QStackedWidget):
    """Measures when it is first looked at, and again after any change."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.forget = WhenShown(self, self._measure).expire
        self.evaluation: Evaluation | None = None
        self.summary = label(wrap=True)
        self.table = Table(_HEADER)
        for index, tip in _TIPS.items():
            if heading := self.table.horizontalHeaderItem(index):
                heading.setToolTip(tip)
        self.table.setFixedHeight(6 * self.table.verticalHeader().defaultSectionSize() + 10)
        self.curves = Plot("Recall: the share of right staves found", "Precision: the share of hits right")
        self.calibration = Plot("Score", "How often such hits are right")
        self._curves_title = label(bold=True)
        self._hint = hint("")
        plots = row(
            (_titled(self._curves_title, self.curves), 3),
            (_titled(label("Do the scores mean what they say?", bold=True), self.calibration), 2),
        )
        self.report = boxed(column(self.summary, self.table, (boxed(plots), 1), margin=6))
        self.addWidget(self._hint)
        self.addWidget(self.report)
        self.table.itemSelectionChanged.connect(self._plot_curves)

    def _measure(self) -> None:
        self._say("Measuring the recogniser on the transcribed and confirmed staves…")
        evaluate = self._workspace.project.learning.evaluate
        self._workspace.jobs.submit(
            "evaluate pages", evaluate, self._show, title="Evaluating", refused=self._refuse, patient=True
        )

    def _say(self, text: str) -> None:
        self._hint.setText(text)
        self.setCurrentWidget(self._hint)

    def _refuse(self, error: InputError) -> None:
        self._say(sentence(error))

    def _show(self, evaluation: Evaluation) -> None:
        self.evaluation, models = evaluation, self._workspace.project.models
        in_use = sorted({models.names()[key] for key in models.keys().values()})
        missed = f" {evaluation.missed:,} of them were not found, and count as wrong." * bool(
            evaluation.missed
        )
        self.summary.setText(
            f"{' and '.join(in_use)}: {evaluation.symbol_error:.1%} symbol error on "
            f"{evaluation.symbols:,} symbols in "
            f"{counted(evaluation.staves, 'transcribed or confirmed staff')}."
            f"{missed} The index keeps the recogniser's doubt; the best reading does not. "
            + " ".join(evaluation.caveats)
        )
        self.table.show_rows(
            [
                [s.name, f"{s.queries:,}", *_figures(s.index), *_figures(s.best), f"{s.gain:+.1%}"]
                for s in evaluation.searches
            ]
        )
        self.table.selectRow(0)
        self._plot_curves()
        entitle(self.calibration, "Calibration of the search's scores", self.summary.text())
        self.calibration.clear()
        self.calibration.curve([0, 1], [0, 1], QColor(Qt.GlobalColor.gray), "Perfect", dashed=True)
        self.calibration.curve(
            evaluation.reliability.score, evaluation.reliability.right, theme.BLUE, "Measured", dots=True
        )
        self.calibration.fix_range((0, 1), (0, 1))
        self.setCurrentWidget(self.report)

    def _plot_curves(self) -> None:
        if self.evaluation is None or self.table.currentRow() < 0:
            return
        search = self.evaluation.searches[self.table.currentRow()]
        self._curves_title.setText(f"Precision and recall: {search.name[:1].lower()}{search.name[1:]}")
        entitle(self.curves, self._curves_title.text(), self.summary.text())
        self.curves.clear()
        for name, retrieval, colour in (
            ("Index", search.index, theme.BLUE),
            ("Best reading", search.best, theme.ORANGE),
        ):
            precision, recall = retrieval.curve.precision, retrieval.curve.recall
            # The steps whose area is the AP, from recall 0 and down to the floor where the hits run out.
            x = np.repeat(np.append(0, recall), 2)[1:]
            y = np.append(np.repeat(precision, 2), 0)
            self.curves.curve(x, y, colour, f"{name}, AP {retrieval.ap:.3f}", dashed=retrieval is search.best)
        floor = max(0, np.floor(10 * (1 - 4 * (1 - search.best.ap))) / 10)
        self.curves.fix_range((min(floor, 0.8), 1), (min(floor, 0.8), 1))


def _figures(retrieval: Retrieval) -> tuple[str, str]:
    return f"{retrieval.ap:.3f}", f"{retrieval.mean_ap:.3f}"


def _titled(title: QWidget, plot: Plot) -> QWidget:
    return boxed(column(title, (plot, 1), spacing=2))
