"""Each page's thumbnail and how far it is checked. Only those that are scrolled into view are ever made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from scoreseek.engine.pages import Checking, Page
from scoreseek.engine.pages.pages import Pages
from scoreseek.errors import InputError
from scoreseek.gui.manuscripts.pictures import to_qimage
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.progress import Progress

_KEPT = 300  # thumbnails, of under 100 kB each


@dataclass(frozen=True)
class Thumbnail:
    image: QImage  # null if the page cannot be loaded
    missing: bool = False


class Previews(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.checking: dict[int, Checking] = {}  # old counts stand until new ones arrive
        self._jobs, self._pages = workspace.jobs, workspace.project.pages
        self._counted: set[int] = set()
        self._thumbnails: dict[tuple[int, str, int], Thumbnail] = {}
        self._making: Page | None = None

    def thumbnail(self, page: Page) -> Thumbnail | None:
        return self._thumbnails.get(_key(page))

    def want(self, pages: Sequence[Page]) -> None:
        """Those in view. A page that is still to be read may yet be turned, and waits."""
        if not self._counted.issuperset(ids := [page.id for page in pages]):
            self._counted.update(ids)
            count = partial(_count, self._pages, ids)
            self._jobs.submit(None, count, self._keep_counts)
        lacking = (page for page in pages if page.width and not self.thumbnail(page))
        if not self._making and (page := next(lacking, None)):
            self._making = page
            self._jobs.submit(
                (self, "thumbnail"), partial(_make, self._pages, page.id), partial(self._keep, page)
            )

    def recount(self) -> None:
        self._counted.clear()
        self.changed.emit()

    def retry(self) -> None:
        """The images that could not be loaded may be back."""
        self._thumbnails = {key: it for key, it in self._thumbnails.items() if not it.image.isNull()}
        self.recount()

    def _keep_counts(self, counts: dict[int, Checking]) -> None:
        self.checking |= counts
        self.changed.emit()

    def _keep(self, page: Page, thumbnail: Thumbnail) -> None:
        self._making = None
        self._thumbnails = dict([*self._thumbnails.items(), (_key(page), thumbnail)][-_KEPT:])
        self.changed.emit()


def _key(page: Page) -> tuple[int, str, int]:
    return page.id, page.digest, page.turns


def _count(pages: Pages, ids: Sequence[int], progress: Progress) -> dict[int, Checking]:
    return {id: pages.checking(id) for id in ids}


def _make(pages: Pages, page: int, progress: Progress) -> Thumbnail:
    with suppress(InputError):  # the page says why, once it is opened
        if pages.is_missing(page):
            return Thumbnail(QImage(), missing=True)
        return Thumbnail(to_qimage(pages.thumbnail(page)))
    return Thumbnail(QImage())
