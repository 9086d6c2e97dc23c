"""A released project opens whole, whatever happens while it is migrated."""

import itertools
import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.store import file
from tests.fixtures import VERSIONS
from tests.reliability.children import needs_linux, python, refusal, window_after

_READS = "SELECT", "PRAGMA", "-- PRAGMA"  # a kill before one is like a kill before the next write
BACKUP = "project (format 1 backup).scoreseek"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(VERSIONS[0], tmp_path / "copy") / "project.scoreseek"


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        tables = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = [connection.execute(f"SELECT * FROM {name}").fetchall() for name, _ in tables]
        return [*connection.execute("PRAGMA user_version"), *tables, *rows]


def test_the_old_project_is_backed_up_and_no_other_backup_is_replaced(old):
    before = dump(old)
    old.with_name(BACKUP).write_text("Another project's")
    Project(old).close()
    assert dump(old.with_name("project (format 1 backup 2).scoreseek")) == before != dump(old)
    assert old.with_name(BACKUP).read_text() == "Another project's"


def test_an_old_project_is_checked_against_its_own_tables(old):
    with closing(sqlite3.connect(old)) as connection:
        connection.execute("CREATE TRIGGER t AFTER DELETE ON notes BEGIN DELETE FROM pages; END")
    before = old.read_bytes()
    with pytest.raises(InputError, match="tables changed by another program"):
        Project(old)
    assert old.read_bytes() == before


def test_what_the_user_did_to_an_old_page_counts_as_work(old):
    with Project(old) as project:
        assert [page.label for page in project.pages.all()] == ["f1r", "1 verso"]
        for name, new in (("f1r.jpg", "f2r.jpg"), ("f1v.jpg", "f2v.jpg")):
            (old.parent / "songbook" / name).rename(old.parent / "songbook" / new)
        assert project.pages.add([old.parent / "songbook"]).new == ()
        assert [page.label for page in project.pages.all()] == ["f2r", "1 verso"]
        assert project.pages.staff(4).truth and len(project.pages.books()) == 1


def test_pages_read_by_the_old_release_are_read_again_with_their_work_intact(old):
    with Project(old) as project:
        known = [(staff.id, staff.truth) for staff in project.pages.known_staves()]
        assert (project.pages.outdated(), project.pages.index(), project.pages.outdated()) == ([1, 2], [], [])
        assert [(staff.id, staff.truth) for staff in project.pages.known_staves()] == known


def open_until_killed(path, statements):
    """Whether the child was killed, as it began its nth write, before it had opened the project."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    connect, count = sqlite3.connect, itertools.count()

    def die_in_turn(statement):
        if not statement.lstrip().startswith(_READS) and next(count) == statements:
            os.kill(os.getpid(), signal.SIGKILL)

    def doomed(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 1")  # so that half-done changes reach the file
        connection.execute("PRAGMA synchronous = OFF")  # only a power cut would notice
        connection.set_trace_callback(die_in_turn)
        return connection

    sqlite3.connect = doomed
    try:
        file.connect(path, create=False)
        os._exit(0)
    finally:
        os._exit(1)


@needs_linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_migration_killed_before_any_write_loses_nothing(old):
    original, data = dump(old), old.read_bytes()
    Project(old).close()
    migrated, interrupted = dump(old), 0
    for statements in itertools.count():
        old.with_name(BACKUP).unlink(missing_ok=True)
        old.write_bytes(data)
        if not open_until_killed(old, statements):
            break
        interrupted += old.read_bytes() != data
        if statements % 10:
            assert dump(old) == original
        else:  # above, SQLite rolls the file back before scoreseek would see it
            Project(old).close()
            assert (dump(old), dump(old.with_name(BACKUP))) == (migrated, original)
    assert interrupted > 20 and dump(old) == migrated


@needs_linux
@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_old_project_opens_and_stays_as_it_is(old, locked):
    before = {path.name: path.read_bytes() for path in old.parent.glob("*.*")}
    (old.parent / "query.abc").write_text("X:1\nM:4/4\nL:1/4\nK:D\nFFGA|AGFE|DDEF|FEE2|\n")
    (old if locked == "file" else old.parent).chmod(0o555)
    assert "f1v" in python("-m", "scoreseek", "pages", "search", old, "note.brevis").stdout
    assert (
        "Ode to Joy"
        in python("-m", "scoreseek", "melodies", "identify", old, old.parent / "query.abc").stdout
    )
    assert "read-only" in refusal("melodies", "add", old, old.parent / "query.abc")
    assert window_after(old) == ["project", ""]
    assert {name: (old.parent / name).read_bytes() for name in before} == before
    assert not old.with_name(BACKUP).exists()
