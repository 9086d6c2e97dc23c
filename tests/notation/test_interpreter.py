from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreseek.notation.interpreter import interpret
from scoreseek.notation.symbols import NoteSymbol, Other, Rest, symbol_of, symbols_of
from tests.notation.shorthand import tokens

START, END = "ligature.start", "ligature.end"


def events(text):
    return interpret(symbols_of(tokens(text)))


def minims(text):
    return " ".join(str(event.length / 2) for event in events(text) if event.length)


def pitches(text):
    return " ".join(str(event.pitch) for event in events(text) if event.sounds)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("O B B S S B", "6 6 2 4 6", id="alteration"),
        pytest.param("O B S Sr B", "4 2 2 4", id="a rest is not altered"),
        pytest.param("O B S. S B", "4 2 2 4", id="dot of division"),
        pytest.param("O B S. M S B", "6 3 1 2 6", id="dot of addition"),
        pytest.param("O B S S. M S B", "4 2 3 1 2 6", id="four between breves"),
        pytest.param("O L S B B", "10 2 6 6", id="imperfection of a part"),
        pytest.param("C. B M S S", "5 1 3 3", id="of a part in major prolation"),
        pytest.param("O B B~ B~ B~ B M M M M B", "6 4 4 4 4 1 1 1 1 4", id="hemiola"),
        pytest.param("C S M S~ S~ S~ M S", "2 1 4/3 4/3 4/3 1 2", id="triplets"),
        pytest.param("C S S~ m S M M", "2 3/2 1/2 2 1 1", id="minor color"),
        pytest.param("C S B~ S~ S M M M M M", "2 3 1 2 1 1 1 1 1", id="minor color of the breve"),
        pytest.param("C. S. m S~ S. M M M", "3 1 2 3 1 1 1", id="a filled minim beside colour"),
        pytest.param("CZ S M | M. void M | m S~ | S |", "2 1 3/2 1/2 1 1 2 3", id="CZ"),
        pytest.param("C S 3 S S S B B C S", "2 4/3 4/3 4/3 4 4 2", id="sesquialtera of semibreves"),
        pytest.param("C S 3 M M M S M 2 S", "2 2/3 2/3 2/3 4/3 2/3 2", id="of minims"),
        pytest.param("C S 1@2 2@6 S 1@6 2@2 S", "2 1 2", id="dupla, and back"),
        pytest.param("3 M M M S M", "1 1 1 2 1", id="an opening 3 is no proportion"),
        pytest.param("C S 8@2 6@6 M m M m", "2 1 1/2 1 1/2", id="nor is a time signature"),
        pytest.param("O 2 L B L", "8 4 12", id="perfect modus"),
        pytest.param("O B | S B B", "6 2 6 6", id="a bar line holds"),
        pytest.param("O B | S S | B", "6 2 4 6", id="alteration before a bar line"),
        pytest.param("O 2 L Lr B L L", "12 8 4 12 12", id="an imperfect long rest"),
        pytest.param("O. B S M S B B", "9 2 1 6 9 9", id="alteration after a perfection of minims"),
        pytest.param("O. B S M S M S M B B", "9 2 1 2 1 2 1 9 9", id="three such perfections"),
        pytest.param("C S fermata . M", "3 1", id="a dot beyond a fermata"),
        pytest.param("L~ B~ S~ m f note.semibrevis~.red", "8 4 2 1 1/2 4/3", id="black notation"),
        pytest.param("m m m S~ m m m m", "1/2 1/2 1/2 3/2 1/2 1/2 1/2 1/2", id="filled notes in white"),
        pytest.param("sq sq ligature~.start ligature~.end sq", "1/2 1/2 1/2 1/2 1/2", id="chant"),
        pytest.param("M note.plica", "1 1/2", id="an unknown note"),
    ],
)
def test_lengths(text, expected):
    assert minims(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{START} {END}", "2 2"),
        (f"{START} ligature.middle {END}", "2 2 4"),
        (f"{START}.up@4 ligature.middle.plain@5 {END}.plain@3", "2 2 8"),
        (f"{START}.plain@4 {END}.plain@3", "8 8"),
        (f"{START}.left@4 {END}.plain@3", "4 8"),
        (f"{START}.oblique.left@4 {END}.oblique@3", "4 4"),
        (f"{START}.plain@3 {END}.plain@4", "4 4"),
        (f"{START}.plain@3 ligature.middle.right@4 {END}.plain@5", "4 8 4"),
        (f"{START} . {END} {START}", "3 2 2"),
    ],
)
def test_ligatures(text, expected):
    assert minims(text) == expected


