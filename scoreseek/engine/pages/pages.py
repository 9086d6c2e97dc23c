"""`project.pages`: adding pages and keeping their index up to date."""

import json
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

from scoreseek.engine.pages import importing
from scoreseek.engine.pages.catalogue import Catalogue, is_file
from scoreseek.engine.pages.crews import Crew, crew_for
from scoreseek.engine.pages.importing import Added
from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.records import PageStaff, packed_path
from scoreseek.engine.pages.scanning import Scan, Task
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.decoding import Lattice
from scoreseek.manuscript.staff import Staff
from scoreseek.progress import Progress, silent
from scoreseek.store.database import Database


class Pages(Catalogue):
    def __init__(self, database: Database, models: Models) -> None:
        super().__init__(database)
        self._models = models
        self._indexing = threading.Lock()

    def enter(self, locations: Iterable[str | Path], progress: Progress = silent) -> Added:
        """List files, folders and IIIF manifests in the project, to be indexed later."""
        return importing.enter(self, locations, progress)

    def add(
        self,
        locations: Iterable[str | Path],
        progress: Progress = silent,
        *,
        workers: int = 1,
        scheduler: str | None = None,
    ) -> Added:
        """Enter, and `index`. Adding the same again takes up an interrupted import."""
        added = self.enter(locations, progress)
        failures = self._index({*added.new, *added.already_there}, progress, workers, scheduler)
        # A download may work next time; a damaged file will not.
        unreadable = {page for page in added.new if page in failures and is_file(self.source(page))}
        self.remove(unreadable, undoable=False)
        new = tuple(page for page in added.new if page not in unreadable)
        warnings = self._doubts({*new, *added.already_there} - failures.keys())
        return Added(new, added.already_there, (*added.failures, *failures.values()), tuple(warnings))

    def pending(self) -> list[int]:
        """The pages that the model in use has not read."""
        rows = self.database.rows(
            "SELECT id FROM pages WHERE width IS NULL OR id IN ("
            "SELECT page FROM staves JOIN readings USING (id) WHERE model < ?1 OR model > ?1"
            ") ORDER BY book, id",
            [self._models.load().digest],
        )
        return [page for (page,) in rows]

    def index(
        self, progress: Progress = silent, *, workers: int = 1, scheduler: str | None = None
    ) -> list[Failure]:
        """Read the pending pages. Each is stored, and can be searched, as soon as it is done.

        With more than one worker, a long job starts processes, so a script must keep its code under
        `if __name__ == "__main__"`. `scheduler` is the address of a Dask cluster to use instead.
        """
        return list(self._index(None, progress, workers, scheduler).values())

    def forget_staves(self) -> None:
        """Have `index` look for every page's staves again. Those drawn or corrected by the user stay."""
        with self.database.transaction() as sql:
            sql.execute("UPDATE pages SET width = NULL, height = NULL")

    def lattice(self, staff: PageStaff, model: str | None = None) -> Lattice:
        """Read the staff afresh, by default with the model in use."""
        return self._models.load(model).recogniser.lattice(self.strip(staff))

    def unplaced_lines(self) -> dict[int, list[list[str]]]:
        """By page, the lines of its transcription that fit none of its staves."""
        rows = self.database.rows("SELECT id, unplaced FROM pages WHERE unplaced != ''")
        return {page: [line.split() for line in lines.splitlines()] for page, lines in rows}

    def missing(self) -> list[int]:
        """The pages whose files are gone."""
        return importing.missing_pages(self)

    def relink(self, folder: Path, progress: Progress = silent) -> int:
        return importing.relink(self, folder, progress)

    def task(self, page: int) -> Task:
        """The work that would bring this page up to date."""
        stored, staves = self.page(page), self.staves(page)
        transcription = self.database.value("SELECT transcription FROM pages WHERE id = ?", [page])
        find = stored.width is None
        kept = tuple(staff.geometry for staff in staves if staff.is_users or not find)
        return Task(self.source(page), stored.turns, stored.width, stored.height, transcription, kept, find)

    def store(self, page: int, scan: Scan, ids: Mapping[Staff, int]) -> list[int]:
        """Make the scan's staves the page's own. Those in `ids` go on as those stored staves."""
        with self.database.transaction() as sql:
            sql.execute(
                "UPDATE pages SET width = ?, height = ?, unplaced = ? WHERE id = ?",
                [scan.width, scan.height, scan.unplaced, page],
            )
            stored = []
            for position, staff in enumerate(scan.staves, 1):
                (id,) = sql.execute(
                    "INSERT INTO staves (id, page, position, path, lines, written) VALUES (?, ?, ?, ?, ?, ?) "
                    "ON CONFLICT (id) DO UPDATE SET position = ?3, path = ?4, lines = ?5, written = ?6 "
                    "RETURNING id",
                    [ids.get(staff), page, position, packed_path(staff), staff.lines, staff.written],
                ).fetchone()
                # Whole rows, so that undo never leaves one model's reading under another's name.
                sql.execute("DELETE FROM readings WHERE id = ?", [id])
                if read := scan.readings.get(staff):
                    values = id, scan.model, read.runs_on, read.transcribed, read.recognised
                    sql.execute("INSERT INTO readings VALUES (?, ?, ?, ?, ?)", values)
                stored.append(id)
            sql.execute(
                "DELETE FROM staves WHERE page = ? AND id NOT IN (SELECT value FROM json_each(?))",
                [page, json.dumps(stored)],
            )
        return stored

    def _doubts(self, pages: set[int]) -> Iterator[Failure]:
        for page, lines in self.unplaced_lines().items():
            if page in pages:
                yield Failure(
                    self.page(page).name, f"no staff fits {len(lines)} of the transcription's lines"
                )
        bare = "SELECT id, name FROM pages WHERE id NOT IN (SELECT page FROM staves WHERE written)"
        yield from (
            Failure(name, "no written staff was found")
            for id, name in self.database.rows(bare)
            if id in pages
        )

    def _index(
        self, only: set[int] | None, progress: Progress, workers: int, scheduler: str | None
    ) -> dict[int, Failure]:
        failures = {}
        with self._indexing:
            pages = [page for page in self.pending() if only is None or page in only]
            progress(0, len(pages), "Reading pages")
            if self._remote().keys() & pages:
                workers = 1  # the limits on requests to a server hold within one process
            with (
                crew_for(self._models.load(), len(pages), workers, scheduler) as crew,
                closing(self._scans(pages, crew)) as scans,
            ):
                for done, (page, task, future) in enumerate(scans, 1):
                    if isinstance(error := future.exception(), InputError):
                        failures[page] = Failure(task.source.location, str(error))
                    else:
                        self._store_unless_edited(page, task, future.result())
                    progress(done, len(pages), "Reading pages")
        return failures

    def _scans(
        self, pages: Sequence[int], crew: Crew
    ) -> Generator[tuple[int, Task, Future[Scan]], None, None]:
        ahead: deque[tuple[int, Task, Future[Scan]]] = deque()
        try:
            for page in pages:
                if (task := self._task_if_present(page)) and not self.is_withheld(task.source):
                    ahead.append((page, task, crew.submit(task)))
                if len(ahead) > crew.ahead:
                    yield ahead.popleft()
            yield from ahead
        finally:
            for _, _, future in ahead:
                future.cancel()

    def _task_if_present(self, page: int) -> Task | None:
        return self.task(page) if self.database.rows("SELECT 1 FROM pages WHERE id = ?", [page]) else None

    def _store_unless_edited(self, page: int, task: Task, scan: Scan) -> None:
        with self.database.transaction():
            if self._task_if_present(page) == task:
                self.store(page, scan, {staff.geometry: staff.id for staff in self.staves(page)})
