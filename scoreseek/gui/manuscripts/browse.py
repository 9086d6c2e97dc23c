"""The Search view: the lists, the page with its chosen staff, and the query."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QTabWidget, QWidget

from scoreseek.engine.changes import Changes
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.manuscripts.hits import HitList
from scoreseek.gui.manuscripts.note_list import NoteList
from scoreseek.gui.manuscripts.page_list import PageList
from scoreseek.gui.manuscripts.page_pane import PagePane
from scoreseek.gui.manuscripts.search_pane import SearchPane
from scoreseek.gui.manuscripts.set_aside import SetAsideList
from scoreseek.gui.manuscripts.staff_pane import StaffPane
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.memory import Bookmark
from scoreseek.gui.panes import unfold
from scoreseek.gui.widgets import action, column, splitter


class BrowseView(QWidget):
    def __init__(self, workspace: Workspace, bookmark: Bookmark) -> None:
        super().__init__()
        self.workspace, self._bookmark = workspace, bookmark
        self._missed: Changes | None = None  # since it was last looked at; None before the first time
        self._following = WhenShown(self, self._catch_up)
        self.hits, self.pages, self.notes = HitList(workspace), PageList(workspace), NoteList(workspace)
        self.aside = SetAsideList(workspace)
        self.staff = StaffPane(workspace)
        self.page = PagePane(workspace, self.staff.passage_actions)
        self.search = SearchPane(workspace)
        self.lists = QTabWidget(documentMode=True)
        for listing, name in (
            (self.hits.with_buttons(), "Hits"),
            (self.pages, "Pages"),
            (self.notes, "Notes"),
        ):
            self.lists.addTab(listing, name)
        self.lists.setTabVisible(self.lists.addTab(self.aside, "Set aside"), False)
        self.lists.setCurrentWidget(self.pages)
        centre = splitter("page and staff", (self.page, 350), (self.staff, 240), vertical=True)
        self.setLayout(
            column(splitter("manuscripts", (self.lists, 250), (centre, 670), (self.search, 330)), margin=6)
        )
        self.to_query = action(self, "&Search", self._focus_query, QKeySequence.StandardKey.Find)

        self.aside.counted.connect(self._offer_set_aside)
        self.page.enlarge.toggled.connect(self.staff.setHidden)
        self.notes.changed.connect(self.page.view.show_notes)
        self.hits.chosen.connect(self.search.remember)
        self.search.editor.changed.connect(self._show_hits)
        workspace.model_changed.connect(self.staff.view.show_staff)

    def project_changed(self, changes: Changes) -> None:
        if self._missed is not None:
            self._missed |= changes
        self._following.expire()

    def _catch_up(self) -> None:
        changes, self._missed = self._missed, Changes()
        if not changes or changes.books or changes.pages:
            self.aside.refresh()
        if not changes or changes.notes or changes.pages:
            self.notes.refresh()
            self.hits.fetch_verdicts()
        if not changes:
            self.search.resume(self._bookmark)
        elif changes.searches:
            self.search.start_from_history()
        if changes and (changes.staves or changes.pages):
            self.pages.previews.recount()
            self.workspace.search_again()

    def _offer_set_aside(self, count: int) -> None:
        self.lists.setTabVisible(self.lists.indexOf(self.aside), count > 0)

    def _show_hits(self) -> None:
        if self.search.editor.query is not None:
            self.lists.setCurrentIndex(0)

    def _focus_query(self) -> None:
        unfold(self.search)
        self.search.editor.setFocus()
