"""`project.pages`: adding pages and keeping their index up to date."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from scoreseek.engine.pages import importing
from scoreseek.engine.pages.files import is_file, is_missing
from scoreseek.engine.pages.following import follow
from scoreseek.engine.pages.importing import Added
from scoreseek.engine.pages.indexing import ADDING, Indexer
from scoreseek.engine.pages.notes import Note, Notes
from scoreseek.engine.pages.records import Page, PageStaff
from scoreseek.errors import Failure
from scoreseek.progress import Progress, silent

_ILLEGIBLE = "this page's notation cannot be read, so it is kept out of the hits"


@dataclass(frozen=True)
class SetAside:
    """The user's work on a page whose image was replaced. As text, it has the form of a transcription."""

    page: Page
    caption: str
    staves: tuple[PageStaff, ...]
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        remarks = [
            f"# {' '.join(text.split())}" for text in (self.caption, *(note.text for note in self.notes))
        ]
        return "\n".join(
            [*remarks, *(f"{' '.join(it.reading.best)}  # staff {it.number}" for it in self.staves)]
        )


class Pages(Indexer):
    """The books, their pages and their staves.

    >>> added = project.pages.add(["scans"])
    >>> for page in project.pages.all():
    ...     print(page.label, [staff.reading.best for staff in project.pages.staves(page.id)])
    """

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
        """`enter` and `index`, as one edit. Adding the same again takes up an interrupted import.

        Corrections, labels and notes follow their music to a renamed, moved or rescanned image. Those that
        fit no page are kept: see `work_set_aside`.
        """
        aside = self.set_aside()
        added = self.enter(locations, progress)
        pages = {*added.new, *added.already_there}
        failures = self.read(pages, ADDING, progress, workers, scheduler)
        with self.database.transaction(ADDING, joining=True):
            # A download may work next time; a damaged file will not.
            failed = self.tables.pages.each(failures.keys() & added.new, "id", "source", "nearby")
            damaged = {row["id"] for row in failed if is_file(self.source_in(row))}
            self.remove(damaged)
        heirs = follow(self, pages, progress)
        new = tuple(page for page in added.new if page not in damaged and page not in heirs)
        rescanned = tuple(page for page in added.new if page in heirs)
        warnings = [*self._warnings(pages - failures.keys())]
        for page in self.set_aside():
            if page not in aside:
                warnings.append(
                    Failure(page.name, "its image has changed; the work that fits no page is set aside")
                )
        return Added(
            new,
            added.already_there + rescanned,
            (*added.failures, *failures.values()),
            tuple(warnings),
            added.changed + rescanned,
        )

    def index(
        self, progress: Progress = silent, *, workers: int = 1, scheduler: str | None = None
    ) -> list[Failure]:
        """Read the pending and outdated pages. Each is stored, and can be searched, as soon as it is done.

        With more than one worker, a long job starts processes, so a script must keep its code under
        `if __name__ == "__main__"`. `scheduler` is the address of a Dask cluster to use instead.
        """
        unread = {page.id for page in self.all() if page.width is None}
        failures = self.read(None, "Find staves", progress, workers, scheduler)
        if unread:  # an import was interrupted, perhaps after it had read the page that some work belongs on
            books = {page.book for page in self.all() if page.id in unread}
            present = (row for row in self.listing("source", "nearby") if row["book"] in books)
            follow(self, {row["id"] for row in present if not is_missing(self.source_in(row))}, progress)
        return list(failures.values())

    def work_set_aside(self) -> list[SetAside]:
        """It goes back to its page when that image, or another of the same page, is added."""
        return [
            SetAside(
                page,
                self.caption(page.id),
                tuple(staff for staff in self.staves(page.id) if staff.is_work),
                tuple(Notes(self.database).on(page.id)),
            )
            for page in self.set_aside()
        ]

    def relink(self, folder: Path, progress: Progress = silent) -> int:
        """Look for the missing images, by their content. Returns how many pages were found.

        `folder` is searched with all that lies under it. It may also be one of the images: the others
        are then sought beside it, and wherever the same move would have taken them.
        """
        return importing.relink(self, folder, progress)

    def _warnings(self, pages: set[int]) -> Iterator[Failure]:
        unplaced = self.unplaced_lines()
        written = {
            page for page, written in self.tables.staves.each(pages, "page", "written", of="page") if written
        }
        for page in self.all():
            if page.id in pages:
                causes = [
                    page.warning,
                    page.id in unplaced
                    and f"no staff fits {len(unplaced[page.id])} of the transcription's lines",
                    "no written staff was found" if page.id not in written else page.held_back and _ILLEGIBLE,
                ]
                yield from (Failure(page.name, cause) for cause in causes if cause)
