import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from scoreseek.gui.labels import elision
from scoreseek.gui.melodies.ranked import short_name
from tests.gui.melodies import user


@pytest.fixture
def answer(monkeypatch):
    def answer(text):
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))
        monkeypatch.setattr(QInputDialog, "exec", lambda dialog: dialog.setTextValue(text) or True)

    return answer


def test_a_dropped_folder_becomes_songs_and_a_bad_file_is_named(window, settle, folder):
    (folder / "Joy" / "empty.abc").write_text("X:1\nK:C\n")
    user.drop(window, [folder])
    settle(window)
    assert user.songs_listed(window.melodies) == {"Jacques": 3, "Joy": 3, "Twinkle": 3}
    failure = f"{folder / 'Joy' / 'empty.abc'}: it has no pitched notes"
    assert window.banner.message.text() == f"Added 9 melodies. Could not be read: 1. {failure}"
    assert window.melodies.identify.candidates.verdict.text() == "Jacques"


def test_labels_name_the_songs_and_unmatched_ones_are_reported(window, settle, folder, tmp_path, monkeypatch):
    (tmp_path / "labels.csv").write_text("file,song\njoy1,Ode\njoy2,Ode\njoy3,Hymn\nlost,Ode\n")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder / "Joy"))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "labels.csv"), ""))
    user.command(window, "A folder with labels").trigger()
    settle(window)
    assert user.songs_listed(window.melodies) == {"Hymn": 1, "Ode": 2}
    assert window.banner.details.toPlainText().startswith("lost: ")


def test_the_filter_matches_songs_and_variations(filled):
    library = filled.melodies.identify.library
    library.filter.setText("J")
    assert user.songs_listed(filled.melodies) == {"Jacques": 3, "Joy": 3}
    library.filter.setText("kle2")
    assert user.songs_listed(filled.melodies) == {"Twinkle": 1}
    library.filter.setText("nothing")
    assert library.summary.text() == "No name matches the filter."


def test_a_variation_is_dragged_to_another_song_and_back_by_undo(filled, settle):
    view = filled.melodies.identify
    tree = view.library.tree
    user.drop(tree, at=tree.visualItemRect(tree.topLevelItem(1)).center())
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"Jacques": 2, "Joy": 4, "Twinkle": 3}
    assert [entry.name for entry in view.candidates.songs.entries if entry.own] == ["Joy"]
    filled.undo_action.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"Jacques": 3, "Joy": 3, "Twinkle": 3}
    assert [entry.name for entry in view.candidates.songs.entries if entry.own] == ["Jacques"]


def test_rename_merge_and_delete_are_undone_in_turn(filled, settle, answer):
    view = filled.melodies.identify
    library = view.library
    user.click_row(library.tree, 0)
    answer("Canon")
    library.rename.trigger()
    settle(filled)
    assert view.candidates.verdict.text() == "Canon"

    library.tree.clearSelection()
    for row in (1, 2):
        library.tree.topLevelItem(row).setSelected(True)
    answer("Others")
    library.merge.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"Canon": 3, "Others": 6}

    user.click_row(library.tree, 0)
    library.delete.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"Others": 6}
    assert view.pane.title.text() == "joy1"

    for _ in range(3):
        filled.undo_action.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"Jacques": 3, "Joy": 3, "Twinkle": 3}


def test_checking_labels_finds_a_stray_and_a_copy(filled, settle, tmp_path, answer):
    user.write_tune(tmp_path / "more" / "Joy" / "stray.abc", user.STRAY)
    user.write_tune(tmp_path / "more" / "Jacques" / "copy.abc", user.SONGS["Jacques"][1])
    view = filled.melodies.identify
    user.drop(view.library.tree, [tmp_path / "more"])
    settle(filled)
    view.library.check.trigger()
    settle(filled)
    assert [v.name for song in view.library.tree.songs for v in song.variations] == ["copy", "stray"]

    view.library.tree.setCurrentItem(view.library.tree.topLevelItem(1).child(0))
    settle(filled)
    assert "more like “Twinkle”" in view.pane.warnings.text()
    answer("Twinkle")
    view.library.move_to.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"Jacques": 1}
    assert not view.pane.warnings.text()


def test_long_names_lose_their_least_telling_part():
    assert short_name("Jesu, meine Freude (BWV 227.1)", "Jesu, meine Freude") == "BWV 227.1"
    assert elision("Jesu, meine Freude") == Qt.TextElideMode.ElideRight
    assert elision("Daar_ging_een_heer_1") == Qt.TextElideMode.ElideMiddle


def test_a_melody_removed_from_its_song_is_listed_and_ranked(filled, settle):
    view = filled.melodies.identify
    view.library.release.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies) == {"(no song)": 1, "Jacques": 2, "Joy": 3, "Twinkle": 3}
    assert (view.pane.origin.text(), view.candidates.verdict.text()) == ("In no song", "Jacques")
    assert view.library.summary.text() == "3 songs, 9 variations"
