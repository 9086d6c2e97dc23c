"""Works views without pause, and prints each one's longest gaps between two turns of the event loop.

    python -m tests.benchmarks.speed.gestures PROJECT PATIENCE VIEW... [--add IMAGE...]

Every list, picture, slider, tab and filter that a view shows is worked, so a new view needs no code here.
PATIENCE is how many seconds to wait for a view's work, which is cancelled when the view is left.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QSlider,
    QTabBar,
)

from scoreseek.engine.starting import demo_path
from scoreseek.errors import InputError
from scoreseek.gui.application import start
from scoreseek.gui.theme import apply_theme
from tests.benchmarks.speed.errands import BEGINNINGS, EDITS

_FRAME_MS = 4
_STEPS = 4  # of each gesture
clock = time.perf_counter


class Visitor:
    """Its gestures are generators, which name what has just been done at each turn of the event loop."""

    def __init__(self, window, patience):
        self.window, self._patience, self._jobs = window, patience, []
        window.jobs.started.connect(self._jobs.append)

    def visit(self, name):
        self.window.go(name)
        yield "first showing"
        while not self.window.stage.panel:
            yield "first showing"
        view = self.window.stage.panel.currentWidget()
        yield from self.wait("first showing")
        if begin := BEGINNINGS.get(name):
            yield from begin(self, view)
        elif hasattr(view, "run"):
            view.run.trigger()
            yield from self.wait("running")
        yield from self.work(view)
        for tabs in _shown(view, QTabBar):
            for index in range(1, tabs.count()):
                tabs.setCurrentIndex(index)
                yield from self.wait("changing tabs")
                yield from self.work(view)
        if edit := EDITS.get(name):
            yield from edit(self, view)
        yield from self.rearrange()
        yield from self.export()
        self.cancel()

    def cancel(self):
        for job in self._jobs:
            if job.title:
                job.cancel()

    def export(self):
        """The system's file dialog is left out. An export with nothing to write is refused."""

        def name_file(parent, title, suggestion, kinds):
            return str(Path(name_folder(), Path(suggestion).name)), kinds

        def name_folder(*_):
            return tempfile.mkdtemp(dir=self.window.project.path.parent)

        with patch.multiple(QFileDialog, getSaveFileName=name_file, getExistingDirectory=name_folder):
            for entry in filter(None, self.window.stage.offers.exports):
                for action in entry.menu().actions() if entry.menu() else [entry]:
                    yield from self.choose(action)
                    self.cancel()

    def add(self, images):
        """Works the view in front for as long as pages are being read."""
        before = len(self.window.project.pages)
        self.window.manuscripts.add(images)
        yield "adding pages"
        while self.window.jobs.busy_with_long_work:
            for doing in self.work(self.window.stage.panel.currentWidget()):
                yield f"{doing}, while adding pages"
        assert len(self.window.project.pages) > before

    def choose(self, *actions):
        """A dialog that opens is dismissed."""
        for action in actions:
            QTimer.singleShot(0, action.trigger)  # a dialog's event loop must not run within a gesture
            yield from self.wait(f"“{action.iconText()}”", 0.2)
            if dialog := QApplication.activeModalWidget():
                dialog.reject()
                yield "closing a dialog"

    def undo(self):
        yield from self.wait("editing")
        assert self.window.undo_action.isEnabled()
        while self.window.undo_action.isEnabled() and self.window.project.undo_label != "Add pages":
            self.window.undo_action.trigger()
            yield from self.wait("undoing", 0.2)

    def rearrange(self):
        window = self.window
        for size, theme in ((1920, 1080), "dark"), ((1366, 768), "light"):
            window.resize(*size)
            yield from self.wait("resizing", 0.2)
            apply_theme(theme)
            yield from self.wait("changing the theme", 0.2)
        yield from self.choose(window.help)
        window.manual.close()

    def wait(self, doing, patience=None):
        until = clock() + (patience or self._patience)
        yield doing
        while not self.window.settled and clock() < until:
            yield doing

    def work(self, view):
        for field in _shown(view, QLineEdit):
            if field.placeholderText().startswith("Filter"):
                for text in "a", "am", "":
                    field.setText(text)
                    yield "filtering"
        for slider in _shown(view, QSlider):
            for step in range(_STEPS, 0, -1):
                slider.setValue(slider.maximum() * step // (_STEPS + 1))
                yield "sliding"
        for area in _shown(view, QAbstractScrollArea):
            if not isinstance(area, QHeaderView):
                yield from self._work_area(area)
        yield "working"

    def _work_area(self, area):
        for step in range(_STEPS):
            if isinstance(area, QAbstractItemView):
                model = area.model()
                area.setCurrentIndex(model.index(model.rowCount() * step // _STEPS, 0))
                yield "choosing"
            bar = area.verticalScrollBar()
            bar.setValue(bar.maximum() * (_STEPS - 1 - step) // (_STEPS - 1))
            QTest.mouseMove(area.viewport(), QPoint(40 + 50 * step, 60))
            yield "scrolling and pointing"
            if hasattr(area, "zoom_by"):
                area.zoom_by(1.5 if step < _STEPS / 2 else 1 / 1.5)
                yield "zooming"
        if isinstance(area, QAbstractItemView):
            until = clock() + self._patience / 4
            while self.window.jobs.busy_with_short_work and clock() < until:
                yield "choosing"


def _shown(view, kind):
    return [widget for widget in view.findChildren(kind) if widget.isVisible() and widget.isEnabled()]


def _steps(window, options):
    visitor = Visitor(window, options.patience)
    while window.project.path == demo_path() and not window.settled:
        yield "first screen", "opening"
    for number, name in enumerate(options.views):
        for doing in visitor.visit(name):
            yield name, doing
        if options.add and not number:
            for doing in visitor.add(options.add):
                yield name, doing


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("patience", type=float)
    parser.add_argument("views", nargs="*")
    parser.add_argument("--add", nargs="+", type=Path, help="in the first view")
    options = parser.parse_args()
    application = QApplication([])
    window = start(options.project)
    window.resize(1366, 768)
    QTest.qWaitForWindowExposed(window)
    steps, longest = _steps(window, options), defaultdict(lambda: defaultdict(float))
    view, doing, last = "first screen", "opening", clock()

    def step():
        nonlocal view, doing, last
        longest[view][doing], last = max(longest[view][doing], clock() - last), clock()
        try:
            view, doing = next(steps)
        except StopIteration:
            timer.stop()
            application.exit(0)

    def fail(kind, error, trace):
        if isinstance(error, InputError):
            return window.show_error(error)
        sys.__excepthook__(kind, error, trace)
        timer.stop()
        return application.exit(1)

    sys.excepthook = fail
    timer = QTimer(interval=_FRAME_MS, timeout=step)
    timer.start()
    failed = application.exec()
    print(json.dumps(longest), flush=True)
    os._exit(failed)  # without waiting for the work that was cancelled


if __name__ == "__main__":
    main()
