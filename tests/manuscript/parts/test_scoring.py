from itertools import accumulate
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoreseek.manuscript.parts import score_up
from scoreseek.manuscript.parts.draft import Draft
from scoreseek.notation.symbols import BarLine, Clef
from scoreseek.notation.tokens import GAP, split_token, token_of
from tests.manuscript.parts.books import changed, mass, notes, parts
from tests.notation.shorthand import tokens


@pytest.fixture(scope="module")
def voices():
    return mass("Agnus_01")


@pytest.fixture(scope="module")
def right(voices):
    return score_up(parts(voices))


def first(voice, shape):
    return next(index for index, token in enumerate(voice) if index > 12 and token.startswith(shape))


def test_a_right_reading_is_left_alone(voices, right):
    assert not right.changes
    assert not right.clashes
    assert [voice.tokens for voice in right.voices] == voices
    assert len({voice.events[-1].onset for voice in right.voices}) == 1


def test_a_lost_dot_is_supplied_with_its_place_and_reason(voices, right):
    index = first(voices[1], "dot")
    score = score_up(parts(changed(voices, 1, index)))
    (change,) = score.changes
    assert notes(score) == notes(right)
    assert (change.voice, change.index, change.before, change.seen) == (1, index, GAP, False)
    assert change.reason.startswith("Supplied a dot")
    before, supplied, after = score.voices[1].places[index - 1 : index + 2]
    assert before.centre < supplied.centre < after.centre
    assert [clash.index for clash in score.clashes] == [index]


def test_the_recognisers_second_choice_is_taken_where_it_fits(voices, right):
    index = first(voices[2], "note.semibrevis")
    true = voices[2][index]
    misread = true.replace("semibrevis", "minima")
    score = score_up(parts(changed(voices, 2, index, {misread: 0.95, true: 0.05})))
    assert notes(score) == notes(right)
    assert [(it.index, it.before, it.after, it.seen) for it in score.changes] == [
        (index, misread, true, True)
    ]


def test_a_scribes_miscounted_rest_is_mended(voices, right):
    index = first(voices[3], "rest.semibrevis")
    score = score_up(parts(changed(voices, 3, index, "rest.brevis-L3")))
    assert notes(score) == notes(right)
    assert len(score.changes) == 1


def test_a_clef_on_the_wrong_line_is_moved(voices, right):
    score = score_up(parts(changed(voices, 1, 0, {"clef.C-L4": 0.9, "clef.C-L3": 0.1})))
    assert notes(score) == notes(right)


@pytest.mark.parametrize("others", [(), (0,), (0, 1, 2)])
def test_a_continuo_that_doubles_the_bass_keeps_its_clef(voices, others):
    doubled = [*(voices[it] for it in others), voices[3], voices[3]]
    assert [voice.tokens[0] for voice in score_up(parts(doubled)).voices] == [it[0] for it in doubled]


@pytest.mark.parametrize(("flat", "likelier"), [("S3", True), ("S2", False)])
def test_a_signature_speaks_for_the_clef_that_puts_its_flat_on_b(voices, flat, likelier):
    plain, signed = (
        Draft(parts(it)[1]).clefs.doubts[Clef("C", 6)]
        for it in (voices, changed(voices, 1, 0, "clef.C-L3", f"accidental.flat-{flat}"))
    )
    assert signed != plain and (signed < plain) == likelier


def test_what_the_user_has_settled_stays_and_its_clash_is_listed(voices):
    wrong = changed(voices, 1, index := first(voices[1], "dot"))
    score = score_up(parts(wrong, dict.fromkeys(range(4), ((-inf, inf),))))
    assert [voice.tokens for voice in score.voices] == wrong
    assert not score.changes
    assert score.clashes[0].voice == 1
    assert min(abs(clash.index - index) for clash in score.clashes if clash.voice == 1) < 5
    assert [it.weight for it in score.clashes] == sorted((it.weight for it in score.clashes), reverse=True)


def test_a_refused_change_is_not_made_again(voices):
    wrong = changed(voices, 1, first(voices[1], "dot"))
    earlier = score_up(parts(wrong))
    (refused,) = earlier.changes
    score = score_up(parts(wrong, {1: (refused.place[1:],)}), earlier)
    assert refused.place not in [change.place for change in score.changes]


def test_a_correction_undoes_the_change_that_stood_in_for_it(voices, right):
    earlier = score_up(parts(changed(voices, 1, first(voices[1], "dot"))))
    assert score_up(parts(voices), earlier) == right


def test_wrong_pitches_are_listed_and_no_others_invented(voices):
    listed = []
    for index in [index for index, token in enumerate(voices[3]) if token.startswith("note.semibrevis")][:8]:
        shape, step = split_token(voices[3][index])
        score = score_up(
            parts(changed(voices, 3, index, {token_of(shape, step + 1): 0.9, "fermata-S5": 0.1}))
        )
        assert not score.changes
        listed += [(clash.voice, clash.index) == (3, index) for clash in score.clashes[:1]]
    assert len(listed) >= 3  # some wrong notes are consonant
    assert all(listed)


@pytest.mark.parametrize(("bar", "reason"), [("M. M", "too long"), ("M m", "too short")])
def test_a_bar_that_does_not_add_up_is_marked_and_shifts_no_other(bar, reason):
    text = "C3 C " + "M M | " * 5 + bar + " | " + "M M | " * 4
    score = score_up(parts([tokens(text)], {0: ((-inf, inf),)}))
    lines = [event.onset for event in score.voices[0].events if isinstance(event.symbol, BarLine)]
    assert lines == list(range(4, 41, 4))
    assert [(clash.onset, reason in clash.reason) for clash in score.clashes] == [(24, True)]


def test_chant_and_empty_parts_are_left_as_read():
    score = score_up(parts([tokens("C3 sq sq sq"), tokens("C3 |")]))
    assert [len(voice.tokens) for voice in score.voices] == [4, 2]
    assert score_up([]).voices == ()


WORDS = "C3 F4 C O CZ 3 2 L B S M m f s B~ S~ Br Sr Mr Xr . | | flat custos void fermata"
TOKENS = st.sampled_from([*tokens(WORDS), *tokens("S@1 M@7 M@2 ligature.start ligature.end"), GAP])
CHOICES = st.lists(TOKENS, min_size=2, max_size=2, unique=True).map(lambda it: {it[0]: 0.7, it[1]: 0.3})
SLOTS = st.lists(TOKENS.filter(bool) | CHOICES, min_size=1, max_size=40)


@settings(max_examples=25, deadline=None)
@given(st.lists(SLOTS, min_size=1, max_size=3), st.integers(0, 400))
def test_any_symbols_give_unbroken_voices_that_keep_what_is_settled(voices, left):
    given_parts = parts(voices, {0: ((left, left + 100),)})
    score = score_up(given_parts)
    for voice in score.voices:
        ends = [*accumulate((event.length for event in voice.events), initial=0)]
        assert [event.onset for event in voice.events] == ends[:-1]
        assert len(voice.tokens) == len(voice.places) == len(voice.events)
    for each in (*score.changes, *score.clashes):
        assert 0 <= each.index < len(score.voices[each.voice].tokens)
    kept = dict(zip(score.voices[0].places, score.voices[0].tokens, strict=True))
    for _, slot in given_parts[0].slots:
        if left <= slot.centre <= left + 100 and slot.best:
            assert kept[0, slot.left, slot.right] == slot.best
