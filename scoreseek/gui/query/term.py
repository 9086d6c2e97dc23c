"""Editing one term without typing: its form, a palette of shapes and a staff."""

from collections import defaultdict
from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QStackedWidget, QWidget

from scoreseek.gui.query.drafts import PITCHED_FORMS, PLAIN_NOTE, drawn, form_of, recast, term_of
from scoreseek.gui.query.glyphs import MIDDLE_LINE
from scoreseek.gui.query.palette import ShapePalette
from scoreseek.gui.query.staff import StaffInput
from scoreseek.gui.widgets import STRETCH, column, hint, row
from scoreseek.manuscript.search.parser import MAX_WORDS
from scoreseek.manuscript.search.query import ANY, Melodic, Symbol, Term
from scoreseek.manuscript.search.words import named_pitch
from scoreseek.manuscript.symbols import split_token
from scoreseek.notation.symbols import Clef, symbol_of

_FORMS = {
    "symbol": ("One symbol", "A shape, at one place on the staff or anywhere"),
    "row": ("Symbols in a row", "Symbols with nothing between them. Pick each shape, then place it"),
    "intervals": ("Intervals", "Click a melody onto the staff.\nIt is found at any pitch and in any rhythm."),
    "pitches": ("Pitches", "Click a melody onto the staff.\nIt is found at this pitch, under any clef."),
    "contour": ("Contour", "Click a melody onto the staff.\nOnly up, down and repeat matter."),
    "rhythm": ("Rhythm", "Note shapes in a row, at any pitch"),
}
_CLEFS = {
    "clef.G-L2": "Treble clef",
    "clef.C-L1": "Soprano clef",
    "clef.C-L2": "Mezzo-soprano clef",
    "clef.C-L3": "Alto clef",
    "clef.C-L4": "Tenor clef",
    "clef.F-L3": "Baritone clef",
    "clef.F-L4": "Bass clef",
}


def fitting_clef(term: Term, preferred: str = "clef.G-L2") -> str:
    """The preferred clef if a term's pitches fit on its staff, or else the one that centres them."""
    words = term.words if isinstance(term, Melodic) and term.form == "pitches" else ()
    pitches = [named_pitch(word) for word in words if word != ANY]

    def overhang(clef: str) -> int:
        return max((abs(pitch - bottom_line(clef) - MIDDLE_LINE) for pitch in pitches), default=0)

    return preferred if overhang(preferred) <= MIDDLE_LINE + 2 else min(_CLEFS, key=overhang)


def bottom_line(clef: str) -> int:
    symbol = symbol_of(clef)
    return symbol.bottom_line if isinstance(symbol, Clef) else 0


class TermEditor(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._steps: dict[str, list[int]] = {}  # where the model knows each shape
        self.forms = QComboBox()
        self.forms.setAccessibleName("Kind of term")
        for form, (title, tip) in _FORMS.items():
            self.forms.addItem(title, form)
            self.forms.setItemData(self.forms.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)
        self.clefs = QComboBox()
        self.clefs.setAccessibleName("Clef")
        for clef, title in _CLEFS.items():
            self.clefs.addItem(title, clef)
        self.anywhere = QCheckBox("Any position")
        self.anywhere.setToolTip("Find this shape on any line or space")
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
        self.setLayout(column(header, self._above, self.staff, spacing=4))

        self.forms.activated.connect(self._change_form)
        self.clefs.activated.connect(self._announce)
        self.anywhere.clicked.connect(self._change_anywhere)
        self.shapes.picked.connect(self._pick)
        self.staff.edited.connect(self._announce)
        self.staff.selected.connect(self._refresh)
        self._offer_shapes()

    @property
    def form(self) -> str:
        return str(self.forms.currentData())

    @property
    def term(self) -> Term:
        return term_of(self.form, self.staff.symbols, bottom_line(self.clefs.currentData()))

    def set_vocabulary(self, tokens: Iterable[str]) -> None:
        steps = defaultdict(list)
        for shape, step in sorted(map(split_token, tokens)):
            steps[shape].append(step)
        self._steps = dict(steps)
        self._offer_shapes()

    def show_term(self, term: Term) -> None:
        if term == self.term:  # many drawings give the same intervals: keep the user's own
            return
        clef = fitting_clef(term, self.clefs.currentData())
        self.clefs.setCurrentIndex(self.clefs.findData(clef))
        self.forms.setCurrentIndex(self.forms.findData(form_of(term)))
        self.staff.symbols = drawn(term, bottom_line(clef))
        self.staff.current = len(self.staff.symbols) - 1
        self._offer_shapes()

    def _offer_shapes(self) -> None:
        notes = [shape for shape in self._steps if shape.startswith("note.") or shape == "ligature.start"]
        self.shapes.set_shapes([*notes, "note.*"] if self.form == "rhythm" else [*self._steps, "note.*", ANY])
        usual = "note.minima" if "note.minima" in notes else next(iter(notes), "note.*")
        self.staff.pen = PLAIN_NOTE if self.form in PITCHED_FORMS else usual
        if self.form == "symbol" and self.staff.symbols:
            self.staff.pen = self.staff.symbols[0].shape
        self._refresh()

    def _place(self, shape: str, step: int) -> Symbol:
        """Shapes snap to where the model knows them: a bar line has only one position."""
        if self.form in PITCHED_FORMS:
            return Symbol(shape, step)
        if self.form == "rhythm" or shape == ANY:
            return Symbol(shape)
        return Symbol(shape, min(self._steps.get(shape, [step]), key=lambda known: abs(known - step)))

    def _pick(self, shape: str) -> None:
        staff = self.staff
        staff.pen = shape
        if self.form != "symbol":
            staff.put(len(staff.symbols), Symbol(shape))
        elif staff.symbols and staff.symbols[0].step is not None:
            staff.put(0, self._place(shape, staff.symbols[0].step))
        else:
            staff.put(0, Symbol(shape))

    def _change_anywhere(self, anywhere: bool) -> None:
        shape = self.staff.symbols[self.staff.current].shape
        self.staff.put(self.staff.current, Symbol(shape) if anywhere else self._place(shape, MIDDLE_LINE))

    def _change_form(self) -> None:
        symbols = self.staff.symbols
        if self.staff.pen == PLAIN_NOTE and self.form not in PITCHED_FORMS:  # their shapes were never chosen
            symbols = [Symbol("note.*", symbol.step) for symbol in symbols if self.form != "rhythm"]
        self.staff.symbols = recast(symbols, self.form)
        self.staff.current = len(self.staff.symbols) - 1
        self._offer_shapes()
        self.edited.emit()

    def _announce(self) -> None:
        self._refresh()
        self.edited.emit()

    def _refresh(self) -> None:
        staff, term, pitched = self.staff, self.term, self.form in PITCHED_FORMS
        staff.capacity = 1 if self.form == "symbol" else MAX_WORDS
        staff.clef = self.clefs.currentData() if self.form == "pitches" else None
        if isinstance(term, Melodic):
            staff.captions = [word.replace("-", "−") for word in term.words] if pitched else ()
        else:
            staff.captions = ["any" if symbol.step is None else "" for symbol in staff.symbols]
        staff.update()
        self.shapes.show_shape(staff.pen if staff.symbols else "")
        self._hint.setText(_FORMS[self.form][1])
        self._above.setCurrentWidget(self._hint if pitched else self.shapes)
        self.clefs.setVisible(self.form == "pitches")
        self.anywhere.setVisible(not isinstance(term, Melodic))
        self.anywhere.setEnabled(bool(staff.symbols))
        self.anywhere.setChecked(bool(staff.symbols) and staff.symbols[staff.current].step is None)
