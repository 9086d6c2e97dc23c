"""The Melodies tab: its views, its menu, and the files that come in."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.melodies import Added, Melody, OpenMelody, Ranking, export_score
from scoreseek.engine.melodies.folders import file_patterns, is_labels
from scoreseek.engine.melodies.scores import start_engraver
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.errors import Failure, InputError
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.exploring.classify import ClassifyView
from scoreseek.gui.exploring.collection import CollectionView
from scoreseek.gui.exploring.families import FamiliesView
from scoreseek.gui.figures import ask_and_save_figure
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.melodies.evaluate import EvaluateView
from scoreseek.gui.melodies.explain import Case, ExplainView
from scoreseek.gui.melodies.identify import IdentifyView
from scoreseek.gui.melodies.shown import Request
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import (
    action,
    ask_file,
    ask_files,
    ask_folder,
    ask_save_path,
    boxed,
    button,
    column,
    menu_button,
    row,
    toggle,
)
from scoreseek.plurals import counted

_KINDS = f"Melodies ({file_patterns()});;All files (*)"
_TABLES = f"Tables ({file_patterns(labels=True)});;All files (*)"


class MelodyPanel(Panel):
    find_in_manuscripts = Signal(Melody)
    """The selected bars, or the whole melody on show."""
    search_manuscripts = Signal(object)
    """A query."""

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__(project, jobs)
        self.add_files = action(self, "Add &files…", self._ask_files)
        self.add_folder = action(self, "&Add folder…", self._ask_folder)
        self.add_labelled = action(self, "Add folder with &labels…", partial(self._ask_folder, labelled=True))
        self.open_file = action(
            self, "&Identify a file…", self._ask_query, "Ctrl+I", "Rank a file's melody without adding it"
        )
        self.write = action(
            self, "&Write a melody", self._compose, "Ctrl+T", "Play a query on the keyboard, or type it"
        )
        self.sing = toggle(self, "&Sing", self._sing, "Sing, hum or whistle a query, or stop", "Ctrl+R")
        self.export_score = action(self, "Score and trees as PNG or SVG…", self._export_score)
        self.export_melody = [
            action(self, f"Melody as {kind}…", partial(self._export_melody, kind, suffix))
            for kind, suffix in (("MusicXML", ".musicxml"), ("MIDI", ".mid"))
        ]

        add_button = menu_button("Add", [self.add_files, self.add_folder, self.add_labelled])
        self.identify = IdentifyView(project.melodies, jobs, add_button)
        self.evaluate = EvaluateView(project.melodies, jobs)
        self.explain = ExplainView(project.melodies, jobs)
        self.collection = CollectionView(project, jobs)
        self.families = FamiliesView(project.explore, jobs)
        self.classify = ClassifyView(project, jobs)
        self.views = QTabWidget(documentMode=True)
        for view, name in (
            (self.identify, "Identify"),
            (self.evaluate, "Evaluate"),
            (self.explain, "Explain"),
            (self.collection, "Collection"),
            (self.families, "Families"),
            (self.classify, "Classify"),
        ):
            self.views.addTab(view, name)
        self._exports = menu_button(
            "Export",
            [self.export_score, *self.export_melody, self.identify.candidates.export, *self.evaluate.exports],
        )
        self._exports.menu().addActions([*self.collection.exports, *self.families.exports])
        self._exports.menu().addMenu("Classification").addActions(self.classify.exports)
        corner = row(button(self.open_file), button(self.write), button(self.sing), self._exports)
        corner.setContentsMargins(0, 0, 6, 4)
        self.views.setCornerWidget(boxed(corner))
        self.setLayout(column(self.views, margin=3))
        self._name_sing()

        self.identify.noticed.connect(self.noticed)
        self.identify.singing.stopped.connect(self._name_sing)
        self.identify.library.deleted.connect(self.notify)
        self.identify.library.tree.files_dropped.connect(self._add)
        self.identify.pane.find_in_manuscripts.connect(self.find_in_manuscripts)
        self.identify.candidates.explanation_wanted.connect(self._explain_ranking)
        self.evaluate.explanation_wanted.connect(self._explain)
        self.explain.variation_wanted.connect(self._show_variation)
        self.explain.mended.connect(self._show_variation)
        self.classify.explanation_wanted.connect(self._explain)
        self.classify.motif_wanted.connect(self._show_motif)
        self.collection.variation_wanted.connect(self._show_variation)
        self.collection.comparison_wanted.connect(self._compare)
        self.collection.search_wanted.connect(self.search_manuscripts)
        for transport in (self.identify.pane.transport, self.explain.transport, self.collection.transport):
            transport.failed.connect(self.notify)

    def start(self) -> None:
        self.identify.library.refresh()
        start_engraver()  # meanwhile, rather than within the first score's drawing

    def show_query(self, alternatives: Sequence[tuple[float, Melody]]) -> None:
        """Show and rank a passage known only as (weight, melody) readings, likeliest first."""
        opened = OpenMelody.of_readings(alternatives)
        among = f": the likeliest of {len(opened.readings)} readings, all ranked" * (len(opened.readings) > 1)
        self.views.setCurrentWidget(self.identify)
        self.identify.show_query(Request(opened, f"From a manuscript{among}"))

    def menu_actions(self) -> Sequence[QAction | None]:
        library, pane = self.identify.library, self.identify.pane
        return [
            *(self.add_files, self.add_folder, self.add_labelled, None),
            *(self.open_file, self.write, self.sing, pane.search, None),
            *(*library.edits, library.check, None),
            self._exports.menu().menuAction(),
        ]

    def add_paths(self, paths: Sequence[Path]) -> None:
        """One melody file is a query, unless there is nothing yet to rank it against."""
        if len(paths) == 1 and paths[0].is_file() and not is_labels(paths[0]) and self.identify.library.songs:
            self._show_file(paths[0])
        else:
            self._add(paths)

    def project_changed(self, changes: Changes) -> None:
        if changes.melodies:
            self.identify.library.refresh()
            for view in (self.evaluate, self.explain, self.collection, self.families, self.classify):
                view.forget()

    def _ask_files(self) -> None:
        if paths := ask_files(self, "Add melodies", _KINDS):
            self._add(paths)

    def _ask_folder(self, labelled: bool = False) -> None:
        folder = ask_folder(self, "Add a folder of melodies")
        if folder and not labelled:
            self._add([folder])
        elif folder and (labels := ask_file(self, "Labels, with “file” and “song” columns", _TABLES)):
            self._import([folder], labels)

    def _ask_query(self) -> None:
        if path := ask_file(self, "Identify a melody", _KINDS):
            self._show_file(path)

    def _add(self, paths: Sequence[Path]) -> None:
        music, labels = [path for path in paths if not is_labels(path)], list(filter(is_labels, paths))
        if len(labels) > 1 or not music:
            raise InputError("drop one table of labels together with the files or the folder that it names")
        self._import(music, labels[0] if labels else None)

    def _import(self, paths: Sequence[Path], labels: Path | None) -> None:
        self.add_to_own_project(lambda panel: panel.start_adding(paths, labels))

    def start_adding(self, paths: Sequence[Path], labels: Path | None) -> None:
        add = partial(self.project.melodies.add, paths, labels, workers=CORES)
        self.jobs.submit(None, add, self._report, title="Adding melodies")

    def _report(self, added: Added) -> None:
        sentences = [f"Added {counted(len(added.ids), 'variation')}."]
        if added.already_there:
            sentences.append(f"Already in the project: {added.already_there:,}.")
        if added.updated:
            sentences.append(f"Of those, updated: {len(added.updated):,}.")
        if added.failures:
            sentences.append(f"Could not be read: {len(added.failures):,}.")
        if added.unmatched_labels:
            sentences.append(f"Labels that match no file: {len(added.unmatched_labels):,}.")
        if added.notices:
            sentences.append(f"To check: {len(added.notices):,}.")
        unmatched = [
            Failure(name, "is in the labels, but no file has that name") for name in added.unmatched_labels
        ]
        self.notify(" ".join(sentences), [*added.failures, *unmatched, *added.notices])
        if added.ids:
            self.identify.show_variation(added.ids[0])

    def _show_file(self, path: Path) -> None:
        self.views.setCurrentWidget(self.identify)
        self.identify.show_file(path)

    def _show_variation(self, id: int) -> None:
        self.views.setCurrentWidget(self.identify)
        self.identify.show_variation(id)

    def _show_motif(self, query: str) -> None:
        self.views.setCurrentWidget(self.collection)
        self.collection.show_motif(query)

    def _compare(self, ids: Sequence[int]) -> None:
        self.views.setCurrentWidget(self.families)
        self.families.show_melodies(ids)

    def _compose(self) -> None:
        self.views.setCurrentWidget(self.identify)
        self.identify.compose()

    def _sing(self) -> None:
        if self.identify.singing.listening:
            self.identify.singing.finish()
        else:
            self.views.setCurrentWidget(self.identify)
            self.identify.listen()
        self._name_sing()

    def _name_sing(self) -> None:
        listening = self.identify.singing.listening
        self.sing.setChecked(listening)
        self.sing.setIconText("■ Stop" if listening else "● Sing")

    def _explain(self, cases: Sequence[Case], index: int) -> None:
        self.explain.show_cases(cases, index)
        self.views.setCurrentWidget(self.explain)

    def _explain_ranking(self, ranking: Ranking, song: str, rival: str) -> None:
        shown = self.identify.shown
        assert shown
        place = [candidate.song for candidate in ranking.candidates].index(song) + 1
        case = Case(
            f"{shown.opened.title}: “{song}” or “{rival}”?",
            ranking.method.caption(ranking.k) + ", trained without this variation" * bool(ranking.left_out),
            (f"in place {place}", f"in place {2 if place == 1 else 1}"),
            partial(self.project.melodies.explain, ranking, song, rival),
            shown.opened.id,
        )
        self._explain([case], 0)

    def _export_score(self) -> None:
        explaining = self.views.currentWidget() is self.explain
        score: ScoreView = self.explain.score if explaining else self.identify.pane.score
        score = self.collection.score if self.views.currentWidget() is self.collection else score
        if not score.sheet:
            raise InputError("there is no melody on show to export")
        ask_and_save_figure(self.explain.figure if explaining else score, "melody")

    def _export_melody(self, kind: str, suffix: str) -> None:
        if not (shown := self.identify.shown):
            raise InputError("there is no melody on show to export")
        if path := ask_save_path(self, "Export melody", f"melody{suffix}", f"{kind} (*{suffix})"):
            self.jobs.submit(
                None, lambda _: export_score(path, shown.opened.melody), title="Writing the melody"
            )
