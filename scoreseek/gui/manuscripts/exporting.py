"""The Export menu."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from scoreseek.engine.pages.exports import FORMATS, Exported, Format
from scoreseek.errors import InputError
from scoreseek.gui.figures import ask_and_save_figure
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_folder, ask_save_path, menu_button, toggle
from scoreseek.plurals import counted


class Exporting:
    def __init__(self, panel: Panel, workspace: Workspace, figures: Mapping[str, QWidget]) -> None:
        self._panel, self._workspace = panel, workspace
        self.actions = {
            key: action(
                panel, f"{form.caption}…", partial(self._hits if form.of_hits else self._readings, form)
            )
            for key, form in FORMATS.items()
        }
        self.only_accepted = toggle(
            panel, "Only accepted hits", lambda: None, "Rejected hits are never exported"
        )
        self.button = menu_button("Export", list(self.actions.values()))
        self.button.menu().insertAction(self.actions["agnostic"], self.only_accepted)
        self.button.menu().insertSeparator(self.actions["agnostic"])
        menu = self.button.menu().addMenu("Figure for print")
        self._figures = {
            view: menu.addAction(f"{name}…", partial(_figure, view, name)) for name, view in figures.items()
        }
        menu.aboutToShow.connect(self._offer_figures)

    def _offer_figures(self) -> None:
        for view, entry in self._figures.items():
            entry.setEnabled(view.isVisible())

    def _hits(self, form: Format) -> None:
        results, threshold = self._workspace.results, self._workspace.threshold
        if not (results and results.count(threshold)):
            raise InputError("there are no hits to export: search first")
        chosen = partial(form.write, self._panel.project.pages, only_accepted=self.only_accepted.isChecked())
        if not form.suffix:
            if folder := ask_folder(self._panel, "The folder to write a picture of each hit into"):
                self.write("hit", folder, partial(chosen, folder, results, threshold))
        elif path := ask_save_path(
            self._panel, form.caption, f"hits{form.suffix}", f"{form.caption} (*{form.suffix})"
        ):
            write = partial(chosen, path, results, threshold)
            self._panel.jobs.submit(None, write, partial(self._report, "hit", path), title="Exporting")

    def _readings(self, form: Format) -> None:
        if folder := ask_folder(self._panel, "The folder to write a file for each page into"):
            self.write("page", folder, partial(form.write, self._panel.project.pages, folder, None))

    def write(
        self, noun: str, place: Path, files: Callable[..., Exported], *, overwrite: bool = False
    ) -> None:
        """Run `files(progress, overwrite)`, and offer to replace those that were in the way."""

        def written(exported: Exported) -> None:
            self._report(noun, place, exported)
            question = (
                f"That folder already held {counted(len(exported.kept), 'different file')}. Replace them?"
            )
            buttons = QMessageBox.StandardButton
            if (
                exported.kept
                and QMessageBox.question(self._panel, "Export", question, defaultButton=buttons.No)
                == buttons.Yes
            ):
                self.write(noun, place, files, overwrite=True)

        self._panel.jobs.submit(None, partial(files, overwrite=overwrite), written, title="Exporting")

    def _report(self, noun: str, place: Path, exported: Exported) -> None:
        self._panel.notify(f"Wrote {counted(exported.count, noun)} to {place}.", exported.failures)


def _figure(view: QWidget, name: str) -> None:
    ask_and_save_figure(view, name.lower(), whole_scene=isinstance(view, Canvas))
