import pytest

from scoreseek.errors import InputError
from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Key
from tests.melody.reading import metres, pitches, read, spelt


def test_an_incipit():
    melody = interpret(read_text("%G-2$bB@3/4 '4FGA/2B4A/"))
    assert spelt(melody) == "65@0+1 67@1+1 69@2+1 70@3+2 69@5+1"
    assert (metres(melody), melody.key) == ("3/4 3/4", Key(5))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (",,C,C'C''C", [36, 48, 60, 72]),
        ("’4xFGF/F", [66, 67, 66, 65]),
        ("$xFC '4FnFF/F", [66, 65, 65, 66]),
        ("%C+3 '1xFF", [66, 65]),
        ("'4!CD!ff/i/", [60, 62] * 6),
        ("'4gDCqEDqqFGrE", [60, 62, 64]),
    ],
)
def test_pitches(code, expected):
    assert pitches(read_text(code).voices[0]) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("'8.6CDEF", "60@0+3/4 62@3/4+1/4 64@1+3/4 65@7/4+1/4"),
        ("'({8CDE})F", "60@0+1/3 62@1/3+1/3 64@2/3+1/3 65@1+1/2"),
        ("'4(6CDEFG;5)", "60@0+1/5 62@1/5+1/5 64@2/5+1/5 65@3/5+1/5 67@4/5+1/5"),
        ("'2(C)4-D", "60@0+2 62@3+1"),
        ("'4xF+/gGF", "66@0+2"),
        ("'4xF+/FF", "66@0+2 65@2+1"),
        ("@3/4 =2/'9E^C", "60@6+8 64@6+8"),
    ],
)
def test_lengths(code, expected):
    assert spelt(read_text(code).voices[0]) == expected


def test_fields_on_lines_of_their_own(tmp_path):
    piece = read(tmp_path, "a.pae", "@clef:G-2\n@keysig:xF\n@timesig:c/\n@data:'2FG/\n")
    assert (pitches(piece.voices[0]), metres(interpret(piece))) == ([66, 67], "2/2")


def test_one_incipit_a_line(tmp_path):
    (path := tmp_path / "a.pae").write_text("%G-2 '4C\n\n%F-4 ,4D\n")
    assert [pitches(piece.voices[0]) for piece in read_pieces(path)] == [[60], [50]]


def test_other_signs_are_refused():
    with pytest.raises(InputError, match="“_D” is not Plaine & Easie"):
        read_text("%G-2 '4C_D")
