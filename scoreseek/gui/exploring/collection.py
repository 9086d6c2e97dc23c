"""The Collection view: every melody with its fields, narrowed by a filter and by a motif."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from scoreseek.engine.exploring import ANY_FIELD, FILE, FOLD, Listing, Occurrence, Record
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui.engraving import ScoreView, Sheet
from scoreseek.gui.exploring.table import MelodyTable
from scoreseek.gui.figures import entitle
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided
from scoreseek.gui.melodies.transport import Transport
from scoreseek.gui.query.editor import QueryEditor
from scoreseek.gui.widgets import (
    action,
    ask_choice,
    ask_save_path,
    boxed,
    button,
    choice,
    column,
    offer,
    row,
    sentence,
    splitter,
    toggle,
)
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_BARS_NAMED = 12


class CollectionView(QWidget):
    variation_wanted = Signal(int)
    comparison_wanted = Signal(list)
    search_wanted = Signal(str, int)
    """A query for the manuscripts, and its tolerance."""

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__()
        self._project, self._jobs = project, jobs
        self._listing = WhenShown(self, self._list)
        self.editor = QueryEditor(melodies=True)
        self.in_manuscripts = action(
            self,
            "In the manuscripts",
            lambda: self.search_wanted.emit(self.editor.text(), self.editor.tolerance),
        )
        self.motif = toggle(
            self, "Find a motif", self._offer_motif, "List the melodies that hold a motif, in any part"
        )
        self.field = choice("Field to filter by")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.summary = Elided(muted=True)
        self.table = MelodyTable()
        self.set_field = action(self, "Set a field…", self._ask_field, tip="Of all the selected melodies")
        self.compare = action(
            self,
            "Compare",
            lambda: self.comparison_wanted.emit(self.table.selected_ids()),
            tip="Align the selected melodies, one above another",
        )
        self.open = action(self, "Open in Identify", self._open)
        self.exports = [action(self, "Songs and fields as CSV labels…", self._export)]
        self.title, self.places = Elided(bold=True), Elided(muted=True)
        self.parts = choice("Part")
        self.score = ScoreView()
        self.transport = Transport(self.score)

        self._motif_pane = boxed(column((self.editor, 1), row(button(self.in_manuscripts), None)))
        self._motif_pane.hide()
        tools = row(
            button(self.motif),
            self.field,
            (self.filter, 2),
            (self.summary, 3),
            button(self.set_field),
            button(self.compare),
        )
        heading = row(
            (self.title, 1), (self.places, 1), self.parts, button(self.transport.action), button(self.open)
        )
        listed = splitter(
            "collection", (self.table, 360), (boxed(column(heading, (self.score, 1))), 240), vertical=True
        )
        self.setLayout(
            column(tools, (splitter("motif", (self._motif_pane, 320), (listed, 1000)), 1), margin=6)
        )

        self.editor.changed.connect(self._list)
        self.field.activated.connect(self._list)
        self.filter.textChanged.connect(self._list)
        self.table.order_changed.connect(self._list)
        self.table.edited.connect(lambda id, field, text: self._set([id], field, text))
        self.table.selectionModel().currentRowChanged.connect(lambda: self._engrave())
        self.table.selectionModel().selectionChanged.connect(self._offer_actions)
        self.parts.activated.connect(lambda index: self._engrave(index + 1))
        self.parts.hide()
        self._offer_actions()

    def forget(self) -> None:
        """The melodies have changed."""
        self._listing.expire()

    def show_motif(self, query: str, tolerance: int = 0) -> None:
        self.motif.setChecked(True)
        self.editor.set_tolerance(tolerance)
        self.editor.set_text(query)
        self._list()

    def _offer_motif(self) -> None:
        self._list()
        (self.editor if self.motif.isChecked() else self.table).setFocus()

    def _list(self) -> None:
        self._motif_pane.setVisible(self.motif.isChecked())
        query = self.editor.query if self.motif.isChecked() else None
        tests = [
            (self.field.currentText() if self.field.currentIndex() > 0 else ANY_FIELD, self.filter.text())
        ]
        explore, order, tolerance = self._project.explore, self.table.order, self.editor.tolerance

        def work(progress: Progress) -> Listing:
            return Listing.of(
                explore.catalogue(progress),
                tests,
                explore.search(query, tolerance, progress) if query else None,
                order,
            )

        # The first listing and the first search may take long, so they show their progress.
        first = not self.table.listing.fields or (query and not self.table.listing.found)
        self._jobs.submit(
            (self, "list"), work, self._show, title="Listing melodies" if first else None, patient=True
        )
        self._say_in_manuscripts("Give a motif first")
        if query:
            self._jobs.submit(
                (self, "staves"),
                lambda _: len(self._project.search(query, tolerance).hits()),
                self._say_in_manuscripts,
                refused=self._say_in_manuscripts,
            )
        else:
            self._jobs.cancel((self, "staves"))

    def _say_in_manuscripts(self, staves: int | str | InputError) -> None:
        found = isinstance(staves, int)
        self.in_manuscripts.setEnabled(found and bool(staves))
        self.in_manuscripts.setText(
            "In the manuscripts" + (f": {counted(staves, 'staff')}" if isinstance(staves, int) else "")
        )
        self.in_manuscripts.setToolTip("Show the same query's hits there" if found else sentence(staves))

    def _show(self, listing: Listing) -> None:
        total = len(listing.catalogue.records)
        self.table.hint = "No melody answers." if total else "Drop melodies here, or choose Add."
        self.table.show_listing(listing)
        offer(self.field, ["Any field", *listing.catalogue.fields])
        narrowed = f"{len(listing.rows):,} of " * (len(listing.rows) < total)
        found = f", {counted(int(listing.counts.sum()), 'occurrence')}" if listing.found else ""
        self.summary.setText(f"{narrowed}{total:,} {'melody' if total == 1 else 'melodies'}{found}")
        self._offer_actions()
        self._engrave()

    def _offer_actions(self) -> None:
        selected = sum(span.height() for span in self.table.spans())
        self.set_field.setEnabled(selected > 0)
        self.compare.setEnabled(selected > 1)
        self.open.setEnabled(self.table.current is not None)

    def _engrave(self, part: int | None = None) -> None:
        """The current melody in a given part, or else in the first that holds the motif."""
        record, found = self.table.current, self.table.listing.found
        if record is None:
            self._jobs.cancel((self, "engrave"))
            self._show_part(None, (None, (), 0, []))
            return

        def work(_: Progress) -> tuple[Sheet, Sequence[str], int, list[Occurrence]]:
            hits = found.occurrences(record.id) if found else []
            melody, first_bar = self._project.explore.part(
                record.id, part or (hits[0].part if hits else None)
            )
            marked = [
                range(it.note - 1, it.note - 1 + it.length) for it in hits if it.part == melody.part + 1
            ]
            names = self._project.melodies.work(record.id).voice_names
            return Sheet(melody, marked=marked, first_bar=first_bar), names, melody.part, hits

        # A melody that has just been deleted is refused, and a new listing follows.
        self._jobs.submit((self, "engrave"), work, partial(self._show_part, record), refused=lambda _: None)

    def _show_part(
        self, record: Record | None, part: tuple[Sheet | None, Sequence[str], int, list[Occurrence]]
    ) -> None:
        sheet, names, index, hits = part
        counts = Counter(hit.part - 1 for hit in hits)
        self.title.setText(record.name if record else "")
        self.parts.clear()
        self.parts.addItems([f"{name} ({counts[at]})" if hits else name for at, name in enumerate(names)])
        self.parts.setCurrentIndex(index)
        self.parts.setVisible(len(names) > 1)
        bars = [*dict.fromkeys("≈" * (not hit.exact) + str(hit.bar) for hit in hits if hit.part == index + 1)]
        named = ", ".join(bars[:_BARS_NAMED]) + "…" * (len(bars) > _BARS_NAMED)
        counts_bars = bars and sheet and not sheet.melody.unmeasured
        self.places.setText(f"Found in bar{'s' * (len(bars) > 1)} {named}" if counts_bars else "")
        entitle(self.score, self.title.text(), names[index] if names[1:] else "", self.places.text())
        self.score.show_sheet(sheet)
        self.score.reveal_marked()

    def _ask_field(self) -> None:
        ids, listing = self.table.selected_ids(), self.table.listing
        fields = [field for field in listing.catalogue.fields if field not in (FILE, FOLD)]
        current = listing.fields[self.table.currentIndex().column()]
        title = f"Set a field of {len(ids):,} selected"
        first = current if current in fields[1:] else fields[1]
        field = ask_choice(self, title, "Choose a field, or type a new one:", fields, first)
        if field is not None:
            text, accepted = QInputDialog.getText(self, title, "Its text, or nothing to take it away:")
            if accepted:
                self._set(ids, field, text)

    def _set(self, ids: Sequence[int], field: str, text: str) -> None:
        self._jobs.submit(None, lambda _: self._project.melodies.set_field(ids, field, text))

    def _open(self) -> None:
        if record := self.table.current:
            self.variation_wanted.emit(record.id)

    def _export(self) -> None:
        if path := ask_save_path(self, "Export labels", "labels.csv", "CSV (*.csv)"):
            catalogue = self._project.explore.catalogue
            self._jobs.submit(
                None, lambda progress: catalogue(progress).export_labels(path), title="Writing labels"
            )
