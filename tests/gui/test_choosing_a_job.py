"""The first screen, going from view to view, and coming back another day."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from scoreseek.engine import demo
from scoreseek.engine.project import Project
from scoreseek.engine.starting import demo_path
from scoreseek.gui.exploring.collection import CollectionView
from scoreseek.gui.panes import Panes
from tests.gui.manuscripts.hands import hits
from tests.gui.melodies.user import SONGS, command, drop, songs_listed, write_tune
from tests.songbook import TUNE


@pytest.fixture
def first(launch, monkeypatch):
    """The first launch, with the demo left empty."""
    monkeypatch.setattr(demo, "fill", lambda project, progress: None)
    return launch()


@pytest.fixture
def tunes(tmp_path):
    for song, variations in SONGS.items():
        write_tune(tmp_path / "My tunes" / f"{song}.abc", variations[0])
    return tmp_path / "My tunes"


def choose_files(window, job, text):
    next(it for it in window.start.cards[job].sources if it.text().replace("&", "") == text).trigger()


def test_own_files_start_a_project_with_no_question_and_lead_to_it_again(first, tunes, settle, monkeypatch):
    assert first.view is None and first.start.isVisible()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tunes))
    choose_files(first, "collection", "A folder of melodies…")
    settle(first)
    own = first.project.path
    assert (own.stem, len(first.melodies.collection.table.listing.rows)) == ("My tunes", 3)
    assert first.melodies.collection.isVisible() and not first.findChildren(QMessageBox)
    assert first.melodies.built("identify", "families", "classify") == []
    first.project.melodies.rename_song("Joy", "Ode")

    first.home.trigger()
    first.start.cards["tune"].demo.trigger()
    settle(first)
    assert (first.project.path, first.view.name) == (demo_path(), "melodies.identify")
    first.home.trigger()
    choose_files(first, "tune", "A folder of melodies…")
    settle(first)
    assert (first.project.path, [*songs_listed(first.melodies)]) == (own, ["Jacques", "Ode", "Twinkle"])

    first.home.trigger()
    (other := tunes.parent / "elsewhere" / "My tunes").mkdir(parents=True)
    write_tune(other / "Joy.abc", SONGS["Joy"][1])
    drop(first, [other], first.start.cards["class"].mapTo(first, QPoint(30, 30)))
    settle(first)
    assert (first.project.path.stem, len(first.project.melodies), first.view.title) == (
        "My tunes 2",
        1,
        "Lesson",
    )
    first.start.recent[1].trigger()
    assert (first.project.path, first.view.name) == (own, "melodies.identify")


def test_a_motif_can_be_typed_as_soon_as_it_is_asked_for(window, visit):
    view = visit(window, "melodies.collection")
    view.motif.trigger()
    assert window.focusWidget() is view.editor.box


def test_files_are_added_although_the_user_goes_on_at_once(first, tunes, settle):
    drop(first, [tunes], first.start.cards["collection"].mapTo(first, QPoint(30, 30)))
    first.home.trigger()
    settle(first)
    assert (first.view, len(first.project.melodies)) == (None, 3)

    drop(first, [tunes / "Joy.abc"], first.start.cards["tune"].mapTo(first, QPoint(30, 30)))
    settle(first)
    assert (first.melodies.identify.candidates.verdict.text(), len(first.project.melodies)) == ("Joy", 3)


def test_a_new_project_inherits_nothing_from_a_deleted_one_of_its_name(first, tunes, settle):
    def start(folder):
        first.home.trigger()
        drop(first, [folder], first.start.cards["collection"].mapTo(first, QPoint(30, 30)))
        settle(first)
        return first.project.path.stem, len(first.melodies.collection.table.listing.rows)

    (other := tunes.parent / "elsewhere" / "My tunes").mkdir(parents=True)
    write_tune(other / "Other.abc", SONGS["Joy"][1])
    start(tunes)
    first.melodies.collection.filter.setText("Twinkle")
    deleted = first.project.path
    first.switch_to(demo_path())
    deleted.unlink()
    assert [start(other), start(tunes)] == [("My tunes", 1), ("My tunes 2", 3)]


def test_work_under_way_is_not_stopped_unasked(window, qtbot, settle, visit, monkeypatch, tmp_path):
    own, asked, done = window.project.path, [], threading.Event()
    visit(window, "melodies.collection")
    monkeypatch.setattr(QMessageBox, "question", lambda *box, **_: asked.append(box[2]))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "copy.scoreseek"), ""))
    window.jobs.submit(None, lambda progress: done.wait(5), title="Reading <b>.mid")
    window.start.cards["score"].demo.trigger()
    command(window, "Save project as…").trigger()
    qtbot.waitUntil(lambda: len(asked) == 2)
    done.set()
    assert window.project.path == own and "Reading &lt;b&gt;.mid is still under way" in asked[0]
    settle(window)
    (tmp_path / "copy.scoreseek").unlink()
    command(window, "Save project as…").trigger()
    settle(window)
    assert (window.project.path.stem, window.view.title) == ("copy", "Collection")


def test_a_job_keeps_its_rare_views_under_more_and_there_is_a_way_back(window, settle):
    def titles():
        return [window.header.tabs.tabText(index) for index in range(window.header.tabs.count())]

    assert titles() == ["Identify"]
    window.header.more.menu().actions()[0].trigger()
    settle(window)
    assert (titles(), window.melodies.explain.isVisible()) == (["Identify", "Explain a ranking"], True)
    command(window, "Explore a collection").trigger()
    window.header.tabs.setCurrentIndex(1)
    settle(window)
    assert (titles(), window.melodies.families.isVisible()) == (["Collection", "Families", "Classify"], True)
    window.home.trigger()
    window.start.cards["collection"].carry_on.trigger()
    way = []
    while window.back.isEnabled():
        way.append(window.view and window.view.title)
        window.back.trigger()
    assert way == ["Families", None, "Families", "Collection", "Explain a ranking", "Identify"]


def test_a_read_only_project_reopens_where_it_was_left(launch, indexed, tunes, settle, visit):
    last = indexed.melodies.add([tunes]).ids[-1]
    indexed.close()
    indexed.path.chmod(0o444)
    before, window = indexed.path.read_bytes(), launch(indexed.path, "melodies.identify")
    window.melodies.identify.show_variation(last)
    settle(window)
    view = visit(window, "manuscripts.browse")
    view.search.editor.set_text(TUNE)
    view.search.threshold.slider.setValue(35)
    settle(window)
    staff = window.project.pages.staves(2)[1]
    view.workspace.open(2, staff.id)
    settle(window)
    panes = view.findChild(Panes, "manuscripts")
    QTest.mouseClick(panes.handle(2), Qt.MouseButton.LeftButton)
    sizes, found = panes.sizes(), hits(view)
    assert sizes[2] == 0 and not window.undo_action.isEnabled()
    window.home.trigger()
    window.close()

    window = launch()
    view = window.manuscripts.browse
    assert (view.isVisible(), view.workspace.staff.id, view.workspace.threshold) == (True, staff.id, 0.35)
    assert (view.search.editor.text(), hits(view)) == (TUNE, found)
    panes = view.findChild(Panes, "manuscripts")
    assert panes.sizes()[2] == 0
    view.to_query.trigger()
    assert panes.sizes()[2] > 200
    window.fold.trigger()
    assert panes.sizes()[::2] == [0, 0]
    assert visit(window, "melodies.identify").shown.opened.id == last
    assert indexed.path.read_bytes() == before


def test_hidden_views_do_no_work_and_catch_up_when_shown(launch, indexed, tunes, settle, visit):
    indexed.close()
    window = launch(indexed.path, "melodies.identify")
    visit(window, "manuscripts.browse").search.editor.set_text(TUNE)
    settle(window)
    window.home.trigger()
    started = []
    window.jobs.started.connect(lambda job: started.append(job.key))
    window.project.melodies.add([tunes])
    window.project.pages.remove([1])
    settle(window)
    assert set(started) <= {"follow"}
    assert hits(visit(window, "manuscripts.browse")) == ["f1v, staff 1"]
    visit(window, "melodies.identify")
    assert len(songs_listed(window.melodies)) == 3


def test_a_view_first_shown_while_presenting_is_as_any_other_afterwards(window, visit, settle):
    def measures(view):
        return view.table.verticalHeader().defaultSectionSize(), view.title.font().pointSizeF()

    usual = measures(CollectionView(window.project, window.jobs))
    window.presentation.action.trigger()
    settle(window)
    window.resize(1920, 1080)
    settle(window)
    view = visit(window, "melodies.collection")
    assert all(large > 1.2 * small for large, small in zip(measures(view), usual, strict=True))
    window.presentation.leave()
    assert measures(view) == pytest.approx(usual, rel=0.2)


def test_a_project_with_no_bookmark_opens_on_what_it_holds(launch, tmp_path, tunes):
    with Project(tmp_path / "tunes.scoreseek", create=True) as project:
        assert launch(project.path).view is None
        project.melodies.add([tunes])
    assert launch(project.path).view.name == "melodies.identify"
