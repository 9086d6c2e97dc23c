"""The Export menu's entries for concordances, variants and the inventory."""

from collections.abc import Sequence
from functools import partial

from scoreseek.engine.identification import Concordance
from scoreseek.engine.identification.exports import concordance_crops, concordances_csv, variants_csv
from scoreseek.errors import InputError
from scoreseek.gui.identification.concordances import ConcordanceView
from scoreseek.gui.identification.identify import IdentifyView
from scoreseek.gui.identification.inventory import InventoryView
from scoreseek.gui.manuscripts.exporting import Exporting
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_folder, ask_save_path
from scoreseek.plurals import counted

_CSV = "Spreadsheet (*.csv)"


class EvidenceExporting:
    def __init__(
        self,
        panel: Panel,
        exporting: Exporting,
        identify: IdentifyView,
        concordances: ConcordanceView,
        inventory: InventoryView,
    ) -> None:
        self._panel, self._project, self._exporting = panel, panel.project, exporting
        self._identify, self._concordances = identify, concordances
        self.table = action(panel, "Selected concordances (CSV)…", self._write_table)
        self.crops = action(panel, "Selected concordances as crops…", self._write_crops)
        self.variants = action(panel, "Differences from the edition (CSV)…", self._write_variants)
        menu = exporting.button.menu()
        menu.insertActions(menu.actions()[-1], [self.table, self.crops, self.variants, inventory.export])

    def _selected(self) -> Sequence[Concordance]:
        if not (selected := self._concordances.selected):
            raise InputError("select one or more rows under Concordances first")
        return selected

    def _write_table(self) -> None:
        found = self._selected()
        if path := ask_save_path(self._panel, "Concordances", "concordances.csv", _CSV):
            self._panel.jobs.submit(
                None,
                lambda progress: concordances_csv(self._project.pages, found, path),
                lambda _: self._panel.notify(f"Wrote {counted(len(found), 'concordance')} to {path}."),
            )

    def _write_crops(self) -> None:
        found, project = self._selected(), self._project
        if folder := ask_folder(self._panel, "The folder to write a picture of each concordance into"):
            files = partial(concordance_crops, project.pages, project.proofreader, found, folder)
            self._exporting.write("concordance", folder, files)

    def _write_variants(self) -> None:
        if not (candidate := self._identify.candidate):
            raise InputError("choose a candidate under Identify first")
        collate = self._project.proofreader.collate
        if path := ask_save_path(self._panel, "Differences", "variants.csv", _CSV):
            self._panel.jobs.submit(
                None,
                lambda progress: variants_csv(self._project.pages, [*map(collate, candidate.links)], path),
                lambda count: self._panel.notify(f"Wrote {counted(count, 'difference')} to {path}."),
            )
