"""The pairs of works that share music, or the works that hold a melody, with the chosen pair side by side."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QWidget

from scoreseek.engine import bridge
from scoreseek.engine.identification import Collation, Concordance
from scoreseek.engine.melodies import Melody
from scoreseek.gui.figures import Picture, entitle
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.identification.collation_view import CollationView, System, systems_of
from scoreseek.gui.identification.proofing import open_at
from scoreseek.gui.identification.words import relation
from scoreseek.gui.labels import Elided
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import Table, action, boxed, button, choice, column, row, sentence, splitter
from scoreseek.progress import Progress

_BETWEEN_BOOKS, _MELODY = 1, 2


class _SideBySide(QWidget):
    def __init__(self, sides: Sequence[CollationView]) -> None:
        super().__init__()
        self._sides = sides
        self.setLayout(row(*((side, 1) for side in sides)))

    def for_print(self) -> Picture:
        return Picture.joined([side.for_print() for side in self._sides if not side.isHidden()], across=True)


class ConcordanceView(QWidget):
    left = Signal()  # for the page or the search that the user asked to see

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._melody: Melody | None = None
        self._collations: Sequence[Collation] = ()
        self._looking = WhenShown(self, self._look)
        self.forget = self._looking.expire
        self.found: list[Concordance] = []
        self.scope = choice("Compare", ["Between works", "Between books"])
        self.voices = choice("Voices", tip="The pair of voices that is shown")
        self.summary, self.relation = Elided(muted=True), Elided(muted=True)
        self.table = Table(("Work", "And", "Kind", "Notes agreeing", "By chance", "Verdict"))
        self.table.stretch(0, 1)
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        for box in self.scope, self.voices:
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToContents)
        self.sides = CollationView(), CollationView(with_edition=False)
        self.everywhere = action(
            self, "Search for these notes", self._search, tip="Every staff that has them"
        )
        self.opens = [
            action(self, text, partial(self._open, side))
            for side, text in enumerate(("Open the page", "Open the other page"))
        ]
        self.accept = action(self, "Accept", partial(self._judge, True), "A", "The inventory will cite it")
        self.reject = action(self, "Reject", partial(self._judge, False), "R", "It is no concordance")
        for verdict in self.accept, self.reject:
            verdict.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            verdict.setEnabled(False)
        self.places = _SideBySide(self.sides)
        tools = row(self.voices, (self.relation, 1), *map(button, (*self.opens, self.everywhere)))
        self._lower = boxed(column(tools, (self.places, 1), spacing=4))
        panes = splitter("concordances", (self.table, 180), (self._lower, 400), vertical=True)
        head = row(self.scope, (self.summary, 1), button(self.accept), button(self.reject))
        self.setLayout(column(head, (panes, 1), margin=6))
        self.scope.activated.connect(lambda: self.forget())
        self.voices.activated.connect(self._cut)
        self.table.itemSelectionChanged.connect(self._list_voices)

    @property
    def chosen(self) -> Concordance | None:
        return self.found[self.table.currentRow()] if self.table.selectedItems() else None

    @property
    def selected(self) -> list[Concordance]:
        return [self.found[row] for row in sorted({item.row() for item in self.table.selectedItems()})]

    def find_melody(self, melody: Melody) -> None:
        self._melody = melody
        self.scope.removeItem(_MELODY)
        self.scope.addItem(f"With “{melody.title[:30]}”")
        self.scope.setCurrentIndex(_MELODY)
        self.forget()

    def fetch_verdicts(self) -> None:
        """Without comparing the works again."""
        found, identifier = self.found, self._workspace.project.identifier

        def show(judged: list[Concordance]) -> None:
            if self.found is found:
                found[:] = judged
                self._mark()

        if found:
            self._workspace.jobs.submit((self, "verdicts"), lambda progress: identifier.judged(found), show)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._mark()

    def _judge(self, accepted: bool) -> None:
        """The same verdict again takes it back."""
        selected, identifier = self.selected, self._workspace.project.identifier
        verdict = None if all(it.accepted is accepted for it in selected) else accepted
        self._workspace.jobs.submit(None, lambda progress: identifier.judge(selected, verdict))

    def _mark(self) -> None:
        palette = self.palette()
        for number, it in enumerate(self.found):
            faint = not (it.candidate.is_telling if it.accepted is None else it.accepted)
            cells = [
                item for cell in range(self.table.columnCount()) if (item := self.table.item(number, cell))
            ]
            cells[-1].setText(it.verdict)
            for item in cells:
                item.setData(Qt.ItemDataRole.ForegroundRole, palette.placeholderText() if faint else None)

    def _look(self) -> None:
        self.summary.setText("Comparing…")
        identifier, scope = self._workspace.project.identifier, self.scope.currentIndex()
        melody = self._melody if scope == _MELODY else None

        def look(progress: Progress) -> tuple[list[Concordance], list[tuple[str, ...]]]:
            if melody:
                found = identifier.find(melody, None, progress)
            else:
                found = identifier.concordances(None, progress, between_books=scope == _BETWEEN_BOOKS)
            return found, [*map(_cells, found)]

        self._workspace.jobs.submit(
            "concordances",
            look,
            lambda made: self._show(*made),
            title=None if self.found else "Comparing works",
            stopped=lambda: self._looking.put_off(self.summary),
            patient=True,
        )

    def _show(self, found: list[Concordance], rows: Sequence[Sequence[str]]) -> None:
        self.table.clearSelection()
        self.found = found
        if any(it.candidate.is_telling for it in found):
            self.summary.setText("At any pitch and in any note values, the least likely by chance first.")
        else:
            self.summary.setText(
                "Nothing is shared beyond what chance would give." if found else "Add more pages to compare."
            )
        self.table.show_rows(rows)
        self._mark()
        for control in self._lower, self.accept, self.reject:
            control.setEnabled(bool(found))
        for side in self.sides if not found else ():
            side.show_collation(None)
        self.table.selectRow(0)

    def _list_voices(self) -> None:
        if pair := self.chosen:
            self.voices.clear()
            self.voices.addItems(
                [f"{pair.work.voice_names[it.voice]} and {it.edition.voice}" for it in pair.candidate.links]
            )
            self._cut()

    def _cut(self) -> None:
        if not (pair := self.chosen):
            return
        project, link = self._workspace.project, pair.candidate.links[self.voices.currentIndex()]

        def cut(progress: Progress) -> list[tuple[Collation, list[System]]]:
            collations = [project.proofreader.collate(it) for it in pair.sides(link)]
            return [(collation, systems_of(project.pages, collation)) for collation in collations]

        def show(sides: Sequence[tuple[Collation, list[System]]]) -> None:
            self._collations, both = [collation for collation, _ in sides], len(sides) == 2
            self.sides[0].with_edition = not both
            self.sides[1].setVisible(both)
            self.opens[1].setEnabled(both)
            for view, side in zip(self.sides, sides, strict=False):
                view.show_collation(*side)
            changed = relation(self._collations[0])
            self.relation.setText(
                changed
                and f"{'The left, compared with the right:' if both else 'The melody is shown'} {changed}"
            )
            work, other, kind, *_ = pair.cells
            key = f"{kind}: {self.voices.currentText()}", self.relation.text()
            entitle(self.places, f"“{work}” and “{other}”", *map(sentence, key))

        self._workspace.jobs.submit("concordance", cut, show)

    def _open(self, side: int) -> None:
        if side < len(self._collations):
            self.left.emit()
            open_at(self._workspace, self._collations[side])

    def _search(self) -> None:
        if self._collations:
            melody = self._melody if self.scope.currentIndex() == _MELODY else None
            self.left.emit()
            self._workspace.query_wanted.emit(
                bridge.melody_query(melody) if melody else self._collations[0].link.query()
            )


def _cells(pair: Concordance) -> tuple[str, ...]:
    _, other, *rest = pair.cells
    return pair.work.full_name, pair.other.full_name if pair.other else other, *rest, pair.verdict
