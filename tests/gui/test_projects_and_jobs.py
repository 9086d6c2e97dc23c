import pytest
from PySide6.QtWidgets import QToolButton

from scoreseek.errors import InputError
from scoreseek.progress import tracked


def test_a_file_that_is_no_project_leaves_the_window_as_it_was(window, tmp_path):
    (path := tmp_path / "notes.scoreseek").write_text("Notes")
    with pytest.raises(InputError, match="not a scoreseek project"):
        window.open_project(path)
    assert window.project.melodies.songs() == []


def test_another_project_takes_the_place_of_the_first(window, indexed, settle):
    window.open_project(indexed.path)
    settle(window)
    assert (window.windowTitle(), window.view.title) == ("songbook – scoreseek", "Search")
    assert window.manuscripts.workspace.page.name == "f1r"


def test_a_long_job_can_be_cancelled_and_a_superseded_one_is_dropped(window, settle):
    results = []

    def endless(progress):
        for _ in tracked(range(10**12), progress, "Counting"):
            pass

    window.jobs.submit("count", endless, results.append)
    window.jobs.submit("count", lambda progress: "latest", results.append)
    window.jobs.submit(None, endless, results.append, title="Long work")
    window.statusBar().findChild(QToolButton).click()
    settle(window)
    assert results == ["latest"]
