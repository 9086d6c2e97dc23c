import pytest

from scoreseek.engine.project import Project
from tests.melody.tunes import write_songs


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "test.scoreseek", create=True) as project:
        yield project


@pytest.fixture
def songs(project, tmp_path):
    """Jacques is ids 1 to 3, Joy 4 to 6 and Twinkle 7 to 9."""
    project.melodies.add([write_songs(tmp_path / "songs")])
    return project
