import pytest
from PySide6.QtWidgets import QFileDialog

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui import playback
from tests.gui.melodies.user import SONGS, write_tune


@pytest.fixture(autouse=True)
def no_sound(monkeypatch):
    def refuse(parent):
        raise InputError("Cannot play: no sound output was found.")

    monkeypatch.setattr(playback, "open_output", refuse)


@pytest.fixture
def folder(tmp_path):
    """Three songs in sub-folders, with three variations each."""
    for song, variations in SONGS.items():
        for number, notes in enumerate(variations, 1):
            write_tune(tmp_path / "tunes" / song / f"{song.lower()}{number}.abc", notes)
    return tmp_path / "tunes"


@pytest.fixture
def filled(launch, folder, tmp_path):
    """The window, opened on a project that holds `folder`."""
    with Project(tmp_path / "songs.scoreseek", create=True) as project:
        project.melodies.add([folder])
    return launch(project.path)


@pytest.fixture
def export(monkeypatch, tmp_path, qtbot):
    """Triggers an action, answers its save dialog with a name, and returns the path."""

    def export(action, name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        action.trigger()
        qtbot.waitUntil((tmp_path / name).exists, timeout=60_000)
        return tmp_path / name

    return export
