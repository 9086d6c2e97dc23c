from dataclasses import replace
from math import exp, log

import numpy as np
import pytest

from scoreseek.melody.ranking import alignment, traits
from scoreseek.melody.ranking.alignment import FITTED, align, note_scores, similarity
from scoreseek.melody.ranking.index import Index
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.ranking.weights import CAPS, IDENTICAL
from tests.melody.tunes import SONGS, STRANGER, tune

JOY = SONGS["Joy"][0]


def test_two_single_notes_by_hand():
    a, b, w = traits_of(tune("C")), traits_of(tune("-:2 G")), FITTED
    loss = np.minimum(abs(a - b)[: traits.TRAITS, 0], CAPS) @ w[: traits.TRAITS]
    free = exp(w.late_start)
    reach = 1 + exp(w.jump - w.jump_length_in) * free * (1 + 12 * exp(w.modulate)) + 2 * exp(w.drift)
    paired = reach * exp(w.pair + w.pair_repeat) * (1 + loss / 16) ** -16 * (1 + 11 * exp(w.wrong_pitch))
    alive = paired + 12 * free * exp(w.wait)
    skipped = 12 * exp(w.extra + w.extra_repeat + w.skip + w.skip_pulse * b[traits.PULSE, 0] + w.skip_repeat)
    assert similarity(a, b) == pytest.approx(log(paired + skipped + alive * exp(w.early_end)), abs=1e-4)


def test_transposition_and_note_values_make_no_difference():
    other = traits_of(tune(SONGS["Joy"][1]))
    expected = note_scores(traits_of(tune("E E F G G:3/2 F:1/2 E D")), other)
    doubled = tune("E:2 E:2 F:2 G:2 G:3 F:1 E:2 D:2", "4/2", transpose=-5)
    assert note_scores(traits_of(doubled), other) == pytest.approx(expected, abs=1e-4)


def test_a_melody_is_likest_itself_then_its_variations():
    joy = traits_of(tune(JOY))
    same, variant, stranger = (similarity(joy, traits_of(tune(t))) for t in (JOY, SONGS["Joy"][1], STRANGER))
    assert same == pytest.approx(IDENTICAL, abs=0.3)
    assert same > variant > stranger + 1


def test_the_alignment_passes_over_an_ornament_and_finds_the_transposition():
    plain = traits_of(tune("C E G c A F D:2 G E C:2"))
    found = align(traits_of(tune("C E G c:3/4 B:1/4 A F D:2 G E C:2", transpose=14)), plain)
    assert found.pairs == tuple((note + (note > 3), note) for note in range(10))
    assert found.transposition == 14


def test_a_fragment_finds_its_place():
    whole = traits_of(tune(SONGS["Jacques"][0]))
    pairs = align(traits_of(tune("g:1/2 a:1/2 g:1/2 f:1/2 e c")), whole).pairs
    assert pairs == tuple((note, note + 14) for note in range(6))


def test_a_note_that_a_pitch_tracker_lost_is_put_between_its_neighbours():
    melody = tune("C D E F")
    lost = replace(melody, notes=(melody.notes[0], replace(melody.notes[1], pitch=0), *melody.notes[2:]))
    assert traits_of(lost)[traits.PITCH].tolist() == [60, 62, 64, 65]


def test_long_melodies_are_aligned_a_stretch_at_a_time(monkeypatch):
    monkeypatch.setattr(alignment, "CELLS", 60 * 20)
    melody = traits_of(tune(" ".join(np.random.default_rng(0).choice(list("CDEFGAB"), 60))))
    assert align(melody, melody).pairs == tuple((note, note) for note in range(60))
    assert alignment.rising([(0, 1), (1, 9), (2, 2), (3, 3), (4, 0)]) == ((0, 1), (2, 2), (3, 3))


def test_the_index_sees_the_end_of_a_long_melody_and_of_a_long_query():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(list("CDEFGAB"), length)) for length in (2000, 200, 200, 2100)]
    long, end = traits_of(tune(f"{texts[0]} {texts[1]}")), traits_of(tune(texts[1]))
    others = {id: traits_of(tune(text)) for id, text in enumerate(texts[2:])}
    assert next(Index({**others, 2: long}).likest(end)) == 2
    assert next(Index({**others, 2: end}).likest(long)) == 2


def test_the_index_puts_the_variations_before_hundreds_of_random_tunes():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(list("CDEFGAB"), random.integers(1, 40))) for _ in range(300)]
    melodies = {id: traits_of(tune(text)) for id, text in enumerate(texts + SONGS["Joy"][1:])}
    order = list(Index(melodies).likest(traits_of(tune(JOY, transpose=3))))
    assert sorted(order[:2]) == [300, 301]
    assert sorted(order) == sorted(melodies)
