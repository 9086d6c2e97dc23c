"""Bringing pages in, and keeping them read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog

from scoreseek.engine.pages.importing import Added
from scoreseek.errors import Failure
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_files, ask_folder, counted
from scoreseek.manuscript.sources import SUFFIXES

_KINDS = (
    f"Images, PDFs and IIIF manifests ({' '.join(f'*{suffix}' for suffix in SUFFIXES)} *.json);;All files (*)"
)


class Intake:
    def __init__(self, panel: Panel) -> None:
        self._panel, self._pages, self._jobs = panel, panel.project.pages, panel.jobs
        self.add_actions = [
            action(panel, "Add &images or PDFs…", self._ask_files),
            action(panel, "Add a &folder…", self._ask_folder),
            action(panel, "Add a IIIF &manifest by its address…", self._ask_address),
        ]
        self.upkeep_actions = [
            action(panel, "&Read the remaining pages", self.catch_up),
            action(panel, "Re&link missing images…", self._ask_relink),
        ]

    def add(self, locations: Sequence[Path | str]) -> None:
        self._jobs.submit(None, partial(self._pages.add, locations), self._report, title="Adding pages")

    def catch_up(self) -> None:
        """Take up an interrupted import, or read the pages again after a change of model."""
        if self._pages.pending():
            self._jobs.submit("index", self._pages.index, self._report_failures, title="Indexing")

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
        if added.already_there:
            sentences.append(f"Already in the project: {len(added.already_there):,}.")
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
