from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.manuscripts.hands import press
from tests.gui.manuscripts.test_correcting_a_manuscript import start_correcting


def click(sheet, row, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.mouseClick(
        sheet.viewport(), Qt.MouseButton.LeftButton, modifier, sheet.visualItemRect(sheet.item(row)).center()
    )


def count(window, shape):
    return sum(
        token.startswith(shape) for staff in window.project.pages.staves(2) for token in staff.reading.best
    )


def test_one_correction_fixes_the_ticked_look_alikes_and_a_shape_can_be_browsed(reader, settle):
    panel = reader.manuscripts.browse
    view = start_correcting(reader, settle, 2, 2)
    press(view, "Space")
    settle(reader)
    assert not reader.manuscripts.desk.corrector.fix_all.isEnabled()
    press(view, "L")
    settle(reader)
    press(view, "A")
    settle(reader)
    sheet = reader.manuscripts.symbols.look_alikes.sheet
    assert sheet.isVisible() and not any(sheet.crops[place][0].isNull() for place in sheet.places)
    QTest.keyClick(sheet, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert sheet.ticked == sheet.places
    reader.manuscripts.symbols.look_alikes.tick_none.trigger()
    click(sheet, 0)
    click(sheet, 3, Qt.KeyboardModifier.ShiftModifier)
    click(sheet, 1)
    press(sheet, "Return")
    settle(reader)
    assert count(reader, "note.longa") == 4 and view.hasFocus()
    reader.undo_action.trigger()
    assert count(reader, "note.longa") == 1

    reader.go("manuscripts.symbols")
    settle(reader)
    sheet, minims = reader.manuscripts.symbols.browser.sheet, count(reader, "note.minima")
    assert len(sheet.places) == minims
    click(sheet, 0)
    press(sheet, "Delete")
    settle(reader)
    assert len(sheet.places) == count(reader, "note.minima") == minims - 1
    click(sheet, 2)
    wanted = sheet.places[2]
    press(sheet, "O")
    settle(reader)
    assert view.isVisible() and (panel.workspace.staff.id, panel.workspace.caret) == (
        wanted.staff,
        wanted.slot,
    )
