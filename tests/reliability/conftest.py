import pytest

from scoreseek.engine import demo
from scoreseek.engine.project import Project
from scoreseek.melody.files import read_text
from tests.gui.conftest import launch, settle, window  # noqa: F401


@pytest.fixture(autouse=True)
def empty_demo(monkeypatch):
    """The window falls back on the demo, which takes long to fill."""
    monkeypatch.setattr(demo, "fill", lambda project, progress: None)


@pytest.fixture
def saved(tmp_path):
    """The path of a closed project with one melody, alone in its folder."""
    (tmp_path / "work").mkdir()
    with Project(tmp_path / "work" / "songs.scoreseek", create=True) as project:
        project.melodies.add_pieces([("Jacques", "First", read_text("CDEC CDEC|EFG2 EFG2|"))])
    return project.path


@pytest.fixture
def tunes(tmp_path):
    """Two melody files."""
    for name in "CD":
        (tmp_path / f"{name}.abc").write_text("X:1\nM:4/4\nK:C\n" + f"{name}EGc BAGF|" * 40)
    return [tmp_path / "C.abc", tmp_path / "D.abc"]
