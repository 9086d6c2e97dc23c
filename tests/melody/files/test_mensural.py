"""Lengths from context. In **mens, S is a breve, s a semibreve, M a minim, r a rest and : a dot."""

import pytest

from tests.melody.reading import read


def minims(folder, sign, tokens):
    notes = [token if "r" in token or token == "=" else f"{token}c" for token in tokens.split()]
    piece = read(folder, "a.mns", "\n".join(["**mens", f"*met({sign})", *notes, "*-"]))
    return [note.duration / 2 for note in piece.voices[0].notes]


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        pytest.param("S S", [6, 6], id="perfect before its like"),
        pytest.param("S s S", [4, 2, 6], id="imperfected from behind"),
        pytest.param("Sr s S s s s", [2, 4, 2, 2, 2], id="imperfected from in front, as a rest cannot be"),
        pytest.param("S: s S", [6, 2, 4], id="dot of perfection"),
        pytest.param("s S S", [2, 6, 6], id="never imperfected before its like"),
        pytest.param("S s s S", [6, 2, 4, 6], id="alteration"),
        pytest.param("S s: s S", [4, 2, 2, 4], id="dot of division"),
        pytest.param("S s = s S", [4, 2, 2, 4], id="a bar line divides"),
        pytest.param("S s: M s S", [6, 3, 1, 2, 6], id="dot of augmentation"),
        pytest.param("S s M M S", [4, 2, 1, 1, 4], id="minims cannot be altered"),
        pytest.param("S s s s S", [6, 2, 2, 2, 6], id="three"),
        pytest.param("S s s s s S", [4, 2, 2, 2, 2, 6], id="four"),
        pytest.param("S s s s s s S", [4, 2, 2, 2, 2, 2, 4], id="five"),
        pytest.param("Si s S", [4, 2, 6], id="a stated imperfection is not made twice"),
        pytest.param("s Si s s s S", [2, 4, 2, 2, 2, 6], id="nor one from in front"),
        pytest.param("Sp si si Sp", [6, 2, 2, 6], id="stated lengths stand"),
        pytest.param("S~ S~ S~ S", [4, 4, 4, 6], id="coloured"),
    ],
)
def test_perfect_time(tmp_path, tokens, expected):
    assert minims(tmp_path, "O", tokens) == expected


def test_major_prolation(tmp_path):
    assert minims(tmp_path, "C.", "s M s M M s") == [2, 1, 3, 1, 2, 3]


def test_both_levels_at_once(tmp_path):
    assert minims(tmp_path, "O.", "S s M S") == [6, 2, 1, 9]


def test_in_duple_time_only_a_dot_changes_a_length(tmp_path):
    assert minims(tmp_path, "C", "S s S: s s S") == [4, 2, 6, 2, 2, 4]


def test_a_proportion_holds_until_the_next_sign(tmp_path):
    text = "**mens *met(C) sc *met(3) sc sc sc *met(C) sc *-".replace(" ", "\n")
    assert [note.onset * 3 for note in read(tmp_path, "a.mns", text).voices[0].notes] == [0, 12, 20, 28, 36]
