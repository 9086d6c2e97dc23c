import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# The same examples on every run, however busy the machine.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real test data, which is not part of the project."""
    folder = os.environ.get("SCORESEEK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set SCORESEEK_DATA")
    return Path(folder)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps tests away from the user's settings and demo."""
    monkeypatch.setenv("SCORESEEK_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def songbook(tmp_path):
    """A folder of two pages, the first of them transcribed."""
    from tests.songbook import write_songbook

    return write_songbook(tmp_path / "Cancionero de Durón", transcribed=["f1r"])


@pytest.fixture
def indexed(tmp_path, songbook):
    """A project that holds the songbook."""
    from scoreseek.engine.project import Project

    with Project(tmp_path / "songbook.scoreseek", create=True) as project:
        project.pages.add([songbook])
        yield project


@pytest.fixture(scope="session")
def _choirbook_file(tmp_path_factory):
    from scoreseek.engine.demo import draw_choirbook
    from scoreseek.engine.project import Project

    folder = tmp_path_factory.mktemp("choirbook")
    with Project(folder / "choirbook.scoreseek", create=True) as project:
        project.pages.add([draw_choirbook(folder / "Choirbook")])
    return project.path


@pytest.fixture
def choirbook(_choirbook_file, tmp_path):
    """A project with one simulated page, on which each of four voices has two staves."""
    from scoreseek.engine.project import Project

    with Project(shutil.copy(_choirbook_file, tmp_path)) as project:
        yield project
