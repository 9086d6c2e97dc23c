"""Small pieces that every view is built from."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QModelIndex, QPersistentModelIndex, QPoint, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QImage, QImageWriter, QKeySequence, QPainter, QPalette
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractScrollArea,
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QInputDialog,
    QLabel,
    QLayout,
    QMenu,
    QSplitter,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QWidget,
)

from scoreseek.gui import theme
from scoreseek.gui.panes import Panes
from scoreseek.writing import write_file

STRETCH = None
"""In a `row` or `column`, the space that takes up the slack."""

_COLUMN_GAP = 14
_TWIN_KEYS = {"Return": ["Enter"], "Del": ["Backspace"], "Ctrl++": ["Ctrl+="], "Ctrl+Shift+Z": ["Ctrl+Y"]}
_Item = QWidget | QLayout | tuple[QWidget, int] | None


def row(*items: _Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """A layout of widgets, layouts, (widget, stretch) pairs and STRETCH."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: _Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def _box(direction: QBoxLayout.Direction, items: Sequence[_Item], margin: int, spacing: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        elif isinstance(item, tuple):
            layout.addWidget(*item)
        else:
            layout.addWidget(item)
    return layout


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def keep_room(widget: QWidget) -> None:
    """Hiding it is to move nothing else."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def splitter(name: str, *panes: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Panes with their starting sizes. Each project remembers the user's sizes under this name."""
    return Panes(name, *panes, vertical=vertical)


def label(text: str = "", *, muted: bool = False, bold: bool = False, wrap: bool = False) -> QLabel:
    """Plain text, whatever it holds: Qt would take a title with angle brackets for HTML."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold:
        font = widget.font()
        font.setBold(True)
        widget.setFont(font)
    return widget


def hint(text: str) -> QLabel:
    """What an empty view shows: what to do next."""
    widget = label(text, muted=True, wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setMargin(16)
    return widget


def paint_hint(view: QAbstractScrollArea, text: str) -> None:
    """The same, painted on a view that is empty."""
    with QPainter(view.viewport()) as painter:
        painter.setPen(view.palette().placeholderText().color())
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(view.viewport().rect().adjusted(16, 0, -16, 0), flags, text)


def action(
    owner: QWidget,
    text: str,
    triggered: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey = "",
    tip: str = "",
) -> QAction:
    """The shortcut works while `owner` is visible."""
    made = QAction(text, owner)
    keys = [QKeySequence(shortcut)]
    made.setShortcuts(keys + [QKeySequence(twin) for twin in _TWIN_KEYS.get(keys[0].toString(), ())])
    name = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip((tip or made.iconText()) + (f" ({name})" if name else ""))
    made.triggered.connect(lambda: triggered())
    owner.addAction(made)
    return made


def button(default: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(default)
    if default.text().endswith("…"):  # a tool button would drop the dots
        default.setIconText(default.text().replace("&", ""))
    light_when_pressed(widget)
    return widget


def light_when_pressed(widget: QToolButton) -> None:
    """The style alone hardly sets a pressed button apart."""
    widget.toggled.connect(lambda pressed: widget.setPalette(lit() if pressed else QPalette()))


def lit() -> QPalette:
    """For a button that must stand out."""
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Button, theme.BLUE)
    palette.setColor(QPalette.ColorRole.ButtonText, Qt.GlobalColor.white)
    return palette


def toggle(owner: QWidget, text: str, toggled: Callable[[], object], tip: str, shortcut: str = "") -> QAction:
    made = action(owner, text, toggled, shortcut, tip)
    made.setCheckable(True)
    return made


def menu_button(text: str, actions: Sequence[QAction]) -> QToolButton:
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(f"{text}  ")
    widget.setMenu(QMenu(text, widget))
    widget.menu().addActions(actions)
    return widget


def choice(name: str, options: Sequence[str] = (), tip: str = "") -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setToolTip(tip)
    box.addItems(options)
    return box


def offer(box: QComboBox, options: Sequence[str]) -> None:
    """Other options. The chosen one stays so if it is among them."""
    chosen = box.currentText()
    if [*map(box.itemText, range(box.count()))] != [*options]:
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setMaximumWidth(260)
        box.clear()
        box.addItems(options)
        box.setCurrentIndex(max(box.findText(chosen), 0))


def pop_up(widget: QWidget, position: QPoint, actions: Sequence[QAction]) -> None:
    menu = QMenu(widget)
    menu.addActions(actions)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(widget.mapToGlobal(position))


def literal(text: str) -> str:
    """The user's text for a menu or a button, where a lone ampersand would mark a key."""
    return text.replace("&", "&&")


def sentence(text: object) -> str:
    """An error's message, to stand alone."""
    words = str(text).rstrip(".")
    return f"{words[:1].upper()}{words[1:]}." if words else ""


class _Roomy(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(_COLUMN_GAP, 0)


class Table(QTableWidget):
    """A small read-only table whose rows are selected whole."""

    def __init__(self, header: Sequence[str]) -> None:
        super().__init__(0, len(header))
        self.setHorizontalHeaderLabels(list(header))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setItemDelegate(_Roomy(self))
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def stretch(self, *columns: int) -> None:
        """These columns share the room that the others leave, and cut their text short in its middle."""
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setStretchLastSection(False)
        for number in columns:
            self.horizontalHeader().setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)

    def show_rows(self, rows: Sequence[Sequence[str]], disabled: int = 0) -> None:
        """The last `disabled` rows are greyed, and cannot be selected."""
        self.setRowCount(len(rows))
        for row_index, cells in enumerate(rows):
            for column_index, text in enumerate(cells):
                item = QTableWidgetItem(text)
                if row_index >= len(rows) - disabled:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                self.setItem(row_index, column_index, item)


def ask_choice(
    parent: QWidget, title: str, prompt: str, items: Sequence[str], first: str = "", *, editable: bool = True
) -> str | None:
    """Unlike `QInputDialog.getItem`, it does not measure every one of thousands of items."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(prompt)
    dialog.setComboBoxEditable(editable)
    dialog.setComboBoxItems(items)
    dialog.setTextValue(first if first in items else items[0])
    for box in dialog.findChildren(QComboBox):
        box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(40)
    answer = dialog.textValue() if dialog.exec() else None
    dialog.deleteLater()
    return answer


def ask_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _last_folder(), kinds)
    return [_remembered(name) for name in names]


def ask_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _last_folder(), kinds)
    return _remembered(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _last_folder())
    return _remembered(name) if name else None


def ask_save_path(parent: QWidget, title: str, suggestion: str, kinds: str) -> Path | None:
    """`kinds` is a Qt filter, such as "PNG (*.png);;SVG (*.svg)". A missing suffix is added."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(Path(_last_folder(), suggestion)), kinds)
    if not name:
        return None
    path = _remembered(name)
    if path.suffix and f"*{path.suffix.lower()})" in kinds:
        return path
    completed = path.with_name(path.name + kind.rpartition("*")[2].rstrip(")"))
    # The dialog asked about replacing only the name as typed.
    return ask_save_path(parent, title, completed.name, kinds) if completed.exists() else completed


def write_png(path: Path, image: QImage) -> None:
    file = QBuffer()
    QImageWriter(file, b"png").write(image)
    write_file(path, bytes(file.data().data()))


def _last_folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remembered(name: str) -> Path:
    if (folder := str(Path(name).parent)) != _last_folder():  # writing it waits for the disk
        QSettings().setValue("folder", folder)
    return Path(name)
