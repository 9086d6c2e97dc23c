"""The entries of the Export menu that write scores."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from scoreseek.engine.pages.exports import Exported
from scoreseek.engine.works import Works, WorkScore
from scoreseek.engine.works.engraving import Engraving
from scoreseek.engine.works.exports import SCORE_FORMATS, ScoreFormat, export_scores, file_names
from scoreseek.errors import InputError
from scoreseek.gui.manuscripts.exporting import Exporting
from scoreseek.gui.score.pdf import pdf_of
from scoreseek.gui.score.workspace import ScoreWorkspace
from scoreseek.gui.widgets import ask_folder, ask_save_path
from scoreseek.progress import Progress


class ScoreExporting:
    def __init__(self, exporting: Exporting, workspace: ScoreWorkspace, view: QWidget) -> None:
        self._exporting, self._workspace, self._view = exporting, workspace, view
        self.one, self.all = QMenu("This score", view), QMenu("All scores", view)
        for submenu, export in (self.one, self._one), (self.all, self._all):
            for form in (ScoreFormat("PDF", ".pdf", self._pdf), *SCORE_FORMATS.values()):
                submenu.addAction(f"{form.caption}…", partial(export, form))

    def _pdf(self, works: Works, score: WorkScore) -> bytes:
        return pdf_of(Engraving(score, original=self._workspace.original))

    def _one(self, form: ScoreFormat) -> None:
        if (work := self._workspace.work) is None:
            raise InputError("choose a work first")
        (name,), kinds = file_names([work], form), f"{form.caption} (*{form.suffix})"
        if path := ask_save_path(self._view, form.caption, str(name), kinds):
            write = partial(export_scores, self._workspace.project.works, [work], form)
            self._exporting.write("score", path, partial(write, path), overwrite=True)

    def _all(self, form: ScoreFormat) -> None:
        def write(folder: Path, progress: Progress, overwrite: bool) -> Exported:
            works = self._workspace.project.works
            return export_scores(works, works.all(progress), form, folder, progress, overwrite=overwrite)

        if folder := ask_folder(self._view, "The folder to write a file for each work into"):
            self._exporting.write("score", folder, partial(write, folder))
