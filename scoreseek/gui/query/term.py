"""Editing one term without typing: its form, a palette of shapes and a staff."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QStackedWidget, QWidget

from scoreseek.engine.queries import ANY, MAX_WORDS, MELODY_TOKENS, Melodic, SymbolTerm, Term
from scoreseek.engine.queries.drafts import (
    CLEFS,
    PITCHED_FORMS,
    PLAIN_NOTE,
    KnownShapes,
    bottom_line,
    drawn,
    fitting_clef,
    form_of,
    recast,
    rhythm_of,
    term_of,
)
from scoreseek.gui.query.palette import ShapePalette
from scoreseek.gui.query.staff import StaffInput
from scoreseek.gui.widgets import STRETCH, boxed, column, hint, row
from scoreseek.notation.tokens import MIDDLE_LINE

_FORMS = {
    "symbol": ("One symbol", "A note, a rest or any other shape"),
    "row": ("Symbols in a row", "Symbols with nothing between them"),
    "intervals": ("Intervals", "Click a melody onto the staff.\nIt is found at any pitch and in any rhythm."),
    "degrees": (
        "Scale degrees",
        "Click a melody onto the staff, in C.\nIt is found in any key or mode.",
    ),
    "pitches": ("Pitches", "Click a melody onto the staff.\nIt is found at this pitch, under any clef."),
    "contour": ("Contour", "Click a melody onto the staff.\nOnly up, down and repeat matter."),
    "rhythm": ("Rhythm", "Note shapes in a row, at any pitch"),
}


class TermEditor(QWidget):
    edited = Signal()

    def __init__(self, *, melodies: bool = False) -> None:
        super().__init__()
        self._melodies = melodies
        self._known = KnownShapes(MELODY_TOKENS if melodies else (), stepless=melodies)
        self.forms = QComboBox()
        self.forms.setAccessibleName("Kind of term")
        for form, (title, tip) in _FORMS.items():
            self.forms.addItem(title, form)
            self.forms.setItemData(self.forms.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)
        self.clefs = QComboBox()
        self.clefs.setAccessibleName("Clef")
        for clef, title in CLEFS.items():
            self.clefs.addItem(title, clef)
        self.anywhere = QCheckBox("Any position")
        self.anywhere.setToolTip("Find this shape on any line or space")
        self.timed, self.unbroken = QCheckBox("Rhythm too"), QCheckBox("No rests")
        self.timed.setToolTip("The same notes must have these shapes: choose a note, then pick its shape")
        self.unbroken.setToolTip("No rest may come between the notes")
        self.at_start = QCheckBox("At the start")
        self.at_start.setToolTip("Only where a part or a voice begins")
        self.at_start.clicked.connect(self._announce)
        self.shapes = ShapePalette()
        self.staff = StaffInput()
        self.staff.place = self._place
        self._hint = hint("")
        self._hint.setMargin(0)
        self._above = QStackedWidget()
        self._above.addWidget(self.shapes)
        self._above.addWidget(self._hint)
        self._above.setFixedHeight(self.shapes.height())
        header = row(self.forms, STRETCH, self.anywhere, self.clefs)
        self._options = boxed(row(self.at_start, self.timed, self.unbroken, STRETCH))
        policy = self._options.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._options.setSizePolicy(policy)
        self.setLayout(column(header, self._above, self.staff, self._options, spacing=4))

        self.forms.activated.connect(self._change_form)
        self.clefs.activated.connect(self._announce)
        self.anywhere.clicked.connect(self._change_anywhere)
        self.timed.clicked.connect(self._change_timed)
        self.unbroken.clicked.connect(self._announce)
        self.shapes.picked.connect(self._pick)
        self.staff.edited.connect(self._announce)
        self.staff.selected.connect(self._refresh)
        self._offer_shapes()

    @property
    def form(self) -> str:
        return str(self.forms.currentData())

    @property
    def term(self) -> Term:
        term = term_of(self.form, self.staff.symbols, bottom_line(self.clefs.currentData()))
        if not isinstance(term, Melodic):
            return term
        rhythm = rhythm_of(self.staff.symbols) if self._is_timed else ()
        return replace(
            term, at_start=self.at_start.isChecked(), rhythm=rhythm, unbroken=self.unbroken.isChecked()
        )

    @property
    def _is_timed(self) -> bool:
        return self.form in PITCHED_FORMS and self.timed.isChecked()

    def set_vocabulary(self, tokens: Iterable[str]) -> None:
        self._known = KnownShapes(tokens)
        self._offer_shapes()

    def show_term(self, term: Term) -> None:
        if term == self.term:  # many drawings give the same intervals: keep the user's own
            return
        self.at_start.setChecked(isinstance(term, Melodic) and term.at_start)
        clef = fitting_clef(term, self.clefs.currentData())
        self.clefs.setCurrentIndex(self.clefs.findData(clef))
        self.forms.setCurrentIndex(self.forms.findData(form_of(term)))
        self.timed.setChecked(isinstance(term, Melodic) and bool(term.rhythm))
        self.unbroken.setChecked(isinstance(term, Melodic) and term.unbroken)
        self.staff.symbols = drawn(term, bottom_line(clef))
        self.staff.current = len(self.staff.symbols) - 1
        self._offer_shapes()

    def _offer_shapes(self) -> None:
        self.shapes.set_shapes(self._known.offered("rhythm" if self._is_timed else self.form))
        self.staff.pen = self._known.usual(self.form)
        if self.form == "symbol" and self.staff.symbols:
            self.staff.pen = self.staff.symbols[0].shape
        self._refresh()

    def _place(self, shape: str, step: int) -> SymbolTerm:
        return self._known.placed(self.form, shape, step)

    def _pick(self, shape: str) -> None:
        staff = self.staff
        staff.pen = shape
        if self._is_timed:
            staff.pen = PLAIN_NOTE if ANY in shape else shape
            if staff.symbols:
                staff.put(staff.current, replace(staff.symbols[staff.current], shape=staff.pen))
        elif self.form != "symbol":
            staff.put(len(staff.symbols), SymbolTerm(shape))
        elif staff.symbols and staff.symbols[0].step is not None:
            staff.put(0, self._place(shape, staff.symbols[0].step))
        else:
            staff.put(0, SymbolTerm(shape))

    def _change_anywhere(self, anywhere: bool) -> None:
        shape = self.staff.symbols[self.staff.current].shape
        self.staff.put(self.staff.current, SymbolTerm(shape) if anywhere else self._place(shape, MIDDLE_LINE))

    def _change_timed(self, timed: bool) -> None:
        if not timed:
            self.staff.symbols = [
                it if ANY in it.shape else replace(it, shape=PLAIN_NOTE) for it in self.staff.symbols
            ]
        self._offer_shapes()
        self.edited.emit()

    def _change_form(self) -> None:
        symbols = self.staff.symbols
        if self.staff.pen == PLAIN_NOTE and self.form not in PITCHED_FORMS:  # their shapes were never chosen
            symbols = [SymbolTerm("note.*", symbol.step) for symbol in symbols if self.form != "rhythm"]
        self.staff.symbols = recast(symbols, self.form)
        if self._melodies and self.form not in PITCHED_FORMS:
            self.staff.symbols = [SymbolTerm(symbol.shape) for symbol in self.staff.symbols]
        self.staff.current = len(self.staff.symbols) - 1
        self._offer_shapes()
        self.edited.emit()

    def _announce(self) -> None:
        self._refresh()
        self.edited.emit()

    def _refresh(self) -> None:
        staff, term, pitched = self.staff, self.term, self.form in PITCHED_FORMS
        staff.capacity = 1 if self.form == "symbol" else MAX_WORDS
        staff.clef = self.clefs.currentData() if self.form in ("pitches", "degrees") else None
        if isinstance(term, Melodic):
            staff.captions = [word.replace("-", "−") for word in term.words] if pitched else ()
        else:
            staff.captions = ["any" * (it.step is None and not self._melodies) for it in staff.symbols]
        staff.update()
        self.shapes.show_shape(staff.pen if staff.symbols else "")
        self._hint.setText(_FORMS[self.form][1])
        self._above.setCurrentWidget(self._hint if pitched and not self._is_timed else self.shapes)
        self._options.setVisible(isinstance(term, Melodic))
        self.timed.setVisible(pitched)
        self.clefs.setVisible(self.form == "pitches")
        self.anywhere.setVisible(not (isinstance(term, Melodic) or self._melodies))
        self.anywhere.setEnabled(bool(staff.symbols))
        self.anywhere.setChecked(bool(staff.symbols) and staff.symbols[staff.current].step is None)
