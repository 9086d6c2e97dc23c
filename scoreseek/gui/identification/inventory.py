"""The Inventory view: the works as a catalogue lists them, and the details of the chosen one and its book."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from scoreseek.engine.inventory import InventoryEntry, export_inventory
from scoreseek.errors import InputError
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.panel import Panel
from scoreseek.gui.widgets import (
    STRETCH,
    Table,
    action,
    ask_save_path,
    boxed,
    column,
    label,
    row,
    splitter,
)
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_WORK = {"composer": "Composer", "title": "Title", "incipit": "Text incipit"}
_BOOK = {
    "library": "Library",
    "siglum": "Siglum",
    "shelfmark": "Shelfmark",
    "credit": "Credit",
    "rights": "Rights",
}


class InventoryView(QWidget):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel, self._project = panel, panel.project
        self._entries: Sequence[InventoryEntry] = ()
        self._chosen: InventoryEntry | None = None
        self.shown: Sequence[InventoryEntry] = ()
        self._looking = WhenShown(self, self._look)
        self.forget = self._looking.expire
        self.filter = QLineEdit(
            placeholderText="Find a composer, title, text or shelfmark", clearButtonEnabled=True
        )
        self.count = label(muted=True)
        self.table = Table(("Book", "No.", "Folios", "Composer", "Title", "Clefs", "Concordances"))
        self.table.stretch(2, 3, 4, 6)
        self.table.horizontalHeader().setMaximumSectionSize(300)
        self.export = action(self, "Inventory (CSV or HTML)…", self._export)
        self.fields = {name: QLineEdit() for name in (*_WORK, *_BOOK)}
        self.book, self.incipits = label(bold=True, wrap=True), label(muted=True, wrap=True)
        self.concordances = label(wrap=True)  # in full, which the table has no room for
        for text in self.incipits, self.concordances:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        form = QFormLayout()
        for heading, fields, store in (
            (label("Work", bold=True), _WORK, self._store_work),
            (self.book, _BOOK, self._store_book),
        ):
            form.addRow(heading)
            self._add_fields(form, fields, store)
        found = label("Concordances", bold=True), self.concordances
        incipits = label("Incipits, in Plaine & Easie", bold=True), self.incipits
        self._details = boxed(column(form, *found, *incipits, STRETCH, margin=4))
        panes = splitter("inventory", (self.table, 980), (self._details, 340))
        self.setLayout(column(row((self.filter, 1), self.count), (panes, 1), margin=6))
        self.filter.textChanged.connect(self._list)
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self._show_chosen()

    def _add_fields(self, form: QFormLayout, fields: dict[str, str], store: Callable[[], None]) -> None:
        for name, title in fields.items():
            form.addRow(title, self.fields[name])
            self.fields[name].editingFinished.connect(store)

    def _look(self) -> None:
        def show(entries: Sequence[InventoryEntry]) -> None:
            self._entries = entries
            self._list()

        if not self._entries:
            self.count.setText("Listing…")
        self._panel.jobs.submit(
            (self, "inventory"),
            self._project.inventory.entries,
            show,
            title=None if self._entries else "Making the inventory",
            stopped=lambda: self._looking.put_off(self.count),
            patient=True,
        )

    def _list(self) -> None:
        chosen = self._chosen and self._chosen.work.spans
        self.shown = [entry for entry in self._entries if entry.mentions(self.filter.text())]
        self.count.setText(counted(len(self.shown), "work"))
        self.table.blockSignals(True)
        self.table.show_rows(
            [
                (
                    it.book.title,
                    str(it.number),
                    it.folios,
                    it.work.composer,
                    it.work.title or it.work.incipit,
                    it.clefs,
                    "; ".join(it.concordances),
                )
                for it in self.shown
            ]
        )
        self.table.selectRow(next((n for n, it in enumerate(self.shown) if it.work.spans == chosen), 0))
        self.table.blockSignals(False)
        self._show_chosen()

    def _show_chosen(self) -> None:
        before = self._chosen and self._chosen.work.spans
        entry = self._chosen = self.shown[self.table.currentRow()] if self.table.selectedItems() else None
        self._details.setEnabled(bool(entry))
        self.book.setText(entry.book.title if entry else "Book")
        voices = zip(entry.work.voice_names, entry.incipits, strict=True) if entry else ()
        self.incipits.setText("\n".join(f"{name}: {incipit}" for name, incipit in voices))
        self.concordances.setText("\n".join(entry.concordances) or "None found" if entry else "")
        for name, field in self.fields.items():
            if not (entry and entry.work.spans == before and field.isModified()):  # it is being typed in
                field.setText(getattr(entry.work if name in _WORK else entry.book, name) if entry else "")

    def _typed(self, names: dict[str, str]) -> dict[str, str] | None:
        """None if none of these fields has been changed."""
        changed = any(self.fields[name].isModified() for name in names)
        for name in names:
            self.fields[name].setModified(False)
        return {name: self.fields[name].text() for name in names} if changed else None

    def _store_work(self) -> None:
        if (entry := self._chosen) and (typed := self._typed(_WORK)):
            self._update(entry, replace(entry, work=self._project.works.describe(entry.work, **typed)))

    def _store_book(self) -> None:
        if (entry := self._chosen) and (typed := self._typed(_BOOK)):
            self._project.pages.describe_book(entry.book.id, **typed)
            self._update(entry, replace(entry, book=self._project.pages.book(entry.book.id)))

    def _update(self, old: InventoryEntry, new: InventoryEntry) -> None:
        """At once, since the next edit may come before the list is made again."""
        self._entries, self.shown = (
            [new if it is old else it for it in own] for own in (self._entries, self.shown)
        )
        self._chosen = new
        self.forget()

    def _export(self) -> None:
        if not len(self._project.pages):
            raise InputError("there are no pages to make an inventory of")
        if path := ask_save_path(
            self, "Inventory", "inventory.csv", "Spreadsheet (*.csv);;Web page (*.html)"
        ):
            text = self.filter.text() if self.isVisible() else ""

            def write(progress: Progress) -> int:
                entries = [
                    entry for entry in self._project.inventory.entries(progress) if entry.mentions(text)
                ]
                export_inventory(entries, path)
                return len(entries)

            def tell(count: int) -> None:
                self._panel.notify(f"Wrote {counted(count, 'work')} to {path}.")

            self._panel.jobs.submit(None, write, tell, title="Exporting")
