import pytest


@pytest.fixture
def reader(launch, indexed, qtbot):
    """The window on the songbook, at Search."""
    indexed.close()
    window = launch(indexed.path, "manuscripts.browse")
    window.activateWindow()
    qtbot.waitActive(window)
    return window
