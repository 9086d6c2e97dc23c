import pytest

from scoreseek.engine.melodies.voice_ranking import Songs
from scoreseek.matching.lines import line_of
from scoreseek.matching.shelf import Shelf
from scoreseek.melody.files import read_text
from scoreseek.melody.files.volpiano import read_volpiano
from tests.melody.tunes import SONGS, tune

HAENSCHEN = "M:4/4\nL:1/4\nK:C\nGEE2|FDD2|CDEF|GGG2|GEE2|FDD2|CEGG|C4|"


def test_songs_that_are_one_tune_give_one_answer(melodies):
    for number in range(5):
        melodies.add_pieces([(f"Hänschen {number}", "copy", read_text(HAENSCHEN))])
    ranking = melodies.identify(tune("G E E:2 F D D:2 C D E F G G G:2 G E E:2 F D D:2 C E G E C:4"))
    first = ranking.candidates[0]
    assert first.probability > 0.95
    assert sorted([first.song, *first.also]) == [f"Hänschen {number}" for number in range(5)]
    assert sorted(it.song for it in ranking.candidates[1:]) == sorted(SONGS)


def test_a_librarys_songs_join_each_other_and_the_projects(melodies):
    melodies.add_pieces([("Hänschen", "copy", read_text(HAENSCHEN))])
    lines = [line_of(read_text(it).voices[0]) for it in (HAENSCHEN, HAENSCHEN.replace("CEGG", "CEGE"))]
    library = Songs(Shelf.of([[line] for line in lines]), ["Lightly Row", "Little Hans"].__getitem__)
    first = melodies.identify(HAENSCHEN, libraries=[library]).candidates[0]
    assert {first.song, *first.also} == {"Hänschen", "Lightly Row", "Little Hans"}


def test_chants_are_one_only_if_their_words_agree_too(melodies):
    melodies.delete([variation.id for variation in melodies.variations()])
    notes = "dfgfeghkhgfgdcdfefgd" * 2

    def chant(syllables):
        return read_volpiano(
            "1" + "".join(("--", "---")[at % syllables == 0] + it for at, it in enumerate(notes))
        )

    melodies.add_pieces([(name, name, chant(words)) for name, words in [("Ave", 2), ("Aue", 2), ("Ecce", 5)]])
    first = melodies.identify(read_volpiano(f"1---{notes}")).candidates[0]
    assert {first.song, *first.also} == {"Ave", "Aue"}


@pytest.mark.parametrize("method", ["best", "edit"])
def test_an_evaluation_takes_another_name_of_the_same_tune_as_right(melodies, method):
    for song in ("Garryowen", "Garry Owen"):
        for ending in ("CEGG", "CEGE", "CDEG"):
            text = HAENSCHEN.replace("CEGG", ending).replace("CDEF", "CDEF" if " " in song else "CDEE")
            melodies.add(text, song=song)
    evaluation = melodies.evaluate(method, folds="loo")
    assert evaluation.joined > 0
    assert not [miss for miss in evaluation.misses if miss.song.startswith("Garry")]


def test_the_discount_changes_both_tree_methods(melodies):
    for method in ("trees", "paper"):
        low, high = (melodies.evaluate(method, discount=it).outcomes[0].probability for it in (0.1, 0.9))
        assert low != high
