"""Where the user writes a query: as text, or on the keyboard."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from scoreseek.gui.labels import Caution
from scoreseek.gui.melodies.keyboard import NoteEntry
from scoreseek.gui.playback import Player
from scoreseek.gui.widgets import boxed, column
from scoreseek.melody.files import read_text
from scoreseek.melody.model import Key, Melody, Note
from scoreseek.notation.work import Work

_EXAMPLES = "ABC:  C2 C2 G2 G2 | A2 A2 G4\nPlaine & Easie:  @4/4 '4CCGG/AA2G"


class Composer(QTabWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.keyboard = NoteEntry()
        self.text = QPlainTextEdit(placeholderText=_EXAMPLES, tabChangesFocus=True)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setAccessibleName("ABC or Plaine & Easie")
        self.problem = Caution()
        keys = boxed(column(self.keyboard, margin=6))
        self.addTab(keys, "Keyboard")
        self.addTab(boxed(column(self.text, self.problem, margin=6)), "ABC or Plaine && Easie")
        self.setFixedHeight(keys.sizeHint().height() + self.tabBar().sizeHint().height() + 6)
        for signal in (self.keyboard.changed, self.text.textChanged, self.currentChanged):
            signal.connect(self._announce)
        # A missing sound output goes unreported here, or every key would raise the message.
        self._echo = Player(self)
        self.keyboard.struck.connect(self._sound)

    def reader(self) -> Callable[[], Work] | None:
        """How to read what stands here now, on any thread; None while nothing does."""
        if self.currentIndex() == 0:
            notes = self.keyboard.notes
            return partial(Work.of_notes, "Played melody", notes) if notes else None
        text = self.text.toPlainText()
        return partial(read_text, text) if text.strip() else None

    def take_focus(self) -> None:
        (self.keyboard, self.text)[self.currentIndex()].setFocus()

    def _announce(self) -> None:
        self.changed.emit()

    def _sound(self, pitch: int) -> None:
        self._echo.play(Melody("", (Note(Fraction(0), Fraction(1, 2), pitch),), (), Key(0)))
