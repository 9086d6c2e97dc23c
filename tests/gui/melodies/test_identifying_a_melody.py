import csv
from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetrics, QImage
from PySide6.QtTest import QTest

from scoreseek.engine.melodies import Method
from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.melody.model import Key, Metre
from tests.gui.melodies import user
from tests.melody.tunes import tune


def test_an_empty_project_says_what_to_do(window, settle):
    panel = window.melodies
    assert panel.identify.pane.hint.isVisible()
    assert "Drop melody files" in panel.identify.pane.hint.text()
    window.go("melodies.evaluate")
    settle(window)
    assert panel.evaluate.hint.isVisible()
    assert "Add several melodies" in panel.evaluate.hint.text()


def test_a_project_opens_on_a_melody_with_its_trees_and_ranking(filled):
    view = filled.melodies.identify
    score, line = view.pane.score, view.pane.score.lines[0]
    assert view.pane.title.text() == "jacques1"
    assert view.candidates.verdict.text() == "Jacques"
    assert user.count(view.candidates.songs, theme.RIGHT) > 300

    paper = score.palette().base().color()
    for head in line.heads[:8]:  # quarter notes
        assert user.colour_at(score, line.centre(head)).lightness() < 80
    for bar in line.system.bars:
        for placed in line.trees[bar.index].walk():
            assert line.bar_rect(bar).contains(placed.centre)
            assert placed.centre.y() > line.staff.bottom()
            assert user.colour_at(score, placed.centre + QPointF(6, 0)) != paper


def test_pointing_at_a_node_lights_its_notes_and_gives_its_counts(filled):
    score = filled.melodies.identify.pane.score
    line = score.lines[0]
    tip = user.point_at(score, line.trees[0].children[1].centre)
    accent = score.palette().link().color()
    assert [user.colour_at(score, line.centre(head)) == accent for head in line.heads[:5]] == [0, 0, 1, 1, 0]
    assert "E, 4 semitones above the tonic" in tip
    assert line.trees[0].children[1].node.reason in tip
    assert all(words in tip for words in ("Under “Jacques”", "4(4 0)", "seen in", "no back-off"))


def test_the_tooltip_follows_the_selected_song(filled, settle):
    view = filled.melodies.identify
    user.click_row(view.candidates.songs, [entry.key for entry in view.candidates.songs.entries].index("Joy"))
    settle(filled)
    tip = user.point_at(view.pane.score, view.pane.score.lines[0].trees[0].centre)
    assert "Under “Joy”" in tip
    assert "backed off" in tip


def test_the_tooltip_says_when_another_tonic_fits_better(filled, settle):
    pane = filled.melodies.identify.pane
    user.choose(pane.guesses.boxes["key"], "G major")
    settle(filled)
    assert "adds 7 to each label" in user.point_at(pane.score, pane.score.lines[0].trees[0].centre)


