"""The middle of the Identify view: one melody with its trees, and how it was read."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoreseek.engine.melodies import Melody
from scoreseek.engine.melodies.scores import bars_name, excerpt
from scoreseek.engine.singing import Transcript
from scoreseek.errors import InputError
from scoreseek.gui.figures import entitle
from scoreseek.gui.labels import Caution, Elided
from scoreseek.gui.melodies.composer import Composer
from scoreseek.gui.melodies.guesses import Guesses
from scoreseek.gui.melodies.shown import Shown
from scoreseek.gui.melodies.transport import Transport
from scoreseek.gui.singing.pane import RecordingPane
from scoreseek.gui.singing.score import SungScoreView
from scoreseek.gui.widgets import action, boxed, button, choice, column, hint, keep_room, row

_LEGEND = "Numbers are semitones above the tonic. Point at one to see why."


class MelodyPane(QWidget):
    find_in_manuscripts = Signal(Melody)
    keep_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.origin = Elided(heading=True), Elided(muted=True)
        self.tunes = choice("Tune", tip="The tunes of this file")
        self.tunes.setMaximumWidth(200)
        self.guesses = Guesses()
        keep_room(self.guesses)
        self.warnings = Caution()
        self.score = SungScoreView()
        self.recording = RecordingPane()
        self.hint = hint("")
        self.hint.setBackgroundRole(QPalette.ColorRole.Base)
        self.hint.setAutoFillBackground(True)
        self.composer = Composer()
        self.transport = Transport(self.score)
        self.search = action(
            self,
            "Find in manuscripts",
            self._find,
            tip="Search the pages for the selected bars, or for the whole melody, at any pitch",
        )
        self.keep = action(
            self, "Add to a song…", self.keep_wanted.emit, tip="Keep this melody in the project"
        )
        self._keep_button = button(self.keep)
        self._pages = QStackedWidget()
        self._pages.setFrameShape(QStackedWidget.Shape.StyledPanel)
        self._pages.addWidget(self.hint)
        self._pages.addWidget(self.score)
        self.score.selection_changed.connect(self._name_find)
        self.recording.curve.note_chosen.connect(lambda: self.score.light_note(self.recording.curve.note))
        self.tunes.hide()
        self.composer.hide()
        self.setLayout(
            column(
                row((boxed(column(self.title, self.origin, spacing=0)), 1), self.tunes, self._keep_button),
                self.guesses,
                (self._pages, 1),
                row(button(self.transport.action), button(self.search), (self.warnings, 1)),
                self.composer,
                self.recording,
                margin=6,
            )
        )

    def show_query(self, shown: Shown, remarks: list[str]) -> None:
        opened, melody = shown.opened, shown.opened.melody
        self.title.setText(opened.title)
        entitle(self.score, opened.title, shown.origin)
        self.origin.setText(shown.origin)
        if opened.work:
            self.guesses.show_guesses(melody, opened.work.voice_names, opened.choices)
        self.warnings.say([*remarks, *melody.warnings])
        self.score.show_sheet(shown.sheet)
        self._arrange(shown)

    def show_hint(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.origin.setText("")
        self.warnings.say([])
        self.hint.setText(text)
        self.score.show_sheet(None)
        self._arrange(None)

    def _arrange(self, shown: Shown | None) -> None:
        self._pages.setCurrentWidget(self.score if shown else self.hint)
        self.guesses.setVisible(bool(shown and shown.opened.work))
        self._keep_button.setVisible(bool(shown and shown.opened.id is None))
        self.warnings.otherwise = _LEGEND if shown else ""
        self.search.setEnabled(bool(shown))
        work = shown and shown.opened.work
        self.score.transcript = work if isinstance(work, Transcript) else None
        self.recording.show_transcript(self.score.transcript)

    def _name_find(self) -> None:
        bars = self.score.marks.selected
        self.search.setText(f"Find {bars_name(bars)} in manuscripts" if bars else "Find in manuscripts")

    def _find(self) -> None:
        if self.score.sheet:
            melody, bars = self.score.sheet.melody, self.score.marks.selected
            passage = excerpt(melody, bars) if bars else melody
            if len(passage.notes) < 2:
                raise InputError("select bars that hold at least two notes")
            self.find_in_manuscripts.emit(passage)
