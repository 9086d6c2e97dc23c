"""The notes and bookmarks, each a way back to its place."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QInputDialog, QWidget

from scoreseek.engine.pages.notes import Note
from scoreseek.gui.lists import LongList
from scoreseek.gui.manuscripts.workspace import Passage, Workspace
from scoreseek.gui.widgets import STRETCH, action, button, column, row


class NoteList(QWidget):
    changed = Signal(list)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.notes: list[Note] = []
        self._workspace = workspace
        self._captions = QStringListModel(self)
        self.list = LongList(self._captions, "Notes and bookmarks")
        self.list.hint = "Right-click a staff or a hit on the page to add a note or a bookmark."
        self.list.setWordWrap(True)
        self.list.setShowGrid(True)
        self.list.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.annotate_page = action(self, "Note on &this page…", self._annotate_page)
        edit = action(self, "Edit…", self._edit)
        delete = action(self.list, "Delete", self._delete, QKeySequence.StandardKey.Delete)
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        tools = row(button(self.annotate_page), STRETCH, button(edit), button(delete), spacing=2)
        self.setLayout(column((self.list, 1), tools, spacing=4))
        self._edits = edit, delete
        self.list.selectionModel().currentChanged.connect(self._offer_edits)
        workspace.captions_changed.connect(self._show)
        self.list.chosen.connect(self._open)
        self.list.doubleClicked.connect(edit.trigger)

    def refresh(self) -> None:
        self.notes = self._workspace.project.notes.all()
        self._show()
        self.changed.emit(self.notes)

    def _show(self) -> None:
        captions = [f"{self._workspace.caption(n.page)}\n{n.text or 'Bookmark'}" for n in self.notes]
        if captions != self._captions.stringList():
            self._captions.setStringList(captions)
            self.list.resizeRowsToContents()
        self._offer_edits()

    def _offer_edits(self) -> None:
        for entry in self._edits:
            entry.setEnabled(self.list.currentIndex().isValid())

    def _current(self) -> Note | None:
        index = self.list.currentIndex()
        return self.notes[index.row()] if index.isValid() else None

    def _open(self, index: int) -> None:
        note = self.notes[index]
        if place := note.place_among(self._workspace.project.pages.staves(note.page)):
            staff, left, right = place
            self._workspace.open(note.page, staff.id, Passage(staff.id, left, right))
        else:
            self._workspace.open(note.page)

    def _annotate_page(self) -> None:
        if (page := self._workspace.page) and (text := ask_note(self)) is not None:
            self._workspace.project.notes.add(page.id, None, text)

    def _edit(self) -> None:
        if (note := self._current()) and (text := ask_note(self, note.text)) is not None:
            self._workspace.project.notes.edit(note.id, text)

    def _delete(self) -> None:
        if note := self._current():
            self._workspace.project.notes.delete(note.id)


def ask_note(parent: QWidget, text: str = "") -> str | None:
    text, accepted = QInputDialog.getMultiLineText(parent, "Note", "Left empty, it is a bookmark.", text)
    return text.strip() if accepted else None
