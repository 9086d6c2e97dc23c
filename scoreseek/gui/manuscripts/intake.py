"""Bringing pages in, and keeping them read."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox

from scoreseek.engine.pages import SUFFIXES
from scoreseek.engine.pages.importing import Added
from scoreseek.engine.processes import CORES
from scoreseek.errors import Failure
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_files, ask_folder
from scoreseek.plurals import counted

_SERVERS_NAMED = 5
_KINDS = (
    f"Images, PDFs and IIIF manifests ({' '.join(f'*{suffix}' for suffix in SUFFIXES)} *.json);;All files (*)"
)


class Intake:
    def __init__(self, panel: Panel, show_page_again: Callable[[], None]) -> None:
        self._panel, self._pages, self._jobs = panel, panel.project.pages, panel.jobs
        self._show_page_again = show_page_again
        # The project may be a stranger's, and opening it must not call on the servers that it names.
        self._pages.downloads_freely = False
        self.add_actions = [
            action(panel, "Add &images or PDFs…", self._ask_files),
            action(panel, "Add a &folder…", self._ask_folder),
            action(panel, "Add a IIIF &manifest by its address…", self._ask_address),
        ]
        self.upkeep_actions = [
            action(panel, "&Read the remaining pages", self.read_remaining),
            action(panel, "Re&link missing images…", self._ask_relink),
        ]

    def add(self, locations: Sequence[Path | str]) -> None:
        self._panel.add_to_own_project(lambda panel: panel.intake.start_adding(locations))

    def start_adding(self, locations: Sequence[Path | str]) -> None:
        add = partial(self._pages.add, locations, workers=CORES)
        self._jobs.submit(None, add, self._report, title="Adding pages")

    def catch_up(self) -> None:
        """Take up an interrupted import, or read the pages again after a change of model."""
        self._jobs.submit(
            "pending",
            lambda progress: self._pages.pending() or self._pages.outdated() or self._pages.unadapted_books(),
            self._index,
        )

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

    def _ask_files(self) -> None:
        if paths := ask_files(self._panel, "Add pages", _KINDS):
            self.add(paths)

    def _ask_folder(self) -> None:
        if folder := ask_folder(self._panel, "Add a folder of pages"):
            self.add([folder])

    def _ask_address(self) -> None:
        address, accepted = QInputDialog.getText(
            self._panel, "Add a IIIF manifest", "Its address (https://…):" + " " * 70
        )
        if accepted and address.strip():
            self.add([address.strip()])

    def _ask_relink(self) -> None:
        if not self._pages.missing():
            self._panel.notify("No image is missing.")
        elif folder := ask_folder(self._panel, "The folder that holds the images now"):
            self._jobs.submit(
                None, partial(self._pages.relink, folder), self._report_relinked, title="Relinking"
            )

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

    def _report_relinked(self, count: int) -> None:
        missing = [
            Failure(self._pages.source(page).location, "is still missing") for page in self._pages.missing()
        ]
        self._panel.notify(f"Found the images of {counted(count, 'page')}.", missing)
        self.catch_up()
