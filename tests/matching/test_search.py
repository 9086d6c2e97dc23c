from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from scoreseek.manuscript.doubtful_notes import doubtful_notes
from scoreseek.matching.alignment import align
from scoreseek.matching.lines import line_of, pack_lines, unpack_lines
from scoreseek.matching.search import Searcher
from scoreseek.matching.shelf import Shelf
from scoreseek.matching.sought import Sought
from scoreseek.melody.files import read_text
from scoreseek.melody.files.volpiano import read_volpiano
from scoreseek.notation.work import Measure, Metre
from tests.tunes import slots, tokens, tune, voice

TUNE = tune(7, 48)


@pytest.fixture(scope="module")
def searcher():
    return Searcher([Shelf.of([[line_of(voice(tune(seed, 48)))] for seed in range(450)])])


def sought(notes, **changes):
    return Sought.certain(line_of(voice(notes, **changes)))


@pytest.mark.parametrize(
    "query",
    [
        sought(TUNE, up=-4, scale=Fraction(1, 2)),
        sought([*TUNE[:9], (None, 4), *TUNE[9:30], (None, 2), *TUNE[30:]]),
        sought([(step + (at % 7 == 3), length) for at, (step, length) in enumerate(TUNE) if at % 11 != 5]),
        sought(TUNE[20:36]),
        sought(TUNE[24:] + TUNE[:24]),
        sought([(step + 2 * (at > 20), length * (1 + (at > 30))) for at, (step, length) in enumerate(TUNE)]),
    ],
    ids=[
        "transposed and halved",
        "rests",
        "variants",
        "fragment",
        "sections exchanged",
        "clef and proportion",
    ],
)
def test_a_changed_copy_is_found_far_above_chance_as_a_full_alignment_finds_it(searcher, query):
    first, second, *_ = searcher.search(query)
    assert (first.line, first.evidence.log_odds > 3, second.evidence.log_odds < 0) == (7, True, True)
    assert searcher.search(query, whole=True)[0] == first


def test_an_unknown_tune_is_not_named_even_if_it_repeats_itself(searcher):
    assert all(
        searcher.search(sought(tune(seed, 20) * 3))[0].evidence.log_odds < 0 for seed in range(1000, 1020)
    )


def test_a_scale_says_less_than_a_tune_of_as_many_notes():
    scale = [(step, 1) for step in [*range(8), *range(8, 0, -1)]]
    others = [[line_of(voice(tune(seed) + scale[:6] + [(2, 4)] + scale[8:14]))] for seed in range(1, 60)]
    searcher = Searcher([Shelf.of([[line_of(voice([*scale, (0, 4), *tune(0, 17)]))], *others])])
    plain, telling = (searcher.search(sought(notes))[0] for notes in ([*scale, (0, 4)], tune(0, 17)))
    assert plain.evidence.score < telling.evidence.score / 2


def test_doubt_counts_for_the_second_choice(searcher):
    right = tokens(TUNE[:16])
    wrong = tokens([(step + (at % 3 == 1), length) for at, (step, length) in enumerate(TUNE[:16])])
    doubted = [a if a == b else ((b, 0.6), (a, 0.4)) for a, b in zip(right, wrong, strict=True)]
    with_doubt, without = (
        searcher.search(doubtful_notes(slots(it)).sought, whole=True)[0] for it in (doubted, wrong)
    )
    assert with_doubt.line == 7
    assert with_doubt.evidence.score > without.evidence.score + 10


def test_an_alignment_follows_a_repeat_and_passes_over_a_lost_note(searcher):
    query = sought(TUNE[:10] + TUNE[11:24] + TUNE[:24], up=3)
    pairs = align(searcher.profile(query), line_of(voice(TUNE[:24])))
    assert [pair.other for pair in pairs][:23] == [*range(10), *range(11, 24)]
    assert {pair.transposition for pair in pairs} == {3}


def test_chants_of_one_tune_are_told_apart_by_their_words():
    spacings = [
        "f--g--h---hk--h---g--f--g---h--g---f--e--d---d",
        "f---g--h--hk--h--g---f---g--h--g--f---e--d--d",
    ]
    lines = [line_of(read_volpiano(f"1---{text}---4").voices[0]) for text in spacings]
    searcher = Searcher([Shelf.of([[line] for line in lines])])
    assert [searcher.search(Sought.certain(line))[0].line for line in lines] == [0, 1]


def test_lines_are_packed_whole():
    lines = [line_of(voice(TUNE)), line_of(read_volpiano("1---f--g---h").voices[0])]
    for line, back in zip(lines, unpack_lines(pack_lines(lines)), strict=True):
        assert all(np.array_equal(value, getattr(back, name)) for name, value in vars(line).items())


def test_notes_without_spelling_get_the_degrees_of_their_key():
    (spelled,) = read_text("K:E\nEFGA Bcde dB^A2").voices
    bare = replace(spelled, notes=tuple(replace(note, spelling=None) for note in spelled.notes))
    assert line_of(bare).degrees.tolist() == line_of(spelled).degrees.tolist()


def test_bars_are_counted_where_a_file_lists_only_the_changes_of_metre():
    measures = (Measure(Fraction(0), Metre(2, 2)), Measure(Fraction(8), Metre(3, 2)))
    line = line_of(replace(voice([(0, 4), (1, 4), (2, 4), (3, 2), (4, 6)]), measures=measures))
    assert line.bars.tolist() == [1, 2, 3, 3, 4]
