"""What a `Visitor` does in particular views: starting their work, and then edits, dialogs and singing."""

import io
import time
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QByteArray

from scoreseek.gui.playback import RATE


def _search(visitor, view):
    view.search.editor.set_text("note.minima-S3")
    yield from visitor.wait("searching")
    while not visitor.window.manuscripts.workspace.results:
        yield "searching"


def _explain(visitor, view):
    window = visitor.window
    window.go("melodies.identify")
    while not window.stage.panel or not window.melodies.identify.candidates.why.isEnabled():
        yield "ranking"
    window.melodies.identify.candidates.why.trigger()
    yield from visitor.wait("explaining")
    assert view.isVisible()


def _list(visitor, view):
    while not view.table.listing.fields:
        yield "listing"
    view.table.horizontalHeader().sectionClicked.emit(0)
    yield from visitor.wait("sorting")
    view.table.selectAll()
    yield "selecting all"
    view.show_motif("intervals(+2 +2 -3)")
    yield from visitor.wait("finding a motif")


def _correct(visitor, view, last="Return"):
    keys = {key.shortcut().toString(): key for key in view.corrector.keys}
    yield from visitor.choose(*map(keys.get, ["Right", "Up", "B", "I", "Del", "N", "T", last]))
    yield from visitor.undo()


def _arrange(visitor, view):
    if view.workspace.work:
        yield from visitor.choose(view.lists.move_down, view.lists.describe, view.lists.merge)
        view.shapes.activated.emit(1)
        yield from visitor.wait("changing the note shapes")
        yield from _correct(visitor, view, last="Left")  # confirming is refused while changes are open


def _teach(visitor, view):
    if view.learn.isEnabled():
        view.learn.click()
        yield from visitor.wait("learning", 8)
        view.cancel.click()


def _name_a_tune(visitor, view):
    yield from visitor.choose(view.library.rename, view.library.move_to, view.library.delete)
    yield from visitor.undo()
    yield from visitor.choose(view.write)
    view.pane.composer.setCurrentIndex(1)
    for note in "CCGGAAGFFEEDDC":
        view.pane.composer.text.insertPlainText(note)
        yield from visitor.wait("typing a tune", 0.1)
    with patch("scoreseek.gui.singing.microphone.open_input", lambda parent: _singer([0, 0, 7, 7, 9, 9, 7])):
        yield from visitor.choose(view.sing)
        while view.singing.listening:
            yield "singing"
    while not view.candidates.ranking:
        yield "singing"
    view.show_variation(view.library.songs[0].variations[0].id)


def _singer(semitones):
    """In place of a microphone: simulated notes of half a second, then silence, at the pace of a clock."""
    times = np.arange(RATE // 2) / RATE
    phases = 2 * np.pi * 220 * np.outer(2 ** (np.array(semitones) / 12), times)
    notes = (np.sin(phases) + np.sin(2 * phases) / 2) * np.sin(2 * np.pi * times) ** 0.3
    sound = io.BytesIO((8000 * notes).astype(np.int16).tobytes() + bytes(60 * RATE))
    started = time.monotonic()

    def read():
        return QByteArray(sound.read(2 * int((time.monotonic() - started) * RATE) - sound.tell()))

    stream, active = SimpleNamespace(readAll=read, isOpen=lambda: True), SimpleNamespace(name="ActiveState")
    return SimpleNamespace(start=lambda: stream, state=lambda: active, stop=object, deleteLater=object)


BEGINNINGS = {"manuscripts.browse": _search, "melodies.explain": _explain, "melodies.collection": _list}
EDITS = {
    "manuscripts.desk": _correct,
    "manuscripts.teach": _teach,
    "manuscripts.score": _arrange,
    "melodies.identify": _name_a_tune,
}
