"""Plots that follow the theme and the font."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPen, QShowEvent
from PySide6.QtWidgets import QWidget

from scoreseek.gui.widgets import column

_LINE_WIDTH = 2


def plotting_library() -> Any:
    """pyqtgraph, which takes as long to import as all the rest of the window. Any thread may ask for it."""
    import pyqtgraph

    return pyqtgraph


class Plot(QWidget):
    """Fixed axes, with the legend in a corner: negative offsets count from the right and the bottom."""

    def __init__(self, x_label: str, y_label: str, legend_offset: tuple[int, int] = (-10, -10)) -> None:
        super().__init__()
        self.setAccessibleName(f"{y_label} against {x_label}")
        self._labels = {"bottom": x_label, "left": y_label}
        self._legend_offset = legend_offset
        self._room = column()
        self.setLayout(self._room)

    @cached_property
    def chart(self) -> Any:
        """The pyqtgraph widget, made when first needed."""
        plotting_library().setConfigOptions(antialias=True)
        chart = plotting_library().PlotWidget(enableMenu=False)
        chart.addLegend(offset=self._legend_offset, verSpacing=-4)
        chart.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        chart.setMouseEnabled(False, False)
        chart.hideButtons()
        chart.showGrid(True, True, 0.15)
        chart.plotItem.setContentsMargins(4, 8, 12, 4)
        self._restyle(chart)
        self._room.addWidget(chart)
        return chart

    def curve(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        name: str,
        *,
        dashed: bool = False,
        dots: bool = False,
    ) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = {"color": colour, "width": _LINE_WIDTH * self.devicePixelRatioF(), "style": style}
        marks = {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None} if dots else {}
        self.chart.plot(x, y, pen=plotting_library().mkPen(pen), name=name, **marks)

    def name_vertical_axis(self, title: str) -> None:
        self._labels["left"] = title
        self._restyle(self.chart)

    def clear(self) -> None:
        self.chart.clear()

    def fix_range(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.chart.setRange(xRange=x, yRange=y, padding=0.03)

    def weigh_lines(self, pixel_ratio: float) -> None:
        """pyqtgraph's pens are measured in the pixels of whatever they draw on."""
        for curve in self.chart.listDataItems():
            pen = QPen(curve.opts["pen"])
            pen.setWidthF(_LINE_WIDTH * pixel_ratio)
            curve.setPen(pen)

    def showEvent(self, event: QShowEvent) -> None:
        self.chart.show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and "chart" in vars(self):
            self._restyle(self.chart)

    def _restyle(self, chart: Any) -> None:
        palette, legend = self.palette(), chart.plotItem.legend
        text = palette.text().color()
        chart.setBackground(palette.base().color())
        for side, title in self._labels.items():
            axis = chart.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(palette.placeholderText().color())
            axis.setTextPen(text)
            axis.label.setFont(self.font())
            axis.setLabel(title, color=text.name())
        legend.setLabelTextColor(text)
        legend.setLabelTextSize(f"{0.9 * self.font().pointSizeF()}pt")
        for _, entry in legend.items:
            entry.setText(entry.text)
