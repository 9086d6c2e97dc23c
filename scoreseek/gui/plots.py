"""Plots that follow the theme and the font."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from scoreseek.gui.figures import Picture
from scoreseek.gui.widgets import column

_LINE_WIDTH = 2
_SAMPLE, _GAP = 26, 6  # pixels of a line in the legend, and around its name
_PRINTED = QSize(720, 440)


def plotting_library() -> Any:
    """pyqtgraph, which takes as long to import as all the rest of the window. Any thread may ask for it."""
    import pyqtgraph

    return pyqtgraph


@dataclass(frozen=True)
class Line:
    """A sample of how a curve is drawn."""

    colour: QColor
    style: Qt.PenStyle
    dots: bool

    def paint(self, painter: QPainter, start: QPointF) -> None:
        sample = QLineF(start, start + QPointF(_SAMPLE, 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(self.colour, _LINE_WIDTH, self.style))
        painter.drawLine(sample)
        if self.dots:
            painter.setBrush(self.colour)
            painter.drawEllipse(sample.center(), 2.5, 2.5)

    def pixmap(self, view: QWidget) -> QPixmap:
        """On the view's paper, so that it shows in a selected row too."""
        pixmap = QPixmap(QSize(_SAMPLE + 4, 12) * view.devicePixelRatioF())
        pixmap.setDevicePixelRatio(view.devicePixelRatioF())
        pixmap.fill(view.palette().base().color())
        with QPainter(pixmap) as painter:
            self.paint(painter, QPointF(2, 6))
        return pixmap


class Legend(QWidget):
    """The curves' names, in as many columns as fit."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, Line] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_entries(self, entries: dict[str, Line]) -> None:
        self.entries = entries
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return max((cell.bottom() + _GAP for cell in self._cells(width)), default=0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            self.paint(painter, self.width())

    def paint(self, painter: QPainter, width: int) -> None:
        painter.setFont(self.font())
        for cell, (name, line) in zip(self._cells(width), self.entries.items(), strict=True):
            line.paint(painter, QPointF(cell.left(), QRectF(cell).center().y()))
            painter.setPen(self.palette().text().color())
            painter.drawText(cell.adjusted(_SAMPLE + _GAP, 0, 0, 0), Qt.TextFlag.TextDontClip, name)

    def _cells(self, width: int) -> list[QRect]:
        """Down each column, and then across. A column is as wide as its longest name."""
        metrics, left = self.fontMetrics(), 0
        cells: list[QRect] = []
        widths = [_SAMPLE + 3 * _GAP + metrics.horizontalAdvance(name) for name in self.entries]
        for rows in range(1, len(widths) + 1):
            cells, left = [], _GAP
            for first in range(0, len(widths), rows):
                own = widths[first : first + rows]
                size = QSize(max(own), metrics.height())
                cells += [QRect(QPoint(left, row * size.height()), size) for row in range(len(own))]
                left += size.width()
            if left - _GAP <= width:
                break
        return [cell.translated(max(width - left, 0) // 2, 0) for cell in cells]


class Plot(QWidget):
    """Fixed axes. The legend lies beneath them, where it can cover no curve."""

    def __init__(self, x_label: str, y_label: str) -> None:
        super().__init__()
        self.setAccessibleName(f"{y_label} against {x_label}")
        self._labels = {"bottom": x_label, "left": y_label}
        self.legend = Legend()
        self._room = column(self.legend, spacing=0)
        self.setLayout(self._room)

    @cached_property
    def chart(self) -> Any:
        """The pyqtgraph widget, made when first needed."""
        plotting_library().setConfigOptions(antialias=True)
        chart = plotting_library().PlotWidget(enableMenu=False)
        chart.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        chart.setMouseEnabled(False, False)
        chart.hideButtons()
        chart.showGrid(True, True, 0.15)
        chart.plotItem.setContentsMargins(4, 8, 12, 4)
        self._restyle(chart)
        self._room.insertWidget(0, chart, 1)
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
        self.legend.show_entries(self.legend.entries | {name: Line(colour, style, dots)})

    def name_vertical_axis(self, title: str) -> None:
        self._labels["left"] = title
        self._restyle(self.chart)

    def clear(self) -> None:
        self.chart.clear()
        self.legend.show_entries({})

    def fix_range(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.chart.setRange(xRange=x, yRange=y, padding=0.03)

    def for_print(self) -> Picture:
        width = _PRINTED.width()
        legend = QSize(width, self.legend.heightForWidth(width))
        return Picture.joined(
            [Picture(_PRINTED, self._print), Picture(legend, partial(self.legend.paint, width=width))]
        )

    def _print(self, painter: QPainter) -> None:
        """At one size, whatever room the window leaves."""
        item, area = self.chart.plotItem, QRectF(QPointF(), _PRINTED)
        before = item.geometry()
        item.setGeometry(area)
        self._weigh_lines(painter.device().devicePixelRatioF())
        self.chart.scene().prepareForPaint()
        self.chart.scene().render(painter, area, area)
        self._weigh_lines(self.devicePixelRatioF())
        item.setGeometry(before)

    def _weigh_lines(self, pixel_ratio: float) -> None:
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
        palette = self.palette()
        text = palette.text().color()
        chart.setBackground(palette.base().color())
        for side, title in self._labels.items():
            axis = chart.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(palette.placeholderText().color())
            axis.setTextPen(text)
            axis.label.setFont(self.font())
            axis.setLabel(title, color=text.name())
