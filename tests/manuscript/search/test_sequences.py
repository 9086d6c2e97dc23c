"""Sequence scores, against examples and against a plain enumeration of every reading."""

from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoreseek.manuscript.search.index import Index
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.search.sequences import NEAR_MATCH
from scoreseek.notation.tokens import GAP, split_token
from scoreseek.queries.parser import parse
from scoreseek.queries.query import Melodic, Row, SymbolTerm, melodic_term
from tests.manuscript.search.lattices import index_of, minims, reading_of


def scores(index, text, tolerance=0):
    return pytest.approx(index.scores(parse(text), tolerance).tolist(), abs=1e-4)


def test_a_passage_is_found_although_the_best_reading_has_it_wrong():
    index = index_of([minims("L1 S1"), {"note.minima-L3": 0.6, "note.minima-S2": 0.3, "note.fusa-S2": 0.1}])
    assert scores(index, "intervals(+2 +3)") == [0.4]
    assert scores(index, "contour(U U)") == [1]
    assert scores(index, "rhythm(minima minima fusa)") == [0.1]


def test_melodies_skip_what_is_no_note_and_rows_do_not():
    index = index_of("clef.G-L2 note.minima-L2 dot-S2 rest.minima-L3 accidental.flat-L3 ligature.start-L3")
    assert scores(index, "pitches(g4 b4)") == [1]
    assert scores(index, "rhythm(minima ligature)") == [1]
    assert scores(index, '"note.minima ligature.*"') == [0]
    assert scores(index, '"clef.G-L2 * dot"') == [1]


def test_a_hit_over_a_break_and_a_change_of_clef_belongs_to_its_first_staff():
    staves = f"clef.C-L1 {minims('L1 S1')} custos-L2", f"clef.G-L2 {minims('L1 L2')}"
    assert scores(index_of(*staves), "intervals(+2 +2 +3)") == [1, 0]
    assert scores(index_of(*staves), "pitches(d4 e4 g4)") == [1, 0]
    assert scores(index_of(*staves, continues=False), "intervals(+2 +2 +3)") == [0, 0]


def test_degrees_count_from_the_last_note_of_a_voice():
    staves = f"clef.C-L1 {minims('L1 L3 L2')} custos-L2", f"clef.G-L2 {minims('S1 S3 L3 S0')} barline-L1"
    assert scores(index_of(*staves), "degrees(7 4 2 3)") == [1, 0]
    assert scores(index_of(*staves), "degrees(7 6 1)") == [0, 1]
    assert scores(index_of(*staves), "degrees(7 5 1)", tolerance=1) == [0, NEAR_MATCH]
    assert scores(index_of(*staves, continues=False), "degrees(1)") == [0, 1]  # the first has no end
    assert [mark.left for mark in index_of(*staves).explain(parse("degrees(6 1)"), 2).limiting.marks] == [
        30,
        40,
    ]


def test_a_voice_starts_at_its_first_note_on_any_path():
    first = ["clef.C-L1 rest.minima-L3", {"note.minima-L5": 0.3, GAP: 0.7}, minims("L1 S1 L1 S1")]
    index = index_of("clef.C-L1", first, minims("L1 S1"))
    assert scores(index, "intervals(^ +2 | no rests)") == [0, 0.7, 0]
    assert scores(index, "rhythm(^ minima)") == [0, 1, 0]
    assert scores(index, "pitches(^ a4 d4 c4)", tolerance=1) == [0, 0.7 * NEAR_MATCH, 0]
    assert [len(it) for it in index.explain(parse("contour(^ U)"), 2).limiting.occurrences] == [2]


def test_a_voice_that_opens_inside_a_staff_has_its_own_start_and_final():
    packed, ids = [pack(reading_of(minims("L1 S1 L2 L4 L3 S2")))], np.array([1])
    index = Index.of([]).updated(ids, np.array([False]), ids, lambda _: packed, {1: [30]})
    assert scores(index, "degrees(^ 6 7 1) AND degrees(^ 4 2 1) AND NOT contour(^ D U)") == [1]
    assert [mark.left for mark in index.explain(parse("degrees(^ 4 2)"), 1).limiting.marks] == [30, 40]


def test_some_staves_take_their_start_and_final_from_the_whole():
    staves = minims("L1 S1"), minims("L2 S2"), minims("L3")
    whole, ids = index_of(*staves), np.array([2])
    part = Index.of([]).updated(
        ids, np.array([False]), ids, lambda _: [pack(reading_of(staves[1]))], {}, whole
    )
    assert scores(part, "degrees(6 7) AND NOT contour(^ U)") == [1]


