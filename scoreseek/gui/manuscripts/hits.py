"""The hits as image snippets. Only those scrolled into view are ever cut."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QAbstractListModel, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from scoreseek.engine.pages import Explanation, Mark
from scoreseek.engine.pages.searching import Hit, Results
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.labels import elision
from scoreseek.gui.lists import ROOT, Index, LongList
from scoreseek.gui.manuscripts.pictures import SNIPPET_ROWS, Snippet, paint_snippets, snippets
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import STRETCH, action, boxed, button, column, row
from scoreseek.progress import Progress

_PAD = 5
_MOST_REDUCED = 1.3  # times, to show further matches
_SNIPPETS_KEPT = 200


@dataclass(frozen=True)
class _Cut:
    results: Results
    columns: int
    pieces: list[Snippet]
    occurrences: int


class HitModel(QAbstractListModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._count = 0
        workspace.threshold_changed.connect(self._recount)
        workspace.results_changed.connect(self._recount)

    def hit(self, rank: int) -> Hit:
        assert self._workspace.results
        return self._workspace.results.hit(rank)

    def caption(self, hit: Hit) -> str:
        return f"{self._workspace.caption(hit.page)}, staff {hit.number}"

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            hit = self.hit(index.row())
            return f"{self.caption(hit)}, {hit.probability:.0%}"
        return None

    def _recount(self) -> None:
        """Rows come and go at the end only, so the list keeps its place while the slider moves."""
        results = self._workspace.results
        count = results.count(self._workspace.threshold) if results else 0
        if count > self._count:
            self.beginInsertRows(ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginRemoveRows(ROOT, count, self._count - 1)
            self._count = count
            self.endRemoveRows()


class HitList(LongList):
    def __init__(self, workspace: Workspace) -> None:
        self.hits = HitModel(workspace)
        super().__init__(self.hits, "Hits")
        self._workspace = workspace
        self._cuts: dict[int, _Cut] = {}  # by staff
        self._cutting = False
        self.verdicts: dict[int, bool] = {}  # by staff
        self.accept = action(self, "Accept", partial(self._judge, True), "A", "Keep this hit; again to undo")
        self.reject = action(
            self, "Reject", partial(self._judge, False), "R", "Leave this hit out of exports"
        )
        for entry in self.accept, self.reject:
            entry.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._fit_rows()
        self.setItemDelegate(_HitDelegate(self, workspace))
        self.chosen.connect(self._open)
        workspace.results_changed.connect(self._show_results)
        workspace.captions_changed.connect(self._fit_rows)
        workspace.staves_changed.connect(self._follow_staff)
        self._show_results()

    def with_buttons(self) -> QWidget:
        return boxed(column((self, 1), row(button(self.accept), button(self.reject), STRETCH), spacing=3))

    def fetch_verdicts(self) -> None:
        def show(verdicts: dict[int, bool]) -> None:
            self.verdicts = verdicts
            self.viewport().update()

        results, verdicts = self._workspace.results, self._workspace.project.verdicts
        self._workspace.jobs.submit(
            (self, "verdicts"), lambda _: verdicts.of(results.query) if results else {}, show
        )

    def occurrences(self, hit: Hit) -> int:
        cut = self._cuts.get(hit.staff)
        return cut.occurrences if cut and cut.results is self._workspace.results else 0

    def pieces(self, hit: Hit) -> list[Snippet]:
        """Those of the last search stand in until new ones are cut, so that the list does not flicker."""
        return self._cuts[hit.staff].pieces if hit.staff in self._cuts else []

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        results = self._workspace.results
        visible, columns = map(self.hits.hit, self.visible_rows()), self.viewport().width() - 2 * _PAD
        stale = (
            hit
            for hit in visible
            if not ((cut := self._cuts.get(hit.staff)) and cut.results is results and cut.columns == columns)
        )
        if results and not self._cutting and (hit := next(stale, None)):
            self._cut(results, hit, columns)

    def _fit_rows(self) -> None:
        captions = self.fontMetrics().height() * (1 + self._workspace.has_several_books)
        self.verticalHeader().setDefaultSectionSize(captions + SNIPPET_ROWS + 3 * _PAD)
        self.viewport().update()

    def _cut(self, results: Results, hit: Hit, columns: int) -> None:
        def cut(progress: Progress) -> _Cut:
            explanation, pieces = results.explain(hit), []
            with suppress(InputError):  # the page says why, once it is opened
                pieces = snippets(
                    self._workspace.project.pages,
                    hit.staff,
                    _first_marks(explanation, _MOST_REDUCED * columns),
                    columns,
                )
            # The matches of different terms do not add up to occurrences of the query.
            single = sum(not term.negated for term in explanation.terms) == 1
            return _Cut(results, columns, pieces, len(explanation.occurrences()) * single)

        def keep(made: _Cut) -> None:
            if len(self._cuts) > _SNIPPETS_KEPT:
                del self._cuts[next(iter(self._cuts))]
            self._cuts[hit.staff], self._cutting = made, False
            self.viewport().repaint()

        self._cutting = True
        self._workspace.jobs.submit(None, cut, keep)

    def _show_results(self) -> None:
        results = self._workspace.results
        if results is None:
            self.hint = "Build a query on the right."
        elif len(results.scores):
            self.hint = "No staff reaches the threshold. Lower it, or change the query."
        else:
            self.hint = "No staff has been read yet."
        self._follow_staff()
        self.fetch_verdicts()
        self.viewport().update()

    def _follow_staff(self) -> None:
        results, staff = self._workspace.results, self._workspace.staff
        ranks = results.ranks_on(staff.page) if results and staff else []
        self.show_row(next((rank for rank in ranks if staff and self.hits.hit(rank).staff == staff.id), -1))

    def _judge(self, accepted: bool) -> None:
        """Goes on to the next hit, unless it takes a verdict back."""
        results, rank = self._workspace.results, self.currentIndex().row()
        if results and rank >= 0:
            staff = results.hit(rank).staff
            again = self.verdicts.get(staff) == accepted
            self._workspace.project.verdicts.judge(results.query, staff, None if again else accepted)
            if not again and rank + 1 < self.hits.rowCount():
                self.show_row(rank + 1)
                self._open(rank + 1)

    def _open(self, rank: int) -> None:
        hit = self.hits.hit(rank)
        self._workspace.open(hit.page, hit.staff)


class _HitDelegate(QStyledItemDelegate):
    def __init__(self, view: HitList, workspace: Workspace) -> None:
        super().__init__(view)
        self._view, self._workspace = view, workspace

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit, metrics = self._view.hits.hit(index.row()), option.fontMetrics
        painter.fillRect(option.rect, option.palette.base())
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.translucent(option.palette.highlight().color(), 0.25))
        cell = option.rect.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        line = QRect(cell.left(), cell.top(), cell.width(), metrics.height())
        verdict = {None: "", True: "✓ true  ", False: "✗ false  "}[hit.right]
        times, accepted = self._view.occurrences(hit), self._view.verdicts.get(hit.staff)
        score = f"{verdict}{f'{times}× · ' * (times > 1)}{hit.probability:.0%}"
        room = line.width() - metrics.horizontalAdvance(score) - 2 * _PAD
        ink = option.palette.text().color()
        painter.setPen(ink)
        page, book = self._workspace.label(hit.page)
        place = f"{page}, staff {hit.number}"
        painter.drawText(line, 0, metrics.elidedText(place, Qt.TextElideMode.ElideLeft, room))
        painter.setPen({None: ink, True: theme.RIGHT, False: theme.WRONG}[hit.right])
        painter.drawText(line, Qt.AlignmentFlag.AlignRight, score)
        if book:
            line.translate(0, line.height())
            painter.setPen(option.palette.placeholderText().color())
            painter.drawText(line, 0, metrics.elidedText(book, elision(book), line.width()))
        picture = QRectF(cell)
        picture.setTop(line.bottom() + 1 + _PAD // 2)
        if pieces := self._view.pieces(hit):
            paint_snippets(painter, pieces, picture)
        else:
            painter.fillRect(picture, option.palette.alternateBase())
        if accepted is False:
            painter.fillRect(picture, theme.translucent(option.palette.base().color(), 0.7))
        if accepted is not None:
            word, colour = ("✓ accepted", theme.RIGHT) if accepted else ("✗ rejected", theme.WRONG)
            tag = QRectF(
                picture.left(), picture.top(), metrics.horizontalAdvance(word) + 2 * _PAD, metrics.height()
            )
            painter.fillRect(tag, colour)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, word)


def _first_marks(explanation: Explanation, columns: float) -> list[Mark]:
    """Each term's first match, and those after it for as long as the picture stays legible."""
    matches = explanation.occurrences()
    firsts = (min(term.occurrences, key=_start) for term in explanation.terms if term.occurrences)
    marks = [mark for match in firsts if match in matches for mark in match]
    for match in sorted(matches, key=_start):
        shown = [*marks, *match]
        if max(mark.right for mark in shown) - min(mark.left for mark in shown) <= columns:
            marks = shown
    return list(dict.fromkeys(marks))


def _start(match: Sequence[Mark]) -> float:
    return min((mark.left for mark in match), default=0)
