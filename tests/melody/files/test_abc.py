from fractions import Fraction

import pytest

from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Choices, Key
from tests.melody.reading import metres, pitches, read, spelt


def part(text):
    return read_text(text).voices[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C, C c c'", [48, 60, 72, 84]),
        ("K:C\n^F G F f | F", [66, 67, 66, 78, 65]),
        ("%%propagate-accidentals octave\nK:C\n^F F f", [66, 66, 77]),
        ("K:D\nF =F F | F c", [66, 65, 65, 66, 73]),
        ("K:Bbm\nB G A", [70, 66, 68]),
        ("K:D dorian\nB F", [71, 65]),
        ("K:D Phr ^f\nE F", [63, 66]),
        ("K:D exp _b\nB F", [70, 65]),
        ("K:G clef=bass\nF [K:F] F B", [66, 65, 70]),
        ("K:Hp\nc f g", [73, 78, 79]),
        ("K:Dmix=c\nc F", [72, 66]),
        ("K:G^c\nc f", [73, 78]),
        ("K:F bass\nB [K:bass] B", [70, 70]),
        ("K:Am\nc [K:none] c", [72, 72]),
        ("K:C clef=treble-8\nC [K:C treble] C", [48, 60]),
        ("K:C octave=-1 transpose=2\nC [K:G] F", [50, 56]),
        ("K:A\n{=c}c c | c", [72, 72, 73]),
        ("C ^F & F2 |", [60, 65, 66]),
        ("+ce+ +f+ +trill+ G y2", [72, 76, 67]),
        ('C |["Coda" D', [60, 62]),
        ("X:1\nN::1st setting\nI (1) :| (2) ||\n3/8=120\nK:C\nA:|B::C", [69, 71, 60]),
        ('"Am"~A !trill!B .c (de) % f', [69, 71, 72, 74, 76]),
    ],
)
def test_pitches(text, expected):
    assert pitches(part(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L:1/4\nC2 D/ E// F3/4", "60@0+2 62@2+1/2 64@5/2+1/4 65@11/4+3/4"),
        ("M:2/4\nC D", "60@0+1/4 62@1/4+1/4"),
        ("C>D E<F", "60@0+3/4 62@3/4+1/4 64@1+1/4 65@5/4+3/4"),
        ("(3CDE F", "60@0+1/3 62@1/3+1/3 64@2/3+1/3 65@1+1/2"),
        ("(3:2:2C2D", "60@0+2/3 62@2/3+1/3"),
        ("M:6/8\n(2CD", "60@0+3/4 62@3/4+3/4"),
        ("B C-(3CDE", "71@0+1/2 60@1/2+5/6 62@4/3+1/3 64@5/3+1/3"),
        ("^F2-|F2 F2", "66@0+2 65@2+1"),
        ("C2|-C2", "60@0+2"),
        ("M:3/4\nZ2|z C", "60@13/2+1/2"),
        ("[CE]2-[CE]", "60@0+3/2 64@0+3/2"),
        ("c2 & E2|", "64@0+1 72@0+1"),
        ("c4 & E2|D", "64@0+1 72@0+2 62@2+1/2"),
        ("C>|D", "60@0+3/4 62@3/4+1/4"),
        ("C>>{e}D", "60@0+7/8 62@7/8+1/8"),
        ("M:3/4\n(5CCCCC", " ".join(f"60@{Fraction(n, 5)}+1/5" for n in range(5))),
        ("M:6/8\n(5::1C D", "60@0+3/10 62@3/10+1/2"),
        ("(3C>DE", "60@0+1/2 62@1/2+1/6 64@2/3+1/3"),
        ("M:2/4\nC [M:3/4] D [L:1/4] E", "60@0+1/4 62@1/4+1/4 64@1/2+1"),
    ],
)
def test_lengths(text, expected):
    assert spelt(part(text)) == expected


