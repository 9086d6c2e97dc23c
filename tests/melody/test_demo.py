from collections import Counter
from itertools import pairwise

from scoreseek.melody.demo import chorale_pieces, demo_pieces, demo_tunes
from scoreseek.melody.interpret import interpret
from tests.melody.reading import assert_well_formed


def test_the_tunes_are_written_in_whole_bars_and_keep_their_keys():
    tunes = demo_tunes()
    assert len(tunes) == 20
    for tune in tunes:
        measures = tune.voices[0].measures
        assert all(b.start - a.start == a.metre.length for a, b in pairwise(measures[1:-1])), tune.title
        assert set(interpret(tune).sources.values()) == {"file"}, tune.title


def test_twenty_different_performances_of_each_tune_on_every_call():
    entries = demo_pieces()
    assert entries == demo_pieces()
    assert list(Counter(song for song, _, _ in entries).values()) == [20] * 20
    assert len({piece.voices[0].notes for _, _, piece in entries}) == 400
    for _, name, piece in entries:
        melody = interpret(piece)
        assert "simulated" in name
        assert len(melody.notes) == len(piece.voices[0].notes)
        assert_well_formed(melody)


def test_chorales_are_grouped_by_title():
    entries = chorale_pieces()
    settings = Counter(song for song, _, _ in entries)
    assert min(settings.values()) >= 3
    feste_burg = next(piece for _, name, piece in entries if name.endswith("(BWV 302)"))
    assert [note.pitch for note in interpret(feste_burg).notes[:4]] == [74, 74, 74, 69]
