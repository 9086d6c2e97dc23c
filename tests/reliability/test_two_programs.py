"""Two windows, or a window and a command, on one project."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui.melodies.song_tree import SongTree
from scoreseek.manuscript import correction
from scoreseek.store import file


def test_a_search_follows_the_other_programs_corrections_and_removals(indexed):
    def found():
        return [hit.staff for hit in indexed.search("note.brevis-S1").hits()]

    assert found() == []
    with Project(indexed.path) as other:
        other.staves.correct(1, correction.choose(other.pages.staff(1).reading, 2, "note.brevis-S1"))
        assert found() == [1]
        other.pages.remove([1])
        assert found() == []


def test_undo_never_takes_back_what_the_other_program_has_built_on(saved):
    with Project(saved) as first, Project(saved) as second:
        first.melodies.rename(1, "Mine")
        second.melodies.rename(1, "Theirs")
        with pytest.raises(InputError, match="another program has changed the project"):
            first.undo()
        assert first.melodies.variation(1).name == "Theirs"

        first.melodies.rename(1, "Mine again")
        first.undo()
        assert (first.melodies.variation(1).name, first.database.undo_label) == ("Theirs", None)


@pytest.mark.parametrize("empty_file", [False, True])
def test_programs_that_make_one_project_at_once_all_keep_their_edits(tmp_path, empty_file):
    if empty_file:
        (tmp_path / "shared.scoreseek").touch()

    def save(number):
        with Project(tmp_path / "shared.scoreseek", create=True) as project:
            project.searches.save(str(number), "dot")

    with ThreadPoolExecutor(4) as programs:
        list(programs.map(save, range(4)))
    with Project(tmp_path / "shared.scoreseek") as project:
        assert [search.name for search in project.searches.saved()] == ["0", "1", "2", "3"]


def test_a_program_that_is_overtaken_in_making_a_project_opens_the_others(tmp_path, monkeypatch):
    path = tmp_path / "shared.scoreseek"

    def overtaken(*arguments):
        monkeypatch.undo()
        with Project(path, create=True) as other:
            other.searches.save("First", "dot")
        file._create(*arguments)

    monkeypatch.setattr(file, "_create", overtaken)
    with Project(path, create=True) as project:
        assert [search.name for search in project.searches.saved()] == ["First"]


def test_an_edit_that_must_wait_too_long_is_refused(saved):
    with Project(saved) as project, closing(sqlite3.connect(saved)) as other:
        project.database.rows("PRAGMA busy_timeout = 10")
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(InputError, match="being changed by another program"):
            project.melodies.rename(1, "Second")
        other.rollback()
        project.melodies.rename(1, "Second")
        assert project.database.undo_label == "Rename variation"


def test_a_window_follows_a_command_and_another_window(launch, indexed, tunes, qtbot, settle):
    first, second = launch(indexed.path, "melodies.identify"), launch(indexed.path)
    first.project.pages.relabel(1, "12r")
    qtbot.waitUntil(lambda: second.manuscripts.browse.page.title.text().endswith("12r"), timeout=60_000)
    assert first.undo_action.isEnabled()

    assert CliRunner().invoke(commands, ["melodies", "add", str(indexed.path), str(tunes[0])]).exit_code == 0
    qtbot.waitUntil(lambda: first.melodies.findChild(SongTree).topLevelItemCount() == 1, timeout=60_000)
    assert not first.undo_action.isEnabled()

    first.go("manuscripts.browse")
    second.project.pages.remove([1])
    qtbot.waitUntil(lambda: first.manuscripts.browse.pages.pages.rowCount() == 2, timeout=60_000)
    settle(first)
    settle(second)
    assert [staff for staff in first.manuscripts.workspace.staves if staff.page == 1] == []
