"""Works the window without pause, and prints each gesture's longest gap between two turns of its loop."""

import json
import os
import shutil
import sys
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoreseek.gui.application import start

_FRAME_MS = 8
_STEPS = 25  # of each gesture
clock = time.perf_counter


def first(window):
    """From the window's first frame until the demo is ready."""
    window.go("melodies.identify")
    while not window.stage.panel:
        yield "opening"
    score, tree = window.melodies.identify.pane.score, window.melodies.identify.library.tree
    for step in count():
        if window.settled:
            return
        _hover(score, step)
        tree.verticalScrollBar().setValue(step % 20)
        yield "hover"


def staves(window):
    yield from _searched(window)
    yield from _browse(window.manuscripts.browse)


def indexing(window, *pages):
    yield from _searched(window)
    before = len(window.project.pages)
    window.manuscripts.add(pages)
    yield "adding"
    while window.jobs.busy_with_long_work:
        yield from _browse(window.manuscripts.browse)
    assert len(window.project.pages) > before


def scan(window, image):
    window.go("manuscripts.browse")
    yield from _settle(window, "opening")
    window.manuscripts.add([image])
    yield from _settle(window, "adding")
    assert window.manuscripts.workspace.page.width * window.manuscripts.workspace.page.height > 4e7
    window.manuscripts.browse.page.show_symbols.trigger()
    yield from _look(window.manuscripts.browse)


def melodies(window):
    window.go("melodies.identify")
    yield from _settle(window, "opening")
    view = window.melodies.identify
    songs = view.library.songs
    assert sum(len(song.variations) for song in songs) == 10_000
    for step in range(_STEPS):
        view.show_variation(songs[7 * step].variations[0].id)
        yield "choosing a melody"
        view.library.tree.verticalScrollBar().setValue(15 * step)
        yield "scrolling"
        _hover(view.pane.score, step)
        yield "hover"
        view.pane.score.zoom_by(1.1 if step % 10 < 5 else 1 / 1.1)
        yield "zoom"
    for text in ("a", "am", "ama", "am", "a", ""):
        view.library.filter.setText(text)
        yield "filtering"
    yield from _settle(window, "ranking")


def _searched(window):
    window.go("manuscripts.browse")
    yield from _settle(window, "opening")
    panel = window.manuscripts.browse
    panel.search.editor.set_text("note.minima-S3")
    yield from _settle(window, "searching")
    assert panel.hits.hits.rowCount() >= 10_000


def _browse(panel):
    bar = panel.hits.verticalScrollBar()
    for step in range(_STEPS):
        panel.search.threshold.slider.setValue(5 + 3 * step)
        yield "slider"
    for step in range(_STEPS):
        bar.setValue(bar.maximum() * step // _STEPS)
        yield "scrolling hits"
    for _ in range(_STEPS // 5):
        panel.workspace.turn(1)
        yield "turning a page"
        while not panel.workspace.levels or (panel.workspace.staff and not panel.staff.view.drawing):
            yield "turning a page"
    yield from _look(panel)


def _look(panel):
    for step in range(_STEPS):
        _hover(panel.staff.view, step)
        yield "hover"
    for factor in (1.1, 1 / 1.1):
        for _ in range(_STEPS):
            panel.page.view.zoom_by(factor)
            yield "zoom"


def _hover(view, step):
    QTest.mouseMove(view.viewport(), QPoint(40 + 17 * step % 500, 100))


def _settle(window, doing):
    yield doing
    while not window.settled:
        yield doing


def main(name, project=None, *paths):
    if name in ("indexing", "scan"):  # these add pages, so they work on a copy, or on a new project
        source, project = Path(project), Path(project).with_name("changed.scoreseek")
        project.unlink(missing_ok=True)
        if source.exists():
            with Path(shutil.copy(source, project)).open("r+b") as copy:
                os.fsync(copy.fileno())  # or the first edit would have to write all of it to the disk
    application = QApplication([])
    window = start(project and Path(project))
    window.resize(1280, 720)
    QTest.qWaitForWindowExposed(window)
    steps = globals()[name](window, *map(Path, paths))
    longest, doing, last = defaultdict(float), "opening", clock()

    def step():
        nonlocal doing, last
        longest[doing], last = max(longest[doing], clock() - last), clock()
        try:
            doing = next(steps)
        except BaseException as error:
            timer.stop()
            application.exit(not isinstance(error, StopIteration))
            if not isinstance(error, StopIteration):
                sys.__excepthook__(type(error), error, error.__traceback__)

    timer = QTimer(interval=_FRAME_MS, timeout=step)
    timer.start()
    failed = application.exec()
    window.close()
    print(json.dumps(longest))
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
