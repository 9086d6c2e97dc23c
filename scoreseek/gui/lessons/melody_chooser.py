"""Choosing a melody among many: by its song, or by a part of its name."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QTreeWidgetItem

from scoreseek.engine.melodies import Song
from scoreseek.gui.melodies.library import named
from scoreseek.gui.melodies.song_tree import SongTree
from scoreseek.gui.widgets import column

_LINES = 20


class MelodyChooser(QComboBox):
    """It shows the chosen melody's name, and opens on the tree of songs."""

    chosen = Signal(int)  # a variation's id

    def __init__(self) -> None:
        super().__init__()
        self._songs: Sequence[Song] = ()
        self._id: int | None = None
        self.setAccessibleName("Melody")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)
        self.filter = QLineEdit(placeholderText="Type a part of the name")
        self.filter.setAccessibleName("Filter")
        self.tree = SongTree()
        self.tree.setDragDropMode(self.tree.DragDropMode.NoDragDrop)
        self.tree.setSelectionMode(self.tree.SelectionMode.SingleSelection)
        self.tree.setExpandsOnDoubleClick(False)
        self.popup = QFrame(self, Qt.WindowType.Popup, frameShape=QFrame.Shape.StyledPanel)
        self.popup.setLayout(column(self.filter, self.tree, margin=4))
        self.filter.textChanged.connect(self._narrow)
        self.filter.returnPressed.connect(self._take_first)
        self.tree.itemClicked.connect(self._take)
        self.tree.itemActivated.connect(self._take)

    def show_melody(self, songs: Sequence[Song], id: int | None, name: str) -> None:
        self._songs, self._id = songs, id
        self.clear()
        self.addItem(name)
        self.setEnabled(bool(songs))

    def showPopup(self) -> None:
        self.filter.clear()
        self._narrow()
        line = self.fontMetrics().height()
        self.popup.resize(max(self.width(), _LINES * line), _LINES * line)
        self.popup.move(self.mapToGlobal(QPoint(0, self.height())))
        self.popup.show()
        self.tree.point_at(self._id)
        self.filter.setFocus()

    def _narrow(self) -> None:
        text = self.filter.text().strip().casefold()
        songs = named(self._songs, text) if text else self._songs
        self.tree.show_songs(songs, {}, narrowed=bool(text))

    def _take(self, item: QTreeWidgetItem) -> None:
        """A song of several variations opens to show them."""
        variations = self.tree.selected_variations()
        if len(variations) == 1:
            self._choose(variations[0].id)
        else:
            item.setExpanded(not item.isExpanded())

    def _take_first(self) -> None:
        if self.tree.songs and self.filter.text():
            self._choose(self.tree.songs[0].variations[0].id)

    def _choose(self, id: int) -> None:
        self.popup.hide()
        self.chosen.emit(id)
