import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from scoreseek.engine import demo
from scoreseek.engine.project import Project
from scoreseek.engine.starting import demo_path
from scoreseek.gui import window as window_module
from tests.gui.melodies.user import command
from tests.leaves import confirm, mark, marks, scan


@pytest.fixture
def in_demo(launch, monkeypatch):
    monkeypatch.setattr(demo, "fill", lambda project, progress: None)
    return launch(view="melodies.collection")


@pytest.fixture
def reading(window, tmp_path, settle):
    """The window on a book of two leaves."""
    for leaf in (1, 2):
        scan(tmp_path / "Missal" / f"00{leaf}.jpg", leaf)
    window.go("manuscripts.browse")
    window.manuscripts.add([tmp_path / "Missal"])
    settle(window)
    return window


def answer(window, text):
    next(it for it in window.findChild(QMessageBox, "own project").buttons() if it.text() == text).click()


@pytest.mark.parametrize("panel", ["melodies", "manuscripts"])
def test_a_new_users_files_go_into_a_project_of_their_own(in_demo, tmp_path, settle, panel):
    scan(tmp_path / "mine" / "001.jpg", 1)
    (tmp_path / "mine" / "tune.abc").write_text("X:1\nT:Mine\nM:4/4\nL:1/4\nK:C\nCDEC|EFG2|\n")
    in_demo.arrivals.add(panel, [tmp_path / "mine"])
    settle(in_demo)
    assert len(in_demo.project.melodies) + len(in_demo.project.pages) == 0
    answer(in_demo, "&New project")
    settle(in_demo)
    assert in_demo.project.path.stem == "mine"
    assert len(in_demo.project.melodies if panel == "melodies" else in_demo.project.pages) == 1
    with Project(demo_path()) as untouched:
        assert len(untouched.melodies) + len(untouched.pages) == 0


def test_they_go_into_the_demo_if_that_is_what_the_user_wants(in_demo, tmp_path, settle):
    in_demo.arrivals.add("manuscripts", [scan(tmp_path / "001.jpg", 1)])
    answer(in_demo, "Add to the &demo")
    settle(in_demo)
    assert (in_demo.project.path, len(in_demo.project.pages)) == (demo_path(), 1)


def test_a_project_is_saved_under_another_name_and_goes_on_there(reading, tmp_path, settle, monkeypatch):
    monkeypatch.setattr(window_module, "ask_save_path", lambda *asked: tmp_path / "Second.scoreseek")
    command(reading, "Save project as").trigger()
    settle(reading)
    assert (reading.windowTitle(), len(reading.project.pages)) == ("Second – scoreseek", 2)


def test_quick_edits_all_count_in_their_order(reading, settle):
    page, first = reading.manuscripts.browse.page, reading.manuscripts.workspace.staff
    page.shape.trigger()
    for action in [page.staff_actions[2]] * 2:
        action.trigger()
    settle(reading)
    assert reading.project.pages.staff(first.id).number == 3
    for action in [page.page_actions[1]] * 2:
        action.trigger()
    settle(reading)
    assert reading.project.pages.page(1).turns == 2


def test_work_set_aside_is_shown_and_can_be_copied_and_discarded(reading, tmp_path, settle):
    panel, project = reading.manuscripts.browse, reading.project
    confirm(project, project.pages.staves(2)[0], 2)
    panel.workspace.open(2)
    assert not panel.lists.isTabVisible(3)
    reading.manuscripts.add([scan(tmp_path / "Missal" / "002.jpg", 3)])
    settle(reading)
    assert marks(project) == {} and panel.lists.isTabVisible(3)
    assert (panel.workspace.page.name, panel.workspace.page.aside) == ("002", False)
    assert "changed image for 1 page" in reading.banner.message.text()
    assert "set aside" in reading.banner.details.toPlainText()
    panel.aside.copy.trigger()
    assert mark(2, 1) in QGuiApplication.clipboard().text()
    panel.aside.discard.trigger()
    settle(reading)
    assert not panel.lists.isTabVisible(3)


def test_a_page_that_cannot_be_read_says_so_and_can_be_searched_anyway(reading, settle):
    page, project = reading.manuscripts.browse.page, reading.project
    project.pages.tables.pages.update(1, legible=False)
    settle(reading)
    assert page.view.notice.isVisible() and "kept out of the hits" in page.view.notice.remark.text()
    assert {hit.page for hit in project.search("clef.C").hits()} == {2}
    page.view.notice.search_anyway.trigger()
    settle(reading)
    assert {hit.page for hit in project.search("clef.C").hits()} == {1, 2}