def test_an_uncertain_clef_shares_out_pitches_but_not_intervals():
    index = index_of([{"clef.C-L1": 0.7, "clef.C-L2": 0.3}, minims("L2 S2")], minims("L2 S2"))
    assert scores(index, "pitches(c4 d4)") == [0.3, 0]
    assert scores(index, "pitches(e4 f4)") == [0.7, 1]
    assert scores(index, "intervals(+2)") == [1, 1]


@pytest.mark.parametrize("written", ["L1 S1 L4 S2 L3", "L1 S1 L5 L2 S2 L3", "L1 S1 S2 L3", "L4 S1 L2 S2 L3"])
def test_one_changed_added_or_missing_note_ranks_lower_but_is_a_hit(written):
    index = index_of(minims(written), minims("L2 S2 L3 S3 L4"), minims("L1 L4 L2 L5 L3"), continues=False)
    assert scores(index, "intervals(+2 +2 +2 +2)") == [0, 1, 0]
    assert scores(index, "intervals(+2 +2 +2 +2)", tolerance=1) == [NEAR_MATCH, 1, 0]
    assert NEAR_MATCH > 0.5


def test_the_longest_allowed_melody_is_followed_over_many_staves():
    index = index_of(*[minims("L1 S1 " * 5)] * 7)
    assert scores(index, f"intervals({'+2 -2 ' * 30})") == [1, 0, 0, 0, 0, 0, 0]
    assert scores(index, f"intervals({'+2 -2 ' * 30})", tolerance=1) == [1, NEAR_MATCH, 0, 0, 0, 0, 0]


NOTES = ["note.minima-L1", "note.minima-S1", "note.fusa-S1", "note.fusa-L2", "ligature.start-L2"]
CLEFS = {"clef.C-L1": 28, "clef.C-L2": 26}
PITCHES = {"a3": 26, "b3": 27, "c4": 28, "d4": 29, "e4": 30}
LEAPS = {"-3": [-2], "-2": [-1], "1": [0], "+2": [1], "+3": [2], "*": range(-20, 21)}
LEAPS |= {"U": range(1, 21), "D": range(-20, 0), "R": [0]}


def words(form, choices):
    return st.lists(st.sampled_from(choices), min_size=1, max_size=4).map(lambda w: Melodic(form, tuple(w)))


SYMBOLS = [
    SymbolTerm("*"),
    SymbolTerm("note.minima"),
    SymbolTerm("note.*", 1),
    SymbolTerm("note.fusa", 2),
    SymbolTerm("dot"),
]
TERMS = st.one_of(
    words("pitches", [*PITCHES, "*"]),
    words("intervals", ["-3", "-2", "1", "+2", "+3", "*"]),
    words("contour", ["U", "D", "R"]),
    words("rhythm", ["minima", "fusa", "ligature", "*"]),
    st.lists(st.sampled_from(SYMBOLS), min_size=1, max_size=4).map(lambda symbols: Row(tuple(symbols))),
)
SLOTS = st.dictionaries(
    st.sampled_from([*NOTES, *NOTES, *CLEFS, "dot-S1", GAP]), st.integers(1, 9), min_size=1, max_size=3
).map(lambda weights: {token: weight / sum(weights.values()) for token, weight in weights.items()})
STAVES = st.lists(st.tuples(st.lists(SLOTS, max_size=5), st.booleans()), min_size=1, max_size=3).filter(
    lambda staves: prod(len(slot) for slots, _ in staves for slot in slots) <= 300
)


def events(term, path, clef):
    """What the term sees along one reading: (token, pitch, whether a clef is known, on the first staff)."""
    assumed = clef or next((CLEFS[token] for token, _ in path if token in CLEFS), 0)
    for token, own in path:
        clef = CLEFS.get(token, clef)
        if token in NOTES or (token and isinstance(term, Row)):
            yield token, (clef or assumed) + split_token(token)[1], clef is not None, own


def fits(term, notes, places):
    """Whether the notes can be the term's notes number `places`."""
    if isinstance(term, Row):
        return all(term.symbols[place].matches(note[0]) for note, place in zip(notes, places, strict=True))
    if term.form in ("pitches", "rhythm"):
        return all(
            word == "*" or (word in token if term.form == "rhythm" else known and PITCHES[word] == pitch)
            for (token, pitch, known, _), word in zip(notes, [term.words[p] for p in places], strict=True)
        )
    return all(
        after[1] - before[1] in map(sum, product(*(LEAPS[word] for word in term.words[start:stop])))
        for (before, after), (start, stop) in zip(pairwise(notes), pairwise(places), strict=True)
    )