def test_a_dropped_file_is_ranked_and_not_added(filled, settle, tmp_path, export):
    user.drop(filled, [user.write_tune(tmp_path / "<b>stray.abc", user.STRAY)])
    settle(filled)
    view = filled.melodies.identify
    assert (view.pane.title.text(), view.candidates.verdict.text()) == ("<b>stray", "Twinkle")
    assert len(filled.project.melodies) == 9
    with export(view.candidates.export, "ranking.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["song"] == "Twinkle"


def test_a_dropped_tunebook_offers_each_tune(filled, settle, tmp_path):
    (tmp_path / "book.abc").write_text(user.abc(user.STRAY, "One") + user.abc(user.SONGS["Joy"][0], "Two"))
    user.drop(filled, [tmp_path / "book.abc"])
    settle(filled)
    user.choose(filled.melodies.identify.pane.tunes, "Two")
    settle(filled)
    assert filled.melodies.identify.pane.tunes.isVisible()
    assert filled.melodies.identify.candidates.verdict.text() == "Joy"


def test_an_unreadable_file_is_named_and_the_view_stays(filled, settle, tmp_path):
    (tmp_path / "broken.mid").write_bytes(b"MThd")
    user.drop(filled, [tmp_path / "broken.mid"])
    settle(filled)
    assert "broken.mid" in filled.banner.details.toPlainText()
    assert filled.melodies.identify.pane.title.text() == "jacques1"


def test_a_stranger_gets_none_of_these(filled, settle, tmp_path):
    user.drop(filled, [user.write_tune(tmp_path / "row.abc", user.ROW)])
    settle(filled)
    assert filled.melodies.identify.candidates.verdict.text() == "None of these"


def test_method_and_k_can_be_switched(filled, settle):
    candidates = filled.melodies.identify.candidates
    assert not candidates.k.isEnabled()
    user.choose(candidates.method, Method.PAPER.caption())
    user.choose(candidates.k, "K = 4")
    settle(filled)
    expected = filled.project.melodies.identify(filled.melodies.identify.shown.opened.id, Method.PAPER, 4)
    assert [(e.name, e.share) for e in candidates.songs.entries] == [
        (c.song, c.probability) for c in expected.candidates
    ]


def test_more_like_this_leads_to_another_variation(filled, settle):
    view = filled.melodies.identify
    view.candidates.setCurrentIndex(1)
    settle(filled)
    names = [entry.name for entry in view.candidates.likes.entries]
    assert set(names[:2]) == {"jacques2", "jacques3"}
    user.click_row(view.candidates.likes, 0)
    QTest.keyClick(view.candidates.likes, Qt.Key.Key_Return)
    settle(filled)
    assert view.pane.title.text() == names[0]


def test_a_guess_can_be_changed_and_given_back(filled, settle):
    pane = filled.melodies.identify.pane
    assert pane.guesses.captions["key"].text() == "Key · as written"
    user.choose(pane.guesses.boxes["key"], "G major")
    settle(filled)
    assert pane.guesses.captions["key"].text() == "Key · your choice"
    assert pane.score.sheet.trees[0].children[0].children[0].label == "5"
    user.choose(pane.guesses.boxes["metre"], "3/4")
    settle(filled)
    user.choose(pane.guesses.boxes["pickup"], "1 quarter")
    settle(filled)
    user.choose(pane.guesses.boxes["key"], "Automatic")
    settle(filled)
    melody = pane.score.sheet.melody
    assert (melody.key, melody.bars[0].metre, melody.notes[0].onset) == (Key(0), Metre(3, 4), 2)


def test_selected_bars_are_sent_to_the_manuscripts(filled):
    pane, sent = filled.melodies.identify.pane, []
    pane.find_in_manuscripts.disconnect()
    pane.find_in_manuscripts.connect(sent.append)
    user.click_bar(pane.score, pane.score.lines[0], 1)
    user.click_bar(pane.score, pane.score.lines[0], 2, Qt.KeyboardModifier.ShiftModifier)
    assert pane.search.text() == "Find bars 2–3 in manuscripts"
    pane.search.trigger()
    QTest.keyClick(pane.score, Qt.Key.Key_Escape)
    pane.search.trigger()
    expected = tune("C D E C E F G:2")
    notes = tuple(replace(note, spelling=None) for note in sent[0].notes)
    assert (notes, sent[0].bars) == (expected.notes, expected.bars)
    assert sent[1] == pane.score.sheet.melody


def test_a_passage_from_a_manuscript_is_ranked_over_all_its_readings(filled, settle):
    readings = [
        (0.6, tune("E E F G G F E D C C D E", title="Staff 2")),
        (0.4, tune("C C G G A A G:2 F F E E")),
    ]
    filled.melodies.identify.show_readings(readings)
    settle(filled)
    view = filled.melodies.identify
    assert view.pane.score.sheet.melody == readings[0][1]
    shares = {entry.name: entry.share for entry in view.candidates.songs.entries}
    assert shares["Joy"] > shares["Twinkle"] > 0.1 > shares["Jacques"]


def test_warnings_are_shown(filled, settle):
    filled.melodies.identify.show_readings([(1, replace(tune("C D E"), warnings=("the clef was guessed",)))])
    settle(filled)
    assert filled.melodies.identify.pane.warnings.isVisible()
    assert filled.melodies.identify.pane.warnings.text() == "The clef was guessed."


def test_the_whole_score_is_exported_even_where_it_is_scrolled_away(filled, export):
    score = filled.melodies.identify.pane.score
    score.zoom_by(3)
    assert score.verticalScrollBar().maximum() > 0
    picture = user.pixels(QImage(export(user.command(filled, "The score as"), "score.png")))
    x, y = (3 * score.lines[-1].centre(score.lines[-1].heads[-2])).toPoint().toTuple()
    under_title = 3 * (12 + QFontMetrics(Ink.font(17, bold=True)).height() + 8)
    assert picture[under_title + y, 3 * 12 + x].max() < 80
    assert picture[:under_title].min() < 80
    assert picture[2, 2].min() == 255
    drawing = export(user.command(filled, "The score as"), "score.svg").read_text()
    assert "<image" not in drawing
    assert drawing.count("<circle") == sum(len(list(root.walk())) for root in score.sheet.trees)


@pytest.mark.parametrize(("name", "light_notes"), [("dark", True), ("light", False)])
def test_the_notes_follow_the_theme(filled, qtbot, name, light_notes):
    score = filled.melodies.identify.pane.score
    theme.apply_theme(name)
    qtbot.wait(1)
    line = score.lines[0]
    assert (user.colour_at(score, line.centre(line.heads[0])).lightness() > 128) == light_notes
    assert (user.colour_at(score, QPointF(2, 2)).lightness() > 128) != light_notes


def test_more_like_this_exports_its_own_list(filled, settle, export):
    candidates = filled.melodies.identify.candidates
    candidates.setCurrentIndex(1)
    settle(filled)
    with export(candidates.export, "similar.csv").open(encoding="utf-8-sig") as file:
        assert [row.get("melody") for row in csv.DictReader(file)] == [
            e.name for e in candidates.likes.entries
        ]


def test_the_melody_on_show_is_exported(filled, settle, export):
    for action, name in zip(filled.melodies.identify.exports, ("it.musicxml", "it.mid"), strict=True):
        path = export(action, name)
        settle(filled)
        assert [note.pitch for note in filled.project.melodies.melody(path).notes[:4]] == [60, 62, 64, 60]
