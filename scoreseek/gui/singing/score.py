"""A score that can show, over its notes, the pitch from which they were read."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPen

from scoreseek.engine.singing import Transcript
from scoreseek.gui import theme
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.engraving.system import SPACE, PlacedSystem
from scoreseek.gui.singing.curve_view import path_through

_SEMITONE = SPACE / 2 * 7 / 12  # on average, on a staff
_FURTHEST = 7  # semitones from its note that the curve is drawn


class SungScoreView(ScoreView):
    def __init__(self) -> None:
        super().__init__()
        self.transcript: Transcript | None = None  # of the sheet on show, if that is a recording's

    def light_note(self, note: int | None) -> None:
        if self.sheet and self.transcript and (note or 0) < len(self.sheet.melody.notes):
            self.show_cursor(None if note is None else float(self.sheet.melody.notes[note].onset))
            self._mark(cursor=None)

    def paint_page(self, painter: QPainter, area: QRectF) -> None:
        super().paint_page(painter, area)
        if self.transcript:
            for line in self._lines_in(area):
                if line.is_engraved:
                    _paint_curve(painter, line, self.transcript)


def _paint_curve(painter: QPainter, line: PlacedSystem, transcript: Transcript) -> None:
    """Each note's stretch of the curve runs from its head to the next head that is not tied to it."""
    heads = [head for bar in line.system.bars for head in bar.heads]
    heads = [
        head for head, last in zip(heads, [None, *heads], strict=False) if not last or last.note != head.note
    ]
    rights = [*(line.centre(head).x() - SPACE for head in heads[1:]), line.staff.right()]
    for head, right in zip(heads, rights, strict=True):
        if head.note is not None:
            tone, centre = transcript.tones[head.note], line.centre(head)
            sharp = transcript.recording.curve[tone.start : tone.stop].heard - tone.pitch - tone.tuning
            ys = np.where(abs(sharp) <= _FURTHEST, centre.y() - sharp * _SEMITONE, np.nan)
            path = path_through(np.linspace(centre.x() - SPACE / 2, right, len(ys)), ys)
            painter.strokePath(path, QPen(theme.translucent(theme.VERMILION, 0.85), 1.6))
