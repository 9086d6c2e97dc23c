"""Large projects, simulated by repeating the readings of real pages."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from scoreseek.engine.project import Project


def seils(half):
    return sorted(Path(os.environ["SCORESEEK_DATA"], "manuscripts/seils", half).glob("*.jpg"))


def untranscribed(images, folder):
    """Copies of the images, with no transcription beside them."""
    folder.mkdir(exist_ok=True)
    return [Path(shutil.copy(image, folder)) for image in images]


def simulated_project(folder, staves):
    """A project of at least that many written staves: one real book, again and again. Kept in `folder`."""
    book, path = folder / "book.scoreseek", folder / f"{staves}-staves.scoreseek"
    if not book.exists():
        with Project(book, create=True) as project:
            project.pages.add(untranscribed(seils("test"), folder / "book"))
    if not path.exists():
        with closing(sqlite3.connect(shutil.copy(book, path))) as sql, sql:
            _repeat(sql, staves)
    return path


def _repeat(sql, staves):
    pages, found, written = sql.execute(
        "SELECT (SELECT max(id) FROM pages), (SELECT max(id) FROM staves), (SELECT count(*) FROM readings)"
    ).fetchone()
    for copy in range(1, -(-staves // written)):
        sql.execute("INSERT INTO books (id, title) VALUES (?, ?)", [copy + 1, f"Copy {copy}"])
        _copy(sql, "pages", pages, id=copy * pages, book=copy)
        _copy(sql, "staves", found, id=copy * found, page=copy * pages)
        _copy(sql, "readings", found, id=copy * found)


def _copy(sql, table, last, **shifts):
    """The rows up to the `last` id, with `shifts` added to those columns."""
    names = [name for (name,) in sql.execute("SELECT name FROM pragma_table_info(?)", [table])]
    columns = ", ".join(f"{name} + {shifts[name]}" if name in shifts else name for name in names)
    sql.execute(f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE id <= ?", [last])
