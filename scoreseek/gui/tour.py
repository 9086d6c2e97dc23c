"""`scoreseek --tour FOLDER`: the window shows all that it has, to prove that an installation is whole."""

import sys
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QModelIndex, QTimer
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLabel, QMessageBox, QTextBrowser, QWidget

from scoreseek.errors import InputError
from scoreseek.gui.tasks import VIEWS
from scoreseek.gui.widgets import write_png
from scoreseek.gui.window import MainWindow
from scoreseek.writing import write_file

_PAUSE_MS = 50
_ROWS = 20  # of each list


def tour(window: MainWindow, folder: Path) -> int:
    """Writes a picture and the words of each stop, and returns the exit status."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _record(window, folder)
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        window.close()
    return int(bool(window.findChildren(QMessageBox, "unexpected")))


def _record(window: MainWindow, folder: Path) -> None:
    for name, widget in _stops(window):
        quiet = 0
        while quiet < 2:  # one job's result may start the next
            loop = QEventLoop()
            QTimer.singleShot(_PAUSE_MS, loop.quit)
            loop.exec()
            quiet = quiet + 1 if window.settled else 0
        write_png(folder / f"{name}.png", widget.grab().toImage())
        write_file(folder / f"{name}.txt", "\n".join(filter(None, _words(widget))).encode())


def _stops(window: MainWindow) -> Iterator[tuple[str, QWidget]]:
    for name in (None, *VIEWS):
        window.go(name)
        yield name or "start", window
    window.go("lesson.classroom")
    chapters = window.lesson.classroom.chapters
    for chapter in range(chapters.count()):
        chapters.setCurrentIndex(chapter)
        yield f"lesson.{chapter + 1}", window
    window.help.trigger()
    assert window.manual
    yield "manual", window.manual


def _words(view: QWidget) -> Iterator[str]:
    for widget in filter(QWidget.isVisible, view.findChildren(QWidget)):
        yield widget.accessibleDescription()
        if isinstance(widget, QLabel):
            yield widget.text()
        elif isinstance(widget, QTextBrowser):
            yield widget.toPlainText()
        elif isinstance(widget, QAbstractItemView) and not isinstance(widget, QHeaderView):
            model = widget.model()
            for row in range(min(model.rowCount(), _ROWS)):
                cells = takewhile(QModelIndex.isValid, (model.index(row, column) for column in count()))
                yield "\t".join(str(cell.data() or "") for cell in cells)
