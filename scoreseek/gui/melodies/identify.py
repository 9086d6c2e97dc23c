"""The Identify view: the library, one melody, and the songs that it may belong to."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSlider, QWidget

from scoreseek.engine.melodies import Melodies
from scoreseek.errors import Failure, InputError
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.melodies.candidates import Candidates
from scoreseek.gui.melodies.library import Library
from scoreseek.gui.melodies.melody_pane import MelodyPane
from scoreseek.gui.melodies.nodes import describe_node
from scoreseek.gui.melodies.queries import Loose, Query, Shown, Stored, load
from scoreseek.gui.widgets import column, sentence, splitter
from scoreseek.melody.files import read_pieces
from scoreseek.melody.interpret import NO_CHOICES
from scoreseek.melody.model import Choices
from scoreseek.notation.work import Work

_EMPTY = (
    "Drop melody files or a folder here, or choose Add.\n\n"
    "MIDI, MusicXML, **kern, ABC, MEI and Plaine & Easie are read.\n"
    "Each sub-folder becomes a song, and its files the song's variations."
)
_BLANK = "Play a few notes on the keyboard below, or type them.\nThey are engraved and ranked as you go."


class IdentifyView(QWidget):
    noticed = Signal(str, list)
    changed = Signal()  # `shown`

    def __init__(self, melodies: Melodies, jobs: Jobs, add_button: QWidget) -> None:
        super().__init__()
        self._melodies, self._jobs = melodies, jobs
        self._query: Query | None = None
        self._file: list[Query] = []  # the tunes of the file on show
        self.shown: Shown | None = None
        self.library = Library(melodies, jobs, add_button)
        self.pane = MelodyPane()
        self.candidates = Candidates(melodies, jobs)
        panes = splitter("identify", (self.library, 240), (self.pane, 750), (self.candidates, 280))
        self.setLayout(column(panes))

        self.library.listed.connect(self._follow_library)
        self.library.tree.picked.connect(self.show_variation)
        self.candidates.variation_wanted.connect(self.show_variation)
        self.pane.guesses.chosen.connect(self._reinterpret)
        self.pane.keep_wanted.connect(self._keep)
        self.pane.composer.changed.connect(self._read_composer)
        self.pane.tunes.activated.connect(lambda index: self.show_query(self._file[index]))
        self.pane.score.describe = lambda sheet, bar, node: describe_node(
            sheet, bar, node, self.candidates.sides
        )
        self._show_nothing("", "Opening the project…")

    @property
    def composing(self) -> bool:
        return not self.pane.composer.isHidden()

    def show_variation(self, id: int) -> None:
        self.show_query(Stored(id))

    def show_query(self, query: Query) -> None:
        self.pane.composer.hide()
        self._load(query)

    def show_file(self, path: Path) -> None:
        """Rank a file's melody without adding it."""

        def show(results: list[Work | Failure]) -> None:
            pieces = [result for result in results if isinstance(result, Work)]
            if failures := [result for result in results if isinstance(result, Failure)]:
                self.noticed.emit(f"{path.name} could not be read{' in full' * bool(pieces)}.", failures)
            if pieces:
                self._file = [
                    Loose(partial(replace, piece), f"From {path.name}; not in the project")
                    for piece in pieces
                ]
                self.pane.tunes.clear()
                self.pane.tunes.addItems([piece.title for piece in pieces])
                self.show_query(self._file[0])

        self._jobs.submit((self, "file"), lambda _: read_pieces(path), show, title=f"Reading {path.name}")

    def compose(self) -> None:
        if not self.composing:
            self._query = None
            self.pane.composer.show()
            self._read_composer()
        self.pane.composer.take_focus()

    def _read_composer(self) -> None:
        self.pane.composer.problem.say([])
        if read := self.pane.composer.reader():
            choices = self._query.choices if isinstance(self._query, Loose) else NO_CHOICES
            self._load(Loose(read, "Not in the project", replace(choices, part=None)))
        else:
            self._show_nothing("Write a melody", _BLANK)

    def _load(self, query: Query) -> None:
        self._query = query
        self.library.point_at(query.id if isinstance(query, Stored) else None)
        in_file = isinstance(query, Loose) and any(
            replace(query, choices=NO_CHOICES) == tune for tune in self._file
        )
        self.pane.tunes.setVisible(in_file and len(self._file) > 1)
        self._jobs.submit(
            (self, "load"), lambda _: load(query, self._melodies), self._show, refused=self._refuse
        )

    def _show(self, shown: Shown) -> None:
        self.shown = shown
        doubts = self.library.doubts(shown.query.id) if isinstance(shown.query, Stored) else []
        self.pane.show_query(shown, doubts)
        if self.composing:  # the newest notes are the last
            self.pane.score.verticalScrollBar().triggerAction(QAbstractSlider.SliderAction.SliderToMaximum)
        self.pane.score.viewport().repaint()  # before the ranking competes for the interpreter
        self.candidates.show_query(shown)
        self.changed.emit()

    def _refuse(self, error: InputError) -> None:
        if self.composing:  # the last melody that could be read stays, since the text is half typed
            self.pane.composer.problem.say([str(error)])
        elif isinstance(self._query, Loose) and self._query.choices != NO_CHOICES:
            self._refuse_choices(error)
        else:
            self._show_nothing("This melody cannot be shown", f"{sentence(error)}\nChoose another.")

    def _refuse_choices(self, error: InputError) -> None:
        self.noticed.emit(f"The melody cannot be read that way: {error}", [])
        if self.shown:
            self._load(self.shown.query)

    def _show_nothing(self, title: str, hint: str) -> None:
        self._jobs.cancel((self, "load"))
        self._query = self.shown = None
        self.library.point_at(None)
        self.pane.tunes.hide()
        self.pane.show_hint(title, hint)
        self.candidates.show_query(None)
        self.changed.emit()

    def _follow_library(self) -> None:
        """Rank afresh, and put another variation in place of one that has gone."""
        songs, query = self.library.songs, self._query
        if isinstance(query, Stored) and all(v.id != query.id for song in songs for v in song.variations):
            query = None
        if query:
            self._load(query)
        elif songs and not self.composing:
            listed = self.library.tree.songs or songs
            song = next((song for song in listed if self.shown and song.name == self.shown.song), listed[0])
            self.show_variation(song.variations[0].id)
        elif not self.composing:
            self._show_nothing("No melodies yet", _EMPTY)

    def _reinterpret(self, choices: Choices) -> None:
        query = self.shown and self.shown.query
        if isinstance(query, Stored):
            self._jobs.submit(
                None, lambda _: self._melodies.set_choices(query.id, choices), refused=self._refuse_choices
            )
        elif isinstance(query, Loose):
            self._load(replace(query, choices=choices))

    def _keep(self) -> None:
        shown, ranking = self.shown, self.candidates.ranking
        assert shown
        song = self.library.ask_song("Add to a song", ranking.candidates[0].song if ranking else shown.title)
        if song is None:
            return
        piece = shown.piece or Work.of_notes(shown.title, shown.sheet.melody.notes)
        self._jobs.submit(
            None,
            lambda _: self._melodies.add_pieces([(song, shown.title, piece)], choices=shown.choices),
            lambda added: (
                self.show_variation(added.ids[0])
                if added.ids
                else self.noticed.emit("That song already holds this melody.", [])
            ),
        )
