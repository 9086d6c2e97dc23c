"""The projects that are measured. Each is built once, and kept in a folder while it is current."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from tests.benchmarks import melody_data

CORPUS = Path(find_spec("music21").origin).parent / "corpus"
TUNES = 10_000


def kept(path, build, source=None):
    """`build` fills a new project, or changes a copy of the one that `source` gives."""
    with suppress(InputError), Project(path) as project:
        if not project.pages.pending() and not project.pages.outdated():
            return path
    draft = path.with_name("draft " + path.name)
    draft.unlink(missing_ok=True)
    if source:
        shutil.copy(source(), draft)
    with Project(draft, create=True) as project:
        build(project)
    return draft.replace(path)


def tunes(folder, count=TUNES):
    """Two folds of MTC-ANN and the hummed songs' references, filled up from music21's corpus.

    The field "book" says where each is from. A smaller project holds the first melodies of the largest.
    """

    def fill(project):
        variations = [sample for sample in melody_data.mtc("krn") if sample.fold != 1]
        for book, known in ("MTC-ANN", variations), ("HumTrans", melody_data.hummed("references")):
            added = project.melodies.add_pieces((sample.song, sample.name, sample.piece) for sample in known)
            project.melodies.set_field(added.ids, "book", book)
        files = [
            file
            for book in ("essenFolksong", "oneills1850")
            for file in sorted((CORPUS / book).glob("*.abc"))
        ]
        project.melodies.add(files, workers=CORES)
        with project.database.transaction():
            for variation in filter(lambda it: it.source, project.melodies.variations()):
                project.melodies.set_field(
                    [variation.id], "book", Path(variation.source).stem.rstrip("0123456789-")
                )
        cut(project)

    def cut(project):
        project.melodies.delete([variation.id for variation in project.melodies.variations()][count:])
        project.database.compact()

    path = folder / f"{count}-tunes.scoreseek"
    return kept(path, fill) if count == TUNES else kept(path, cut, lambda: tunes(folder))


def many_tunes(folder):
    """Ten copies of the largest project of `tunes`, with all that it has worked out."""

    def repeat(project):
        with closing(sqlite3.connect(project.path)) as sql, sql:
            (last,) = sql.execute("SELECT max(id) FROM melodies").fetchone()
            for copy in range(1, 10):
                for table in "melodies", "features", "lines", "descriptions", "outlines":
                    _copy(sql, table, last, id=copy * last)
                sql.execute("UPDATE melodies SET song = song || ' ' || ? WHERE id > ?", [copy, copy * last])

    return kept(folder / f"{10 * TUNES}-tunes.scoreseek", repeat, lambda: tunes(folder))


def seils(half):
    return sorted(Path(os.environ["SCORESEEK_DATA"], "manuscripts/seils", half).glob("*.jpg"))


def untranscribed(images, folder):
    """Copies of the images, with no transcription beside them."""
    folder.mkdir(exist_ok=True)
    return [Path(shutil.copy(image, folder)) for image in images]


def simulated_project(folder, staves):
    """A project of at least that many written staves: one real book, again and again."""

    def read(project):
        project.pages.add(untranscribed(seils("test"), folder / "book"), workers=CORES)

    def repeat(project):
        with closing(sqlite3.connect(project.path)) as sql, sql:
            _repeat(sql, staves)

    return kept(folder / f"{staves}-staves.scoreseek", repeat, lambda: kept(folder / "book.scoreseek", read))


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
