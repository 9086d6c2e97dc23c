"""The query as a tree of terms under AND, OR and NOT, with an editor for the chosen term."""

from html import escape

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from scoreseek.engine.queries import And, Melodic, Or, Query, Term, drafts
from scoreseek.engine.queries.drafts import BLANK, Path, bottom_line, fitting_clef
from scoreseek.gui.query.glyphs import symbols_pixmap
from scoreseek.gui.query.names import term_name
from scoreseek.gui.query.term import TermEditor
from scoreseek.gui.widgets import action, button, column, keep_room, row, toggle

_PATH = Qt.ItemDataRole.UserRole
_THUMBNAIL = QSize(56, 24)
_THUMBNAIL_SYMBOLS = 7
_GROUP_TITLES = {
    (And, False): "All of",
    (Or, False): "Any of",
    (And, True): "Not all of",
    (Or, True): "None of",
}


class QueryBuilder(QWidget):
    edited = Signal()

    def __init__(self, *, melodies: bool = False) -> None:
        super().__init__()
        self._blank: Term = Melodic("intervals", ()) if melodies else BLANK
        self._draft: Query = self._blank
        self._path: Path = ()
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Terms of the query")
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setIndentation(14)
        self.tree.setIconSize(_THUMBNAIL)
        self.tree.setMinimumHeight(2 * _THUMBNAIL.height())
        keep_room(self.tree)
        self.term_editor = TermEditor(melodies=melodies)
        self.add_and = action(self, "+ AND", lambda: self._add(And), tip="Add a term that must also be there")
        self.add_or = action(self, "+ OR", lambda: self._add(Or), tip="Add a term that may be there instead")
        self.negate = toggle(self, "NOT", self._negate, tip="Ask for what lacks the chosen term or group")
        self.remove = action(self, "Remove", self._remove, tip="Remove the chosen term or group")
        buttons = [button(each) for each in (self.add_and, self.add_or, self.negate, self.remove)]
        tools = row(*buttons[:3], None, buttons[3], spacing=4)
        self.setLayout(column(self.term_editor, tools, (self.tree, 1), spacing=4))
        self.tree.currentItemChanged.connect(self._choose)
        self.term_editor.edited.connect(self._edit_term)
        self._show()

    @property
    def query(self) -> Query | None:
        return drafts.finished(self._draft)

    def show_query(self, query: Query | None) -> None:
        if query != self.query:
            self._draft, self._path = query or self._blank, ()
            while isinstance(chosen := self._chosen(), And | Or):
                self._path += (len(chosen.parts) - 1,)
            self._show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:  # the thumbnails are painted in the text's colour
            self._show()

    def _chosen(self) -> Term | And | Or:
        return drafts.without_nots(drafts.part_at(self._draft, self._path))[0]

    def _add(self, operator: type[And] | type[Or]) -> None:
        blank = drafts.term_of(self.term_editor.form, [], 0)
        self._change(*drafts.extended(self._draft, self._path, operator, blank))

    def _negate(self) -> None:
        opposite = drafts.negation(drafts.part_at(self._draft, self._path))
        self._change(drafts.replaced(self._draft, self._path, opposite), self._path)

    def _remove(self) -> None:
        self._change(drafts.replaced(self._draft, self._path), self._path[:-1])

    def _edit_term(self) -> None:
        term = self.term_editor.term
        part = drafts.negation(term) if self.negate.isChecked() else term
        self._change(drafts.replaced(self._draft, self._path, part), self._path)

    def _change(self, draft: Query, path: Path) -> None:
        self._draft, self._path = self._blank if draft is BLANK else draft, path
        self._show()
        self.edited.emit()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item is None:
            return
        self._path = tuple(item.data(0, _PATH))
        chosen, negated = drafts.without_nots(drafts.part_at(self._draft, self._path))
        self.negate.setChecked(negated)
        self.term_editor.setEnabled(not isinstance(chosen, And | Or))
        if not isinstance(chosen, And | Or):
            self.term_editor.show_term(chosen)

    def _show(self) -> None:
        items: dict[Path, QTreeWidgetItem] = {}

        def add(parent: QTreeWidget | QTreeWidgetItem, part: Query, path: Path) -> None:
            item = items[path] = QTreeWidgetItem(parent)
            item.setData(0, _PATH, path)
            inner, negated = drafts.without_nots(part)
            if isinstance(inner, And | Or):
                item.setText(0, _GROUP_TITLES[type(inner), negated])
                for number, child in enumerate(inner.parts):
                    add(item, child, (*path, number))
            else:
                self._describe(item, inner, negated)

        self.tree.blockSignals(True)
        self.tree.clear()
        add(self.tree, self._draft, ())
        self.tree.expandAll()
        self.tree.blockSignals(False)
        self.tree.setCurrentItem(items[self._path])
        self.tree.setVisible(len(items) > 1)  # a single term is on the staff already

    def _describe(self, item: QTreeWidgetItem, term: Term, negated: bool) -> None:
        if drafts.is_blank(term):
            words = (
                "click the staff above"
                if drafts.form_of(term) in drafts.PITCHED_FORMS
                else "pick a shape above"
            )
            item.setForeground(0, self.palette().placeholderText())
        else:
            words = term_name(term)
        item.setText(0, f"NOT {words}" if negated else words)
        item.setToolTip(0, f"<p>{escape(item.text(0))}</p>")
        symbols = drafts.drawn(term, bottom_line(fitting_clef(term)))[:_THUMBNAIL_SYMBOLS]
        icon = QIcon(symbols_pixmap(symbols, _THUMBNAIL, self.palette().text().color()))
        icon.addPixmap(
            symbols_pixmap(symbols, _THUMBNAIL, self.palette().highlightedText().color()), QIcon.Mode.Selected
        )
        item.setIcon(0, icon)
