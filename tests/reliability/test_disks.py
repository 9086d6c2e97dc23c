"""A full disk, which a limit on file size stands in for, and places that cannot be written."""

import os

import pytest

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.writing import write_file
from tests.reliability.children import needs_linux, python, refusal, window_after

pytestmark = needs_linux


def files_beside(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


@pytest.fixture
def read_only(saved):
    saved.parent.chmod(0o555)
    yield saved
    saved.parent.chmod(0o755)


def test_a_full_disk_changes_nothing_and_the_edit_can_be_made_later(saved, tunes):
    for tune in tunes:  # so that the project has to grow
        tune.write_text(tune.read_text() + "CEGc BAGF|" * 500)
    before, room = files_beside(saved), saved.stat().st_size
    assert "disk may be full" in refusal("melodies", "add", saved, *tunes, FSIZE=room)
    name, banner = window_after(saved, *tunes, FSIZE=room)
    assert name == "songs" and "disk may be full" in banner
    assert files_beside(saved) == before
    with Project(saved) as project:
        assert project.melodies.add(tunes).ids == (2, 3)


def test_a_project_that_does_not_fit_is_not_left_half_made(saved, tunes):
    assert "disk may be full" in refusal("melodies", "add", saved.with_stem("new"), *tunes, FSIZE=20_000)
    assert list(files_beside(saved)) == [saved.name]


def test_an_export_that_does_not_fit_leaves_the_old_file(saved, tunes):
    with Project(saved) as project:
        project.melodies.add(tunes)
        project.melodies.identify(1)  # compiles while there is room for the cache
    (table := saved.with_suffix(".csv")).write_text("Last week's results")
    before = files_beside(saved)
    assert f"{table} cannot be written" in refusal(
        "melodies", "identify", saved, *tunes, "--csv", table, FSIZE=100
    )
    assert files_beside(saved) == before


def test_a_project_in_a_read_only_folder_can_be_used_but_not_changed(read_only, tunes):
    before = files_beside(read_only)
    assert "Jacques" in python("-m", "scoreseek", "melodies", "identify", read_only, tunes[0]).stdout
    assert "read-only folder, so nothing was changed" in refusal("melodies", "add", read_only, *tunes)
    name, banner = window_after(read_only, *tunes)
    assert name == "songs" and "read-only folder, so nothing was changed" in banner
    assert files_beside(read_only) == before


def test_no_project_can_be_made_in_a_read_only_folder(read_only, tunes):
    assert "can be written to" in refusal("melodies", "add", read_only.with_stem("new"), *tunes)


def test_the_window_opens_although_its_data_folder_is_read_only(read_only, tmp_path, monkeypatch):
    monkeypatch.setenv("SCORESEEK_HOME", str(read_only.parent))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    name, banner = window_after(read_only)
    assert name == "songs" and "settings will not be kept" in banner


def test_a_protected_file_is_not_replaced(tmp_path):
    (path := tmp_path / "results.csv").write_text("Final")
    path.chmod(0o444)
    script = f"from scoreseek.writing import *; write_file(Path({str(path)!r}), b'Draft')"
    assert "cannot be written (Permission denied)" in python("-c", script).stderr
    assert path.read_text() == "Final"


def test_a_replaced_file_keeps_its_links_and_permissions(tmp_path):
    (path := tmp_path / "results.csv").write_text("Old")
    path.chmod(0o600)
    (link := tmp_path / "latest.csv").symlink_to(path)
    write_file(link, b"New")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("New", 0o600, True)


def test_a_pipe_is_written_to_rather_than_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"Rows")
        assert reader.read() == b"Rows"


def test_a_project_that_is_moved_while_open_refuses_edits(saved):
    with Project(saved) as project:
        saved.rename(saved.with_stem("moved"))
        with pytest.raises(InputError, match="moved or deleted while open"):
            project.melodies.rename(1, "Second")