def test_grace_notes_are_left_out_and_counted():
    piece = read_text("{ga}A B")
    assert spelt(piece.voices[0]) == "69@0+1/2 71@1/2+1/2"
    assert piece.warnings == ("Grace notes left out: 2.",)


def test_voices_become_parts():
    piece = read_text('X:1\nM:2/4\nL:1/4\nV:1 name="Upper"\nV:2\nK:G\nV:1\nf g|\nV:2\nF, G,|\n[V:1] a2|')
    assert piece.voice_names == ("Upper", "Part 2")
    assert [pitches(voice) for voice in piece.voices] == [[78, 79, 81], [54, 55]]


def test_a_voice_enters_with_its_section():
    piece = read_text("M:2/4\nL:1/4\nK:C\nP:A\nC D|E F|\nP:B\nV:1\nG|A2|\nV:2\nE|F2|")
    assert spelt(piece.voices[1]) == "64@4+1 65@5+2"
    assert spelt(interpret(piece, Choices(part=1))) == "64@1+1 65@2+2"


def test_voices_written_one_after_the_other_start_together():
    piece = read_text("L:1/4\nK:C\nV:1\nP:A\nC2|\nP:B\nD2|\nV:2\nP:A\nE2|\nP:B\nF2|")
    assert spelt(piece.voices[1]) == "64@0+2 65@2+2"


def test_a_transposing_voice_gets_its_sounding_key():
    clarinet, flute = read_text("X:1\nV:1 transpose=-2\nV:2\nK:D\n[V:1] F|\n[V:2] F|").voices
    assert (pitches(clarinet), clarinet.key, pitches(flute), flute.key) == ([64], Key(0), [66], Key(2))


def test_a_rest_of_several_bars():
    melody = interpret(read_text("M:3/4\nL:1/4\nK:C\nC3|Z3|D3|"))
    assert (spelt(melody), metres(melody)) == ("60@0+3 62@12+3", " ".join(["3/4"] * 5))


def test_header():
    piece = read_text('X:1\nT:Fr\\`ere M\\"uller &amp; Co\nT:Other\nQ:3/8=60\nK:Em\nE')
    assert (piece.title, piece.tempo, piece.voices[0].key) == ("Frère Müller & Co", 90, Key(4, True))


def test_numbered_endings_are_read_once_each():
    melody = interpret(read_text("M:2/4\nL:1/4\nK:C\n|: C D |1 E2 :|2 F2 || G2 |[1,3 A2 :| [2 B2 |]"))
    assert pitches(melody) == [60, 62, 64, 65, 67, 69, 71]
    assert metres(melody) == " ".join(["2/4"] * 6)


def test_a_broken_tune_is_named_and_the_others_load(tmp_path):
    path = tmp_path / "book.abc"
    path.write_text("L:1/4\n\nX:1\nT:A\nK:C\nC\n\nA fine dance.\n\nX:2\nT:Bad\nK:C\n[CE |\n\nX:3\nK:C\nD\n")
    first, broken, last = read_pieces(path)
    assert (first.title, spelt(first.voices[0])) == ("A", "60@0+1")
    assert (last.title, spelt(last.voices[0])) == ("book 3", "62@0+1")
    assert isinstance(broken, Failure)
    assert broken.source.endswith("book.abc, tune 2 (Bad)")
    assert broken.cause.startswith("line 13: “[CE |”")


def test_a_blank_line_inside_a_tune_loses_no_music(tmp_path):
    assert pitches(read(tmp_path, "a.abc", "X:1\r\nK:C\r\nC D|\r\n\r\nE F|\r\n").voices[0]) == [
        60,
        62,
        64,
        65,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no pitched notes"),
        ("z4", "no pitched notes"),
        ("K:Q\nC", "not a key"),
        ("K:Es\nC", "not a key"),
        ("C/0", "not a note length"),
        ("C99999", "lasts more than"),
        ("c''''''''", "outside the range"),
        ("C" * 20_001, "longer than"),
    ],
    ids=range(8),
)
def test_typed_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)