def worth(term, notes, tolerance):
    length = len(term.symbols) if isinstance(term, Row) else len(term.words) + (term.form[0] in "ic")
    whole = list(range(length))
    ways = [(1, whole, whole)]  # worth, which notes of the staff, which notes of the term
    for odd in whole if tolerance and length >= 3 else ():
        others = whole[:odd] + whole[odd + 1 :]
        ways.append((NEAR_MATCH, whole[:-1], others))
        ways.append((NEAR_MATCH, others, others))
        if odd:
            ways.append((NEAR_MATCH, [*others, length], whole))
    return max(
        (
            value
            for start, note in enumerate(notes)
            for value, offsets, places in ways
            if note[3] and start + offsets[-1] < len(notes)
            if fits(term, [notes[start + offset] for offset in offsets], places)
        ),
        default=0,
    )


def enumerated(term, staves, tolerance):
    clef = None
    for first, (slots, continues) in enumerate(staves):
        clef = clef if continues else None
        ahead = [(slot, True) for slot in slots]
        for later, runs_on in staves[first + 1 :]:
            if not runs_on or isinstance(term, Row):
                break
            ahead += [(slot, False) for slot in later]
        total = 0
        for path in product(*([(token, own, p) for token, p in slot.items()] for slot, own in ahead)):
            notes = list(events(term, [step[:2] for step in path], clef))
            total += prod(step[2] for step in path) * worth(term, notes, tolerance)
        yield total
        for token in reading_of(slots).best:
            clef = CLEFS.get(token, clef)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(STAVES, TERMS, st.integers(0, 1))
def test_scores_agree_with_enumeration(staves, term, tolerance):
    index = Index.of(
        (number, pack(reading_of(slots)), runs_on) for number, (slots, runs_on) in enumerate(staves)
    )
    found = index.scores(term, tolerance)
    assert found.tolist() == pytest.approx(list(enumerated(term, staves, tolerance)), abs=2e-4)
    assert index.scores(term, tolerance, quick=True) == pytest.approx(found, abs=5e-3)
    for staff, score in enumerate(found):
        explanation = index.explain(term, staff, tolerance)
        assert explanation.probability == pytest.approx(score)
        assert [mark.staff for mark in explanation.limiting.marks[:1]] == ([staff] if score else [])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(NOTES), st.sampled_from([*NOTES, GAP])), min_size=6, max_size=6),
    st.sampled_from(["pitches", "intervals", "contour"]),
    st.integers(0, 5),
    st.lists(st.integers(28, 30), max_size=2),
)
def test_near_misses_agree_with_enumeration(pairs, form, place, replacement):
    """Random terms seldom come close to a staff, so these are its own notes with one slip."""
    slots = [{"clef.C-L1": 1.0}, *({a: 0.8, b: 0.2} if a != b else {a: 1.0} for a, b in pairs)]
    pitches = [28 + split_token(likeliest)[1] for likeliest, _ in pairs]
    pitches[place : place + 1] = replacement
    term, staves = melodic_term(form, pitches), [slots[:4], slots[4:]]
    expected = enumerated(term, [(staff, True) for staff in staves], 1)
    assert index_of(*staves).scores(term, 1).tolist() == pytest.approx(list(expected), abs=2e-4)


def test_the_prefilter_changes_no_score():
    random = np.random.default_rng(0)
    tokens = [GAP, "dot-S1", "clef.F-L4", "clef.G-L2", *minims("L0 S0 L1 S1 L2 S2 L3 S3 L4 S7").split()]

    def slot():
        chosen = random.choice(tokens, random.choice([1, 1, 1, 2, 3]), replace=False).tolist()
        return dict(zip(chosen, random.dirichlet(np.ones(len(chosen))), strict=True))

    index = Index.of((n, pack(reading_of([slot() for _ in range(n % 14)])), n % 5 > 0) for n in range(300))
    hits = 0
    for length, tolerance, _ in product(range(2, 7), (0, 1), range(8)):
        term = Melodic("intervals", tuple(random.choice(["-3", "-2", "1", "+2", "+3", "+9"], length)))
        found = index.scores(term, tolerance)
        unfiltered = index.matcher(False).scores(term, tolerance, range(300), prefiltered=False)
        assert found == pytest.approx(unfiltered, abs=1e-4)
        hits += np.count_nonzero(found)
    assert hits > 500


def test_only_a_thorough_search_follows_the_faintest_alternatives():
    index = index_of([minims("L1 S1"), {"note.minima-L5": 0.999, "note.minima-L2": 0.001}])
    assert scores(index, "intervals(+2 +2)") == [0.001]
    assert index.scores(parse("intervals(+2 +2)"), quick=True).tolist() == [0]


def test_a_changed_first_note_still_starts_the_hit_on_its_own_staff():
    index = index_of(minims("L5"), minims("S1 L2 S2"))
    assert scores(index, "intervals(+2 +2 +2)", tolerance=1) == [NEAR_MATCH, NEAR_MATCH]
