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
        sql.execute("INSERT INTO books VALUES (?, ?, ?)", [copy + 1, f"copy {copy}", f"Copy {copy}"])
        sql.execute(
            "INSERT INTO pages SELECT id + ?1 * ?2, ?1 + 1, ?1 || identity, name, label, source, nearby, "
            "transcription, unplaced, turns, width, height FROM pages WHERE id <= ?2",
            [copy, pages],
        )
        sql.execute(
            "INSERT INTO staves SELECT id + ?1 * ?2, page + ?1 * ?3, position, path, lines, written, drawn, "
            "corrected, confirmed FROM staves WHERE id <= ?2",
            [copy, found, pages],
        )
        sql.execute(
            "INSERT INTO readings SELECT id + ?1 * ?2, model, runs_on, transcribed, recognised "
            "FROM readings WHERE id <= ?2",
            [copy, found],
        )
