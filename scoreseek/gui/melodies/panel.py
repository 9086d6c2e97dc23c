"""The views of melodies, and the files that come in."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from scoreseek.engine.changes import Changes
from scoreseek.engine.melodies import Added, Melody, Ranking
from scoreseek.engine.melodies.folders import is_labels
from scoreseek.engine.melodies.scores import start_engraver
from scoreseek.engine.processes import CORES
from scoreseek.errors import Failure, InputError
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.figures import ask_and_save_figure
from scoreseek.gui.own_files import Locations
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import action
from scoreseek.plurals import counted

if TYPE_CHECKING:
    from scoreseek.gui.exploring.classify import ClassifyView
    from scoreseek.gui.exploring.collection import CollectionView
    from scoreseek.gui.exploring.families import FamiliesView
    from scoreseek.gui.melodies.evaluate import EvaluateView
    from scoreseek.gui.melodies.explain import Case, ExplainView
    from scoreseek.gui.melodies.identify import IdentifyView


class MelodyPanel(Panel):
    title = "&Melodies"

    @cached_property
    def identify(self) -> "IdentifyView":
        from scoreseek.gui.melodies.identify import IdentifyView

        start_engraver()  # meanwhile, rather than within the first score's drawing
        view = IdentifyView(self.project, self.jobs, self.bookmark.get("melody"))
        library, pane = view.library, view.pane
        view.noticed.connect(self.noticed)
        view.candidates.explanation_wanted.connect(self._explain_ranking)
        library.deleted.connect(self.notify)
        library.tree.files_dropped.connect(partial(self.adding.emit, "melodies"))
        pane.find_in_manuscripts.connect(self._find_in_manuscripts)
        pane.transport.failed.connect(self.notify)
        return self.host(
            view,
            tools=view.ways_in,
            commands=[
                *view.ways_in,
                pane.search,
                view.candidates.libraries,
                None,
                *library.edits,
                library.check,
            ],
            exports=[self._score_figure(pane.score), *view.exports, view.candidates.export],
        )

    @cached_property
    def explain(self) -> "ExplainView":
        from scoreseek.gui.melodies.explain import ExplainView

        view = ExplainView(self.project.melodies, self.jobs)
        view.variation_wanted.connect(self._show_variation)
        view.mended.connect(self._show_variation)
        view.transport.failed.connect(self.notify)
        return self.host(view, exports=[self._score_figure(view.score, view)])

    @cached_property
    def evaluate(self) -> "EvaluateView":
        from scoreseek.gui.melodies.evaluate import EvaluateView

        view = EvaluateView(self.project.melodies, self.jobs)
        view.explanation_wanted.connect(self._explain)
        return self.host(view, exports=view.exports)

    @cached_property
    def collection(self) -> "CollectionView":
        from scoreseek.gui.exploring.collection import CollectionView

        view = CollectionView(self.project, self.jobs)
        view.filter.setText(self.bookmark.get("filter", ""))
        if motif := self.bookmark.get("motif"):
            view.show_motif(motif, self.bookmark.get("tolerance", 0))
        view.variation_wanted.connect(self._show_variation)
        view.comparison_wanted.connect(
            lambda ids: self.go("melodies.families", lambda families: families.show_melodies(ids))
        )
        view.search_wanted.connect(
            lambda *asked: self.go("manuscripts.browse", lambda browse: browse.search.recall(*asked))
        )
        view.transport.failed.connect(self.notify)
        return self.host(view, exports=[*view.exports, self._score_figure(view.score)])

    @cached_property
    def families(self) -> "FamiliesView":
        from scoreseek.gui.exploring.families import FamiliesView

        view = FamiliesView(self.project.explore, self.jobs)
        return self.host(
            view, commands=[view.split, view.merge, view.accept, None, view.reset], exports=view.exports
        )

    @cached_property
    def classify(self) -> "ClassifyView":
        from scoreseek.gui.exploring.classify import ClassifyView

        view = ClassifyView(self.project, self.jobs)
        view.explanation_wanted.connect(self._explain)
        view.motif_wanted.connect(
            lambda query: self.go("melodies.collection", lambda collection: collection.show_motif(query))
        )
        return self.host(view, exports=view.exports)

    def add(self, locations: Locations) -> None:
        paths = list(map(Path, locations))
        music, labels = [path for path in paths if not is_labels(path)], list(filter(is_labels, paths))
        if len(labels) > 1 or not music:
            raise InputError("drop one table of labels together with the files or the folder that it names")
        add = partial(self.project.melodies.add, music, labels[0] if labels else None, workers=CORES)
        self.jobs.submit(None, add, self._report, title="Adding melodies")

    def project_changed(self, changes: Changes) -> None:
        for families in self.built("families") if changes.regroupings else ():
            families.forget()
        if changes.melodies:
            for view in self.offers:
                view.forget()  # type: ignore[attr-defined]
        elif changes.libraries:
            for view in self.built("identify"):
                view.forget()

    def leave_bookmark(self) -> None:
        for view in self.built("identify"):
            if view.shown and view.shown.opened.id:
                self.bookmark["melody"] = view.shown.opened.id
        for view in self.built("collection"):
            self.bookmark["filter"] = view.filter.text()
            self.bookmark["motif"] = view.editor.text() if view.motif.isChecked() else ""
            self.bookmark["tolerance"] = view.editor.tolerance

    def _report(self, added: Added) -> None:
        sentences = [f"Added {counted(len(added.ids), 'melody')}."]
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
        for view in self.built("identify"):
            if added.ids and view.isVisible():
                view.show_variation(added.ids[0])

    def _show_variation(self, id: int) -> None:
        self.go("melodies.identify", lambda view: view.show_variation(id))

    def _find_in_manuscripts(self, melody: Melody) -> None:
        self.go("manuscripts.concordances", lambda view: view.find_melody(melody))

    def _explain(self, cases: Sequence["Case"], index: int) -> None:
        self.go("melodies.explain", lambda view: view.show_cases(cases, index))

    def _explain_ranking(self, ranking: Ranking, song: str, rival: str) -> None:
        shown = self.identify.shown
        assert shown
        place = [candidate.song for candidate in ranking.candidates].index(song) + 1

        def show(view: "ExplainView") -> None:
            from scoreseek.gui.melodies.explain import Case

            case = Case(
                f"{shown.opened.title}: “{song}” or “{rival}”?",
                ranking.method.caption(ranking.k)
                + ", trained without this variation" * bool(ranking.left_out),
                (f"in place {place}", f"in place {2 if place == 1 else 1}"),
                partial(self.project.melodies.explain, ranking, song, rival),
                shown.opened.id,
            )
            view.show_cases([case], 0)

        self.go("melodies.explain", show)

    def _score_figure(self, score: ScoreView, explained: "ExplainView | None" = None) -> QAction:
        def export() -> None:
            if not score.sheet:
                raise InputError("there is no melody on show to export")
            ask_and_save_figure(self.jobs, explained.figure if explained else score, "melody")

        return action(self, "The score as PNG or SVG…", export)
