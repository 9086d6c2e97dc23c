"""From a page of parts to a score, in the window."""

import numpy as np
import pypdfium2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog

from scoreseek.engine.pages.caret import Caret
from scoreseek.errors import InputError
from scoreseek.gui import playback
from scoreseek.manuscript.search.packing import pack
from scoreseek.notation.tokens import GAP
from tests.gui.manuscripts.hands import at, on_staff, press
from tests.gui.melodies.user import choose
from tests.gui.speaker import Speaker


@pytest.fixture
def editor(launch, choirbook, qtbot, settle):
    """The window on the choirbook, with the Score view in front."""
    choirbook.close()
    window = launch(choirbook.path)
    assert not window.project.works.listed()
    window.resize(1366, 740)
    window.go("manuscripts.score")
    window.activateWindow()
    qtbot.waitActive(window)
    settle(window)
    return window


def click(canvas, x, y):
    QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at(canvas, x, y))


def click_note(pane, voice, note):
    wanted = voice, pane.workspace.score.voices[voice].sounding[note]
    boxes = (
        box
        for it in pane.score.systems
        for glyph, box in it.boxes.items()
        if (glyph.voice, glyph.symbol) == wanted
    )
    click(pane.score, *next(boxes).center().toTuple())


def notes(pane, voice):
    return pane.workspace.score.voices[voice].music.notes


def test_a_note_is_chosen_corrected_and_heard(editor, settle, monkeypatch):
    pane, workspace, speaker = editor.manuscripts.score, editor.manuscripts.score.workspace, Speaker()
    monkeypatch.setattr(playback, "open_output", lambda parent: speaker)
    pane.lists.voices.item(0).setCheckState(Qt.CheckState.Unchecked)
    pane.transport.action.trigger()
    assert [voice for voice, _ in pane.score.sounding] == [1, 2]  # the bass has not come in
    spectrum = np.abs(np.fft.rfft(np.frombuffer(speaker.sound, np.int16), playback.RATE))
    assert min(spectrum[294], spectrum[349]) > 1.5 * spectrum[587]  # D5 is only the tenor's overtone
    pane.transport.action.trigger()

    degree = notes(pane, 2)[30].spelling.degree
    for original, key, wanted in (True, "Up", degree + 1), (False, "Down", degree):
        pane.lists.voices.setCurrentRow(1)
        workspace.set_original(original)
        settle(editor)
        click_note(pane, 2, 30)
        assert (workspace.staff.number, workspace.place) == (6, workspace.score.voices[2].note_places[30])
        assert pane.lists.voices.currentRow() == 2
        press(pane.score, key)
        settle(editor)
        assert notes(pane, 2)[30].spelling.degree == wanted

    place, last = workspace.score.voices[1].note_places[-1], workspace.score.voices[1].sounding[-1]
    click(pane.facsimile, *on_staff(workspace.staves[3], place.centre))
    assert workspace.symbol == (1, last)
    seen = pane.score.mapToScene(pane.score.viewport().rect()).boundingRect()
    assert seen.intersects(pane.score.systems[-1].staves[1])
    press(pane.facsimile, "L")
    settle(editor)
    assert notes(pane, 1)[-1].duration == 16
    editor.undo_action.trigger()
    settle(editor)
    assert notes(pane, 1)[-1].duration == 8


def test_voices_are_arranged_and_the_edition_is_set(editor, settle, monkeypatch, tmp_path):
    pane, workspace = editor.manuscripts.score, editor.manuscripts.score.workspace
    answers = iter(["Bassus", "Ho-san-na"])
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: (next(answers), True))
    monkeypatch.setattr(QInputDialog, "exec", lambda dialog: True)
    pane.lists.voices.setCurrentRow(3)
    assert workspace.staff.number == 7
    for command in pane.lists.rename, pane.lists.move_up, pane.lists.detach:
        command.trigger()
        settle(editor)
    assert [work.voice_names for work in workspace.works] == [("Voice 1", "Voice 2", "Voice 3"), ("Bassus",)]
    pane.lists.move_voice.trigger()
    settle(editor)
    assert [pane.lists.voices.item(row).text() for row in range(4)][2:] == ["Voice 3", "Bassus"]

    click_note(pane, 0, 1)
    press(pane.score, "NumberSign", "Y")
    pane.reduction.activated.emit(1)
    choose(pane.transposition, "Up a major second")
    settle(editor)
    second = workspace.score.edition.voices[0].notes[1]
    assert (str(second.spelling), second.editorial, second.duration, second.syllable) == (
        "C♯5",
        True,
        1,
        "Ho-",
    )

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "score.pdf"), ""))
    editor.manuscripts.score_exporting.one.actions()[0].trigger()
    settle(editor)
    with pypdfium2.PdfDocument(tmp_path / "score.pdf") as pdf:
        text, picture = pdf[0].get_textpage().get_text_range(), pdf[0].render().to_numpy()
    assert all(word in text for word in ("hosanna", "Bassus", "san"))
    assert ((picture[..., 0] < 200).mean(axis=1) > 0.6).sum() >= 40  # the lines of two systems at least


def test_a_change_opens_the_image_and_is_accepted_or_refused(editor, settle):
    pane, project = editor.manuscripts.score, editor.project
    right, staff = notes(pane, 1), project.pages.staves(1)[2]
    dot = next(slot for slot in staff.reading.slots if slot.best.startswith("dot"))
    lost = Caret(staff.reading).at_column(dot.centre).settled(GAP).reading
    project.pages.tables.readings.update(staff.id, recognised=pack(lost))
    settle(editor)
    assert notes(pane, 1) == right
    pane.issues.kinds.setCurrentIndex(1)
    pane.issues.list.setCurrentRow(0)
    assert pane.issues.list.item(0).text().startswith("Bar 3, Voice 2\nSupplied a dot")
    assert (pane.workspace.staff.id, abs(pane.workspace.place.centre - dot.centre) < 24) == (staff.id, True)
    with pytest.raises(InputError, match="1 change to accept or refuse"):
        pane.corrector._confirm()
    pane.issues.accept.trigger()
    settle(editor)
    assert (notes(pane, 1), pane.issues.list.count()) == (right, 0)
    editor.undo_action.trigger()
    settle(editor)
    pane.issues.list.setCurrentRow(0)
    refused = pane.workspace.place
    pane.issues.keep.trigger()
    settle(editor)
    assert refused not in [change.place for change in pane.workspace.score.changes]


def test_a_correction_in_the_score_offers_fix_all_and_comes_back(editor, settle):
    pane = editor.manuscripts.score
    click_note(pane, 0, 3)
    press(pane.score, "L")
    settle(editor)
    press(pane.score, "A")
    settle(editor)
    sheet = editor.manuscripts.symbols.look_alikes.sheet
    assert sheet.isVisible() and sheet.places[0].token.startswith("note.longa")
    press(sheet, "Escape")
    settle(editor)
    assert pane.isVisible() and pane.score.hasFocus()
