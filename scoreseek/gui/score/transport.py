"""The Play button of a work's score."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QSpinBox

from scoreseek.engine.playback import Performance
from scoreseek.gui.playback import RATE, Player
from scoreseek.gui.score.score_view import WorkScoreView
from scoreseek.gui.score.workspace import ScoreWorkspace
from scoreseek.gui.widgets import action


class ScoreTransport(Player):
    """Plays from the bar of the chosen note, and follows corrections and muting as it goes."""

    def __init__(
        self, workspace: ScoreWorkspace, view: WorkScoreView, muted: Callable[[], Collection[int]]
    ) -> None:
        super().__init__(view)
        self._workspace, self._view, self._muted = workspace, view, muted
        self._time = 0.0  # quarter notes, with a minim as a half note
        self.action = action(view, "▶ Play", self.toggle, "P", "Play from the chosen note's bar, or stop")
        self.action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.tempo = QSpinBox(minimum=30, maximum=600, value=80, singleStep=10, suffix="/min")
        self.tempo.setAccessibleName("Tempo")
        self.tempo.setToolTip("Minims a minute")
        self.tempo.setKeyboardTracking(False)
        self.moved.connect(self._show)
        self.tempo.valueChanged.connect(self.carry_on)
        workspace.score_changed.connect(self.carry_on)
        view.installEventFilter(self)

    def toggle(self) -> None:
        engraving, symbol = self._workspace.engraving, self._workspace.symbol
        if self.playing or not engraving:
            self.stop()
        else:
            self._play_from(engraving.bar_start(engraving.bar_of(*symbol)) if symbol else 0)

    def carry_on(self) -> None:
        self.action.setEnabled(self._workspace.score is not None)
        if self.playing:
            self._play_from(self._time)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self.stop()
        return False

    def _play_from(self, time: float) -> None:
        self.stop()
        if score := self._workspace.score:
            self.perform(Performance.of_score(score, self._muted(), time, 2 * self.tempo.value(), RATE))

    def _show(self, time: float | None) -> None:
        score, self._time = self._workspace.score, self._time if time is None else time
        self.action.setText("▶ Play" if time is None else "■ Stop")
        self._view.show_sounding(score.sounding_at(time, self._muted()) if score and time is not None else ())
