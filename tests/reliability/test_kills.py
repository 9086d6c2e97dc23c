from pathlib import Path

import pytest

from tests.benchmarks import kills
from tests.reliability.children import needs_linux, python


@needs_linux
def test_a_killed_process_loses_no_commit_and_its_work_resumes():
    done = python("-m", "tests.benchmarks.kills", "--kills", 20, "--no-network")
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines()[1:]]
    assert [(kind, int(count), lost) for kind, count, _, lost in rows] == [
        (kind, share, "0") for kind, share in (kills.SHARES | {"all": 20}).items()
    ]


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize("damage", [halve, Path.unlink])
@pytest.mark.parametrize("kind", ["migration", "library"])
def test_the_check_notices_a_lost_or_damaged_file(kind, damage, tmp_path, monkeypatch):
    start, folder = tmp_path / "start", tmp_path / "work"
    monkeypatch.setenv("SCORESEEK_HOME", str(folder / "home"))
    if kind == "library":
        start.mkdir()
    steps = kills.migration(start) if kind == "migration" else kills.library_building(folder, 2)
    work = kills.Work(steps, start, folder)
    work.rehearse()
    work.check(len(work.history) - 1)
    (name,) = work.made[-1]
    damage(next(folder.rglob(name)))
    with pytest.raises(AssertionError, match="is lost or damaged"):
        work.check(len(work.history) - 1)
