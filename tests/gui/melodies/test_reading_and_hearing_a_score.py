import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from scoreseek.gui import playback
from scoreseek.gui.engraving import ScoreView, pacing
from scoreseek.melody.engraving.systems import Score
from scoreseek.melody.trees import bar_trees
from tests.gui.melodies import user
from tests.gui.speaker import Speaker
from tests.melody.tunes import tune


@pytest.fixture
def view(qtbot):
    view = ScoreView()
    qtbot.addWidget(view)
    view.resize(700, 400)
    view.show()
    return view


def test_a_bar_is_played_with_a_moving_cursor(filled, qtbot, monkeypatch):
    speaker, pane = Speaker(), filled.melodies.identify.pane
    monkeypatch.setattr(playback, "open_output", lambda parent: speaker)
    score, line = pane.score, pane.score.lines[0]
    quarter = round(60 * playback.RATE / score.sheet.melody.tempo)
    user.click_bar(score, line, 2)
    QTest.keyClick(score, Qt.Key.Key_Space)
    assert pane.transport.action.text() == "■ Stop"

    speaker.allowed = 2 * quarter
    qtbot.waitUntil(lambda: score.marks.cursor == 9)
    above_note = QPointF(line.centre(line.heads[9]).x() - 0.5, line.staff.top() - 10)
    assert user.colour_at(score, above_note).saturation() > 100

    speaker.allowed = 2 * 4 * quarter
    qtbot.waitUntil(lambda: not pane.transport.playing)
    beats = np.frombuffer(speaker.sound, np.int16)[: 4 * quarter].reshape(4, quarter)
    heard = np.abs(np.fft.rfft(beats)).argmax(axis=1) * playback.RATE / quarter
    assert heard == pytest.approx([329.6, 349.2, 392, 392], abs=2)
    assert (score.marks.cursor, pane.transport.action.text()) == (None, "▶ Play bar 3")


def test_without_a_sound_output_the_window_says_so(filled):
    transport = filled.melodies.identify.pane.transport
    transport.action.trigger()
    assert "no sound output" in filled.banner.message.text()
    assert not transport.playing


def test_systems_wrap_to_the_width(view):
    view.show_melody(tune("C D E F " * 12))
    wide = len(view.lines)
    view.resize(350, 400)
    assert len(view.lines) >= 2 * wide
    assert [bar for line in view.lines for bar in line.bars] == list(range(12))
    assert all(line.bar_rect(line.system.bars[-1]).right() < view.viewport().width() for line in view.lines)


def test_bars_are_wide_enough_for_their_trees(view):
    melody = tune("C:15/4 D:1/4 E:4 " * 4 + "C:7/8 D:1/8 " * 8)
    view.show_melody(melody, bar_trees(melody))
    for line in view.lines:
        xs = [node.centre.x() for root in line.trees.values() for node in root.walk() if not node.children]
        assert np.diff(xs).min() > 17  # a node's diameter


def test_only_the_systems_in_sight_are_engraved(view, monkeypatch):
    engraved, engrave = [], Score.engrave
    monkeypatch.setattr(Score, "engrave", lambda *call: engraved.append(call[1]) or engrave(*call))
    view.show_melody(tune("C D E F " * 2000))
    view.grab()
    view.show_cursor(7999.0)
    for _ in range(12):  # each repaint engraves at least one more
        view.grab()
    assert len(engraved) < 12
    assert (engraved[0][0], engraved[-1][-1]) == (0, 1999)


def test_a_slow_screenful_is_engraved_over_several_repaints_and_a_figure_at_once(view, qtbot, monkeypatch):
    monkeypatch.setattr(pacing, "_SECONDS", 0)
    qtbot.waitExposed(view)
    view.show_melody(melody := tune("C D E F " * 40))
    view.viewport().repaint()
    assert [line.is_engraved for line in view.lines[:2]] == [True, False]
    qtbot.waitUntil(lambda: view.lines[2].is_engraved)

    view.show_melody(melody)
    figure = QImage(view.for_print().size, QImage.Format.Format_RGB32)
    with QPainter(figure) as painter:
        view.for_print().draw(painter)
    assert all(line.is_engraved for line in view.lines)


def test_bars_are_selected_with_the_arrow_keys(view):
    view.show_melody(tune("C:4 D:4 E:4"))
    for modifier in (user.PLAIN, user.PLAIN, *[Qt.KeyboardModifier.ShiftModifier] * 2):
        QTest.keyClick(view, Qt.Key.Key_Right, modifier)
    assert view.marks.selected == range(1, 3)


def test_the_nodes_of_a_bar_are_reached_by_keys(filled):
    score = filled.melodies.identify.pane.score
    root = score.sheet.trees[1]
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Down):
        QTest.keyClick(score, key)
    assert QToolTip.text() == score.describe(score.sheet, 1, root)
    QTest.keyClick(score, Qt.Key.Key_Down)
    assert QToolTip.text() == score.describe(score.sheet, 1, root.children[0])
