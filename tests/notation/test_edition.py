import pytest

from scoreseek.notation.edition import in_common_bars, transposed
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.voices import voice_of
from scoreseek.notation.work import Work

S, M, LINE = "note.semibrevis-L3", "note.minima-L3", "barline-L1"


def voice(*tokens):
    return voice_of(interpret(symbols_of(["clef.C-L3", *tokens])))


def test_a_bar_line_holds_where_most_voices_have_it():
    agreeing, astray = voice(M, LINE, S, S, M), voice(S, LINE, M, S, M)
    for barred in in_common_bars([astray, agreeing, agreeing]):
        assert [measure.start for measure in barred.measures] == [0, 2, 6, 10, 14]


def test_the_metre_is_that_of_most_voices():
    signed = voice("metersign.O-L3", S, S, S, S)
    barred = in_common_bars([voice(S, S, S, S), signed, signed])[0]
    assert [(measure.start, str(measure.metre)) for measure in barred.measures[:-1]] == [
        (0, "3/1"),
        (12, "3/1"),
    ]


@pytest.mark.parametrize(
    ("semitones", "name", "sharps"),
    [(1, "D♭4", -5), (2, "D4", 2), (-1, "B3", 5), (-7, "F3", -1), (12, "C5", 0)],
)
def test_a_transposition_takes_the_plainest_signature(semitones, name, sharps):
    (moved,) = transposed(Work("", (voice(S),)), semitones).voices
    assert (str(moved.notes[0].spelling), moved.signature) == (name, sharps)
