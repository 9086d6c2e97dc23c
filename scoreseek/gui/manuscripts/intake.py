"""Bringing pages in, and keeping them read."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from scoreseek.engine.pages.importing import Added
from scoreseek.engine.processes import CORES
from scoreseek.errors import Failure
from scoreseek.gui.manuscripts.workspace import model_keys
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_file, ask_folder
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_SERVERS_NAMED = 5


class Intake:
    def __init__(self, panel: Panel, show_page_again: Callable[[], None]) -> None:
        self._panel, self._pages, self._jobs = panel, panel.project.pages, panel.jobs
        self._show_page_again = show_page_again
        self._models = model_keys(self._panel.project)
        self.upkeep_actions = [
            action(panel, "&Read the remaining pages", self.read_remaining),
            action(panel, "Re&link missing images…", self._ask_relink),
        ]

    def add(self, locations: Sequence[Path | str]) -> None:
        add = partial(self._pages.add, locations, workers=CORES)
        self._jobs.submit(None, add, self._report, title="Adding pages")

    def catch_up(self) -> None:
        """Take up an interrupted import, or read the pages again after a change of model."""
        self._jobs.submit(
            "pending",
            lambda progress: self._pages.pending() or self._pages.outdated() or self._pages.unadapted_books(),
            self._index,
        )

    def follow_models(self) -> None:
        before, self._models = self._models, model_keys(self._panel.project)
        if any(before.get(book, key) != key for book, key in self._models.items()):
            self.catch_up()

    def _index(self, pending: list[int]) -> None:
        if pending:
            index = partial(self._pages.index, workers=CORES)
            self._jobs.submit("index", index, self._report_failures, title="Indexing")

    def read_remaining(self) -> None:
        self.catch_up()
        self._offer_downloads()

    def _offer_downloads(self) -> None:
        self._jobs.submit("withheld", lambda progress: self._pages.withheld(), self._ask_download)

    def _ask_download(self, addresses: list[str]) -> None:
        if not addresses:
            return
        servers = sorted({re.split("[/?#]", address)[2].rpartition("@")[2][-80:] for address in addresses})
        more = f" and {len(servers) - _SERVERS_NAMED} more" * (len(servers) > _SERVERS_NAMED)
        box = QMessageBox(self._panel, textFormat=Qt.TextFormat.PlainText)
        box.setObjectName("download")
        box.setWindowTitle("Download pages?")
        box.setText(
            f"This project has {counted(len(addresses), 'page')} that would have to be downloaded from "
            f"{', '.join(servers[:_SERVERS_NAMED])}{more}.\n\nSearching needs no download."
        )
        box.setDetailedText("\n".join(addresses))
        box.addButton("&Download", QMessageBox.ButtonRole.AcceptRole).clicked.connect(self._download)
        box.setDefaultButton(box.addButton("&Not now", QMessageBox.ButtonRole.RejectRole))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def _download(self) -> None:
        self._pages.downloads_freely = True
        self._show_page_again()
        self.catch_up()

    def relink_page(self, page: int) -> None:
        name = Path(self._pages.source(page).location).name
        if not self._pages.is_missing(page):  # its disk is back
            self._show_page_again()
        elif file := ask_file(self._panel, f"Where is {name} now?", "All files (*)"):
            self._relink(file)

    def _ask_relink(self) -> None:
        def ask(missing: list[int]) -> None:
            if not missing:
                self._show_page_again()
                self._panel.notify("No image is missing.")
            elif folder := ask_folder(self._panel, "The folder that holds the images now"):
                self._relink(folder)

        self._jobs.submit("missing", lambda progress: self._pages.missing(), ask)

    def _relink(self, place: Path) -> None:
        def relink(progress: Progress) -> tuple[int, list[Failure]]:
            count, sources = self._pages.relink(place, progress), self._pages.sources()
            files = dict.fromkeys(sources[page].location for page in self._pages.missing())
            return count, [Failure(file, "is still missing") for file in files]

        self._jobs.submit(None, relink, lambda made: self._report_relinked(*made), title="Relinking")

    def _report(self, added: Added) -> None:
        sentences = [f"Added {counted(len(added.new), 'page')}."]
        if added.changed:
            sentences.append(f"Took a changed image for {counted(len(added.changed), 'page')}.")
        if unchanged := len(added.already_there) - len(added.changed):
            sentences.append(f"Already in the project: {unchanged:,}.")
        if added.failures:
            sentences.append(f"Could not be read: {len(added.failures):,}.")
        self._panel.notify(" ".join(sentences), [*added.failures, *added.warnings])

    def _report_failures(self, failures: list[Failure]) -> None:
        if failures:
            self._panel.notify(f"{counted(len(failures), 'page')} could not be read.", failures)

    def _report_relinked(self, count: int, missing: list[Failure]) -> None:
        none = "No missing image is there. One that was edited or scanned again has to be added instead."
        self._panel.notify(f"Found the images of {counted(count, 'page')}." if count else none, missing)
        self.catch_up()
