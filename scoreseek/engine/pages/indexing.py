"""Keeping the pages read: which need it, who reads them, and storing what comes back."""

import threading
from collections import deque
from collections.abc import Collection, Generator, Mapping
from concurrent.futures import Future
from contextlib import closing

from scoreseek.engine.pages.adapting import Adapter, digest_of
from scoreseek.engine.pages.files import is_file
from scoreseek.engine.pages.models import LoadedModel, Models
from scoreseek.engine.pages.openings import mark_openings
from scoreseek.engine.pages.records import PageStaff, packed_path, source_of
from scoreseek.engine.pages.scanning import READER, Scan, StaffScan, Task
from scoreseek.engine.pages.workers import Workers, workers_for
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.decoding import Lattice
from scoreseek.manuscript.layout import counterpart
from scoreseek.manuscript.staff import Staff
from scoreseek.progress import Progress, silent
from scoreseek.store.database import Database

ADDING = "Add pages"
_ANY_MODEL = "*"  # format 1 did not record who had read a page without written staves


class Indexer(Adapter):
    def __init__(self, database: Database, models: Models) -> None:
        super().__init__(database, models)
        self._indexing = threading.Lock()

    def pending(self) -> list[int]:
        """The pages that their book's model has not read."""
        rows, lacking = self.listing("model", "to_find"), self.tables.pages_lacking_readings()
        digests = {book: self._models.load(key).digest for book, key in self._models.keys().items()}
        return [
            row["id"]
            for row in rows
            if row["to_find"]
            or row["id"] in lacking
            or row["model"] not in (digests.get(row["book"]), _ANY_MODEL)
        ]

    def outdated(self) -> list[int]:
        """The pages that an earlier release read. Their readings serve until `index` replaces them."""
        rows = [] if self.database.read_only else self.listing("reader")
        return [row["id"] for row in rows if row["reader"] != READER]

    def forget_staves(self) -> None:
        """Have `index` look for every page's staves again. What the user has done to them stays."""
        with self.database.transaction():
            for row in self.listing():
                self.tables.pages.update(row["id"], to_find=True)

    def restore_readings(self) -> None:
        """Read again the pages whose readings are gone from the project, where that needs no download."""
        if not self.database.read_only and (lacking := self.tables.pages_lacking_readings()):
            self.read({page for page in lacking if is_file(self.source(page))}, "Read pages")

    def model_for(self, page: int) -> LoadedModel:
        return self._models.load(self._models.key_for(self.page(page).book))

    def lattice(self, staff: PageStaff, model: str | None = None) -> Lattice:
        """Read the staff afresh, by default with its book's model."""
        loaded = self._models.load(model) if model else self.model_for(staff.page)
        return loaded.recogniser.lattice(self.strip(staff))

    def task(self, page: int) -> Task:
        """The work that would bring this page up to date."""
        row, staves = self.tables.pages.row(page), self.staves(page)
        find = bool(row["to_find"])
        return Task(
            self.source_in(row),
            **{column: row[column] for column in ("digest", "turns", "width", "height", "transcription")},
            staves=tuple(staff.geometry for staff in staves if staff.is_work or not find),
            find=find,
            present=tuple(staff.geometry for staff in staves),
            deleted=tuple(self.deleted_staves(page)),
            may_turn=not row["has_work"],
        )

    def store(self, page: int, scan: Scan, ids: Mapping[Staff, int]) -> list[int]:
        """Make the scan's staves the page's own. Those in `ids` go on as those stored staves.

        So does any other that lies where a staff was, for the undo history may still speak of that one.
        """
        tables = self.tables
        with self.database.transaction():
            going_on = {ids[staff] for staff in scan.staves if staff in ids}
            spare = [staff for staff in self.staves(page) if staff.id not in going_on]
            gone, spare = {staff.id for staff in spare}, [staff for staff in spare if not staff.is_work]
            facts = "width", "height", "turns", "model", "miniature", "legible", "warning", "unplaced"
            tables.pages.update(
                page, to_find=False, reader=READER, **{name: getattr(scan, name) for name in facts}
            )
            stored = []
            for position, staff in enumerate(scan.staves, 1):
                id = ids.get(staff)
                if id is None and (same := counterpart(staff, [it.geometry for it in spare])) is not None:
                    id = spare.pop(same).id
                shape = {"path": packed_path(staff), "lines": staff.lines, "written": staff.written}
                if id is None:
                    id = tables.staves.insert(page=page, position=position, **shape)
                else:
                    tables.staves.update(id, page=page, position=position, **shape)
                self._store_reading(id, scan.readings.get(staff))
                stored.append(id)
            tables.staves.delete(gone - {*stored})
            mark_openings(self, page)
        return stored

    def read(
        self,
        only: Collection[int] | None,
        label: str,
        progress: Progress = silent,
        workers: int = 1,
        scheduler: str | None = None,
    ) -> dict[int, Failure]:
        """Read the pages that need it. A change to their staves or truth is an edit, named `label`."""
        failures, done = {}, 0
        with self._indexing:
            pending = self.pending()
            pages = [
                page for page in dict.fromkeys([*pending, *self.outdated()]) if only is None or page in only
            ]
            progress(0, len(pages), "Reading pages")
            listed = {row["id"]: row for row in self.listing("source")}
            if any(page in listed and not is_file(source_of(listed[page]["source"])) for page in pages):
                workers = 1  # the limits on requests to a server hold within one process
            keys = self._models.keys()
            by_model: dict[str, list[int]] = {self._models.key: []} if scheduler and not pages else {}
            for page in pages:
                if page in listed and (key := keys.get(listed[page]["book"])):
                    by_model.setdefault(key, []).append(page)
            for key, its_pages in by_model.items():
                queue = deque(its_pages)
                with (
                    workers_for(self._models.load(key), len(queue), workers, scheduler) as team,
                    closing(self._scans(queue, team)) as scans,
                ):
                    for page, task, future in scans:
                        if isinstance(error := future.exception(), InputError):
                            failures[page] = Failure(task.source.location, str(error))
                        elif not self._store_unless_edited(page, task, future.result(), label):
                            queue.append(page)
                            continue
                        progress(done := done + 1, len(pages), "Reading pages")
            self._adapt(
                None if only is None else {listed[page]["book"] for page in listed.keys() & only}, progress
            )
        return {page: failures[page] for page in pending if page in failures}

    def _store_reading(self, id: int, read: StaffScan | None) -> None:
        tables, digest = self.tables, read and digest_of(read.recognised + read.tracing)
        if read and tables.tracings.ids(id=id, digest=digest, transcribed=read.transcribed):
            return  # it is the same, and stays adapted
        tables.readings.delete([id])  # whole rows, so that undo never mixes two readings
        if read:
            tables.readings.insert(
                id=id, runs_on=read.runs_on, transcribed=read.transcribed, recognised=read.recognised
            )
            tables.tracings.insert(id=id, digest=digest, ink=read.tracing)
            self.lay_fixes(id)

    def _scans(
        self, queue: deque[int], team: Workers
    ) -> Generator[tuple[int, Task, Future[Scan]], None, None]:
        ahead: deque[tuple[int, Task, Future[Scan]]] = deque()
        try:
            while queue or ahead:
                if not queue or len(ahead) > team.ahead:
                    yield ahead.popleft()
                elif (task := self._task_if_present(page := queue.popleft())) and not self.is_withheld(
                    task.source
                ):
                    ahead.append((page, task, team.submit(task)))
        finally:
            for _, _, future in ahead:
                future.cancel()

    def _task_if_present(self, page: int) -> Task | None:
        return self.task(page) if self.tables.pages.ids(id=page, aside=False) else None

    def _store_unless_edited(self, page: int, task: Task, scan: Scan, label: str) -> bool:
        # Undo must pass through any change to staves or their truth, or it would meet unknown rows.
        is_edit = task.present and (task.present != scan.staves or label == ADDING)
        with self.database.transaction(label if is_edit else None, joining=True):
            if unedited := self._task_if_present(page) == task:
                self.store(page, scan, {staff.geometry: staff.id for staff in self.staves(page)})
        return unedited
