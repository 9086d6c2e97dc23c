"""Entering a melody note by note on an on-screen keyboard."""

from dataclasses import replace
from fractions import Fraction

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.labels import Elided
from scoreseek.gui.widgets import action, button, column, light_when_pressed, row, toggle
from scoreseek.notation.work import Note

LOWEST, HIGHEST = 48, 84  # C3 to C6
_WHITE = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_FIRST, _TREBLE = 66, 59  # the pitch that the first letter lies nearest to, and the lowest of a treble staff
_OCTAVE_KEYS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_LENGTHS = {"Sixteenth": 0.25, "Eighth": 0.5, "Quarter": 1, "Half": 2, "Whole": 4}


class Piano(QWidget):
    pressed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.last: int | None = None
        self.setFixedHeight(76)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Piano keyboard")

    def keys(self) -> dict[int, QRectF]:
        """By MIDI pitch, with the black keys last."""
        whites = [pitch for pitch in range(LOWEST, HIGHEST + 1) if pitch % 12 in _WHITE.values()]
        width, height = (self.width() - 1) / len(whites), self.height() - 1
        keys = {pitch: QRectF(0.5 + index * width, 0.5, width, height) for index, pitch in enumerate(whites)}
        for pitch in sorted(set(range(LOWEST, HIGHEST)) - set(whites)):
            keys[pitch] = QRectF(keys[pitch - 1].right() - 0.3 * width, 0.5, 0.6 * width, 0.6 * height)
        return keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if under := [pitch for pitch, key in self.keys().items() if key.contains(event.position())]:
            self.pressed.emit(under[-1])

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = Ink.of(self.palette())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(ink.font(10))
            painter.setPen(QColor("#62656a"))
            for pitch, key in self.keys().items():
                colour = QColor("#fbfbf9" if pitch % 12 in _WHITE.values() else "#232529")
                painter.setBrush(ink.wash(0.6) if pitch == self.last else colour)
                painter.drawRoundedRect(key, 2, 2)
                if pitch % 12 == 0:
                    place = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                    painter.drawText(key.adjusted(0, 0, 0, -3), place, f"C{pitch // 12 - 1}")


class _LengthButton(QToolButton):
    """Draws its own note, since few text fonts have them all."""

    def __init__(self, name: str, length: Fraction) -> None:
        super().__init__()
        self.length = length
        self.setCheckable(True)
        light_when_pressed(self)
        self.setAccessibleName(f"{name} note")

    def sizeHint(self) -> QSize:
        return QSize(30, 28)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colour = self.palette().buttonText().color()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 1.2))
            painter.translate(self.width() / 2 - 1, self.height() / 2 + 6)
            if self.length < 4:
                painter.drawLine(QLineF(3.5, -1, 3.5, -15))
            for flag in range(self.length.denominator // 2):
                curve = QPainterPath(QPointF(3.5, -15 + 4 * flag))
                curve.quadTo(10, -10 + 4 * flag, 8, -6 + 3 * flag)
                painter.drawPath(curve)
            painter.rotate(-20)
            painter.setBrush(colour if self.length < 2 else Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(), 3.8, 2.7)


class NoteEntry(QWidget):
    """Letters enter the nearest note of that name. Arrows move it by a semitone, with Shift an octave."""

    changed = Signal()
    struck = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._entered: list[Note | Fraction] = []  # a note, or the time at which a rest ends
        self.piano = Piano()
        self.piano.pressed.connect(self._add_note)
        self.lengths = [_LengthButton(name, Fraction(length)) for name, length in _LENGTHS.items()]
        group = QButtonGroup(self)
        for number, choice in enumerate(self.lengths, 1):
            choice.setToolTip(f"{choice.accessibleName()} ({number})")
            group.addButton(choice)
        self.lengths[2].setChecked(True)
        self.dotted = button(toggle(self, "Dot", lambda: None, "Make the notes half as long again (.)"))
        self.rest = button(action(self, "Rest", self._add_rest, tip="Enter a rest (0)"))
        self.erase = button(action(self, "Erase", self._erase, tip="Take back the last note (Backspace)"))
        clear = button(action(self, "Clear", self._clear))
        keys = Elided(muted=True)
        keys.setText("  Or type A–G. ↑ ↓ semitone, Shift+↑ ↓ octave")
        controls = row(*self.lengths, self.dotted, self.rest, (keys, 1), self.erase, clear, spacing=4)
        self.setLayout(column(controls, self.piano))
        self.setFocusProxy(self.piano)

    @property
    def notes(self) -> list[Note]:
        return [entry for entry in self._entered if isinstance(entry, Note)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text, last = event.text().upper(), self._entered[-1] if self._entered else None
        step = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        buttons: dict[str, QToolButton] = {
            str(number): choice for number, choice in enumerate(self.lengths, 1)
        }
        buttons |= {".": self.dotted, "0": self.rest, "\b": self.erase}
        if text in _WHITE:
            self._add_note(_nearest(_WHITE[text], self.piano.last or _FIRST))
        elif step and isinstance(last, Note):
            step *= 12 if event.modifiers() & _OCTAVE_KEYS else 1
            self._enter(replace(last, pitch=last.pitch + step), replacing=True)
        elif text in buttons:
            buttons[text].click()
        else:
            super().keyPressEvent(event)

    @property
    def _length(self) -> Fraction:
        plain = next(choice.length for choice in self.lengths if choice.isChecked())
        return plain * Fraction(3, 2) if self.dotted.isChecked() else plain

    @property
    def _end(self) -> Fraction:
        last = self._entered[-1] if self._entered else Fraction(0)
        return last.end if isinstance(last, Note) else last

    def _add_note(self, pitch: int) -> None:
        self._enter(Note(self._end, self._length, pitch))

    def _enter(self, note: Note, replacing: bool = False) -> None:
        if LOWEST - 12 <= note.pitch <= HIGHEST + 12:
            self._set([*(self._entered[:-1] if replacing else self._entered), note])
            self.struck.emit(note.pitch)

    def _add_rest(self) -> None:
        self._set([*self._entered, self._end + self._length])

    def _erase(self) -> None:
        self._set(self._entered[:-1])

    def _clear(self) -> None:
        self._set([])

    def _set(self, entered: list[Note | Fraction]) -> None:
        self._entered = entered
        self.piano.last = self.notes[-1].pitch if self.notes else None
        self.piano.update()
        self.changed.emit()


def _nearest(pitch_class: int, last: int) -> int:
    """A step or a third may lead down from the treble staff, but a leap goes up instead: C C G G rises."""
    pitch = last + (pitch_class - last + 6) % 12 - 6
    return pitch + 12 if pitch < _TREBLE <= last and last - pitch > 4 else pitch
