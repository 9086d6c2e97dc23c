from scoreseek.melody.files import read_pieces
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Key
from tests.melody.reading import metres, pitches, read, spelt


def spine(folder, tokens, kind="**kern"):
    return read(folder, "a.krn", "\n".join([kind, *tokens.split(), "*-"]))


def test_notes_ties_and_signatures(tmp_path):
    piece = spine(tmp_path, "*M3/4 *k[b-] *d: *MM90 4.BB- 8qe 8r [4cc# =2 12cc#] 6g 3%2F")
    assert spelt(piece.voices[0]) == "46@0+3/2 73@2+4/3 67@10/3+2/3 53@4+8/3"
    assert (piece.title, piece.tempo, piece.voices[0].key) == ("a", 90, Key(2, True))


def test_spines_split_and_join_and_the_top_part_comes_first(tmp_path):
    rows = [
        "**kern,**text,**kern",
        '*,*,*I"Flute',
        "*,*,*^",
        "2C,ba,4g,2c 2e",
        ".,.,4a,.",
        "*,*,*v,*v",
        "4D,de,4b",
    ]
    piece = read(tmp_path, "a.krn", "!!!OTL: Duo\n" + "\n".join(rows).replace(",", "\t"))
    assert (piece.title, piece.voice_names) == ("Duo", ("Flute", "Part 2"))
    assert spelt(piece.voices[0]) == "60@0+2 64@0+2 67@0+1 69@1+1 71@2+1"
    assert spelt(piece.voices[1]) == "48@0+2 50@2+1"


def test_metre_changes(tmp_path):
    assert metres(interpret(spine(tmp_path, "*M2/4 4c = 2d = *M3/4 2.e *M6/8 = 2.f"))) == "2/4 2/4 3/4 6/8"


def test_several_pieces_in_a_file(tmp_path):
    (path := tmp_path / "a.krn").write_text("**kern\n4c\n*-\n**kern\n4d\n*-\n")
    assert [pitches(piece.voices[0]) for piece in read_pieces(path)] == [[60], [62]]


def test_mensural_lengths(tmp_path):
    piece = spine(tmp_path, "*met(O) Sc Sid [s:e s~f] Mp:g ma", "**mens")
    assert spelt(piece.voices[0]) == "60@0+12 62@12+8 64@20+4 65@24+4 67@28+3 69@31+1"


def test_mensural_accidentals_are_the_written_ones(tmp_path):
    assert pitches(spine(tmp_path, "*k[b-] sb sb# sb sf# sf", "**mens").voices[0]) == [70, 71, 70, 66, 65]


def test_a_ragged_line_is_named(tmp_path):
    assert read(tmp_path, "a.krn", "**kern\t**kern\n4c\n").cause == "line 2 has 1 columns where 2 are open"
