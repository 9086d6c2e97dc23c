import pytest

from scoreseek.engine.project import Project
from tests.melody.tunes import write_songs


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "test.scoreseek", create=True) as project:
        yield project


@pytest.fixture
def melodies(project, tmp_path):
    project.melodies.add([write_songs(tmp_path / "songs")])
    return project.melodies
