"""Key, metre, timing and melody extraction, on MIDI files made from the demo's tunes."""

import random
from fractions import Fraction

import pytest

from scoreseek.melody.demo import demo_tunes
from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.interpret import alternatives, interpret
from scoreseek.melody.model import Choices, Key, Metre
from scoreseek.notation.work import Work
from tests.melody.reading import metres, midi_file, pitches, read, spans, spelt, track, triples

TUNES = {tune.title: interpret(tune) for tune in demo_tunes()}
MINUET, GRACE = TUNES["Minuet in G"], TUNES["Amazing Grace"]
DEFAULTS = [(0, 0x58, b"\4\2"), (0, 0x59, b"\0\0")]  # 4/4 and C major


@pytest.fixture
def heard(tmp_path):
    return lambda *tracks, **choices: interpret(
        read(tmp_path, "a.mid", midi_file(*tracks)), Choices(**choices)
    )


def signature(time, beats, unit):
    return time, 0x58, bytes([beats, unit.bit_length() - 1])


def test_default_signatures_give_way_to_estimates(heard):
    same_bars = []
    for tune in TUNES.values():
        melody = heard(track(triples(tune, shift=3), meta=DEFAULTS))
        assert melody.key == Key((tune.key.tonic + 3) % 12, tune.key.minor), tune.title
        assert melody.sources == {"part": "file"} | dict.fromkeys(("key", "metre", "pickup"), "estimated")
        same_bars.append((melody.bars, melody.notes[0].onset) == (tune.bars, tune.notes[0].onset))
    assert sum(same_bars) >= 13  # most of the others get bars twice as long


def test_stated_signatures_are_believed(heard):
    melody = heard(track(triples(MINUET), meta=[signature(0, 6, 8), (0, 0x59, b"\2\0")]))
    assert (melody.key, melody.bars[0].metre) == (Key(2), Metre(6, 8))
    assert melody.sources["metre"] == "file"


@pytest.mark.parametrize("music", ["C2 E G", "C3 E", "z2 G2", "z3 G | c2 B c | d4"])
def test_a_few_notes_keep_the_bars_of_common_time(heard, music):
    written = read_text(f"L:1/4\n{music}").voices[0]
    melody = heard(track([(note.onset, note.duration, note.pitch) for note in written.notes], meta=DEFAULTS))
    assert (spelt(melody), melody.bars[0].metre) == (spelt(written), Metre(4, 4))


def test_a_short_first_signature_is_a_pickup(heard):
    melody = heard(track(triples(GRACE), meta=[signature(0, 1, 4), signature(1, 3, 4)]))
    assert (spelt(melody), melody.bars, melody.sources["pickup"]) == (spelt(GRACE), GRACE.bars, "file")


def test_a_change_of_metre_is_found():
    waltz, march = "c2 d e2 d c2 A G2 G " * 3, "c>c e g f>e d2 e>d c B c2 G2 " * 3
    found = metres(interpret(read_text(f"L:1/4\n{waltz}{march}")))
    assert found == " ".join(["3/4"] * 12 + ["4/4"] * 12)


def test_a_minor_tune_marked_major_gets_its_own_tonic():
    music = "E|EBBA|GFED|EFGA|B3E|EBBA|GFE^D|EFGF|E3"
    melody = interpret(read_text(f"M:4/4\nL:1/4\nK:G\n{music}"))
    assert (melody.key, melody.sources["key"]) == (Key(4, True), "estimated")
    assert interpret(read_text("K:C\nA c e A")).key == Key(0)


def test_alternatives_vary_only_what_is_uncertain():
    vague = Work.of_notes("", read_text("L:1/4\nC D G A G D C D").voices[0].notes)
    first, *others = alternatives(vague)
    assert first == interpret(vague)
    assert 1 <= len(others) <= 4
    assert all(pitches(other) == pitches(first) and other != first for other in others)
    assert len(alternatives(vague, Choices(None, Key(0), Metre(4, 4), Fraction(0)))) == 1
    assert len(alternatives(demo_tunes()[1])) == 1


def test_thirty_second_notes_triplets_and_rests_stay_exact(heard):
    written = read_text("M:2/4\nL:1/8\nC//D//E//F// G (3ABc | d3 z | c4").voices[0]
    assert spelt(heard(track(triples(written)), pickup=Fraction(0))) == spelt(written)


def test_early_releases_are_not_rests(heard):
    melody = heard(track([(onset, length * 0.947, pitch) for onset, length, pitch in triples(MINUET)]))
    assert spelt(melody) == spelt(MINUET)


