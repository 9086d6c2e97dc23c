import sqlite3
from contextlib import closing

import pytest

from scoreseek.errors import InputError
from scoreseek.store.database import Database
from scoreseek.store.formats import VERSION


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "Durón's book.scoreseek", create=True)) as database:
        with database.transaction() as sql:
            sql.execute("INSERT INTO books (id, title) VALUES (1, 'It''s a book')")
            sql.execute(
                "INSERT INTO pages (id, book, digest, name, label, source) VALUES (1, 1, '', '', '1r', '')"
            )
            sql.execute(
                "INSERT INTO staves (id, page, position, path, lines, written) VALUES (1, 1, 1, '', 5, 1)"
            )
            sql.execute("INSERT INTO readings (id, runs_on, recognised) VALUES (1, 0, ?)", [b"\0\xff'"])
        yield database


def contents(database):
    tables = ("books", "pages", "staves", "readings")
    return {table: [tuple(row) for row in database.rows(f"SELECT * FROM {table}")] for table in tables}


def test_undo_restores_everything_that_a_deletion_took_with_it(database):
    before = contents(database)
    with database.transaction("Delete book") as sql:
        sql.execute("DELETE FROM books")
    assert not any(contents(database).values())

    database.undo()
    assert contents(database) == before
    assert (database.undo_label, database.redo_label) == (None, "Delete book")

    database.redo()
    assert not any(contents(database).values())


def test_undo_leaves_later_background_work_alone(database):
    with database.transaction("Relabel") as sql:
        sql.execute("UPDATE pages SET label = '2v'")
    with database.transaction() as sql:
        sql.execute("UPDATE pages SET width = 640")
    database.undo()
    assert tuple(database.rows("SELECT label, width FROM pages")[0]) == ("1r", 640)


def test_an_undo_that_conflicts_changes_nothing(database):
    with database.transaction("Delete book") as sql:
        sql.execute("DELETE FROM books")
    with database.transaction() as sql:
        sql.execute("INSERT INTO books (id, title) VALUES (1, 'Again')")
    with pytest.raises(InputError, match="cannot be taken back"):
        database.undo()
    assert contents(database) == {
        "books": [(1, "Again", *[""] * 5, None)],
        "pages": [],
        "staves": [],
        "readings": [],
    }


def test_a_failed_transaction_is_rolled_back_unannounced(database):
    heard, before = [], contents(database)
    database.subscribe(heard.append)
    with pytest.raises(ZeroDivisionError), database.transaction("Delete") as sql:
        sql.execute("DELETE FROM staves")
        raise ZeroDivisionError
    assert (contents(database), heard, database.undo_label) == (before, [], None)


def test_listeners_hear_which_rows_changed(database):
    heard = []
    database.subscribe(heard.append)
    with database.transaction() as sql:
        sql.execute("DELETE FROM staves")
    assert heard == [{"staves": {1}, "readings": {1}}]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("PRAGMA application_id = 7", "not a scoreseek project"),
        (f"PRAGMA user_version = {VERSION + 1}", "newer scoreseek"),
    ],
)
def test_a_database_that_is_not_ours_is_refused_untouched(database, script, cause):
    with closing(sqlite3.connect(database.path)) as connection:
        connection.executescript(script)
    before = database.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        Database(database.path)
    assert database.path.read_bytes() == before


@pytest.mark.parametrize("text", ["x", "Notes on the tenor part-book\n" * 50])
def test_another_kind_of_file_is_refused_untouched(tmp_path, text):
    path = tmp_path / "notes.scoreseek"
    path.write_text(text)
    with pytest.raises(InputError, match="not a scoreseek project"):
        Database(path)
    assert path.read_text() == text