@pytest.mark.parametrize(
    ("text", "expected", "signature"),
    [
        ("C3 flat@3 M@3 M@10 sharp@3 M@3 M@3 M@4 M@3", "B♭3 B♭4 B3 B3 C4 B♭3", -1),
        ("C1 C flat@6 M@6 G2 M@4", "B♭4 B4", -1),
        ("C1 flat@5 M@6 M@5", "B♭4 A4", -1),
        ("C2 flat@8 flat@0 M@7 M@1", "A4 B♭3", -1),
        ("C2 flat@8 flat@4 flat@7 M@2 M@7", "C4 A♭4", -3),
        ("C3 flat@3 flat@5 M@4 M@5", "C4 D4", -1),
        ("G2 M@2 G2 flat@4 M@4 M@3 M@4", "G4 B♭4 A4 B4", 0),
        ("G2 M@2 G2 flat@3 M@4 M@3 M@4", "G4 B♭4 A4 B4", 0),
        ("G2 flat@4 M@2 G2 flat@4 flat@7 M@7 M@4 M@7", "G4 E♭5 B♭4 E5", -1),
        ("G2 flat@4 M@2 G2 G2 flat@4 M@4 M@3 M@4", "G4 B♭4 A4 B♭4", -1),
        ("G2 M@2 G2 flat@4 M@2 M@4 M@3 M@4", "G4 G4 B♭4 A4 B♭4", 0),
        ("G2 flat@4 flat@8 M@8 M@4", "F5 B♭4", -1),
        ("G2 sharp@8 C M@1 M@8", "F♯4 F♯5", 1),
        ("G2 sharp@1 M@1 M@2 M@1", "F♯4 G4 F4", 0),
        ("G2 sharp@2 M@5 M@2", "C♯5 G4", 0),
        ("G2 M@0 flat@4 M@2 M@3 M@4 M@3 M@4", "E4 G4 A4 B♭4 A4 B4", 0),
        ("G2 M@0 sharp@4 M@4", "E4 B4", 0),
        ("M@0 F4 M@0", "G2 G2", 0),
        ("M@4", "C4", 0),
    ],
    ids=[
        "signature",
        "a new clef ends it",
        "a flat one step off",
        "its octave one step off",
        "three flats",
        "no D flat before A flat",
        "a flat on a staff's first note",
        "the same, one step off",
        "the same, after a signature",
        "a signature that is repeated before its note",
        "a new signature",
        "a flat on F says fa",
        "sharp signature",
        "a sharp on the first note",
        "a sharp beneath the first note",
        "a flat ahead of its note",
        "a sharp on B says mi",
        "a lost clef",
        "no clef",
    ],
)
def test_pitches(text, expected, signature):
    assert pitches(text) == expected
    assert next(event.signature for event in events(text) if event.sounds) == signature


@pytest.mark.parametrize("token", ["segno-L3", "clef.X-L1", "clef.C-L99", "digit.0-L3", "metersign.Q-L3", ""])
def test_an_unknown_symbol_has_no_effect(token):
    assert symbol_of(token) == Other()


@given(st.lists(st.sampled_from([*"XLBSMmfs.|O23C", "B~", "S~", "Sr", "O.", "CZ", "sq", START, END, "C3"])))
def test_any_symbols_give_one_event_each_in_unbroken_time(words):
    symbols = symbols_of(tokens(" ".join(words)))
    found = interpret(symbols)
    assert [event.symbol for event in found] == symbols
    assert all(one.onset + one.length == other.onset for one, other in pairwise(found))
    assert all((event.length > Fraction(0)) == isinstance(event.symbol, NoteSymbol | Rest) for event in found)
