import pytest

from scoreseek.engine.project import Project
from tests.gui.lessons.teacher import Teacher
from tests.gui.melodies.conftest import export  # noqa: F401
from tests.gui.melodies.user import SONGS, write_tune


@pytest.fixture
def teach(launch, settle, qtbot):
    """Opens a project, and goes to the lesson."""

    def teach(path):
        window = launch(path)
        window.activateWindow()
        qtbot.waitActive(window)
        return Teacher(window, settle)

    return teach


@pytest.fixture
def songs(tmp_path):
    """A project of three songs. The first variation begins C D E C."""
    for song, variations in SONGS.items():
        for number, notes in enumerate(variations, 1):
            write_tune(tmp_path / "tunes" / song / f"{song.lower()}{number}.abc", notes)
    with Project(tmp_path / "songs.scoreseek", create=True) as project:
        project.melodies.add([tmp_path / "tunes"])
    return project.path


@pytest.fixture
def on_songs(teach, songs):
    return teach(songs)


@pytest.fixture
def on_pages(teach, indexed):
    indexed.close()
    return teach(indexed.path)
