"""Plots that follow the theme."""

from collections.abc import Sequence

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QGuiApplication

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Plot(pg.PlotWidget):
    """Fixed axes, with the legend in a corner: negative offsets count from the right and the bottom."""

    def __init__(self, x_label: str, y_label: str, legend_offset: tuple[int, int] = (-10, -10)) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(f"{y_label} against {x_label}")
        self._labels = {"bottom": x_label, "left": y_label}
        self._legend = self.addLegend(offset=legend_offset, verSpacing=-4)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(True, True, 0.15)
        self.plotItem.setContentsMargins(4, 8, 12, 4)
        self._follow_theme()

    def curve(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        name: str,
        *,
        dashed: bool = False,
        dots: bool = False,
    ) -> pg.PlotDataItem:
        pen = pg.mkPen(colour, width=2, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        marks = {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None} if dots else {}
        return self.plot(x, y, pen=pen, name=name, **marks)

    def fix_range(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.setRange(xRange=x, yRange=y, padding=0.02)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "_legend" in vars(self):
            self._follow_theme()
        super().changeEvent(event)

    def _follow_theme(self) -> None:
        palette = QGuiApplication.palette()
        text = palette.text().color()
        self.setBackground(palette.base().color())
        for side, title in self._labels.items():
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(palette.placeholderText().color())
            axis.setTextPen(text)
            axis.setLabel(title, color=text.name())
        self._legend.setLabelTextColor(text)
        for _, entry in self._legend.items:
            entry.setText(entry.text)
