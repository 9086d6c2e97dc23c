import re
from math import exp

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from scoreseek.engine.melodies import ORDERS, Method
from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.lessons.bars import FOCUS
from scoreseek.gui.lessons.board import chance, signed
from scoreseek.melody.files import read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.ranking.alignment import note_scores
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.trees import bar_trees
from tests.gui.melodies.user import LEFT, PLAIN, SONGS, abc, count, pixels


def chosen(teacher):
    return teacher.window.melodies.identify.shown.opened.id


def study(teacher, notes):
    """Make a melody that is not in the project the tune to name."""
    melody = interpret(read_text(abc(notes)))
    teacher.window.melodies.identify.show_readings([(1, melody)])
    teacher.wait()
    return melody


def listed(ranking):
    return [
        text
        for c in ranking.candidates
        for text in (c.song, f"{c.score:.1f}".replace("-", "−"), chance(c.probability))
    ]


def rows_of(written):
    """Each song with its score and its share."""
    names = [text.lstrip("✓\N{NO-BREAK SPACE}") for text in written]
    return [text for at, name in enumerate(names) if name in SONGS for text in names[at : at + 3]]


@pytest.mark.parametrize(
    ("probability", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.9999, ">99.9%"),
        (0.125, "12.5%"),
        (0.00123, "0.12%"),
        (3.14e-9, "3.1×10⁻⁹"),
    ],
)
def test_a_probability_of_any_size_is_legible(probability, text):
    assert chance(probability) == text


