"""A list of many songs gets its rows as they are needed, and behaves as if it had them all."""

import pytest

from scoreseek.engine.melodies import Song, Variation
from scoreseek.gui.melodies import song_tree

SONGS = [Song(f"Song {n}", (Variation(n, f"Song {n}", "First", "", None),)) for n in range(1, 301)]


@pytest.fixture
def tree(qtbot, monkeypatch):
    monkeypatch.setattr(song_tree, "_AT_ONCE", 100)
    qtbot.addWidget(tree := song_tree.SongTree())
    tree.show()
    tree.show_songs(SONGS, {}, narrowed=False)
    assert tree.topLevelItemCount() == 100
    return tree


def test_scrolling_reaches_the_last_song(tree):
    for _ in range(2):
        tree.scrollToBottom()
    assert tree.topLevelItem(299).text(0) == "Song 300"


def test_a_late_variation_is_pointed_at(tree):
    tree.point_at(250)
    assert [variation.id for variation in tree.selected_variations()] == [250]


def test_selecting_all_leaves_none_out(tree):
    tree.selectAll()
    assert len(tree.selected_songs()) == 300
