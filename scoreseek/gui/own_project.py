"""Asking before the user's own files go into the demo."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget


def offer_own_project(parent: QWidget, new: Callable[[], object], demo: Callable[[], object]) -> None:
    box = QMessageBox(parent, icon=QMessageBox.Icon.Question)
    box.setObjectName("own project")
    box.setWindowTitle("A project of your own?")
    box.setText("This is the demo, whose music is mostly simulated.")
    box.setInformativeText("In a project of their own, your files are searched and ranked apart from it.")
    own = box.addButton("&New project…", QMessageBox.ButtonRole.AcceptRole)
    own.clicked.connect(lambda: QTimer.singleShot(0, parent, new))  # once this box has closed
    box.addButton("Add to the &demo", QMessageBox.ButtonRole.ActionRole).clicked.connect(demo)
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(own)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