def test_playing_to_a_click(heard):
    chance = random.Random(1)
    played = [
        (4 + onset + chance.gauss(0.02, 0.03), length * 1.1, pitch)
        for onset, length, pitch in triples(MINUET)
    ]
    melody = heard(track(played))
    assert (pitches(melody), spans(melody), melody.tempo) == (pitches(MINUET), spans(MINUET), 120)
    assert melody.warnings == ("It was played to a click; its note values are estimated.",)


def slowing(notes, chance):
    """Played at about 90 beats a minute in a file that says 120, a fifth slower by the end."""
    end = notes[-1][0]
    return [
        (1 + t * (1.25 + 0.12 * t / end) + chance.gauss(0, 0.03), length * 1.1, p) for t, length, p in notes
    ]


@pytest.mark.parametrize("tune", [MINUET, TUNES["Greensleeves"]], ids=["3/4", "6/8"])
def test_playing_in_free_tempo(heard, tune):
    melody = heard(track(slowing(triples(tune), random.Random(2))))
    assert (pitches(melody), spans(melody), melody.bars[0]) == (pitches(tune), spans(tune), tune.bars[0])
    assert 78 < melody.tempo < 98


def test_notes_too_quick_for_the_grid_are_kept(heard):
    played = slowing(triples(MINUET), random.Random(2))
    onset = played[5][0]
    played[4] = (played[4][0], 0.3, played[4][2])
    played[5:5] = [(onset - 0.24, 0.07, 74), (onset - 0.16, 0.07, 76), (onset - 0.08, 0.07, 75)]
    assert pitches(heard(track(played))) == [pitch for _, _, pitch in played]


def waltz_accompaniment():
    chords = [(3 * bar + beat, 0.5, pitch) for bar in range(16) for beat in (1, 2) for pitch in (50, 55)]
    return [(3 * bar, 1, 43) for bar in range(16)] + chords


def test_the_melody_is_chosen_among_tracks_and_can_be_changed(heard):
    descant = [(3 * bar, 3, pitch) for bar in range(16) for pitch in (86, 91)]
    tracks = track(waltz_accompaniment()), track(descant, 1), track(triples(MINUET), 2)
    melody = heard(*tracks)
    assert (melody.part, melody.sources["part"], spelt(melody)) == (2, "estimated", spelt(MINUET))
    chosen = heard(*tracks, part=1)
    assert (pitches(chosen), chosen.sources["part"]) == ([91] * 16, "user")


def test_the_melody_is_taken_from_two_hands_with_spread_chords(heard):
    chance = random.Random(3)
    right = [(onset, length * 0.6, pitch) for onset, length, pitch in triples(MINUET)]
    hands = sorted(right + waltz_accompaniment())
    melody = heard(track([(1 + t * 1.1 + chance.uniform(0, 0.07), length, p) for t, length, p in hands]))
    assert (pitches(melody), spans(melody), melody.bars[0]) == (
        pitches(MINUET),
        spans(MINUET),
        MINUET.bars[0],
    )
    assert melody.warnings[0] == f"Notes beneath the melody left out: 80 of {80 + len(right)}."


def test_real_midi_gives_the_notes_and_tonic_of_its_score(real_data):
    folder = real_data / "melodies" / "mtc-ann"
    same_tonic = []
    for path in sorted((folder / "krn").iterdir()):
        written, played = (interpret(read_pieces(p)[0]) for p in (path, folder / "midi" / f"{path.stem}.mid"))
        assert (pitches(played), spans(played)) == (pitches(written), spans(written))
        same_tonic.append(played.key.tonic == written.key.tonic)
    assert sum(same_tonic) >= 0.97 * 360


def test_real_piano_performances_give_the_metre_of_their_scores(real_data):
    paths = sorted((real_data / "melodies" / "piano").glob("*.mid"))
    found = [metres(interpret(read_pieces(path)[0])).split() for path in paths]
    assert [max(bars, key=bars.count) for bars in found] == ["6/8"] * 4 + ["3/4"] * 4


@pytest.mark.parametrize("tune", ["C C G G A A G2 F F E E D D C2", "C C G G A A G F F E E D D C"])
def test_notes_entered_without_bar_lines_keep_their_downbeat_where_the_evidence_is_even(tune):
    melody = interpret(Work.of_notes("", read_text(f"L:1/4\n{tune}").voices[0].notes))
    assert (melody.notes[0].onset, str(melody.bars[0].metre)) == (0, "4/4")
