"""The views of manuscripts, and the ways between them."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.pages import PageStaff, Place
from scoreseek.engine.project import Project
from scoreseek.engine.works import Place as ScorePlace
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.manuscripts.exporting import Exporting
from scoreseek.gui.manuscripts.intake import Intake
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.memory import Bookmark
from scoreseek.gui.own_files import Locations
from scoreseek.gui.panel import Entries, Panel
from scoreseek.gui.widgets import action

if TYPE_CHECKING:
    from scoreseek.gui.identification.concordances import ConcordanceView
    from scoreseek.gui.identification.identify import IdentifyView
    from scoreseek.gui.identification.inventory import InventoryView
    from scoreseek.gui.manuscripts.browse import BrowseView
    from scoreseek.gui.manuscripts.corrector import Corrector
    from scoreseek.gui.manuscripts.desk import Desk
    from scoreseek.gui.manuscripts.evaluate import EvaluateView
    from scoreseek.gui.manuscripts.symbols import SymbolsView
    from scoreseek.gui.manuscripts.teach import TeachView
    from scoreseek.gui.score.pane import ScorePane

_View = TypeVar("_View", bound=QWidget)


class ManuscriptPanel(Panel):
    title = "&Manuscripts"

    def __init__(self, project: Project, jobs: Jobs, bookmark: Bookmark) -> None:
        super().__init__(project, jobs, bookmark)
        self.workspace = Workspace(project, jobs, self)
        self.workspace.resume_at = bookmark.get("page"), bookmark.get("staff")
        self.intake = Intake(self, self.workspace.retry_page)
        self.exporting = Exporting(self, self.workspace)
        self._missed: Changes | None = None  # by the workspace; None until a view first needs it
        self._fixing_from = "manuscripts.desk"  # the view that look-alikes lead back to
        self._sharers: list[WhenShown] = []
        self.workspace.query_wanted.connect(
            lambda query: self.go("manuscripts.browse", lambda view: view.search.show_query(query))
        )
        self.intake.read_remaining()

    @cached_property
    def browse(self) -> "BrowseView":
        from scoreseek.gui.manuscripts.browse import BrowseView

        view = self.share_workspace(BrowseView(self.workspace, self.bookmark))
        staff, page = view.staff, view.page
        view.search.motif_wanted.connect(
            lambda *asked: self.go("melodies.collection", lambda collection: collection.show_motif(*asked))
        )
        staff.noticed.connect(self.notify)
        staff.identify_wanted.connect(
            lambda readings: self.go("melodies.identify", lambda identify: identify.show_readings(readings))
        )
        staff.naming_wanted.connect(
            lambda span: self.go("manuscripts.identify", lambda identify: identify.show_passage(span))
        )
        staff.correction_wanted.connect(partial(self.go, "manuscripts.desk"))
        page.view.notice.relink_wanted.connect(self.intake.relink_page)
        figures = {"Page": page.view, "Staff": staff.view, "Modern notation": staff.score}
        return self._host(
            view,
            commands=[
                *(view.to_query, view.search.testing, *self._turning(view, self.workspace), None),
                *(*staff.passage_actions, view.notes.annotate_page, None),
                *(page.show_symbols, page.shape, page.enlarge, *page.page_actions),
            ],
            exports=[*self.exporting.entries, None, *self.exporting.figures(figures, self.workspace)],
        )

    @cached_property
    def desk(self) -> "Desk":
        from scoreseek.gui.manuscripts.desk import Desk

        view = self.share_workspace(Desk(self.workspace))
        view.page.notice.relink_wanted.connect(self.intake.relink_page)
        view.corrector.worked_through.connect(partial(self.go, "manuscripts.teach"))
        self._offer_fix_all(view.corrector, "manuscripts.desk")
        steps = [*view.steps, *self._turning(view, self.workspace)]
        return self._host(view, commands=steps, exports=self.exporting.readings)

    @cached_property
    def symbols(self) -> "SymbolsView":
        from scoreseek.gui.manuscripts.symbols import SymbolsView

        view = self.share_workspace(SymbolsView(self.workspace))
        view.noticed.connect(self.notify)
        view.opened.connect(self._open_symbol)
        view.left.connect(lambda: self.go(self._fixing_from))
        return self._host(view)

    @cached_property
    def teach(self) -> "TeachView":
        from scoreseek.gui.manuscripts.teach import TeachView

        view = self.share_workspace(TeachView(self.workspace))
        view.noticed.connect(self.notify)
        view.correction_wanted.connect(self._work_through)
        return self._host(view, exports=self.exporting.figures({"Learning curve": view.curve}))

    @cached_property
    def evaluate(self) -> "EvaluateView":
        from scoreseek.gui.manuscripts.evaluate import EvaluateView

        view = self.share_workspace(EvaluateView(self.workspace))
        figures: dict[str, QWidget] = {"Precision and recall": view.curves, "Calibration": view.calibration}
        return self._host(view, exports=self.exporting.figures(figures))

    @cached_property
    def identify(self) -> "IdentifyView":
        from scoreseek.gui.identification.exporting import variants_export
        from scoreseek.gui.identification.identify import IdentifyView

        view = IdentifyView(self.workspace)
        view.proofing.left.connect(partial(self.go, "manuscripts.browse"))
        figures = self.exporting.figures({"Facsimile and edition": view.proofing.view})
        return self._host(view, commands=[view.libraries], exports=[variants_export(self, view), *figures])

    @cached_property
    def concordances(self) -> "ConcordanceView":
        from scoreseek.gui.identification.concordances import ConcordanceView
        from scoreseek.gui.identification.exporting import concordance_exports

        view = ConcordanceView(self.workspace)
        view.left.connect(partial(self.go, "manuscripts.browse"))
        figures = self.exporting.figures({"Concordance": view.places})
        return self._host(view, exports=[*concordance_exports(self, self.exporting, view), *figures])

    @cached_property
    def inventory(self) -> "InventoryView":
        from scoreseek.gui.identification.inventory import InventoryView

        view = InventoryView(self)
        return self._host(view, exports=[view.export])

    @cached_property
    def score(self) -> "ScorePane":
        from scoreseek.gui.score.exporting import ScoreExporting
        from scoreseek.gui.score.pane import ScorePane

        view = ScorePane(self.project, self.jobs)
        if place := self.bookmark.get("place in score"):
            view.workspace.place = ScorePlace(*place)
        view.transport.failed.connect(self.notify)
        view.facsimile.notice.relink_wanted.connect(self.intake.relink_page)
        self._offer_fix_all(view.corrector, "manuscripts.score")
        self._score_vocabulary = WhenShown(view, view.workspace.reload_vocabulary)
        self.score_exporting = ScoreExporting(self.exporting, view.workspace, view)
        figures = self.exporting.figures({"Voices on the page": view.facsimile}, view.workspace)
        return self._host(
            view,
            commands=self._turning(view, view.workspace),
            exports=[self.score_exporting.one.menuAction(), self.score_exporting.all.menuAction(), *figures],
        )

    def share_workspace(self, view: _View) -> _View:
        """The workspace follows the project only while a view that draws on it is shown."""
        self._sharers.append(WhenShown(view, self._catch_up))
        self.workspace.announce()
        if self._missed is not None:
            self.workspace.reload_vocabulary()
        return view

    def add(self, locations: Locations) -> None:
        self.intake.add(locations)

    def project_changed(self, changes: Changes) -> None:
        if self._missed is not None:
            self._missed |= changes
        for sharer in self._sharers:
            sharer.expire()
        if changes.models:
            self.intake.follow_models()
        for view in self.built("browse", "score"):
            view.project_changed(changes)
        if changes.staves or changes.pages or changes.models:
            for view in self.built("evaluate", "symbols", "teach"):
                view.forget()
            # Listing it again would hold up the score of each correction.
            if self.built("score") and (changes.pages or changes.models or not self.score.isVisible()):
                self._score_vocabulary.expire()
        if rewritten := changes.staves or changes.pages or changes.books or changes.works:
            for view in self.built("concordances"):
                view.forget()
        elif changes.notes:
            for view in self.built("concordances"):
                view.fetch_verdicts()
        if rewritten or changes.melodies or changes.libraries or changes.markings:
            for view in self.built("identify", "inventory"):
                view.forget()
        elif changes.notes:
            for view in self.built("inventory"):
                view.forget()

    def leave_bookmark(self) -> None:
        if page := self.workspace.page:
            self.bookmark.update(page=page.id, staff=self.workspace.staff and self.workspace.staff.id)
        for view in self.built("browse"):
            view.search.leave_bookmark(self.bookmark)
        for view in self.built("score"):
            if place := view.workspace.place:
                self.bookmark["place in score"] = [place.staff, float(place.left), float(place.right)]

    def closeEvent(self, event: QCloseEvent) -> None:
        for view in self.built("browse"):
            view.staff.player.stop()
        for view in self.built("score"):
            view.transport.stop()

    def _host(self, view: _View, *, commands: Entries = (), exports: Entries = ()) -> _View:
        return self.host(view, commands=[*commands, None, *self.intake.upkeep_actions], exports=exports)

    def _catch_up(self) -> None:
        changes, self._missed = self._missed, Changes()
        self.workspace.follow(changes)

    def _turning(self, view: QWidget, workspace: Workspace) -> list[QAction]:
        return [
            action(view, "Previous page", partial(workspace.turn, -1), "Ctrl+PgUp"),
            action(view, "Ne&xt page", partial(workspace.turn, 1), "Ctrl+PgDown"),
        ]

    def _offer_fix_all(self, corrector: "Corrector", name: str) -> None:
        def offer(places: list[Place]) -> None:
            self._fixing_from = name
            self.go("manuscripts.symbols", lambda symbols: symbols.offer(places))

        corrector.fix_all.wanted.connect(offer)

    def _work_through(self, staves: list[PageStaff]) -> None:
        self.go("manuscripts.desk", lambda desk: desk.corrector.work_through(staves))

    def _open_symbol(self, place: Place) -> None:
        self.workspace.open(self.project.pages.staff(place.staff).page, place.staff)
        self.workspace.reload_staves()
        self.go("manuscripts.desk", lambda desk: desk.corrector.go_to(place.slot.centre))
