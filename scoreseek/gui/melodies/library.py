"""The left of the Identify view: finding, checking and editing the project's songs."""

from collections.abc import Callable, Container, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from scoreseek.engine.melodies import Melodies, Song, Suspect
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Lines
from scoreseek.gui.melodies.song_tree import SongTree
from scoreseek.gui.widgets import action, ask_choice, button, column, pop_up, row, toggle
from scoreseek.plurals import counted


class Library(QWidget):
    deleted = Signal(str)
    listed = Signal()
    """The songs or their flags have been fetched afresh."""

    def __init__(self, melodies: Melodies, jobs: Jobs) -> None:
        super().__init__()
        self._melodies, self._jobs = melodies, jobs
        self.songs: Sequence[Song] = ()  # one without a name holds the melodies that are in no song
        self.suspects: Sequence[Suspect] | None = None  # None until they are asked for and found
        self._shown: int | None = None
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.tree = SongTree()
        self.summary = Lines(2, muted=True)
        self.check = toggle(
            self,
            "Check labels",
            self._find_suspects,
            tip="List only the variations that are probably mislabelled or duplicated",
        )
        self.rename = action(self.tree, "&Rename…", self._rename, "F2")
        self.move_to = action(self.tree, "&Move to song…", self._move)
        self.release = action(self.tree, "Remove from s&ong", self._release)
        self.merge = action(self.tree, "Mer&ge songs…", self._merge)
        self.delete = action(self.tree, "&Delete", self._delete, "Del")
        self.edits = [self.rename, self.move_to, self.release, self.merge, self.delete]
        for edit in self.edits:
            edit.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.setLayout(
            column(
                row((self.filter, 1), button(self.check)),
                (self.tree, 1),
                self.summary,
                margin=6,
            )
        )

        self.filter.textChanged.connect(self._narrow)
        self.tree.dragged.connect(lambda ids, song: self._edit(lambda: melodies.move(ids, song or None)))
        self.tree.selectionModel().selectionChanged.connect(self._offer_edits)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(lambda point: pop_up(self.tree, point, self.edits))
        self._offer_edits()

    def refresh(self) -> None:
        self._jobs.submit((self, "songs"), lambda _: self._melodies.groups(), self._take_songs)
        if self.check.isChecked():
            self._find_suspects()

    def point_at(self, id: int | None) -> None:
        """Mark the variation on show, now and after each refresh."""
        self._shown = id
        if [variation.id for variation in self.tree.selected_variations()[:1]] != [id]:
            self.tree.point_at(id)

    def doubts(self, id: int | None) -> list[str]:
        return [suspect.reason for suspect in self.suspects or () if suspect.id == id]

    def ask_song(self, title: str, suggestion: str) -> str | None:
        names = [song.name for song in self.songs if song.name]
        return ask_choice(
            self, title, "Choose a song, or type a new name:", names or [suggestion], suggestion
        )

    def _take_songs(self, songs: Sequence[Song]) -> None:
        self.songs = songs
        self.check.setEnabled(bool(songs))
        self._narrow()
        self.listed.emit()

    def _find_suspects(self) -> None:
        self.check.setText("Show all" if self.check.isChecked() else "Check labels")
        if self.check.isChecked():
            self._jobs.submit(
                (self, "suspects"),
                self._melodies.suspects,
                self._take_suspects,
                title="Checking labels",
                stopped=self._stop_checking,
            )
        else:
            self._jobs.cancel((self, "suspects"))
            self._take_suspects(None)

    def _stop_checking(self) -> None:
        if self.check.isChecked():
            self.check.trigger()

    def _take_suspects(self, suspects: Sequence[Suspect] | None) -> None:
        self.suspects = suspects
        self._narrow()
        self.listed.emit()

    def _narrow(self) -> None:
        text = self.filter.text().strip().casefold()
        flags = {suspect.id: suspect.reason for suspect in reversed(self.suspects or ())}
        songs, checking = self.songs, self.suspects is not None
        if text or checking:
            songs = named(songs, text, flags if checking else None)
        self.tree.show_songs(songs, flags, narrowed=bool(text) or checking)
        self.tree.point_at(self._shown)
        self._offer_edits()

        variations = counted(sum(len(song.variations) for song in songs), "variation")
        if not self.songs:
            self.summary.setText("No songs yet. Drop files or folders here.")
        elif not songs:
            self.summary.setText(
                "No name matches the filter." if text else "No variation looks mislabelled or duplicated."
            )
        elif checking:
            self.summary.setText(f"{variations} to look at. Choose one to see why.")
        else:
            self.summary.setText(f"{counted(sum(bool(song.name) for song in songs), 'song')}, {variations}")

    def _offer_edits(self) -> None:
        selected = len(self.tree.selectedItems())
        self.rename.setEnabled(selected == 1 and "" not in self.tree.selected_songs())
        self.release.setEnabled(any(variation.song for variation in self.tree.selected_variations()))
        self.move_to.setEnabled(selected > 0)
        self.delete.setEnabled(selected > 0)
        self.merge.setEnabled(len(self.tree.selected_songs()) > 1 and "" not in self.tree.selected_songs())

    def _edit(self, edit: Callable[[], object]) -> None:
        self._jobs.submit(None, lambda _: edit())

    def _rename(self) -> None:
        songs, variation = self.tree.selected_songs(), self.tree.selected_variations()[0]
        kind, old = ("song", songs[0]) if songs else ("variation", variation.name)
        name, accepted = QInputDialog.getText(self, f"Rename {kind}", "New name:", text=old)
        if accepted and songs:
            self._edit(lambda: self._melodies.rename_song(old, name))
        elif accepted:
            self._edit(lambda: self._melodies.rename(variation.id, name))

    def _move(self) -> None:
        variations = self.tree.selected_variations()
        likelier = (suspect.song for suspect in self.suspects or () if suspect.id == variations[0].id)
        song = self.ask_song(
            f"Move {counted(len(variations), 'variation')}", next(likelier, variations[0].song or "")
        )
        if song is not None:
            self._edit(lambda: self._melodies.move([variation.id for variation in variations], song))

    def _release(self) -> None:
        ids = [variation.id for variation in self.tree.selected_variations()]
        self._edit(lambda: self._melodies.move(ids, None))

    def _merge(self) -> None:
        songs = self.tree.selected_songs()
        name = ask_choice(self, f"Merge {len(songs)} songs", "Name of the merged song:", songs)
        if name is not None:
            self._edit(lambda: self._melodies.merge(songs, name))

    def _delete(self) -> None:
        ids = [variation.id for variation in self.tree.selected_variations()]
        self._edit(lambda: self._melodies.delete(ids))
        self.deleted.emit(f"Deleted {counted(len(ids), 'variation')}. Edit › Undo takes that back.")


def named(songs: Sequence[Song], text: str, ids: Container[int] | None = None) -> list[Song]:
    """With only the variations whose name or song holds the folded text, and that are among any `ids`."""
    found = []
    for song in songs:
        kept = song.variations
        if text not in song.name.casefold():
            kept = tuple([variation for variation in kept if text in variation.name.casefold()])
        if ids is not None:
            kept = tuple(variation for variation in kept if variation.id in ids)
        if kept:
            found.append(song if kept is song.variations else Song(song.name, kept))
    return found
