"""Press Sing in a window on the songs of FOLDER, play TAKE to the sound server, and say what is seen."""

import subprocess
import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from scoreseek.engine.project import Project
from scoreseek.gui import theme
from scoreseek.gui.application import open_window
from tests.gui.melodies.user import count


def wait_until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.02)


def main(folder, take):
    with Project(take.with_suffix(".scoreseek"), create=True) as project:
        project.melodies.add([folder])
    window = open_window(project.path)
    wait_until(lambda: window.view and window.settled)
    view, button = window.melodies.identify, window.melodies.identify.sing
    recording, verdict, levels = view.pane.recording, view.candidates.verdict, [0]
    recording.meter.valueChanged.connect(levels.append)
    wait_until(lambda: view.shown)

    button.trigger()
    assert button.isChecked(), view.pane.hint.text()
    with subprocess.Popen(["paplay", take]):
        wait_until(lambda: verdict.text() == "Joy" or not button.isChecked())
        level = "level shown" if max(levels) > recording.meter.maximum() / 2 else "no level"
        curve = "curve shown" if count(recording.curve, theme.VERMILION, 60) > 50 else "no curve"
        print(f"{'while singing' if button.isChecked() else 'too late'}: {level}, {curve}, {verdict.text()}")
        wait_until(lambda: not button.isChecked() and window.settled)
    streams = subprocess.check_output(["pactl", "list", "short", "source-outputs"], text=True)
    state = "on" if "protocol-native" in streams else "off"
    notes, stored = len(view.shown.opened.melody.notes), len(window.project.melodies)
    print(f"afterwards: microphone {state}, {notes} notes, {verdict.text()}, {stored} melodies stored")
    window.close()


if __name__ == "__main__":
    application = QApplication()
    main(*map(Path, sys.argv[1:]))
