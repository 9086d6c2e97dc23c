"""A recording's pitch against time, with a bar for each note that was read."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from scoreseek.engine.singing import FRAME, Recording, Transcript
from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink

_LEFT, _BOTTOM, _DRAG = 30, 16, 6  # pixels
_LIVE_FRAMES = round(10 / FRAME)
_NAMED = {0: "C", 4: "E", 7: "G"}


def path_through(xs: np.ndarray, ys: np.ndarray) -> QPainterPath:
    """It breaks wherever y is NaN."""
    path, drawing = QPainterPath(), False
    for x, y, known in zip(xs.tolist(), ys.tolist(), (~np.isnan(ys)).tolist(), strict=True):
        if known:
            (path.lineTo if drawing else path.moveTo)(x, y)
        drawing = known
    return path


class CurveView(QWidget):
    note_chosen = Signal()
    stretch_chosen = Signal(float, float)  # seconds

    def __init__(self) -> None:
        super().__init__()
        self.transcript: Transcript | None = None
        self.note: int | None = None
        self._pitch, self._frames, self._span = np.zeros(0), range(_LIVE_FRAMES), (54.0, 70.0)
        self._drag: tuple[float, float] | None = None
        self._cursor: float | None = None
        self.setAccessibleName("Pitch of the recording")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(150)

    def show_live(self, recording: Recording | None) -> None:
        """The last ten seconds."""
        pitch = recording.curve.heard if recording else np.zeros(0)
        stop = max(len(pitch), _LIVE_FRAMES)
        self.transcript = self.note = None
        self._show(pitch, range(stop - _LIVE_FRAMES, stop))

    def show_transcript(self, transcript: Transcript) -> None:
        old, self.transcript = self.transcript, transcript
        if not (old and old.recording is transcript.recording and old.stretch == transcript.stretch):
            self.note = None
        self._show(transcript.recording.curve.heard, transcript.stretch)
        self.choose(self.note)

    def show_cursor(self, seconds: float | None) -> None:
        self._cursor = seconds
        self.update()

    def choose(self, note: int | None) -> None:
        last = len(self.transcript.tones) - 1 if self.transcript else -1
        self.note = None if note is None or last < 0 else min(max(note, 0), last)
        self.update()
        self.note_chosen.emit()

    def x_of(self, frame: float | np.ndarray) -> np.ndarray:
        return np.asarray(_LEFT + (frame - self._frames.start) * (self.width() - _LEFT) / len(self._frames))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.transcript and event.button() == Qt.MouseButton.LeftButton:
            self._drag = event.position().x(), event.position().x()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position().x()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not (self._drag and self.transcript):
            return
        xs, self._drag = sorted((self._drag[0], event.position().x())), None
        first, last = np.interp(xs, (_LEFT, self.width()), (self._frames.start, self._frames.stop))
        if xs[1] - xs[0] > _DRAG:
            self.stretch_chosen.emit(first * FRAME, last * FRAME)
        else:
            self.choose(int(np.argmin([max(t.start - first, first - t.stop) for t in self.transcript.tones])))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, bottom = Ink.of(self.palette()), self.height() - _BOTTOM
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink.paper)
            self._paint_axes(painter, ink)
            painter.setClipRect(_LEFT, 0, self.width(), bottom)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, tone in enumerate(self.transcript.tones if self.transcript else ()):
                y = float(self._y_of(tone.pitch + tone.tuning))
                left, right = float(self.x_of(tone.start)), float(self.x_of(tone.stop))
                painter.setPen(QPen(ink.accent, 2) if index == self.note else Qt.PenStyle.NoPen)
                painter.setBrush(ink.wash(0.6, theme.GREEN) if tone.mended else ink.wash(0.42))
                painter.drawRoundedRect(QRectF(left, y - 4, max(right - left - 1, 1), 8), 2, 2)
            frames = np.arange(self._frames.start, min(self._frames.stop, len(self._pitch)))
            frames = frames[:: 1 + len(frames) // (2 * self.width())]
            # A pen wider than a pixel is many times slower.
            pen = QPen(theme.VERMILION, 1.6 if len(self._frames) <= 3 * _LIVE_FRAMES else 0)
            painter.strokePath(path_through(self.x_of(frames), self._y_of(self._pitch[frames])), pen)
            if self._drag:
                painter.fillRect(
                    QRectF(QPointF(self._drag[0], 0), QPointF(self._drag[1], bottom)), ink.wash(0.15)
                )
            if self._cursor is not None:
                x = float(self.x_of(self._cursor / FRAME))
                painter.setPen(QPen(ink.accent, 2))
                painter.drawLine(QLineF(x, 0, x, bottom))

    def _show(self, pitch: np.ndarray, frames: range) -> None:
        self._pitch, self._frames = pitch, frames
        shown = pitch[frames.start : frames.stop]
        if len(shown := shown[~np.isnan(shown)]):
            notes = [tone.pitch for tone in self.transcript.tones] if self.transcript else []
            ends = np.round([*np.percentile(shown, (2, 98)), *notes])
            room = max(2, (14 - np.ptp(ends)) / 2)
            self._span = ends.min() - room, ends.max() + room
        self.update()

    def _y_of(self, pitch: float | np.ndarray) -> np.ndarray:
        low, high = self._span
        return np.asarray((high - pitch) / (high - low) * (self.height() - _BOTTOM))

    def _paint_axes(self, painter: QPainter, ink: Ink) -> None:
        painter.setFont(ink.font(10))
        low, high = self._span
        for pitch in range(int(low) + 1, int(high)):
            if pitch % 12 in (_NAMED if high - low < 30 else (0,)):
                y = round(float(self._y_of(pitch)))
                painter.fillRect(_LEFT, y, self.width(), 1, theme.translucent(ink.quiet, 0.2))
                painter.setPen(ink.quiet)
                painter.drawText(5, y + 4, f"{_NAMED[pitch % 12]}{pitch // 12 - 1}")
        start, stop = self._frames.start * FRAME, self._frames.stop * FRAME
        step = next((step for step in (1, 2, 5, 15, 30) if (stop - start) / step < 13), 60)
        painter.setPen(ink.quiet)
        for second in range(int(np.ceil(start / step)) * step, int(stop - step / 3) + 1, step):
            x = round(float(self.x_of(second / FRAME)))
            painter.fillRect(x, 0, 1, self.height(), theme.translucent(ink.quiet, 0.2))
            painter.drawText(x + 3, self.height() - 4, f"{second // 60}:{second % 60:02}")
