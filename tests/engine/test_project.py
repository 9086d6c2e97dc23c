"""A project makes its parts when they are first used."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from scoreseek.engine.project import Project


@pytest.mark.parametrize(
    ("group", "unused"),
    [("melodies", {"cv2", "scoreseek.engine.pages"}), ("pages", {"scoreseek.engine.melodies"})],
)
def test_a_group_of_commands_loads_nothing_of_the_other(group, unused):
    script = f"import sys, scoreseek.cli.main, scoreseek.cli.{group}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert unused & set(loaded.stdout.split()) == set()


def test_all_threads_get_the_same_parts(tmp_path):
    names = [name for name in Project.__annotations__ for _ in range(4)]
    with Project(tmp_path / "p.scoreseek", create=True) as project, ThreadPoolExecutor(4) as threads:
        parts = list(threads.map(lambda name: getattr(project, name), names))
        assert len(set(map(id, parts))) == len(Project.__annotations__) > 10


def test_a_listener_sees_its_change_in_a_part_that_was_made_after_it_subscribed(tmp_path):
    with Project(tmp_path / "p.scoreseek", create=True) as project:
        seen = []
        project.subscribe(lambda changes: seen.append(len(project.melodies.collection().entries)))
        project.melodies.collection()
        project.melodies.add("CDEC|CDEC|EFG2|", song="Jacques")
    assert seen == [1]
