"""Any view as a figure for print, under its title and over its key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsView, QWidget

from scoreseek.errors import InputError
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.theme import on_paper
from scoreseek.gui.widgets import ask_save_path, write_png
from scoreseek.writing import write_file

Memory = NDArray[np.uint32]

_PNG_SCALE = 3
_PNG_PIXELS = 12_000_000  # beyond which a figure is enlarged less; it fills an A4 page at 350 dpi
_PNG_MAX_SIDE = 16_000
_SCENE_WIDTH = 1200  # at most, so that the outlines on a large scan keep their weight
_TEXT_WIDTH = 480  # at least
_MARGIN, _GAP = 12, 8


@dataclass(frozen=True)
class Picture:
    size: QSize
    draw: Callable[[QPainter], object]  # from the origin

    @classmethod
    def of(cls, widget: QWidget) -> "Picture":
        flags = QWidget.RenderFlag.DrawChildren
        return cls(widget.size(), lambda painter: widget.render(painter, QPoint(), QRegion(), flags))

    @classmethod
    def joined(cls, pictures: Sequence["Picture"], *, across: bool = False) -> "Picture":
        """One below another, or side by side."""
        places: list[QPoint] = []
        whole = QRect()
        for picture in pictures:
            gap = _GAP * bool(places)
            places.append(QPoint(whole.width() + gap, 0) if across else QPoint(0, whole.height() + gap))
            whole |= QRect(places[-1], picture.size)

        def draw(painter: QPainter) -> None:
            for place, picture in zip(places, pictures, strict=True):
                painter.save()
                painter.translate(place)
                picture.draw(painter)
                painter.restore()

        return cls(whole.size(), draw)


@runtime_checkable
class Printable(Protocol):
    """A view that is more on paper than its room on the screen lets it be."""

    def for_print(self) -> Picture: ...


def entitle(view: QWidget, title: str, *key: str) -> None:
    """Say what the view now shows. The lines of `key` explain its colours and numbers."""
    view.setProperty("caption", [title, *filter(None, key)])


def ask_and_save_figure(jobs: Jobs, view: QWidget, name: str, *, whole_scene: bool = False) -> None:
    if _picture(view, whole_scene).size.isEmpty():
        raise InputError("there is nothing on show to export")
    path = ask_save_path(view, "Export figure", f"{name}.png", "PNG image (*.png);;SVG drawing (*.svg)")
    if not path:
        return

    def draw(memory: Memory) -> None:
        save = draw_figure(view, path, whole_scene=whole_scene, memory=memory)
        jobs.submit(None, lambda _: save(), title="Writing the figure")

    # The first touch of so much memory takes longer than all the drawing.
    jobs.submit(None, lambda _: np.ones(_PNG_PIXELS, np.uint32), draw, title="Writing the figure")


@on_paper()
def draw_figure(
    view: QWidget, path: Path, *, whole_scene: bool = False, memory: Memory | None = None
) -> Callable[[], None]:
    """What the view shows, or with `whole_scene` all that it could be scrolled to.

    Returns what writes the file. That can take seconds, and any thread may do it.
    A PNG is drawn in `memory` if it fits there.
    """
    title, *key = view.property("caption") or [view.accessibleName()]
    picture = _picture(view, whole_scene)
    width = max(picture.size.width(), _TEXT_WIDTH)
    words = [_words(view, "\n".join(key), width)] if key else []
    figure = Picture.joined([_words(view, title, width, heading=True), picture, *words])
    size = figure.size + QSize(2 * _MARGIN, 2 * _MARGIN)
    finest = max((_PNG_PIXELS / size.width() / size.height()) ** 0.5, 1)
    scale = min(_PNG_SCALE, finest, _PNG_MAX_SIDE / max(size.width(), size.height()))
    canvas: QSvgGenerator | QImage
    file = QBuffer()
    if path.suffix.lower() == ".svg":
        canvas = QSvgGenerator()
        canvas.setOutputDevice(file)
        canvas.setSize(size)
        canvas.setViewBox(QRect(QPoint(), size))
        canvas.setResolution(view.logicalDpiX())  # or text comes out at another size
    else:
        across, down = int(size.width() * scale), int(size.height() * scale)
        if memory is None or memory.size < across * down:
            memory = np.empty(across * down, np.uint32)
        canvas = QImage(memory.data, across, down, QImage.Format.Format_RGB32)
        canvas.setDevicePixelRatio(scale)
    painter = QPainter(canvas)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.fillRect(QRect(QPoint(), size + QSize(1, 1)), view.palette().base())
    painter.translate(_MARGIN, _MARGIN)
    figure.draw(painter)
    painter.end()
    if isinstance(canvas, QImage):
        return partial(write_png, path, canvas)
    return partial(write_file, path, bytes(file.data().data()))


def _picture(view: QWidget, whole_scene: bool) -> Picture:
    if isinstance(view, Printable):
        return view.for_print()
    if not isinstance(view, QGraphicsView):
        return Picture.of(view.viewport() if isinstance(view, QAbstractScrollArea) else view)
    source = view.sceneRect() if whole_scene else view.mapToScene(view.viewport().rect()).boundingRect()
    whole = source.size() * min(_SCENE_WIDTH / source.width(), 1)
    size = whole.toSize() if whole_scene else view.viewport().size()
    return Picture(size, lambda painter: view.scene().render(painter, QRectF(QRect(QPoint(), size)), source))


def _words(view: QWidget, text: str, width: int, *, heading: bool = False) -> Picture:
    """Wrapped, and never cut short: a word that is longer than the width makes the figure wider."""
    font, flags = view.font(), Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip
    font.setPixelSize(max(width // 70, 13) + 4 * heading)
    font.setBold(heading)
    size = QFontMetrics(font).boundingRect(0, 0, width, 0, flags, text).size()

    def draw(painter: QPainter) -> None:
        painter.setFont(font)
        painter.setPen(view.palette().text().color())
        painter.drawText(QRect(0, 0, width, size.height()), flags, text)

    return Picture(size, draw)
