"""Any view as a figure for print."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsView, QWidget

from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.plots import Plot
from scoreseek.gui.theme import on_paper
from scoreseek.gui.widgets import ask_save_path
from scoreseek.writing import write_file

_PNG_SCALE = 3
_PNG_MAX_SIDE = 16_000
_SCENE_WIDTH = 1200  # at most, so that the outlines on a large scan keep their weight


def ask_and_save_figure(view: QWidget, name: str, *, whole_scene: bool = False) -> None:
    path = ask_save_path(view, "Export figure", f"{name}.png", "PNG image (*.png);;SVG drawing (*.svg)")
    if path:
        save_figure(view, path, whole_scene=whole_scene)


@on_paper()
def save_figure(view: QWidget, path: Path, *, whole_scene: bool = False) -> None:
    """What the view shows, or with `whole_scene` all that it could be scrolled to. A score is whole."""
    size, draw = _drawing(view, whole_scene)
    scale = min(_PNG_SCALE, _PNG_MAX_SIDE / max(size.width(), size.height(), 1))
    canvas: QSvgGenerator | QImage
    file = QBuffer()
    if path.suffix.lower() == ".svg":
        canvas = QSvgGenerator()
        canvas.setOutputDevice(file)
        canvas.setSize(size)
        canvas.setViewBox(QRect(QPoint(), size))
        canvas.setResolution(view.logicalDpiX())  # or text comes out at another size
    else:
        canvas = QImage(size * scale, QImage.Format.Format_RGB32)
        canvas.setDevicePixelRatio(scale)
    painter = QPainter(canvas)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.fillRect(QRect(QPoint(), size), view.palette().base())
    draw(painter)
    painter.end()
    if isinstance(canvas, QImage):
        QImageWriter(file, b"png").write(canvas)
    write_file(path, bytes(file.data().data()))


def _drawing(view: QWidget, whole_scene: bool) -> tuple[QSize, Callable[[QPainter], object]]:
    if isinstance(view, Plot):
        size, draw = _drawing(view.chart, whole_scene)
        return size, partial(_draw_plot, view, draw)
    if not isinstance(view, QGraphicsView):
        if isinstance(view, QAbstractScrollArea):
            view = view.page() if isinstance(view, ScoreView) else view.viewport()
        flags = QWidget.RenderFlag.DrawChildren
        return view.size(), lambda painter: view.render(painter, QPoint(), QRegion(), flags)
    source = view.sceneRect() if whole_scene else view.mapToScene(view.viewport().rect()).boundingRect()
    whole = source.size() * min(_SCENE_WIDTH / source.width(), 1)
    size = whole.toSize() if whole_scene else view.viewport().size()
    return size, lambda painter: view.scene().render(painter, QRectF(QRect(QPoint(), size)), source)


def _draw_plot(plot: Plot, draw: Callable[[QPainter], object], painter: QPainter) -> None:
    plot.weigh_lines(painter.device().devicePixelRatioF())
    draw(painter)
    plot.weigh_lines(plot.devicePixelRatioF())
