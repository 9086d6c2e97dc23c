"""The Play button of a score."""

from PySide6.QtCore import QEvent, QObject

from scoreseek.engine.melodies.scores import bars_name
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.playback import Player
from scoreseek.gui.widgets import action


class Transport(Player):
    """Plays the view's selected bars, or else all, and stops when they change or go out of sight."""

    def __init__(self, view: ScoreView) -> None:
        super().__init__(view)
        self._view = view
        self.action = action(view, "Play", self.toggle, tip="Play or stop (Space, in the score)")
        self.moved.connect(view.show_cursor)
        self.moved.connect(self._name_action)
        view.selection_changed.connect(self._start_over)
        view.bars_activated.connect(self.toggle)
        view.installEventFilter(self)
        self._name_action()

    def toggle(self) -> None:
        if self.playing or not self._view.sheet:
            self.stop()
        else:
            self.play(self._view.sheet.melody, self._view.marks.selected)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self.stop()
        return False

    def _start_over(self) -> None:
        self.stop()
        self._name_action()

    def _name_action(self) -> None:
        bars = self._view.marks.selected
        self.action.setText("■ Stop" if self.playing else f"▶ Play {bars_name(bars)}" if bars else "▶ Play")
        self.action.setEnabled(self._view.sheet is not None)
