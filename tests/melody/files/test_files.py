import random
import unicodedata
import zlib

import pytest

from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import SUFFIXES, read_pieces, read_text
from scoreseek.melody.interpret import alternatives, interpret
from scoreseek.notation.work import Work
from tests.melody.reading import assert_well_formed, midi_file, pitches, read, track, triples

TUNE = "X:1\nM:3/4\nL:1/8\nK:G\nD2 | G3 A (3BAG | [DF]4 z2 :| {a}g2-g>f ed | G4 |]\n"


def test_accents_spaces_capitals_and_a_byte_order_mark(tmp_path):
    piece = read(tmp_path, "Frère Jacques.ABC", "\ufeffX:1\nK:C\nCDE")
    assert (unicodedata.normalize("NFC", piece.title), pitches(piece.voices[0])) == (
        "Frère Jacques",
        [60, 62, 64],
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mid", " ", "it is empty"),
        ("a.mid", "words", "it is not a MIDI file"),
        ("a.krn", "words", "it has no **kern or **mens spine"),
        ("a.doc", "words", "its name ends in none of .mid"),
        ("a.abc", " " * 10_000_001, "it is larger than 10 MB"),
        ("a.abc", "C/" * 20_001, "a part has more than 20,000 notes"),
    ],
    ids=range(6),
)
def test_refusals_name_the_file_and_the_cause(tmp_path, name, content, cause):
    failure = read(tmp_path, name, content)
    assert failure.source == str(tmp_path / name)
    assert cause in failure.cause


def test_a_missing_file(tmp_path):
    assert read_pieces(tmp_path / "a.mid")[0].cause.startswith("it cannot be opened")


def test_a_piece_survives_storage(tmp_path):
    played = read(tmp_path, "a.mid", midi_file(track([(0.013, 0.9, 60)], meta=[(0, 0x58, b"\3\2")])))
    for piece in (read_text(TUNE), played):
        assert Work.from_bytes(piece.to_bytes()) == piece


def test_a_damaged_stored_piece_is_refused():
    stored = read_text("C").to_bytes()
    for damaged in (stored[:20], zlib.compress(zlib.decompress(stored).replace(b"[60]", b"[600]"))):
        with pytest.raises(InputError, match="a stored melody cannot be read"):
            Work.from_bytes(damaged)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.abc", TUNE.encode()),
        ("a.pae", b"%G-2$bB@3/4 '4F({8GAB})!C^E!f/=2/2B+4B/i/"),
        ("a.krn", b"**kern\n*M3/4\n*G:\n4d\n=1\n[4.g\n8g]\n12a\n6b\n=2\n2g 2b\n*-\n"),
        ("a.mid", midi_file(track(triples(read_text(TUNE).voices[0])))),
    ],
    ids=["abc", "pae", "krn", "mid"],
)
def test_a_damaged_file_is_refused_or_gives_a_sound_melody(tmp_path, name, content):
    chance, loaded = random.Random(0), 0
    for _ in range(100):
        damaged = bytearray(content)
        for _ in range(2):
            damaged[chance.randrange(len(content))] = chance.choice(content)
        (tmp_path / name).write_bytes(damaged)
        for piece in read_pieces(tmp_path / name):
            if isinstance(piece, Work):
                loaded += 1
                for melody in alternatives(piece):
                    assert_well_formed(melody)
    assert 10 < loaded < 100


def test_every_sample_loads_or_truly_has_no_melody(real_data):
    paths = [path for path in (real_data / "formats").rglob("*") if path.suffix in SUFFIXES]
    assert len(paths) > 300
    for path in paths:
        for result in read_pieces(path):
            if not isinstance(result, Failure):
                assert_well_formed(interpret(result))
            elif path.suffix == ".mid":
                assert any(word in path.name for word in ("percussion", "empty", "silence", "sysex"))
            elif "not well-formed" in result.cause:
                assert path.name.startswith("32ad")
            else:
                assert result.cause == "it has no pitched notes"
                assert b"<pitch" not in path.read_bytes() and b"<note " not in path.read_bytes()
