"""Where the user writes a query: as text, or on the keyboard."""

from fractions import Fraction

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from scoreseek.engine.melodies import Melody, Typed
from scoreseek.gui.labels import Caution
from scoreseek.gui.melodies.keyboard import NoteEntry
from scoreseek.gui.playback import Player
from scoreseek.gui.widgets import boxed, column
from scoreseek.notation.work import Key, Note, Work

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

    def written(self) -> Work | Typed | None:
        """What stands here now, or None while nothing does."""
        if self.currentIndex() == 0:
            return Work.of_notes("Played melody", self.keyboard.notes) if self.keyboard.notes else None
        text = self.text.toPlainText()
        return Typed(text) if text.strip() else None

    def take_focus(self) -> None:
        (self.keyboard, self.text)[self.currentIndex()].setFocus()

    def _announce(self) -> None:
        self.changed.emit()

    def _sound(self, pitch: int) -> None:
        self._echo.play(Melody("", (Note(Fraction(0), Fraction(1, 2), pitch),), (), Key(0)))
