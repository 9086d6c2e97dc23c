import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor

from scoreseek.gui.query.editor import QueryEditor
from scoreseek.gui.query.glyphs import symbols_pixmap
from scoreseek.gui.query.names import token_name
from scoreseek.notation.tokens import DURATIONS, token_of
from scoreseek.queries.parser import parse
from scoreseek.queries.query import SymbolTerm

SHAPES = ["note.minima", "note.fusa", "clef.C", "dot"]
VOCABULARY = ["barline-L1", *(token_of(shape, step) for shape in SHAPES for step in range(-1, 10))]


@pytest.fixture
def editor(qtbot):
    editor = QueryEditor()
    qtbot.addWidget(editor)
    editor.set_vocabulary(VOCABULARY)
    editor.resize(340, 400)
    editor.show()
    qtbot.waitExposed(editor)
    return editor


@pytest.fixture
def user(qtbot, editor):
    term = editor.builder.term_editor

    class User:
        def pick(self, shape):
            cell = term.shapes.visualItemRect(term.shapes.item_of(shape))
            qtbot.mouseClick(term.shapes.viewport(), Qt.LeftButton, pos=cell.center())

        def click(self, column, step, button=Qt.LeftButton):
            qtbot.mouseClick(term.staff, button, pos=term.staff.point_of(column, step).toPoint())

        def choose(self, box, data):
            box.setCurrentIndex(box.findData(data))
            box.activated.emit(box.currentIndex())

        def form(self, form):
            self.choose(term.forms, form)

        def select(self, text):
            [item] = editor.builder.tree.findItems(text, Qt.MatchExactly | Qt.MatchRecursive)
            editor.builder.tree.setCurrentItem(item)

    return User()


def test_nesting_glyphs_under_and_or_and_not(editor, user):
    user.pick("note.minima")
    assert editor.text() == "note.minima"
    user.click(0, 5)
    editor.builder.add_and.trigger()
    assert editor.text() == "note.minima-S3"
    user.pick("clef.C")
    editor.builder.add_or.trigger()
    user.pick("barline")
    user.click(0, 7)
    editor.builder.negate.trigger()
    assert editor.text() == "note.minima-S3 AND (clef.C OR NOT barline-L1)"
    assert editor.query == parse(editor.text())
    user.select("C clef")
    editor.builder.remove.trigger()
    assert editor.text() == "note.minima-S3 AND NOT barline-L1"


def test_clicking_a_melody_onto_the_staff(editor, user):
    user.form("intervals")
    for column, step in enumerate([2, 3, 5, 5]):
        user.click(column, step)
    assert editor.text() == "intervals(+2 +3 1)"
    user.click(3, 1)
    user.click(1, 3, Qt.RightButton)
    assert editor.text() == "intervals(+4 -5)"
    user.form("contour")
    assert editor.text() == "contour(U D)"
    user.form("pitches")
    assert editor.text() == "pitches(g4 c5 f4)"
    user.choose(editor.builder.term_editor.clefs, "clef.F-L4")
    assert editor.text() == "pitches(b2 e3 a2)"


def test_a_row_of_symbols_and_its_rhythm(editor, user):
    user.form("row")
    for shape in "note.minima", "*", "note.fusa":
        user.pick(shape)
    user.click(2, 0)
    assert editor.text() == '"note.minima * note.fusa-L1"'
    user.form("rhythm")
    user.pick("note.*")
    assert editor.text() == "rhythm(minima fusa *)"


def test_a_melody_by_keyboard_alone(qtbot, editor, user):
    user.form("intervals")
    for key in "Space", "Space", "Up", "Up", "Space", "Down", "Space", "Delete":
        qtbot.keyClick(editor.builder.term_editor.staff, getattr(Qt.Key, f"Key_{key}"))
    assert editor.text() == "intervals(+3 -2)"


def test_typed_text_reaches_the_builder_and_can_be_edited_there(qtbot, editor, user):
    qtbot.keyClicks(editor.box, "not (dot or note.half:S3) and intervals(+2 * -3)")
    user.select("None of")
    assert editor.builder.negate.isChecked()
    user.select("minim in the third space")
    user.pick("note.fusa")
    user.select("intervals +2 * −3")
    editor.builder.term_editor.staff.remove(0)
    assert editor.text() == "NOT (dot OR note.fusa-S3) AND intervals(* -3)"


def test_a_mistake_is_underlined_and_mended_in_one_click(qtbot, editor):
    editor.set_text("dot")
    with qtbot.assertNotEmitted(editor.changed), qtbot.assertNotEmitted(editor.submitted):
        editor.set_text("dot AND note.minma-S3 OR clef.C")
        qtbot.keyClick(editor.box, Qt.Key_Return)
    [mark] = editor.box.extraSelections()
    assert mark.cursor.selectedText() == "note.minma-S3"
    assert editor.message.isVisible() and "never learnt" in editor.message.text()
    with qtbot.waitSignal(editor.changed):
        qtbot.mouseClick(editor.suggestion, Qt.LeftButton)
    assert editor.text() == "dot AND note.minima-S3 OR clef.C"
    assert not editor.message.text() and not editor.box.extraSelections()


def test_tolerance_and_emptying_are_announced(qtbot, editor):
    editor.set_text("contour(U U D)")
    with qtbot.waitSignal(editor.changed):
        editor.tolerant.click()
    with qtbot.waitSignal(editor.changed):
        editor.builder.remove.trigger()
    assert (editor.tolerance, editor.query, editor.text()) == (1, None, "")


def test_the_staff_draws_what_was_typed(editor):
    staff = editor.builder.term_editor.staff
    editor.set_text("pitches(f4 c5)")
    image = staff.grab().toImage()
    inked = [
        image.pixelColor(staff.point_of(1, step).toPoint()) == staff.palette().text().color()
        for step in (1, 5)
    ]
    assert inked == [False, True]


def test_every_shape_has_a_drawing_of_its_own(qapp):
    shapes = [f"{family}.{name}" for family in ("note", "rest") for name in DURATIONS]
    shapes += [
        "note.fusa.void",
        "note.brevis~",
        "note.square",
        "ligature.start",
        "ligature~.end",
        "custos",
        "dot",
    ]
    shapes += [
        "clef.C",
        "clef.F",
        "clef.G",
        "metersign.C/",
        "metersign.CZ",
        "digit.3",
        "signum",
        "note.plica",
    ]
    drawings = [[], *([SymbolTerm(shape, 4)] for shape in shapes)]
    images = [symbols_pixmap(symbols, QSize(60, 72), QColor("black")).toImage() for symbols in drawings]
    assert len({bytes(image.constBits()) for image in images}) == len(drawings)


@pytest.mark.parametrize(
    ("token", "name"),
    [
        ("note.minima-S3", "minim in the third space"),
        ("note.semibrevis~-L0", "filled semibreve on the first ledger line below the staff"),
        ("note.fusa.void-S5", "void fusa just above the staff"),
        ("rest.brevis-L2", "breve rest on the second line"),
        ("barline-L1", "bar line"),
        ("signum-L5", "signum on the fifth line"),
    ],
)
def test_plain_names(token, name):
    assert token_name(token) == name


def test_intervals_are_named_under_the_query(qtbot):
    qtbot.addWidget(editor := QueryEditor())
    editor.set_text("intervals(+3 1 * -12)")
    assert editor.message.otherwise == "Up a third, the same note, any note, down a twelfth."
