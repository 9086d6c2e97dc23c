import gc
import sys
from math import inf
from operator import attrgetter

import pytest
from PySide6.QtWidgets import QMessageBox

from scoreseek.gui.application import open_window
from scoreseek.gui.engraving import pacing


@pytest.fixture(autouse=True)
def whole_repaints(monkeypatch):
    """Or the lines that a picture of a score shows would depend on the machine's speed."""
    monkeypatch.setattr(pacing, "_SECONDS", inf)


@pytest.fixture
def settle(qtbot):
    """Waits until a window has finished its work, and fails on an unexpected error."""

    def settle(window):
        qtbot.wait(1)
        qtbot.waitUntil(lambda: window.settled, timeout=240_000)
        qtbot.wait(1)  # lets through the change notices of the last job
        if not window.settled:
            settle(window)
        assert not [box.detailedText() for box in window.findChildren(QMessageBox, "unexpected")]

    return settle


@pytest.fixture
def visit(settle):
    """Goes to a view, such as "melodies.identify", and returns it."""

    def visit(window, name):
        window.go(name)
        settle(window)
        return attrgetter(name)(window)

    return visit


@pytest.fixture
def launch(qtbot, settle):
    """Opens the window as `scoreseek [PROJECT]` does, and perhaps goes to a view."""

    def launch(path=None, view=None):
        window = open_window(path)
        qtbot.addWidget(window)
        if view:
            window.go(view)
        qtbot.waitExposed(window)
        settle(window)
        return window

    switch_interval = sys.getswitchinterval()
    yield launch
    sys.setswitchinterval(switch_interval)
    gc.enable()


@pytest.fixture
def window(launch, tmp_path):
    """The window on a new, empty project, at Name a tune."""
    return launch(tmp_path / "test.scoreseek", "melodies.identify")
