"""The Manuscripts tab: its views, and its menu."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.melodies import Melody
from scoreseek.engine.pages import PageStaff, Place
from scoreseek.engine.project import Project
from scoreseek.engine.works import Span
from scoreseek.gui.identification.concordances import ConcordanceView
from scoreseek.gui.identification.exporting import EvidenceExporting
from scoreseek.gui.identification.identify import IdentifyView
from scoreseek.gui.identification.inventory import InventoryView
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.manuscripts.evaluate import EvaluateView
from scoreseek.gui.manuscripts.exporting import Exporting
from scoreseek.gui.manuscripts.hits import HitList
from scoreseek.gui.manuscripts.intake import Intake
from scoreseek.gui.manuscripts.note_list import NoteList
from scoreseek.gui.manuscripts.page_list import PageList
from scoreseek.gui.manuscripts.page_pane import PagePane
from scoreseek.gui.manuscripts.search_pane import SearchPane
from scoreseek.gui.manuscripts.set_aside import SetAsideList
from scoreseek.gui.manuscripts.staff_pane import CORRECT, StaffPane
from scoreseek.gui.manuscripts.symbols import SymbolsView
from scoreseek.gui.manuscripts.teach import TeachView
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.panel import Panel
from scoreseek.gui.score.exporting import ScoreExporting
from scoreseek.gui.score.pane import ScorePane
from scoreseek.gui.widgets import action, boxed, choice, column, label, menu_button, row, splitter


class ManuscriptPanel(Panel):
    identify_wanted = Signal(list)
    """The (weight, melody) alternatives of a staff or a passage, whose song is to be named."""

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__(project, jobs)
        workspace = self.workspace = Workspace(project, jobs, self)
        self.intake = Intake(self, workspace.retry_page)
        self.hits, self.pages, self.notes = HitList(workspace), PageList(workspace), NoteList(workspace)
        self.staff = StaffPane(workspace)
        self.page = PagePane(workspace, self.staff.passage_actions)
        self.search = SearchPane(workspace)
        self.score = ScorePane(project, jobs)
        self.identify = IdentifyView(workspace)
        self.concordances = ConcordanceView(workspace, lambda: self.search.chosen_books)
        self.inventory = InventoryView(self)
        self.evaluate = EvaluateView(workspace)
        self.symbols = SymbolsView(workspace)
        self.teach = TeachView(workspace)
        self.model = choice("Recogniser", tip="The recogniser that reads this book")
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.model.setMaximumWidth(280)

        self.lists = QTabWidget(documentMode=True)
        for listing, name in (
            (self.hits.with_buttons(), "Hits"),
            (self.pages, "Pages"),
            (self.notes, "Notes"),
        ):
            self.lists.addTab(listing, name)
        self.aside = SetAsideList(workspace)
        self.lists.setTabVisible(self.lists.addTab(self.aside, "Set aside"), False)
        self.lists.setCurrentWidget(self.pages)
        centre = splitter("page and staff", (self.page, 350), (self.staff, 240), vertical=True)
        self.browse = splitter("manuscripts", (self.lists, 270), (centre, 650), (self.search, 340))
        self.browse.setContentsMargins(4, 4, 4, 4)
        self.views = QTabWidget(documentMode=True)
        for view, name in (
            (self.browse, "Search"),
            (self.score, "Score"),
            (self.identify, "Identify"),
            (self.concordances, "Concordances"),
            (self.inventory, "Inventory"),
            (self.evaluate, "Evaluate"),
            (self.symbols, "Look-alikes"),
            (self.teach, "Teach"),
        ):
            self.views.addTab(view, name)
        figures: dict[str, QWidget] = {
            "Page": self.page.view,
            "Staff": self.staff.view,
            "Modern notation": self.staff.score,
            "Voices on the page": self.score.facsimile,
            "Facsimile and edition": self.identify.proofing.view,
            "Concordance": self.concordances.places,
            "Precision and recall": self.evaluate.curves,
            "Calibration": self.evaluate.calibration,
            "Learning curve": self.teach.curve,
        }
        self.exporting = Exporting(self, workspace, figures)
        self.score_exporting = ScoreExporting(self.exporting, self.score.workspace)
        self.evidence = EvidenceExporting(
            self, self.exporting, self.identify, self.concordances, self.inventory
        )
        add = menu_button("Add", self.intake.add_actions)
        self.views.setCornerWidget(
            boxed(row(label("Recogniser", muted=True), self.model, add, self.exporting.button))
        )
        self.setLayout(column(self.views, margin=4))

        self._going = [
            action(self, "&Search", self._focus_query, QKeySequence.StandardKey.Find),
            action(self, "Previous page", partial(self._turn, -1), "Ctrl+PgUp"),
            action(self, "Ne&xt page", partial(self._turn, 1), "Ctrl+PgDown"),
        ]
        self.use_everywhere = action(
            self, "Read all books with this recogniser", lambda: project.models.use(self.model.currentData())
        )
        for entry in (*self.staff.passage_actions, *self.page.page_actions, self.notes.annotate_page):
            # They act on the Search view's page, which need not be the Score view's.
            entry.triggered.connect(lambda: self.views.setCurrentWidget(self.browse))
        self.model.activated.connect(self._use_model)
        workspace.page_changed.connect(self._show_model)
        self.aside.counted.connect(self._offer_set_aside)
        self.staff.identify_wanted.connect(self.identify_wanted)
        self.staff.noticed.connect(self.notify)
        self.score.transport.failed.connect(self.notify)
        workspace.vocabulary_changed.connect(self.score.workspace.vocabulary_changed)
        self.staff.fix_all.wanted.connect(self._offer_look_alikes)
        self.symbols.noticed.connect(self.notify)
        self.symbols.opened.connect(self._open_symbol)
        self.symbols.left.connect(self._show_corrector)
        self.teach.noticed.connect(self.notify)
        self.teach.correction_wanted.connect(self._correct)
        self.staff.corrector.worked_through.connect(partial(self.views.setCurrentWidget, self.teach))
        self.page.enlarge.toggled.connect(self.staff.setHidden)
        self.notes.changed.connect(self.page.view.show_notes)
        self.hits.chosen.connect(self.search.remember)
        for leaving in self.concordances.left, self.identify.proofing.left:
            leaving.connect(partial(self.views.setCurrentWidget, self.browse))
        self.staff.naming_wanted.connect(self._name_passage)
        self.search.editor.changed.connect(self._show_hits)

    def start(self) -> None:
        self.search.start_from_history()
        self.workspace.reload_vocabulary()
        self.pages.refresh()
        self.notes.refresh()
        self.aside.refresh()
        self._list_models()
        self.intake.read_remaining()

    def find_melody(self, melody: Melody) -> None:
        self.concordances.find_melody(melody)
        self.views.setCurrentWidget(self.concordances)

    def menu_actions(self) -> Sequence[QAction | None]:
        return [
            *(*self.intake.add_actions, *self.intake.upkeep_actions, self.use_everywhere),
            *(self.identify.libraries, None),
            *(*self._going, None),
            *(*self.staff.passage_actions, self.notes.annotate_page, None),
            *(self.page.show_symbols, self.page.shape, self.page.enlarge, *self.page.page_actions, None),
            self.exporting.button.menu().menuAction(),
        ]

    def add_paths(self, paths: Sequence[Path]) -> None:
        self.intake.add(paths)

    def project_changed(self, changes: Changes) -> None:
        self.workspace.project_changed(changes)
        self.score.project_changed(changes)
        if changes.books or changes.pages:
            self.pages.refresh()
            self.aside.refresh()
        if changes.notes or changes.pages:
            self.notes.refresh()
            self.hits.fetch_verdicts()
        if changes.staves or changes.pages or changes.models:
            self.workspace.reload_vocabulary()
            self.evaluate.forget()
            self.symbols.browser.forget()
            self.teach.forget()
        if rewritten := changes.staves or changes.pages or changes.books or changes.works:
            self.concordances.forget()
        if rewritten or changes.melodies or changes.libraries or changes.markings:
            self.identify.forget()
            self.inventory.forget()
        if changes.models and self._list_models():
            self.staff.view.show_staff()
            self.intake.catch_up()
        if changes.searches:
            self.search.start_from_history()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.staff.player.stop()
        self.score.transport.stop()

    def _list_models(self) -> bool:
        """Returns whether some book now has another model."""
        before, models = self.workspace.models, self.project.models
        self.workspace.models = dict([(None, models.key), *models.keys().items()])
        self.model.clear()
        for key, name in models.names().items():
            self.model.addItem(name, key)
        self._show_model()
        return any(before.get(book, key) != key for book, key in self.workspace.models.items())

    def _show_model(self) -> None:
        self.model.setCurrentIndex(self.model.findData(self.workspace.model))

    def _use_model(self) -> None:
        page = self.workspace.page
        self.project.models.use(self.model.currentData(), page.book if page else None)

    def _offer_set_aside(self, count: int) -> None:
        self.lists.setTabVisible(self.lists.indexOf(self.aside), count > 0)

    def _correct(self, staves: list[PageStaff]) -> None:
        self.staff.corrector.work_through(staves)
        self._show_corrector()

    def _offer_look_alikes(self, places: list[Place]) -> None:
        self.views.setCurrentWidget(self.symbols)
        self.symbols.offer(places)

    def _open_symbol(self, place: Place) -> None:
        self.workspace.open(self.project.pages.staff(place.staff).page, place.staff)
        self.workspace.reload_staves()
        self._show_corrector()
        self.staff.corrector.go_to(place.slot.centre)

    def _show_corrector(self) -> None:
        self.views.setCurrentWidget(self.browse)
        if self.page.enlarge.isChecked():
            self.page.enlarge.trigger()
        self.staff.modes.setCurrentIndex(CORRECT)
        self.staff.view.setFocus()

    def _turn(self, by: int) -> None:
        (self.score.workspace if self.score.isVisible() else self.workspace).turn(by)

    def _name_passage(self, span: Span) -> None:
        self.identify.show_passage(span)
        self.views.setCurrentWidget(self.identify)

    def _show_hits(self) -> None:
        if self.search.editor.query is not None:
            self.lists.setCurrentIndex(0)

    def _focus_query(self) -> None:
        self.views.setCurrentWidget(self.browse)
        self.search.editor.setFocus()
