"""The threshold: a slider under the histogram of scores, and what to expect of it."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from scoreseek.engine.pages.searching import Results
from scoreseek.engine.queries import ExpectedHits
from scoreseek.gui import theme
from scoreseek.gui.labels import Elided
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import column
from scoreseek.plurals import counted

_STEPS = 100
_BINS = 25


class Histogram(QWidget):
    """Bars grow with the logarithm of the count, or the many unlikely staves would flatten the rest."""

    def __init__(self, slider: QSlider) -> None:
        super().__init__()
        self.counts = np.zeros(_BINS, int)
        self._slider = slider
        self.setFixedHeight(34)
        self.setToolTip("How many staves have each score, on a logarithmic scale")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area = self._area()
        self._slider.setValue(round(_STEPS * (event.position().x() - area.left()) / area.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, palette = self._area(), self.palette()
        cut = area.left() + area.width() * self._slider.value() / _STEPS
        heights = np.log1p(self.counts) / max(np.log1p(self.counts.max()), 1) * area.height()
        with QPainter(self) as painter:
            painter.fillRect(area, palette.base())
            for colour, start in ((palette.mid().color(), area.left()), (theme.BLUE, cut)):
                painter.setClipRect(QRectF(start, 0, self.width(), self.height()))
                for index, height in enumerate(heights.tolist()):
                    left = area.left() + area.width() * index / _BINS
                    painter.fillRect(
                        QRectF(left, area.bottom() - height, area.width() / _BINS - 1, height), colour
                    )
            painter.setPen(palette.text().color())
            painter.drawLine(QLineF(cut, area.top(), cut, area.bottom()))

    def _area(self) -> QRectF:
        """As wide as the travel of the slider's handle."""
        inset = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength) / 2
        return QRectF(self.rect()).adjusted(inset, 0, -inset, 0)


class Threshold(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._expected_hits = ExpectedHits([])
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, _STEPS)
        self.slider.setAccessibleName("Threshold")
        self.show_value(workspace.threshold)
        self.histogram = Histogram(self.slider)
        self.heading, self.outlook = Elided(bold=True), Elided(muted=True)
        self.setLayout(column(self.heading, self.histogram, self.slider, self.outlook, spacing=2))
        self.slider.valueChanged.connect(lambda value: workspace.set_threshold(value / _STEPS))
        workspace.threshold_changed.connect(self._show)
        workspace.results_changed.connect(self._show_results)
        self._show()

    def show_value(self, threshold: float) -> None:
        self.slider.setValue(round(threshold * _STEPS))

    def _show_results(self) -> None:
        scores = self._workspace.results.scores if self._workspace.results else np.zeros(0)
        self._expected_hits = ExpectedHits(scores)
        self.histogram.counts = np.histogram(scores[scores > 0], _BINS, (0, 1))[0]
        self._show()

    def _show(self) -> None:
        results, threshold = self._workspace.results, self._workspace.threshold
        expected_hits = self._expected_hits.at(threshold)
        found = (
            f": {counted(expected_hits.hits, 'hit')} in {counted(len(results.scores), 'staff')}"
            if results
            else ""
        )
        self.heading.setText(f"Threshold {threshold:.0%}{found}")
        if results and results.testing and len(results.relevant):
            self.outlook.setText(_measured(results, threshold))
        elif results:
            self.outlook.setText(
                f"Expect {expected_hits.right:,.1f} right, {expected_hits.missed:,.1f} missed."
            )
            self.outlook.setToolTip("Sums of the scores, taken as probabilities")
        else:
            self.outlook.setText("")
        self.histogram.update()


def _measured(results: Results, threshold: float) -> str:
    retrieved = results.recogniser_scores >= threshold
    right = np.count_nonzero(retrieved & results.relevant)
    precision, recall = (f"{right / n:.0%}" if n else "–" for n in (retrieved.sum(), results.relevant.sum()))
    return f"On {counted(len(retrieved), 'known staff')}: precision {precision}, recall {recall}."
