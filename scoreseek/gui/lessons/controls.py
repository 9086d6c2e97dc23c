"""What the chapters on melodies, and those on manuscripts, each share: a subject and the controls over it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from scoreseek.gui.lessons.board import Step, Target
from scoreseek.gui.widgets import choice
from scoreseek.progress import Progress

Lesson = Callable[[Progress], list[Step]]
"""Makes a chapter's steps. It runs off the window's thread; an `InputError` says what is missing."""


class Controls(QWidget):
    changed = Signal()
    """The steps must be made again."""

    def prepare(self, chapter: str) -> Lesson:
        """Show the chapter's controls, and take a snapshot of them."""
        raise NotImplementedError

    def pick(self, target: Target) -> None:
        """The picture was clicked."""
        raise NotImplementedError

    def nudge(self, up: bool) -> None:
        """The key Up or Down was pressed."""
        raise NotImplementedError


def chooser(name: str, tip: str, chosen: Callable[[int], object], letters: int = 0) -> QComboBox:
    """A click leaves the keys with the slide. With `letters`, long entries do not make it wider than that."""
    box = choice(name, tip=tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    policies = QComboBox.SizeAdjustPolicy
    box.setSizeAdjustPolicy(
        policies.AdjustToMinimumContentsLengthWithIcon if letters else policies.AdjustToContents
    )
    box.setMinimumContentsLength(letters)
    box.activated.connect(chosen)
    return box


def fill(box: QComboBox, entries: Sequence[str], current: int) -> None:
    if box.property("entries") != (joined := "\n".join(entries)):
        box.setProperty("entries", joined)
        box.clear()
        box.addItems(entries)
    box.setCurrentIndex(current)
    box.setEnabled(bool(entries))
