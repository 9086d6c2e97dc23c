"""Starting the window. Whatever is wrong with the project or the disk, it opens and says so."""

import faulthandler
import logging
import os
import sys
import tempfile
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from scoreseek.engine.folders import data_folder
from scoreseek.engine.project import SUFFIX, Project
from scoreseek.engine.starting import demo_path
from scoreseek.errors import InputError
from scoreseek.gui.interpreter import tune_interpreter
from scoreseek.gui.memory import recent_projects
from scoreseek.gui.status import UncaughtErrors, show_fatal
from scoreseek.gui.theme import apply_theme
from scoreseek.gui.tour import tour
from scoreseek.gui.window import MainWindow
from scoreseek.shipped import RESOURCES

_FOLLOW_INTERVAL_MS = 1000


def run(path: Path | None, tour_folder: Path | None = None) -> int:
    application = QApplication(sys.argv[:1])
    try:
        window = start(path)
    except Exception as error:
        show_fatal(error)
        return 1
    if tour_folder:
        return tour(window, tour_folder)
    return application.exec()


def start(path: Path | None) -> MainWindow:
    """Open the window, with the log and the handling of errors that nothing else catches."""
    trouble = None
    try:
        _start_log()
    except OSError as error:
        os.environ["SCORESEEK_HOME"] = tempfile.mkdtemp(prefix="scoreseek-")
        _start_log()
        trouble = f"{error.filename} cannot be written ({error.strerror}), so settings will not be kept"
    window = open_window(path)
    if trouble and window.banner.isHidden():
        window.banner.tell(trouble, trouble=True)
    errors = UncaughtErrors(window)
    errors.raised.connect(window.show_error)
    sys.excepthook = lambda kind, error, trace: errors.raised.emit(error)
    threading.excepthook = lambda failure: errors.raised.emit(failure.exc_value)
    return window


def open_window(path: Path | None = None) -> MainWindow:
    """Show the given project, else the last one used, else the demo behind the first screen."""
    QApplication.setOrganizationName("scoreseek")
    QApplication.setApplicationName("scoreseek")
    QApplication.setDesktopFileName("scoreseek")
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(data_folder()))
    tune_interpreter()
    QApplication.setStyle("Fusion")
    apply_theme(str(QSettings().value("theme", "system")))
    try:
        window = _window_on(path or [*recent_projects(), demo_path()][0])
    except (InputError, OSError) as error:
        window = _spare_window()
        window.show_error(error)
    timer = QTimer(window, interval=_FOLLOW_INTERVAL_MS)
    timer.timeout.connect(lambda: _follow_others(window))
    timer.start()
    window.show()
    return window


def _window_on(path: Path) -> MainWindow:
    return MainWindow(Project(path, create=not path.exists()))


def _spare_window() -> MainWindow:
    try:
        return _window_on(demo_path())
    except (InputError, OSError):
        return _window_on(Path(tempfile.mkdtemp(prefix="scoreseek-"), f"Temporary project{SUFFIX}"))


def _follow_others(window: MainWindow) -> None:
    if window.isVisible():
        follow = window.project.follow_others
        # A refusal is dropped: the next edit will say what is wrong with the file.
        window.jobs.submit("follow", lambda progress: follow(), refused=lambda error: None, patient=True)


def _start_log() -> None:
    log = RotatingFileHandler(
        data_folder() / "scoreseek.log", maxBytes=10**6, backupCount=1, encoding="utf-8"
    )
    logging.basicConfig(handlers=[log, logging.StreamHandler()], format="%(asctime)s %(message)s", force=True)
    # A file of its own, because the log's is closed when it rotates.
    faulthandler.enable(os.open(data_folder() / "crashes.log", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644))
