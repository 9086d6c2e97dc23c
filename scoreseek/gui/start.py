"""The first screen: the tasks, each on the demo or on the user's files, and the recent projects."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from scoreseek.engine.starting import demo_path
from scoreseek.gui.labels import tooltip
from scoreseek.gui.own_files import Source
from scoreseek.gui.tasks import TASKS, Task
from scoreseek.gui.widgets import (
    STRETCH,
    action,
    boxed,
    button,
    column,
    label,
    lit,
    literal,
    menu_button,
    row,
)
from scoreseek.shipped import RESOURCES

_COLUMNS, _WIDEST, _PICTURE = 3, 1240, 56
_RECENT, _NAME_WIDTH = 5, 150


class Card(QWidget):
    def __init__(self, task: Task, screen: "StartScreen") -> None:
        super().__init__()
        self.task = task
        self.carry_on = action(self, "Continue", partial(screen.continued.emit, task))
        self.demo = action(self, "Try the demo", partial(screen.demo_wanted.emit, task))
        self.sources = [
            action(self, source.title, partial(screen.files_wanted.emit, task, source))
            for source in task.sources
        ]
        self._carry_on, self._demo = button(self.carry_on), button(self.demo)
        self._carry_on.setPalette(lit())
        own = menu_button("My own files", self.sources)
        for choice in self._carry_on, self._demo, own:
            choice.setAccessibleDescription(task.title)
            choice.setMinimumHeight(28)
        picture = QLabel()
        picture.setPixmap(QIcon(str(RESOURCES / "tasks" / f"{task.key}.svg")).pixmap(_PICTURE))
        words = column(
            _heading(task.title, 1.3), label(task.promise, muted=True, wrap=True), STRETCH, spacing=3
        )
        top = row(column(picture, STRETCH), (boxed(words), 1), spacing=14)
        choices = row(self._carry_on, self._demo, own, STRETCH)
        self.setLayout(column((boxed(top), 1), choices, margin=16, spacing=12))

    def show_project(self, name: str | None) -> None:
        """None is the demo."""
        self._carry_on.setVisible(name is not None)
        self.carry_on.setToolTip(tooltip(f"In “{name}”"))
        self.demo.setText("Try the demo" if name is None else "Demo")
        self._demo.setPalette(lit() if name is None else QPalette())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().mid().color())
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


class StartScreen(QScrollArea):
    continued = Signal(Task)
    demo_wanted = Signal(Task)
    files_wanted = Signal(Task, Source)
    project_wanted = Signal(Path)

    def __init__(self, open_other: QAction, help: QAction) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.cards = {task.key: Card(task, self) for task in TASKS}
        self.recent: list[QAction] = []
        self._advice = label(muted=True, wrap=True)
        self._recent = row()
        grid = QGridLayout()
        grid.setSpacing(16)
        for index, card in enumerate(self.cards.values()):
            grid.addWidget(card, *divmod(index, _COLUMNS))
            grid.setColumnStretch(index % _COLUMNS, 1)
        heading = column(_heading("What would you like to do?", 2), self._advice, spacing=4)
        footer = row(self._recent, STRETCH, button(open_other), button(help))
        content = boxed(column(STRETCH, heading, grid, footer, STRETCH, STRETCH, margin=20, spacing=20))
        content.setMaximumWidth(_WIDEST)
        self.setWidget(boxed(row(STRETCH, (content, 100), STRETCH)))

    def show_projects(self, current: Path, recent: Sequence[Path]) -> None:
        name = None if current == demo_path() else current.stem
        for card in self.cards.values():
            card.show_project(name)
        self._advice.setText(
            ("Try a job on the demo," if name is None else f"Continue in “{name}”,")
            + " or start a project from your own files. They are never changed, and there is nothing to save."
        )
        while item := self._recent.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        self.recent = []
        if own := [path for path in recent if path != demo_path()][:_RECENT]:
            self._recent.addWidget(label("Recent projects", bold=True))
        for path in own:
            holder = QWidget()
            name = self.fontMetrics().elidedText(path.stem, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
            opening = partial(self.project_wanted.emit, path)
            self.recent.append(action(holder, literal(name), opening, tip=tooltip(str(path))))
            holder.setLayout(row(button(self.recent[-1])))
            self._recent.addWidget(holder)

    def task_at(self, widget: QWidget | None) -> Task | None:
        """That of the card which a widget lies on."""
        cards = self.cards.values()
        return next((it.task for it in cards if widget and (it is widget or it.isAncestorOf(widget))), None)


def _heading(text: str, scale: float) -> QLabel:
    heading = label(text, bold=True)
    font = heading.font()
    font.setPointSizeF(scale * font.pointSizeF())
    heading.setFont(font)
    return heading
