"""A small staff on which symbols are placed by mouse or keyboard."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame

from scoreseek.engine.queries import SymbolTerm
from scoreseek.gui.query.glyphs import paint_staff, paint_symbol, paint_token, usual_step
from scoreseek.gui.theme import translucent
from scoreseek.notation.tokens import MIDDLE_LINE

SPACING = 10
_BOTTOM = 62.5
_LOWEST, _HIGHEST = -3, 11
_MARGIN, _CLEF_WIDTH = 6, 34
_NARROWEST, _WIDEST = 22, 34  # columns


class StaffInput(QFrame):
    """Shows `symbols`, and lets the user add, move and remove them. Its owner sets the public attributes."""

    edited = Signal()
    selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.symbols: list[SymbolTerm] = []
        self.captions: Sequence[str] = ()  # under the last symbols
        self.current = -1
        self.capacity = 1
        self.clef: str | None = None
        self.pen = ""  # the shape of a new symbol
        # Puts a shape at a step, or as near as it may be.
        self.place: Callable[[str, int], SymbolTerm] = SymbolTerm
        self._pointer: QPointF | None = None
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setFixedHeight(96)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Staff")
        self.setToolTip(
            "Click to add, drag to move, right-click to remove.\n"
            "Keys: Space adds, ↑ ↓ move, ← → choose, Delete removes."
        )

    def point_of(self, index: int, step: int) -> QPointF:
        left, width, first = self._columns()
        return QPointF(left + (index - first + 0.5) * width, _BOTTOM - step * SPACING / 2)

    def put(self, index: int, symbol: SymbolTerm) -> None:
        """Replace a symbol or, past the last, add one."""
        self.current = min(index, len(self.symbols), self.capacity - 1)
        self.symbols[self.current : self.current + 1] = [symbol]
        self.edited.emit()

    def remove(self, index: int) -> None:
        if 0 <= index < len(self.symbols):
            del self.symbols[index]
            self.current = min(index, len(self.symbols) - 1)
            self.edited.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index, step = self._at(event.position())
        if event.button() == Qt.MouseButton.RightButton:
            self.remove(index)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.put(index, self._placed(index, step))
            self.selected.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if event.buttons() & Qt.MouseButton.LeftButton and self.symbols:
            moved = self._placed(self.current, self._at(self._pointer)[1])
            if moved != self.symbols[self.current]:
                self.put(self.current, moved)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, keys = event.key(), Qt.Key
        shown = self.symbols[self.current] if self.symbols else SymbolTerm(self.pen)
        step = usual_step(shown.shape) if shown.step is None else shown.step
        if key in (keys.Key_Space, keys.Key_Return, keys.Key_Enter):
            self.put(len(self.symbols), self.place(self.pen, step))
        elif key in (keys.Key_Up, keys.Key_Down) and self.symbols:
            onward = range(step + 1, _HIGHEST + 1) if key == keys.Key_Up else range(step - 1, _LOWEST - 1, -1)
            places = (self.place(shown.shape, further) for further in onward)
            self.put(self.current, next((place for place in places if place != shown), shown))
        elif key in (keys.Key_Left, keys.Key_Right) and self.symbols:
            self.current = (self.current + (1 if key == keys.Key_Right else -1)) % len(self.symbols)
            self.selected.emit()
            self.update()
        elif key in (keys.Key_Delete, keys.Key_Backspace):
            self.remove(self.current)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        ink, accent = palette.text().color(), palette.link().color()
        _, width, first = self._columns()
        captions = [""] * (len(self.symbols) - len(self.captions)) + list(self.captions)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette.base())
            painter.setPen(palette.highlight().color() if self.hasFocus() else palette.mid().color())
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_staff(painter, _MARGIN, self.width() - _MARGIN, _BOTTOM, SPACING, ink)
            if self.clef:
                paint_token(painter, self.clef, _MARGIN + _CLEF_WIDTH / 2, _BOTTOM, SPACING, ink)
            painter.setPen(palette.placeholderText().color())
            for index, symbol in list(enumerate(self.symbols))[first:]:
                x = self.point_of(index, MIDDLE_LINE).x()
                column = QRectF(x - width / 2, 2, width, self.height() - 4)
                if index == self.current and self.capacity > 1:
                    painter.fillRect(column, translucent(accent, 0.13))
                paint_symbol(painter, symbol, x, _BOTTOM, SPACING, ink)
                under = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                painter.drawText(column, under | Qt.TextFlag.TextDontClip, captions[index])
            if self._pointer is not None:
                index, step = self._at(self._pointer)
                x = self.point_of(index, step).x()
                paint_symbol(
                    painter, self._placed(index, step), x, _BOTTOM, SPACING, translucent(accent, 0.6)
                )

    def _columns(self) -> tuple[float, float, int]:
        """Where the columns begin, their width, and the first in view: one is kept free for adding."""
        left = _MARGIN + (_CLEF_WIDTH if self.clef else 0)
        room, count = self.width() - _MARGIN - left, min(len(self.symbols) + 1, self.capacity)
        if self.capacity == 1:
            return left, room, 0
        width = min(max(room / count, _NARROWEST), _WIDEST)
        hidden = count - int(room / width + 0.01)
        return left, width, max(min(hidden, self.current - 1), 0)

    def _at(self, point: QPointF) -> tuple[int, int]:
        """The column and the step."""
        left, width, first = self._columns()
        index = first + max(int((point.x() - left) / width), 0)
        step = round((_BOTTOM - point.y()) * 2 / SPACING)
        return min(index, len(self.symbols), self.capacity - 1), min(max(step, _LOWEST), _HIGHEST)

    def _placed(self, index: int, step: int) -> SymbolTerm:
        return self.place(self.symbols[index].shape if index < len(self.symbols) else self.pen, step)
