"""How the window reports: the banner, the progress of long jobs, and unexpected errors."""

import logging
import platform
import traceback
from collections.abc import Sequence
from importlib.metadata import version

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QMessageBox, QPlainTextEdit, QProgressBar, QToolButton, QWidget

from scoreseek.errors import Failure
from scoreseek.gui import theme
from scoreseek.gui.jobs import Job, Jobs
from scoreseek.gui.widgets import STRETCH, action, boxed, button, column, label, row, sentence, toggle

_GOOD_NEWS_MS = 8000
_GAP = 6
_BANNER_WIDTH = 0.62  # of the window's


class Banner(QWidget):
    """A message that floats over the window's bottom left corner. Trouble stays until it is dismissed."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = QPlainTextEdit(readOnly=True)
        self._colour = theme.SKY
        self._expiry = QTimer(self, singleShot=True, interval=_GOOD_NEWS_MS)
        self._expiry.timeout.connect(self.hide)
        self.unfold = toggle(self, "Details", self._place, "Show or hide the list")
        self._unfold_button = button(self.unfold)
        self._buttons = boxed(
            row(self._unfold_button, button(action(self, "Dismiss", self.hide)), spacing=_GAP)
        )
        layout = column(row((self.message, 1), self._buttons, spacing=_GAP), self.details, spacing=_GAP)
        layout.setContentsMargins(2 * _GAP, _GAP // 2, _GAP, _GAP // 2)
        self.setLayout(layout)
        self.hide()
        window.installEventFilter(self)

    def tell(self, message: str, failures: Sequence[Failure] = (), *, trouble: bool = False) -> None:
        """Several failures stay folded away, since their list would cover the view's lowest controls."""
        sole = f" {failures[0]}" if len(failures) == 1 else ""
        self.message.setText(sentence(message) + sole)
        self.unfold.setChecked(False)
        self.unfold.setIconText(f"Details ({len(failures):,})")
        self._unfold_button.setVisible(len(failures) > 1)
        self.details.setPlainText("\n".join(map(str, failures)))
        self.details.setFixedHeight(self.fontMetrics().lineSpacing() * min(len(failures) + 1, 5) + 16)
        if trouble:
            logging.getLogger("scoreseek").warning(message)
        if trouble or failures:
            self._colour = theme.ORANGE
            self._expiry.stop()
        else:
            self._colour = theme.SKY
            self._expiry.start()
        self._place()
        self.show()
        self.raise_()
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(self.rect(), theme.translucent(self._colour, 0.25))
            painter.fillRect(0, 0, 5, self.height(), self._colour)

    def _place(self) -> None:
        """One line covers only the status bar, and leaves its right part to the progress bars."""
        room = self.window().size()
        width = round(_BANNER_WIDTH * room.width())
        self.details.setVisible(self.unfold.isChecked())
        buttons = self._buttons.sizeHint()
        words = self.message.heightForWidth(width - buttons.width() - 4 * _GAP)
        details = 0 if self.details.isHidden() else self.details.height() + _GAP
        height = min(max(words, buttons.height()) + details + _GAP, room.height() // 2)
        self.setGeometry(0, room.height() - height, width, height)


class Activity(QWidget):
    """A progress bar and a Cancel button for each job that has a title."""

    def __init__(self) -> None:
        super().__init__()
        self._row = row(STRETCH, spacing=16)
        # As tall empty as full, or the window would jump at each job.
        self.setMinimumHeight(QProgressBar().sizeHint().expandedTo(QToolButton().sizeHint()).height())
        self._shown: dict[Job, QWidget] = {}
        self.setLayout(self._row)

    @property
    def titles(self) -> list[str]:
        return [job.title for job in self._shown if job.title]

    def watch(self, jobs: Jobs) -> None:
        for job in list(self._shown):
            self._remove(job)
        jobs.started.connect(self._add)
        jobs.progressed.connect(self._advance)
        jobs.ended.connect(self._remove)

    def _add(self, job: Job) -> None:
        if job.title:
            bar = QProgressBar(maximum=0)
            bar.setFixedWidth(240)
            cancel = button(action(bar, "Cancel", job.cancel))
            self._shown[job] = boxed(row(label(job.title), bar, cancel))
            self._row.addWidget(self._shown[job])

    def _advance(self, job: Job, done: int, total: int, activity: str) -> None:
        if job in self._shown and (bar := self._shown[job].findChild(QProgressBar)):
            bar.setMaximum(total)
            bar.setValue(done)
            bar.setFormat(f"{activity} · %p%")

    def _remove(self, job: Job) -> None:
        if job in self._shown:
            self._shown.pop(job).deleteLater()


class UncaughtErrors(QObject):
    """Carries an error from any thread to the window's."""

    raised = Signal(object)


def show_unexpected(parent: QWidget, error: BaseException) -> None:
    logging.getLogger("scoreseek").error("Unexpected error", exc_info=error)
    if any(box.isVisible() for box in parent.findChildren(QMessageBox, "unexpected")):
        return  # an error in drawing would otherwise open boxes without end
    box = _error_box(parent, "Something went wrong inside scoreseek. Your finished edits are saved.", error)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def show_fatal(error: BaseException) -> None:
    logging.getLogger("scoreseek").error("Could not start", exc_info=error)
    _error_box(None, f"scoreseek could not start: {error}", error).exec()


def _error_box(parent: QWidget | None, message: str, error: BaseException) -> QMessageBox:
    box = QMessageBox(parent, icon=QMessageBox.Icon.Warning)
    box.setObjectName("unexpected")
    box.setWindowTitle("Unexpected error")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setInformativeText("Please put the details in a bug report.")
    details = f"scoreseek {version('scoreseek')}, Python {platform.python_version()}, {platform.platform()}\n"
    details += "".join(traceback.format_exception(error))
    box.setDetailedText(details)
    copy = box.addButton("&Copy details and close", QMessageBox.ButtonRole.AcceptRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
    return box
