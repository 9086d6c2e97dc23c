import pytest

from scoreseek.melody.model import Key
from tests.melody.reading import midi_file, pitches, read, spelt, track

SCALE = [(0, 1, 60), (1, 1, 62), (2, 1, 64)]


def test_notes_tempo_and_key(tmp_path):
    meta = [(0, 0x51, (750_000).to_bytes(3)), (0, 0x59, b"\xff\x01")]
    piece = read(tmp_path, "a.mid", midi_file(track(meta=meta), track(SCALE, meta=[(0, 3, b"Flute")])))
    assert spelt(piece.voices[0]) == "60@0+1 62@1+1 64@2+1"
    assert (piece.tempo, piece.voice_names, piece.voices[0].key) == (80, ("Flute",), Key(2, True))


def test_running_status_and_silent_note_ons(tmp_path):
    events = bytes([0, 0x90, 60, 80, 120, 60, 0, 0, 62, 80, 120, 62, 0, 0, 0xFF, 0x2F, 0])
    piece = read(tmp_path, "a.mid", midi_file(b"MTrk" + len(events).to_bytes(4) + events))
    assert spelt(piece.voices[0]) == "60@0+1/4 62@1/4+1/4"


@pytest.mark.parametrize(
    "event",
    [
        (0, 0x59, b"\x14\xff"),
        (0, 0x58, b"\0\xff"),
        (0, 3, "Mélodie".encode("latin-1")),
        (0, 3, "旋律".encode("sjis")),
    ],
)
def test_bad_events_cost_no_notes(tmp_path, event):
    part = read(tmp_path, "a.mid", midi_file(track(SCALE, meta=[event]))).voices[0]
    assert (pitches(part), part.key, part.measures) == ([60, 62, 64], None, ())


def test_drums_are_no_part(tmp_path):
    drums = track([(beat, 0.25, 81) for beat in range(8)], channel=9)
    assert [pitches(part) for part in read(tmp_path, "a.mid", midi_file(drums, track(SCALE))).voices] == [
        [60, 62, 64]
    ]
    assert "only drums" in read(tmp_path, "a.mid", midi_file(drums)).cause


def test_a_cut_file_gives_what_it_has_and_says_so(tmp_path):
    piece = read(tmp_path, "a.mid", midi_file(track(SCALE))[:-18])
    assert pitches(piece.voices[0]) == [60, 62]
    assert "damaged" in piece.warnings[0]
