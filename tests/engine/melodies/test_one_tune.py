from scoreseek.melody.files import read_text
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
