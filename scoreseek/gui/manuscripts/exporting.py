"""Exporting hits, readings and figures."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox, QWidget

from scoreseek.engine.pages.exports import FORMATS, Exported, Format
from scoreseek.engine.queries import unparse
from scoreseek.errors import InputError
from scoreseek.gui.figures import ask_and_save_figure, entitle
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.manuscripts.page_view import PageView
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action, ask_folder, ask_save_path, toggle
from scoreseek.plurals import counted


class Exporting:
    def __init__(self, panel: Panel, workspace: Workspace) -> None:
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
        hits, self.readings = (
            [self.actions[key] for key in FORMATS if FORMATS[key].of_hits == of] for of in (True, False)
        )
        self.entries = [*hits, self.only_accepted, None, *self.readings]

    def figures(self, views: Mapping[str, QWidget], of: Workspace | None = None) -> list[QAction]:
        """Views `of` a workspace's page or staff are entitled by it. Others entitle themselves."""
        return [
            action(self._panel, f"{name} as PNG or SVG…", partial(_figure, self._panel.jobs, view, name, of))
            for name, view in views.items()
        ]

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


def _figure(jobs: Jobs, view: QWidget, name: str, of: Workspace | None) -> None:
    if not view.isVisible():
        raise InputError(f"“{name}” is not on show: bring it up, and then export it")
    if of and of.page:
        staff = f", staff {of.staff.number}" if of.staff and not isinstance(view, PageView) else ""
        query = f"Searched for: {unparse(of.results.query)}" if of.results else ""
        entitle(view, f"{name}: {of.caption(of.page.id)}{staff}", query)
    ask_and_save_figure(jobs, view, name.lower(), whole_scene=isinstance(view, Canvas))
