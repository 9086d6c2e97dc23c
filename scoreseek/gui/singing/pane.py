"""Beneath the score of a recording: its curve, and the buttons that play it, cut it and mend its notes."""

from functools import partial
from math import log10

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QWidget

from scoreseek.engine.singing import FRAME, MAX_LIVE_SECONDS, Replay, Transcript
from scoreseek.gui.labels import Elided
from scoreseek.gui.playback import RATE, Player
from scoreseek.gui.singing.curve_view import CurveView
from scoreseek.gui.widgets import action, boxed, button, column, label, row

_METER_DECIBELS, _METER_FALL = 60, 2  # its range, and how far it falls at a time


class RecordingPane(QWidget):
    mended = Signal(Transcript)
    stretch_wanted = Signal(Transcript, float, float)

    def __init__(self) -> None:
        super().__init__()
        self.curve = CurveView()
        self.player = Player(self)
        self.meter = QProgressBar(maximum=_METER_DECIBELS, textVisible=False)
        self.meter.setAccessibleName("Microphone level")
        self.play = action(self, "▶ Play recording", self._toggle, tip="From the chosen note, if any")
        self.reset = action(
            self, "Reset", lambda: self._cut(0, float("inf")), tip="The whole recording, with no note mended"
        )
        self.up = self._key("Higher", "Up", partial(self._mend, 1), "Raise the note by a semitone")
        self.down = self._key("Lower", "Down", partial(self._mend, -1), "Lower the note by a semitone")
        self.remove = self._key("Remove", "Del", partial(self._mend, None), "It is no note of the tune")
        self._key("Previous note", "Left", partial(self._step, -1))
        self._key("Next note", "Right", partial(self._step, 1))
        self._key("Begin at this note", "[", partial(self._trim, before=True))
        self._key("End at this note", "]", partial(self._trim, before=False))
        advice = Elided(muted=True)
        advice.setText("Click a note to mend it. Drag to pick a stretch.")
        self._mending = self.up, self.down, self.remove
        self._tools = boxed(
            row(button(self.play), (advice, 1), *map(button, self._mending), button(self.reset))
        )
        limit = label(f"It stops when you do, or after {MAX_LIVE_SECONDS} seconds.", muted=True)
        self._live = boxed(row(label("Level"), (self.meter, 1), limit))
        self._rows = QStackedWidget()  # so that nothing moves when the singing ends
        self._rows.addWidget(self._tools)
        self._rows.addWidget(self._live)
        self.setLayout(column(self.curve, self._rows))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

        self.curve.note_chosen.connect(self._offer)
        self.curve.stretch_chosen.connect(self._cut)
        self.player.moved.connect(self._follow_player)
        self.hide()

    def show_listening(self) -> None:
        self.player.stop()
        self.meter.setValue(0)
        self.curve.show_live(None)
        self._arrange(live=True)

    def show_level(self, peak: float) -> None:
        level = round(_METER_DECIBELS + 20 * log10(max(peak, 1e-6)))
        self.meter.setValue(max(level, self.meter.value() - _METER_FALL, 0))

    def show_transcript(self, transcript: Transcript | None) -> None:
        self.player.stop()
        if transcript:
            self.curve.show_transcript(transcript)
            self._arrange(live=False)
        else:
            self.curve.show_live(None)
            self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.stop()

    def _arrange(self, live: bool) -> None:
        self._rows.setCurrentWidget(self._live if live else self._tools)
        self.show()

    def _key(self, text: str, key: str, do: partial[None], tip: str = "") -> QAction:
        made = action(self.curve, text, do, key, tip)
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return made

    def _offer(self) -> None:
        for mending in self._mending:
            mending.setEnabled(self.curve.note is not None)

    def _step(self, step: int) -> None:
        self.curve.choose(0 if self.curve.note is None else self.curve.note + step)

    def _mend(self, semitones: int | None) -> None:
        if self.curve.transcript and self.curve.note is not None:
            transcript = self.curve.transcript.mended(self.curve.note, semitones)
            self.mended.emit(transcript)
            self.curve.show_transcript(transcript)  # at once, so that the next key builds on it

    def _trim(self, before: bool) -> None:
        if (transcript := self.curve.transcript) and self.curve.note is not None:
            tone, stretch = transcript.tones[self.curve.note], transcript.stretch
            start, stop = (tone.start, stretch.stop) if before else (stretch.start, tone.stop)
            self._cut(start * FRAME, stop * FRAME)

    def _cut(self, start: float, end: float) -> None:
        if self.curve.transcript:
            self.stretch_wanted.emit(self.curve.transcript, start, end)

    def _toggle(self) -> None:
        if self.player.playing:
            self.player.stop()
        elif self.curve.transcript:
            self.player.perform(Replay(self.curve.transcript, RATE, self.curve.note))

    def _follow_player(self, seconds: float | None) -> None:
        self.curve.show_cursor(seconds)
        self.play.setText("▶ Play recording" if seconds is None else "■ Stop")
