import random
from fractions import Fraction

import pytest

from scoreseek.melody.analysis import Role, analyse
from scoreseek.melody.grid import MAX_DEPTH, Grid, arities
from scoreseek.melody.model import Metre
from scoreseek.melody.trees import bar_trees, bracket_forms
from tests.melody.tunes import tune


@pytest.mark.parametrize("transpose", [0, 7, -3])
@pytest.mark.parametrize(
    ("text", "metre", "tree"),
    [
        ("C:2 E G", "4/4", "0(0 4(4 7))"),
        ("C:3 E", "4/4", "0(0 0(0 4))"),
        ("-:2 G:2", "4/4", "7(- 7)"),
        ("C:2 G", "3/4", "0(0 0 7)"),
        ("C:4 F E C:2", "4/4", "4(4(5 4) 0)"),
        ("C:4 -:4", "4/4", "-"),
        ("C:3/2 E:1/2 G:1/2 c:1/2", "6/8", "0(0 4(4 7 0))"),
        ("C:3/2 E:3/2", "3/4", "0(0 0(0 4) 4)"),
        ("C E G", "6/8", "0(0(0 0 4) 4(4 7 7))"),
        ("C:3/4 G:3/4 E:3/2", "6/8", "0(0(0 7) 4)"),
        ("C:1/3 E:1/3 G:1/3 c", "2/4", "0(0(0 4 7) 0)"),
        ("C:2/3 E:2/3 G:2/3 c:2", "4/4", "0(0(0 4 7) 0)"),
        ("C:1/5 E:1/5 G:1/5 E:1/5 C:1/5 G", "2/4", "0(0(0 4 7 4 0) 7)"),
        ("C:1/2 E:5/6 G:2/3", "2/4", "0(0(0 4) 4(4 7 7))"),
        ("C:3 G:2", "5/4", "0(0 0 0 7 7)"),
    ],
)
def test_last_bar(text, metre, tree, transpose):
    assert str(bar_trees(tune(text, metre, transpose))[-1]) == tree


@pytest.mark.parametrize(
    ("beats", "expected"), [(4, (2, 2)), (3, (3,)), (6, (2, 3)), (9, (3, 3)), (12, (2, 2, 3)), (7, (7,))]
)
def test_the_metre_sets_the_arities(beats, expected):
    assert arities(Metre(beats, 8)) == expected


def test_depth_is_capped():
    def depth(node):
        return 1 + max(map(depth, node.children), default=0)

    assert depth(bar_trees(tune("C:1/997 E:3"))[0]) == MAX_DEPTH


def test_nodes_know_their_span_notes_and_reason():
    root = bar_trees(tune("C:4 F E C:2"))[1]
    half = root.children[0]
    assert (half.start, half.end, half.note, half.notes) == (Fraction(4), Fraction(6), 2, (1, 2))
    assert half.reason == "A harmonic tone beats an appoggiatura."
    assert "appoggiatura" in half.children[0].reason
    assert "metrically stronger" in root.reason
    assert bar_trees(tune("-:2 G:2"))[0].reason == "A note beats a rest."
    assert [node.label for node in root.walk()] == ["4", "4", "5", "4", "0"]


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("C D E:2", Role.PASSING),
        ("E F E:2", Role.NEIGHBOUR),
        ("C:2 F E", Role.APPOGGIATURA),
        ("F:2 F E", Role.SUSPENSION),
        ("A:2 F:3 E", Role.SUSPENSION),
        ("D:3/2 C:1/2 C:2", Role.ANTICIPATION),
        ("E F D:2", Role.ESCAPE),
        ("C E G:2", Role.HARMONIC),
        ("C:2 G F", Role.HARMONIC),
        ("C -:2 D E", Role.HARMONIC),
    ],
)
def test_role_of_the_middle_note(text, role):
    assert analyse(tune(text)) == (Role.HARMONIC, role, Role.HARMONIC)


@pytest.mark.parametrize(
    ("text", "metre", "role"),
    [
        ("c:1/2 B:1/4 c:1/4 c", "2/4", Role.NEIGHBOUR),
        ("D:1/2 C:1/4 D:1/4 E", "2/4", Role.NEIGHBOUR),
        ("c B c d:3", "3/4", Role.NEIGHBOUR),
        ("E:1/2 F:1/2 E:1/2 C:3/2", "6/8", Role.NEIGHBOUR),
        ("E:1/3 F:1/3 E:1/3 D", "2/4", Role.NEIGHBOUR),
        ("C:1/2 D:1/4 E:1/4 F", "2/4", Role.PASSING),
        ("C D E G:3", "3/4", Role.PASSING),
    ],
)
def test_an_ornament_need_not_lead_to_a_stronger_note(text, metre, role):
    melody = tune(text, metre)
    assert analyse(melody) == (Role.HARMONIC, role, Role.HARMONIC, Role.HARMONIC)
    assert all(node.note != 1 for node in bar_trees(melody)[0].walk() if node.children)


def test_remembered_bars_are_those_that_would_be_built():
    chance = random.Random(0)
    for metre in ["3/4", "6/8", "2/4"] * 15:
        melody = tune(
            " ".join(f"{chance.choice('CDE')}:{chance.choice(['1', '1/2'])}" for _ in range(24)), metre
        )
        assert bracket_forms(melody, Grid.of(melody)) == tuple(map(str, bar_trees(melody)))
