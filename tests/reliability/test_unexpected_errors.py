import logging
import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from scoreseek.engine.folders import data_folder
from scoreseek.errors import InputError
from scoreseek.gui.application import start
from scoreseek.gui.widgets import action

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def started(qtbot, settle, saved, monkeypatch):
    """The window as `scoreseek` starts it. What that changes in the process is put back afterwards."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr("faulthandler.enable", lambda file: None)
    window = start(saved)
    qtbot.addWidget(window)
    settle(window)
    yield window
    for handler in logging.root.handlers:
        handler.close()


def fail(*arguments):
    raise ZeroDivisionError("a fault of our own")


def boxes(window):
    return [box for box in window.findChildren(QMessageBox, "unexpected") if box.isVisible()]


PLACES = {
    "slot": lambda window: action(window, "Fail", fail).trigger(),
    "job": lambda window: window.jobs.submit(None, fail),
    "result of a job": lambda window: window.jobs.submit(None, lambda progress: None, fail),
    "thread": lambda window: threading.Thread(target=fail).start(),
}


def test_an_unexpected_error_is_shown_and_logged_and_the_window_works_on(started, qtbot, settle):
    for count, provoke in enumerate(PLACES.values(), 1):
        QApplication.clipboard().clear()
        provoke(started)
        qtbot.waitUntil(lambda: bool(boxes(started)), timeout=60_000)
        next(button for button in boxes(started)[0].buttons() if "Copy" in button.text()).click()
        assert "in fail\n" in QApplication.clipboard().text()
        log = (data_folder() / "scoreseek.log").read_text(encoding="utf-8")
        assert log.count("ZeroDivisionError: a fault of our own") == count
        assert started.isVisible() and not boxes(started)

    started.project.melodies.rename(1, "Second")
    started.undo_action.trigger()
    assert started.project.melodies.variation(1).name == "First"


def test_an_error_that_repeats_opens_one_dialog(started):
    for _ in range(3):
        PLACES["slot"](started)
    assert len(boxes(started)) == 1


def test_bad_input_in_a_slot_goes_to_the_banner(started):
    def refuse():
        raise InputError("a name cannot be empty")

    action(started, "Refuse", refuse).trigger()
    assert (started.banner.message.text(), boxes(started)) == ("A name cannot be empty.", [])


def test_the_window_has_its_icon(started):
    assert started.windowIcon().pixmap(64).toImage().pixelColor(56, 12).name() == "#14507a"
