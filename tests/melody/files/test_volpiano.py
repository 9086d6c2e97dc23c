import pytest

from scoreseek.errors import InputError
from scoreseek.melody.files.volpiano import read_volpiano
from scoreseek.notation.work import Work


def test_pitches_words_and_bars():
    work = read_volpiano("1---9c--dF7---ij--jIj---j---3---6------6---k-l---4")
    (voice,) = work.voices
    assert " ".join(str(note.spelling) for note in voice.notes) == "G3 C4 D4 F4 B♭4 B♭4 B4 B4 C5 D5"
    assert (voice.word_lengths, [bar.start for bar in voice.measures]) == ((2, 2, 1, 1), [0, 8])
    assert Work.from_bytes(work.to_bytes()) == work


def test_a_record_without_notes_is_refused():
    with pytest.raises(InputError, match="no pitched notes"):
        read_volpiano("1---6------6---4")
