import pytest


@pytest.fixture
def reader(launch, indexed, qtbot):
    """The window on the songbook, with the Manuscripts tab in front."""
    indexed.close()
    window = launch(indexed.path)
    window.tabs.setCurrentWidget(window.manuscripts)
    window.activateWindow()
    qtbot.waitActive(window)
    return window
