"""The query's text box and its builder, kept in step."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QTextEdit, QToolButton, QWidget

from scoreseek.engine.queries import Query, QueryError, parse, unparse
from scoreseek.gui.labels import Caution
from scoreseek.gui.query.builder import QueryBuilder
from scoreseek.gui.query.names import interval_names
from scoreseek.gui.theme import WRONG, translucent
from scoreseek.gui.widgets import column, literal, row, sentence

_TYPING_PAUSE = 500  # milliseconds; half a word is not yet a mistake
_FIRST_STEP = "Pick a shape, or choose Intervals in the list below and click a melody onto the staff."


class QueryBox(QPlainTextEdit):
    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Query")
        self.setPlaceholderText(
            "Build a query below, or type one, such as\nintervals(+2 +2 -3) AND NOT clef.F"
        )
        self.setTabChangesFocus(True)
        margins = 2 * (self.frameWidth() + round(self.document().documentMargin()))
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + margins + 3)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def span(self, start: int, end: int) -> QTextCursor:
        """A selection of `toPlainText()[start:end]`. Qt counts a musical symbol such as 𝄞 as two."""
        cursor, text = QTextCursor(self.document()), self.toPlainText()
        for index, mode in ((start, QTextCursor.MoveMode.MoveAnchor), (end, QTextCursor.MoveMode.KeepAnchor)):
            cursor.setPosition(len(text[:index].encode("utf-16-le")) // 2, mode)
        return cursor

    def underline(self, error: QueryError | None) -> None:
        marks = []
        if error:
            style = QTextCharFormat()
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(WRONG)
            style.setBackground(translucent(WRONG, 0.18))
            marks.append(QTextEdit.ExtraSelection())
            marks[0].cursor, marks[0].format = self.span(error.start, error.end), style
        self.setExtraSelections(marks)


class QueryEditor(QWidget):
    """`query` is the last valid query, or None when the box is empty."""

    changed = Signal()  # `query` or `tolerance`
    submitted = Signal()  # Enter, on a valid query

    def __init__(self, *, melodies: bool = False) -> None:
        """For the manuscripts, or for the melodies."""
        super().__init__()
        self._melodies = melodies
        self.query: Query | None = None
        self.error: QueryError | None = None
        self._vocabulary: frozenset[str] = frozenset()
        self.box = QueryBox()
        self.message = Caution()
        self.suggestion = QToolButton()
        self.suggestion.setToolTip("Put this in place of what is underlined")
        self.builder = QueryBuilder(melodies=melodies)
        self.tolerant = QCheckBox("Allow one changed, added or missing note")
        self.tolerant.setToolTip("It applies to sequences of three or more.")
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        advice = row((self.message, 1), self.suggestion)
        self.setLayout(column(self.box, advice, (self.builder, 1), self.tolerant, spacing=4))
        self.setFocusProxy(self.box)
        if melodies:
            self.box.setPlaceholderText(
                "Build a motif below, or type one, such as\ndegrees(^ 5 1 3) OR intervals(+4 +3)"
            )

        self.box.textChanged.connect(self._read)
        self.box.entered.connect(self._submit)
        self._pause.timeout.connect(self._show_error)
        self.suggestion.clicked.connect(self._take_suggestion)
        self.builder.edited.connect(self._write)
        self.builder.tree.currentItemChanged.connect(lambda: self._name_intervals())
        self.tolerant.toggled.connect(lambda: self.changed.emit())
        self._show_error()

    @property
    def tolerance(self) -> int:
        return int(self.tolerant.isChecked())

    def set_tolerance(self, tolerance: int) -> None:
        self.tolerant.setChecked(tolerance > 0)

    def text(self) -> str:
        return self.box.toPlainText()

    def set_text(self, text: str) -> None:
        self.box.span(0, len(self.text())).insertText(text)  # unlike setPlainText, this can be undone
        self._show_error()

    def set_vocabulary(self, tokens: Iterable[str]) -> None:
        """The symbols that can be found: the palette offers their shapes, and others are marked unknown."""
        if (vocabulary := frozenset(tokens)) != self._vocabulary:
            self._vocabulary = vocabulary
            self.builder.term_editor.set_vocabulary(vocabulary)
            self._read()

    def _read(self) -> None:
        try:
            query = (
                parse(self.text(), self._vocabulary, melodies=self._melodies) if self.text().strip() else None
            )
        except QueryError as error:
            self.error = error
            self._pause.start()
            return
        self.error = None
        self.builder.show_query(query)
        self._show_error()
        if query != self.query:
            self.query = query
            self.changed.emit()

    def _write(self) -> None:
        query = self.builder.query
        self.set_text("" if query is None else unparse(query))

    def _submit(self) -> None:
        self._show_error()
        if self.query is not None and self.error is None:
            self.submitted.emit()

    def _show_error(self) -> None:
        message, suggestion = (self.error.message, self.error.suggestion) if self.error else ("", None)
        self.box.underline(self.error)
        self._name_intervals()
        self.message.say([message] if message else [])
        self.suggestion.setText(literal(f"Use {suggestion}"))
        self.suggestion.setVisible(bool(suggestion))

    def _name_intervals(self) -> None:
        editor = self.builder.term_editor
        untouched = editor.form == "symbol" and not (self.text() or editor.staff.symbols)
        self.message.otherwise = _FIRST_STEP if untouched else sentence(interval_names(editor.term))
        self.message.update()

    def _take_suggestion(self) -> None:
        if self.error and self.error.suggestion:
            self.box.span(self.error.start, self.error.end).insertText(self.error.suggestion)
            self._show_error()
            self.box.setFocus()