def test_a_bar_is_split_and_its_labels_rise_each_for_the_engines_reason(on_songs):
    root = bar_trees(on_songs.project.melodies.melody(chosen(on_songs)))[0]
    pictures, steps = [], []
    for step in on_songs.walk():
        steps.append(step)
        picture = pixels(on_songs.slide)
        pictures.append(picture[len(picture) // 5 : -len(picture) // 8])  # without the words
        assert (count(on_songs.slide, FOCUS) > 100) == (2 < len(steps) < 13), "a ring marks the node in hand"
    assert [topic for topic, _ in steps] == [
        *("The melody", *["Splitting"] * 4, *["Leaves"] * 4, *["Labels rise"] * 3, "The tree")
    ]
    assert (
        steps[2][1][0]
        == "The bar holds 4 notes, so it is split into 2 equal parts, as 4/4 time divides here."
    )
    left, right = root.children
    for node, (_, text) in zip(
        [*left.children, *right.children, left, right, root], steps[5:12], strict=True
    ):
        assert text[0].startswith(node.reason)
    assert steps[9][1][0] == "A harmonic tone beats a passing note. So the C (0) goes up."
    assert steps[-1][1][-1] == "Written with brackets: 0(0(0 2) 4(4 0))"
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)

    on_songs.press("Left", "PageUp")
    assert on_songs.read() == steps[-3][1]
    on_songs.press("PageDown", "PageDown", "PageDown")
    assert on_songs.slide.step.topic == "Forks"
    on_songs.trigger(on_songs.room.back)
    assert on_songs.read() == steps[-1][1]


def test_any_melody_and_any_bar_can_be_followed(on_songs):
    controls, identify = on_songs.room.melodies, on_songs.window.melodies.identify
    on_songs.click("bar", 2)
    assert on_songs.go_to("The tree")[-1].endswith(": 4(4(4 5) 7)")
    on_songs.choose_melody("kle1")
    assert identify.shown.opened.title == "twinkle1"
    on_songs.choose(controls.bar, "Bar 2")
    assert on_songs.go_to("The tree")[-1].endswith(": 9(9(9 9) 7)")

    on_songs.window.go("melodies.identify")
    study(on_songs, "C4|(3CDE z2|C4|")
    identify.pane.score.select(range(1, 2))
    on_songs.window.go("lesson.classroom")
    on_songs.wait()
    on_songs.room.position.setValue(0)
    sentences = [text[0] for _, text in on_songs.walk()]
    assert "The bar holds 3 notes and silence" in sentences[2]
    assert sentences[3].endswith("3 equal parts, to fit a tuplet.")


def test_the_chooser_lists_songs_that_open_on_their_variations(on_songs):
    chooser = on_songs.room.melodies.melody
    chooser.showPopup()
    songs = [chooser.tree.topLevelItem(row) for row in range(chooser.tree.topLevelItemCount())]
    assert [(song.text(0), song.isExpanded()) for song in songs] == [
        (name, name == "Jacques") for name in sorted(SONGS)
    ]
    for item in (lambda: songs[1], lambda: songs[1].child(2)):
        assert chooser.popup.isVisible()
        place = chooser.tree.visualItemRect(item()).center()
        QTest.mouseClick(chooser.tree.viewport(), LEFT, PLAIN, place)
    on_songs.wait()
    assert (chooser.popup.isVisible(), chooser.currentText()) == (False, "joy3, Joy")


def test_the_lesson_goes_on_after_a_tune_was_begun_and_not_written(on_songs):
    on_songs.choose_melody("joy2")
    before = on_songs.go_to("Leaves")
    on_songs.window.go("melodies.identify")
    on_songs.wait()
    on_songs.press("T", modifier=Qt.KeyboardModifier.ControlModifier)
    assert on_songs.window.melodies.identify.shown is None
    on_songs.window.go("lesson.classroom")
    on_songs.wait()
    assert on_songs.read() == before
    on_songs.choose_melody("twinkle2")
    assert on_songs.room.melodies.melody.currentText() == "twinkle2, Twinkle"


def test_alignment_is_that_of_the_default_method(on_songs):
    melodies = on_songs.project.melodies
    melody = study(on_songs, "FG/G/AF|FGAF|A_Bc2|A_Bc2|")  # a fourth higher, with one note struck twice
    ranking = melodies.identify(melody)
    side = melodies.explain(ranking, "Jacques", "Joy").first
    on_songs.press("4")
    on_songs.choose(on_songs.room.melodies.bar, "Bar 1")
    steps = list(on_songs.walk())
    said = {topic: text[0] for topic, text in steps}
    assert steps[0][1][2] == melodies.variation(side.variation).name
    assert re.search(r"moved up 5 semitones takes (>99|9\d)", said["Any key"])
    assert " 3 of these 9 notes" in said["First with first"]
    assert said["The alignment"].startswith("Aligned, 8 of these 9 notes")
    notes = [text[0] for topic, text in steps if topic == "Note by note"]
    assert ["pairs with" in it for it in notes] == [note in dict(side.pairs) for note in range(5)]
    scores = note_scores(traits_of(melody), traits_of(side.melody))
    assert [it.split()[-1] for it in notes] == [f"{signed(score)}." for score in scores[:5]]
    assert f"adds {scores.mean():.2f} on average" in said["The alignment"]
    assert rows_of(steps[-1][1])[2::3] == [chance(it.probability) for it in ranking.candidates]
    assert chance(ranking.none_probability) in steps[-1][1]


def test_a_changed_note_or_another_song_changes_the_alignment(on_songs):
    def similarity():
        return float(re.search(r"adds (\S+)", on_songs.go_to("The alignment")[0])[1])

    on_songs.press("4")
    before = similarity()
    assert count(on_songs.slide, Ink.of(on_songs.slide.palette()).wash(0.75, theme.WRONG), 8) == 0
    on_songs.click("note", 5)
    assert on_songs.room.melodies.bar.currentText() == "Bar 2"
    on_songs.press("Up")
    changed = similarity()
    assert count(on_songs.slide, Ink.of(on_songs.slide.palette()).wash(0.75, theme.WRONG), 8) > 100
    on_songs.choose(on_songs.room.melodies.song, "Twinkle")
    assert similarity() < changed < before
    assert "Before the change" in on_songs.go_to("The ranking")[0]


@pytest.mark.parametrize("notes", ["C|", "z4|z4|C4-|C4|z4|", "C/" * 40 + "|"])
def test_any_bar_of_an_odd_melody_can_be_aligned(on_songs, notes):
    study(on_songs, notes)
    on_songs.press("4")
    bars = on_songs.room.melodies.bar
    for bar in {0, bars.count() - 1}:
        on_songs.choose(bars, bars.itemText(bar))
        assert len(on_songs.room.steps) >= 7
        for at in (2, 3, len(on_songs.room.steps) - 3):
            on_songs.room.position.setValue(at)
            assert len(on_songs.read()) > 3


@pytest.mark.parametrize("k", ORDERS)
def test_the_forks_have_the_engines_counts_and_probabilities(on_songs, k):
    melodies, controls = on_songs.project.melodies, on_songs.room.melodies
    on_songs.press("2")
    on_songs.choose(controls.bar, "Bar 5")
    on_songs.choose(controls.k, f"K = {k}")
    explanation = melodies.explain(melodies.identify(chosen(on_songs), Method.PAPER, k), "Jacques", "Joy")
    assert controls.song.currentText() == "Jacques"
    for side in (explanation.first, explanation.second):
        on_songs.choose(controls.song, side.song)
        on_songs.room.position.setValue(0)
        forks = [fork for fork in side.forks[4].nodes if fork]
        assert on_songs.read()[0].endswith(f"this bar holds {len(forks)}.")
        topics = ["Top of the bar", *(f"Fork {n + 1} of {len(forks)}" for n in range(len(forks)))]
        for topic, fork in zip(topics, [side.forks[4].start, *forks], strict=True):
            text = on_songs.go_to(topic)
            if fork.count:
                assert text[1].endswith(f"{fork.count} of {fork.total}")
                assert text[2] == chance(fork.probability)
            else:
                assert (text[2], "backs off" in text[0]) == ("?", True)
                assert on_songs.go_to(f"{topic}: back-off")[-2] == chance(fork.probability)
                assert count(on_songs.slide, FOCUS) > 500
        assert on_songs.go_to("The bar's probability")[0].endswith(f": {chance(exp(side.bar_scores[4]))}.")
    assert any(fork.order < k for fork in forks)


def test_back_off_is_shown_on_a_rival_when_the_own_song_has_every_fork(on_songs):
    on_songs.press("2")
    topics = [topic for topic, _ in on_songs.walk()]
    assert topics[5:8] == ["The bar's probability", "A rival song", "A rival song: back-off"]


def test_back_off_comes_to_what_a_pencil_gives(teach, tmp_path):
    teacher = teach(tmp_path / "one.scoreseek")
    teacher.project.melodies.add_pieces([("Song", "only", read_text(abc("C2E2|C2E2|C2G2|")))])
    teacher.wait()
    study(teacher, "C2D2|")
    teacher.press("2")
    teacher.choose(teacher.room.melodies.k, "K = 2")
    # Of the nine nodes, three have two parts; six are labelled 0, two 4 and one 7. Each count gains one.
    two_parts, zero, two, four, seven = 4 / 23, 7 / 22, 1 / 22, 3 / 22, 2 / 22
    unseen = 1 - two_parts * zero * (four + seven) - 7 / 23
    weight = 0.7 * 3 / 6 / unseen  # three kinds of fork among the six nodes labelled 0
    text = teacher.go_to("Fork 1 of 3: back-off")
    factors = " × ".join(map(chance, (two_parts, zero, two)))
    assert f"P = {weight:.3g} × {factors} = {chance(weight * two_parts * zero * two)}." in text[-1]


def test_changing_a_note_moves_the_tree_and_the_ranking_but_not_the_project(on_songs):
    melodies, controls = on_songs.project.melodies, on_songs.room.melodies
    melody = study(on_songs, "CDEC|CDE2|")
    before = melodies.identify(melody, Method.PAPER)
    on_songs.press("3")
    assert rows_of(on_songs.go_to("The whole melody")) == listed(before)
    assert count(on_songs.slide, FOCUS) == 0
    untouched, undo = pixels(on_songs.slide), on_songs.project.database.undo_label

    on_songs.click("note", 1)
    on_songs.press("Down", "Down")
    on_songs.choose(controls.note, "Note 3: E")
    on_songs.press("Down", "Down")
    on_songs.click("note", 3)
    on_songs.press("Up", "Up", "Up", "Up")
    after = melodies.identify(interpret(read_text(abc("CCDE|CDE2|"))), Method.PAPER)
    assert (before.candidates[0].song, after.candidates[0].song) == ("Jacques", "Joy")
    text = on_songs.read()
    assert rows_of(text) == listed(after)
    assert text[0].endswith(
        f"Before the change “Jacques” led with {chance(before.candidates[0].probability)}."
    )
    assert any(word.startswith("▲") for word in text)
    assert count(on_songs.slide, FOCUS) > 500

    on_songs.trigger(controls.halve)
    on_songs.trigger(controls.silence)
    on_songs.press("1")
    assert on_songs.go_to("The tree")[-1].endswith(": 0(0(0 0) 2(2 4(- 4)))")
    assert on_songs.project.database.undo_label == undo
    assert on_songs.window.melodies.identify.shown.sheet.melody == melody
    on_songs.trigger(controls.restore)
    on_songs.press("3", "Right")
    on_songs.click("note", 0)
    assert np.array_equal(pixels(on_songs.slide), untouched)


def test_changing_k_moves_the_ranking_of_a_variation_left_out_of_its_song(on_songs):
    melodies = on_songs.project.melodies
    rankings = {k: melodies.identify(chosen(on_songs), Method.PAPER, k) for k in ORDERS}
    on_songs.press("3", "Right")
    on_songs.choose(on_songs.room.melodies.k, "K = 2")
    text = on_songs.read()
    assert rows_of(text) == listed(rankings[2]) != listed(rankings[3])
    assert text[0].endswith(f"At K = 3 it had {chance(rankings[3].candidates[0].probability)}.")
    assert count(on_songs.slide, theme.RIGHT) > 1000
    shares = [word for word in on_songs.go_to("Every K") if word.endswith("%")]
    assert shares == [chance(c.probability) for k in ORDERS for c in rankings[k].candidates]


def test_one_bar_is_ranked_as_a_melody_of_its_own(on_songs):
    study(on_songs, "EFG2|z4|CCGG|")
    on_songs.press("3")
    alone = on_songs.project.melodies.identify(interpret(read_text(abc("EFG2|"))), Method.PAPER)
    assert rows_of(on_songs.read()) == listed(alone)
    on_songs.choose(on_songs.room.melodies.bar, "Bar 2")
    assert not on_songs.room.melodies.raise_note.isEnabled()


def test_the_lesson_follows_the_project_and_can_be_exported(on_songs, export):
    melodies = on_songs.project.melodies
    assert "<svg" in export(on_songs.window.lesson.export, "step.svg").read_text()
    on_songs.press("3")
    melodies.delete([v.id for song in melodies.songs() for v in song.variations][1:])
    on_songs.wait()
    assert on_songs.read() == ["There are no melodies to compare with: add some first."]
    on_songs.project.undo()
    on_songs.wait()
    assert len(rows_of(on_songs.read())) == 9
