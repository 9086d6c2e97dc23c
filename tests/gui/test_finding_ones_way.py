"""What every view owes its user: clear menus, legible controls, figures fit for print, and a quick start."""

import re
import subprocess
import sys
import threading
from collections import Counter

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QColor, QImage
from PySide6.QtWidgets import QCheckBox, QLabel, QMenu

from scoreseek.gui import theme
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.figures import save_figure
from scoreseek.gui.focus import FocusRing
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.plots import Plot
from scoreseek.gui.widgets import button, toggle
from tests.gui.melodies.user import count, pixels
from tests.melody.tunes import tune


def repeated(things):
    return [thing for thing, times in Counter(things).items() if times > 1]


def test_no_two_entries_of_a_menu_share_a_letter(window):
    for menu in [window.menuBar(), *window.findChildren(QMenu)]:
        titles = [entry.text().replace("&&", "").lower() for entry in menu.actions()]
        assert repeated(letter for title in titles for letter in re.findall("&(.)", title)) == [], titles


def test_no_two_commands_share_a_key(window):
    window.go("lesson.classroom")
    everywhere = [a for a in window.findChildren(QAction) if a.shortcutContext().name == "WindowShortcut"]
    keys = [key.toString() for entry in everywhere for key in entry.shortcuts()]
    assert "Ctrl+Z" in keys
    assert repeated(filter(None, keys)) == []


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
    save_figure(plot, tmp_path / "plot.png")
    figure = QImage(tmp_path / "plot.png")
    assert count(figure, QColor("white")) > 0.8 * figure.width() * figure.height()
    assert count(figure, theme.ORANGE) > 4 * figure.width()  # its line is enlarged with the rest
    qtbot.waitUntil(lambda: count(plot, QColor("white")) < 0.1 * plot.width() * plot.height())


def test_a_figure_of_a_score_holds_all_of_it(qtbot, tmp_path):
    qtbot.addWidget(score := ScoreView())
    score.show_melody(tune("C D E F " * 40, "4/4"))
    score.show()
    save_figure(score, tmp_path / "score.png")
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


def test_tab_reaches_the_controls_above_a_lesson(window, qtbot):
    window.go("lesson.classroom")
    window.activateWindow()
    qtbot.waitActive(window)
    reached = [window.focusNextChild() and window.focusWidget() for _ in range(12)]
    assert window.lesson.classroom.chapters in reached


def test_long_work_does_not_move_the_window(window, qtbot, settle):
    height, done = window.stage.height(), threading.Event()
    window.jobs.submit(None, lambda progress: done.wait(), title="Working")
    qtbot.wait(20)
    during = window.stage.height()
    done.set()
    settle(window)
    assert during == height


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
    heavy = {"numba", "pyqtgraph", "scipy", "torch", "music21", "onnxruntime", "lark", "verovio"}
    assert heavy & set(loaded.stdout.split()) == set()
