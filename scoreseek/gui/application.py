"""Starting the window."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from scoreseek.engine.demo import demo_path
from scoreseek.engine.folders import data_folder
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui.theme import apply_theme
from scoreseek.gui.window import MainWindow, recent_projects


def run(path: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    log = RotatingFileHandler(
        data_folder() / "scoreseek.log", maxBytes=10**6, backupCount=1, encoding="utf-8"
    )
    logging.basicConfig(handlers=[log, logging.StreamHandler()], format="%(asctime)s %(message)s")
    window = open_window(path)
    sys.excepthook = lambda kind, error, trace: window.show_error(error)
    return application.exec()


def open_window(path: Path | None = None) -> MainWindow:
    """Show the given project, else the last one used, else the demo."""
    QApplication.setOrganizationName("scoreseek")
    QApplication.setApplicationName("scoreseek")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(data_folder()))
    QApplication.setStyle("Fusion")
    apply_theme(str(QSettings().value("theme", "system")))
    try:
        window = MainWindow(Project(path or [*recent_projects(), demo_path()][0], create=True))
    except InputError as error:
        window = MainWindow(Project(demo_path(), create=True))
        window.show_error(error)
    window.show()
    return window
