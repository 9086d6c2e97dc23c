import subprocess
import sys

# In a process of its own, since other tests have long made every class.
UNMADE_CLASSES = """
from PySide6 import QtCore, QtGui, QtWidgets
from scoreseek.gui.jobs import make_qt_classes
[*make_qt_classes()]
print([name for module in (QtCore, QtGui, QtWidgets) for name in dir(module) if name not in vars(module)])
"""


def test_no_qt_class_is_left_for_two_threads_to_make_at_once():
    unmade = subprocess.run(
        [sys.executable, "-c", UNMADE_CLASSES], capture_output=True, text=True, check=True
    )
    assert unmade.stdout.strip() == "[]"
