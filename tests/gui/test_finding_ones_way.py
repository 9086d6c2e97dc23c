"""What every view owes its user: clear menus, legible controls, figures fit for print, and a quick start."""

import re
import subprocess
import sys
import threading
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QCheckBox,
    QComboBox,
    QLabel,
    QMenu,
    QSlider,
    QWidget,
)

from scoreseek.errors import Failure
from scoreseek.gui import theme
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.figures import draw_figure
from scoreseek.gui.focus import FocusRing
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.labels import Lines
from scoreseek.gui.plots import Plot
from scoreseek.gui.tasks import VIEWS
from scoreseek.gui.widgets import button, toggle
from tests.gui.melodies.user import count, pixels
from tests.melody.tunes import tune


def repeated(things):
    return [thing for thing, times in Counter(things).items() if times > 1]


def test_every_view_has_clear_menus_and_keys_and_fits_a_small_screen(window, visit):
    for name in VIEWS:
        view = visit(window, name)
        for menu in [window.menuBar(), *window.findChildren(QMenu)]:
            titles = [entry.text().replace("&&", "").lower() for entry in menu.actions()]
            assert repeated(letter for title in titles for letter in re.findall("&(.)", title)) == [], titles
        shown = [widget for widget in (window, *window.findChildren(QWidget)) if widget.isVisible()]
        live = {
            entry for widget in (*shown, *window.menuBar().findChildren(QMenu)) for entry in widget.actions()
        }
        keys = [
            key.toString()
            for it in live
            if it.shortcutContext().name == "WindowShortcut"
            for key in it.shortcuts()
        ]
        assert "Ctrl+Z" in keys
        assert repeated(filter(None, keys)) == [], name
        assert view.minimumSizeHint().boundedTo(QSize(1000, 560)) == view.minimumSizeHint(), name


def test_pressed_buttons_and_empty_boxes_stand_out_in_the_dark(window):
    theme.apply_theme("dark")
    tool = button(toggle(window, "Edit staves", lambda: None, ""))
    assert count(tool, theme.BLUE, 60) == 0
    tool.click()
    assert count(tool, theme.BLUE, 60) > 0.5 * tool.width() * tool.height()
    assert pixels(QCheckBox()).max() > 100


def test_a_figure_is_drawn_for_paper_in_the_dark_theme(window, qtbot, tmp_path):
    theme.apply_theme("dark")
    qtbot.addWidget(plot := Plot("x", "y"))
    plot.curve([0, 1], [0, 1], theme.ORANGE, "line")
    plot.show()
    draw_figure(plot, tmp_path / "plot.png")()
    figure = QImage(tmp_path / "plot.png")
    assert count(figure, QColor("white")) > 0.8 * figure.width() * figure.height()
    assert count(figure, theme.ORANGE) > 4 * figure.width()  # its line is enlarged with the rest
    qtbot.waitUntil(lambda: count(plot, QColor("white")) < 0.1 * plot.width() * plot.height())


def test_a_figure_of_a_score_holds_all_of_it(qtbot, tmp_path):
    qtbot.addWidget(score := ScoreView())
    score.show_melody(tune("C D E F " * 40, "4/4"))
    score.show()
    draw_figure(score, tmp_path / "score.png")()
    assert 0 < QImage(tmp_path / "score.png").height() / 3 - score.page_size().height() < 60


def test_the_pane_reached_by_tab_is_ringed(window, qtbot):
    library, ring = window.melodies.identify.library, window.findChild(FocusRing)
    window.activateWindow()
    qtbot.waitActive(window)
    library.filter.setFocus()
    assert not ring.isVisible()
    qtbot.keyClick(library.filter, Qt.Key.Key_Tab)
    assert ring.isVisible()
    assert ring.geometry() == library.tree.rect().translated(library.tree.mapTo(window, QPoint()))


def test_tab_reaches_the_controls_above_a_lesson(window, qtbot, visit):
    visit(window, "lesson.classroom")
    window.activateWindow()
    qtbot.waitActive(window)
    reached = [window.focusNextChild() and window.focusWidget() for _ in range(24)]
    assert window.lesson.classroom.chapters in reached


def places(window):
    kinds = QAbstractButton | QAbstractScrollArea | QComboBox | QSlider
    return {
        widget: QRect(widget.mapTo(window, QPoint()), widget.size())
        for widget in window.centralWidget().findChildren(QWidget)
        if isinstance(widget, kinds) and widget.isVisible()
    }


@pytest.mark.parametrize("name", ["melodies.identify", "manuscripts.browse"])
def test_no_message_and_no_long_work_moves_anything(launch, indexed, qtbot, name):
    indexed.close()
    window, words, done = launch(indexed.path, name), "A message of many words. " * 20, threading.Event()
    before = places(window)
    window.jobs.submit(None, lambda progress: done.wait(), title="Working")
    window.banner.tell(words, [Failure("a file", "is bad")] * 9)
    for message in window.stage.findChildren(Lines):
        message.setText(words)
    if name == "manuscripts.browse":
        window.manuscripts.browse.search.editor.set_text("intervals(+2 AND")
    qtbot.wait(20)
    during = places(window)
    done.set()
    assert window.banner.isVisible() and window.rect().contains(window.banner.geometry())
    assert window.banner.message.height() >= 3 * window.fontMetrics().height()
    assert during == before


@pytest.mark.parametrize("count", [1, 3])
def test_a_list_of_failures_covers_no_view_until_it_is_unfolded(window, count):
    window.resize(1366, 768)
    banner, failures = window.banner, [Failure("p1", "no written staff was found")] * count
    banner.tell("Added 3 pages.", failures)
    assert banner.height() <= window.statusBar().height() + 2
    assert ("p1" in banner.message.text()) == (count == 1)
    banner.unfold.trigger()
    assert banner.details.isVisible() and banner.details.toPlainText().count("p1") == count


def test_text_that_does_not_fit_its_lines_is_in_the_tooltip(qtbot):
    qtbot.addWidget(lines := Lines(2))
    for text, cut in ("Short.", False), ("Much longer. " * 40, True):
        lines.setText(text)
        lines.resize(200, lines.sizeHint().height())
        lines.grab()
        assert (text in lines.toolTip()) == cut


def test_a_hidden_view_does_its_work_once_it_is_shown(qtbot):
    qtbot.addWidget(view := QLabel())
    done = []
    work = WhenShown(view, lambda: done.append(view.text()))
    for text, step in enumerate((work.expire, view.show, view.hide, view.show, work.expire)):
        view.setNum(text)
        step()
    assert done == ["1", "4"]


def test_the_window_opens_without_the_heavy_libraries():
    script = "import sys, scoreseek.gui.application; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = {
        "cv2",
        "numpy",
        "numba",
        "pyqtgraph",
        "scipy",
        "torch",
        "music21",
        "onnxruntime",
        "lark",
        "verovio",
    }
    assert heavy & set(loaded.stdout.split()) == set()
