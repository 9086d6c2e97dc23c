"""The Export menu's entries for concordances and variants."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from scoreseek.engine.identification import Concordance
from scoreseek.engine.identification.exports import concordance_crops, concordances_csv, variants_csv
from scoreseek.errors import InputError
from scoreseek.gui.manuscripts.exporting import Exporting
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_folder, ask_save_path
from scoreseek.plurals import counted

if TYPE_CHECKING:
    from scoreseek.gui.identification.concordances import ConcordanceView
    from scoreseek.gui.identification.identify import IdentifyView

_CSV = "Spreadsheet (*.csv)"


def concordance_exports(panel: Panel, exporting: Exporting, view: "ConcordanceView") -> list[QAction]:
    project = panel.project

    def selected() -> Sequence[Concordance]:
        if not view.selected:
            raise InputError("select one or more rows first")
        return view.selected

    def write_table() -> None:
        found = selected()
        if path := ask_save_path(panel, "Concordances", "concordances.csv", _CSV):
            panel.jobs.submit(
                None,
                lambda progress: concordances_csv(project.pages, found, path),
                lambda _: panel.notify(f"Wrote {counted(len(found), 'concordance')} to {path}."),
            )

    def write_crops() -> None:
        found = selected()
        if folder := ask_folder(panel, "The folder to write a picture of each concordance into"):
            files = partial(concordance_crops, project.pages, project.proofreader, found, folder)
            exporting.write("concordance", folder, files)

    return [
        action(view, "Selected concordances (CSV)…", write_table),
        action(view, "Selected concordances as crops…", write_crops),
    ]


def variants_export(panel: Panel, view: "IdentifyView") -> QAction:
    def write() -> None:
        if not (candidate := view.candidate):
            raise InputError("choose a candidate first")
        collate = panel.project.proofreader.collate
        if path := ask_save_path(panel, "Differences", "variants.csv", _CSV):
            panel.jobs.submit(
                None,
                lambda progress: variants_csv(panel.project.pages, [*map(collate, candidate.links)], path),
                lambda count: panel.notify(f"Wrote {counted(count, 'difference')} to {path}."),
            )

    return action(view, "Differences from the edition (CSV)…", write)
