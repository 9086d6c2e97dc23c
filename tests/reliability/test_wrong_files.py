"""Files that cannot be opened as a project, through the command line and through the window."""

import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.project import Project
from scoreseek.engine.starting import demo_path
from scoreseek.errors import InputError
from scoreseek.gui.application import open_window
from scoreseek.store.formats import VERSION


def script(sql):
    def run(path):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(sql)

    return run


def rewrite(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


CHANGED = "tables changed by another program"
FAULTS = {
    "text": (rewrite(lambda data: b"Notes on the tenor\n" * 50), "is not a scoreseek project"),
    "one byte": (rewrite(lambda data: b"S"), "is not a scoreseek project"),
    "another program's": (script("PRAGMA application_id = 7"), "is not a scoreseek project"),
    "newer": (script(f"PRAGMA user_version = {VERSION + 1}"), "saved by a newer scoreseek"),
    "half": (rewrite(lambda data: data[: len(data) // 2]), "is damaged or incomplete"),
    "all but a byte": (rewrite(lambda data: data[:-1]), "is damaged or incomplete"),
    "zeroed": (rewrite(lambda data: data[:65536].ljust(len(data), b"\0")), "is damaged or incomplete"),
    "trigger": (script("CREATE TRIGGER t AFTER INSERT ON melodies BEGIN DELETE FROM pages; END"), CHANGED),
    "view": (script("DROP TABLE notes; CREATE VIEW notes AS SELECT 1 AS id"), CHANGED),
    "column": (script("ALTER TABLE notes DROP COLUMN box"), CHANGED),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_command_line_names_the_fault_and_leaves_the_file(saved, tunes, fault):
    spoil, cause = FAULTS[fault]
    spoil(saved)
    before = saved.read_bytes()
    for call in (["melodies", "add", saved, *tunes], ["pages", "search", saved, "dot"]):
        result = CliRunner().invoke(commands, list(map(str, call)), catch_exceptions=False)
        assert result.exit_code == 1 and cause in result.stderr
    assert saved.read_bytes() == before


@pytest.mark.parametrize("fault", ["text", "newer", "half"])
def test_the_window_names_the_fault_and_opens_the_demo(launch, saved, fault):
    spoil, cause = FAULTS[fault]
    spoil(saved)
    before = saved.read_bytes()
    window = launch(saved)
    assert window.project.path == demo_path()
    assert window.banner.isVisible() and cause in window.banner.message.text()
    assert saved.read_bytes() == before


def test_a_window_that_starts_on_a_project_damaged_further_in_says_so(saved, qtbot):
    spoil, cause = FAULTS["zeroed"]
    spoil(saved)
    before = saved.read_bytes()
    with qtbot.capture_exceptions() as raised:
        qtbot.addWidget(window := open_window(saved))
        qtbot.waitUntil(lambda: cause in window.banner.message.text(), timeout=60_000)
        window.close()
    assert {kind for kind, _, _ in raised} <= {InputError}
    assert saved.read_bytes() == before


def test_a_project_whose_damage_shows_late_says_so_and_can_be_left(window, saved, tunes, settle):
    with closing(sqlite3.connect(saved)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'searches'").fetchone()
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    rewrite(lambda data: data[: size * (page - 1)] + bytes(size) + data[size * page :])(saved)
    own = window.project.path
    window.open_project(saved)
    window.go("manuscripts.browse")
    settle(window)
    assert "is damaged" in window.banner.message.text()
    window.open_project(own)
    window.melodies.add(tunes)
    settle(window)
    assert (window.project.path.stem, len(window.project.melodies)) == ("test", 2)


def test_the_window_opens_although_the_demo_is_damaged(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    demo_path().write_text("Not what it was")
    window = launch()
    assert "Demo.scoreseek is not a scoreseek project" in window.banner.message.text()
    assert window.project.path.stem == "Temporary project"


def test_an_empty_file_becomes_a_project_only_when_one_is_to_be_made(tmp_path):
    (path := tmp_path / "placeholder.scoreseek").touch()
    with pytest.raises(InputError, match="is not a scoreseek project"):
        Project(path)
    assert path.read_bytes() == b""
    with Project(path, create=True) as project:
        assert project.melodies.songs() == []


def test_the_journal_of_a_deleted_project_does_not_spoil_a_new_one(saved):
    journal = saved.with_name(f"{saved.name}-journal")
    with closing(sqlite3.connect(saved)) as connection:
        connection.executescript("PRAGMA synchronous = OFF; BEGIN; DELETE FROM melodies")
        interrupted = journal.read_bytes()
    saved.unlink()
    journal.write_bytes(interrupted)
    with Project(saved, create=True) as project:
        assert project.database.value("PRAGMA integrity_check") == "ok"
        assert project.melodies.songs() == []
