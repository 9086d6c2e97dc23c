"""A grid of shapes to choose from, shown as glyphs."""

from collections.abc import Iterable
from html import escape

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from scoreseek.engine.queries import ANY, SymbolTerm
from scoreseek.gui.query.glyphs import paint_staff, paint_symbol
from scoreseek.gui.query.names import shape_name
from scoreseek.notation.tokens import DURATIONS, MIDDLE_LINE, Shape

_CELL = QSize(27, 32)
_SHAPE = Qt.ItemDataRole.UserRole
_FAMILIES = ("note", ANY, "dot", "accidental", "clef", "rest", "custos", "barline", "metersign", "ligature")


class ShapePalette(QListWidget):
    picked = Signal(str)

    def __init__(self, rows: int = 2) -> None:
        super().__init__()
        self.setAccessibleName("Shapes")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(rows * _CELL.height() + 2 * self.frameWidth())
        self.setItemDelegate(_GlyphDelegate(self))
        self.itemClicked.connect(lambda item: self.picked.emit(item.data(_SHAPE)))

    def set_shapes(self, shapes: Iterable[str]) -> None:
        self.clear()
        for shape in sorted(set(shapes), key=_order):
            item = QListWidgetItem(self)
            item.setData(_SHAPE, shape)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, shape_name(shape))
            item.setToolTip(f"<nobr>{escape(shape_name(shape))}</nobr><br><small>{escape(shape)}</small>")

    def item_of(self, shape: str) -> QListWidgetItem | None:
        return next(
            (item for item in map(self.item, range(self.count())) if item.data(_SHAPE) == shape), None
        )

    def show_shape(self, shape: str) -> None:
        """Highlight it, without `picked`."""
        item = self.item_of(shape)
        self.setCurrentRow(-1 if item is None else self.row(item))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self.picked.emit(self.currentItem().data(_SHAPE))
        else:
            super().keyPressEvent(event)


class _GlyphDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return _CELL

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        shape, cell = index.data(_SHAPE), option.rect
        selected = option.state & QStyle.StateFlag.State_Selected
        colour = (option.palette.highlightedText() if selected else option.palette.text()).color()
        family, name, *_ = Shape.of(shape)
        spacing = {"clef": 4.5, "barline": 6, "rest": 10, "dot": 12, "accidental": 8}.get(family, 7)
        # How far below the cell's middle, in spaces, the shape's own line lies when the shape is centred.
        drop = 1.1 if name in DURATIONS[4:] and family == "note" else 0
        drop = {"note.longa": -1, "note.maxima": -1, "barline": 2, "clef.G": 1}.get(shape.rstrip("~"), drop)
        x, y = cell.x() + cell.width() / 2, round(cell.y() + cell.height() / 2 + drop * spacing) + 0.5
        if family == "rest":  # only the lines tell rests apart
            paint_staff(painter, cell.left() + 4, cell.right() - 3, y + spacing, spacing, colour, lines=3)
        paint_symbol(
            painter, SymbolTerm(shape, MIDDLE_LINE), x, y + MIDDLE_LINE * spacing / 2, spacing, colour
        )


def _order(shape: str) -> tuple[int, bool, int, str]:
    """By family, the plain shapes first, from long to short."""
    family, name, traits, filled = Shape.of(shape)
    return (
        _FAMILIES.index(family) if family in _FAMILIES else len(_FAMILIES),
        filled or bool(traits) or name == ANY,
        DURATIONS.index(name) if name in DURATIONS else len(DURATIONS),
        shape,
    )
