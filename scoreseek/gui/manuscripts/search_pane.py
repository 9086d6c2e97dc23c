"""The right-hand column: the query, where to search, and the threshold."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from scoreseek.engine.pages.history import PastSearch
from scoreseek.engine.queries import Query, parse, unparse, why_not_in_melodies
from scoreseek.gui.manuscripts.threshold import Threshold
from scoreseek.gui.manuscripts.workspace import Question, Workspace
from scoreseek.gui.memory import Bookmark
from scoreseek.gui.query.editor import QueryEditor
from scoreseek.gui.widgets import STRETCH, action, button, column, literal, menu_button, row, sentence, toggle


class SearchPane(QWidget):
    motif_wanted = Signal(str, int)
    """The query for the melodies, and its tolerance."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._project = workspace.project
        self._left_out: set[int] = set()  # books
        self._remembered = "", 0
        self._begun = False  # whether an empty query is the user's own doing
        self._recalled: Query | None = None  # whose tolerance came with it, and goes with it
        self.editor = QueryEditor()
        self.threshold = Threshold(workspace)
        self.testing = toggle(
            self,
            "&Mark true and false hits",
            self._ask,
            "Transcribed and confirmed staves are searched as recognised, and then judged",
        )
        self.testing.setEnabled(False)
        self.books, self.history = menu_button("All books", []), menu_button("History", [])
        self.in_melodies = action(
            self,
            "Find in melodies",
            lambda: self.motif_wanted.emit(*self._asked()),
            tip="The same query, in the project's melodies",
        )
        heading = row(self.books, self.history, STRETCH, button(self.in_melodies), spacing=4)
        self.setLayout(column(heading, (self.editor, 1), self.threshold, spacing=4))

        self.books.menu().aboutToShow.connect(self._list_books)
        self.history.menu().aboutToShow.connect(self._list_searches)
        self.editor.changed.connect(self._ask)
        self.editor.changed.connect(self._offer_melodies)
        self.editor.submitted.connect(self.remember)
        self.editor.tolerant.clicked.connect(self._keep_tolerance)
        workspace.results_changed.connect(self._offer_testing)
        workspace.vocabulary_changed.connect(self.editor.set_vocabulary)
        self._offer_melodies()

    @property
    def _chosen_books(self) -> frozenset[int] | None:
        return (
            frozenset({book.id for book in self._project.pages.books()} - self._left_out)
            if self._left_out
            else None
        )

    def show_query(self, query: Query) -> None:
        self.remember()
        self.editor.set_text(unparse(query))
        self.remember()

    def remember(self) -> None:
        if self.editor.query is not None and (asked := self._asked()) != self._remembered:
            self._remembered = asked
            self._project.searches.remember(*asked)

    def resume(self, bookmark: Bookmark) -> None:
        """With the query that was left, on the page that was left."""

        def recall() -> None:
            self.threshold.show_value(bookmark["threshold"])
            self.recall(bookmark["query"], bookmark["tolerance"])
            self._workspace.stay()

        if "query" in bookmark:
            self._when_untouched(recall)
        else:
            self.start_from_history()

    def leave_bookmark(self, bookmark: Bookmark) -> None:
        if self._begun or self.editor.text():
            text, tolerance = self.editor.text(), self.editor.tolerance
            bookmark.update(query=text, tolerance=tolerance, threshold=self._workspace.threshold)

    def start_from_history(self) -> None:
        def recall(history: list[PastSearch]) -> None:
            if history:
                self._when_untouched(partial(self.recall, history[0].query, history[0].tolerance))

        self._workspace.jobs.submit("history", lambda progress: self._project.searches.history(), recall)

    def _when_untouched(self, recall: Callable[[], None]) -> None:
        def begin(_: object) -> None:
            self._begun = True
            if not self.editor.text():
                recall()

        # The first parse builds the parser, which is too slow for the window's thread.
        self._workspace.jobs.submit("recall", lambda progress: parse("dot"), begin)

    def _asked(self) -> tuple[str, int]:
        return "" if self.editor.query is None else unparse(self.editor.query), self.editor.tolerance

    def _keep_tolerance(self) -> None:
        self._recalled = None

    def _ask(self) -> None:
        if self._recalled not in (None, self.editor.query):
            self._recalled = None
            self.editor.set_tolerance(0)
        query, testing = self.editor.query, self.testing.isChecked()
        self._workspace.ask(
            None if query is None else Question(query, self.editor.tolerance, self._chosen_books, testing)
        )

    def _offer_melodies(self) -> None:
        cause = why_not_in_melodies(self.editor.query) if self.editor.query else "give a query first"
        self.in_melodies.setEnabled(not cause)
        self.in_melodies.setToolTip(sentence(cause or "list the melodies that answer the same query"))

    def _offer_testing(self) -> None:
        results = self._workspace.results
        self.testing.setEnabled(bool(results and len(results.relevant)))

    def recall(self, query: str, tolerance: int) -> None:
        self._recalled = None
        self.editor.set_tolerance(tolerance)
        self.editor.set_text(query)
        self._recalled = self.editor.query if tolerance else None

    def _save(self) -> None:
        query, tolerance = self._asked()
        name, accepted = QInputDialog.getText(self, "Save search", "Name:", text=query[:40])
        if accepted:
            self._project.searches.save(name.strip(), query, tolerance)

    def _list_searches(self) -> None:
        menu, searches = self.history.menu(), self._project.searches
        menu.clear()
        menu.addAction("Save this search…", self._save).setEnabled(self.editor.query is not None)
        if saved := searches.saved():
            forget = menu.addMenu("Delete a saved search")
            for past in saved:
                forget.addAction(_caption(past), partial(searches.delete, past.id))
        for title, entries in (("Saved", saved), ("Recent", searches.history())):
            self._add_section(menu, title, entries)

    def _add_section(self, menu: QMenu, title: str, entries: list[PastSearch]) -> None:
        if entries:
            menu.addSection(title)
        for past in entries:
            menu.addAction(_caption(past), partial(self.recall, past.query, past.tolerance))

    def _list_books(self) -> None:
        menu, books = self.books.menu(), self._project.pages.books()
        menu.clear()
        menu.addAction("All books", partial(self._leave_out, set()))
        only = menu.addMenu("Only")
        menu.addSeparator()
        for book in books:
            only.addAction(literal(book.title), partial(self._leave_out, {b.id for b in books} - {book.id}))
            entry = menu.addAction(literal(book.title), partial(self._leave_out, self._left_out ^ {book.id}))
            entry.setCheckable(True)
            entry.setChecked(book.id not in self._left_out)

    def _leave_out(self, books: set[int]) -> None:
        self._left_out = books
        chosen = self._chosen_books
        self.books.setText(
            "All books  " if chosen is None else f"{len(chosen)} of {len(chosen) + len(books)} books  "
        )
        self._ask()


def _caption(past: PastSearch) -> str:
    text = past.name or past.query
    return literal(text if len(text) < 70 else f"{text[:68]}…")
