from dataclasses import replace

import cv2
import numpy as np
import pytest

from scoreseek.engine.staff_melodies import StaffPassage
from scoreseek.manuscript import correction
from scoreseek.manuscript.colour import with_colour
from scoreseek.manuscript.search.index import Index
from scoreseek.manuscript.search.packing import pack, unpack
from scoreseek.manuscript.staff import Staff, row_of
from scoreseek.notation.details import parted, spelled
from scoreseek.queries.query import SymbolTerm
from tests.manuscript.search.lattices import reading_of


def detailed(text):
    """A reading whose slots hold the details that these tokens spell."""
    tokens, details = zip(*map(parted, text.split()), strict=True)
    reading = reading_of(" ".join(tokens))
    slots = (replace(slot, details=own) for slot, own in zip(reading.slots, details, strict=True))
    return replace(reading, slots=tuple(slots))


def drawn(reading):
    return " ".join(reading.in_detail().best)


LIGATURE = "clef.C-L1 ligature.start.left-L3 ligature.end.plain-L2 note.minima-L1"


@pytest.mark.parametrize(
    "token",
    ["ligature~.start.oblique.up.red-S2", "metersign.O./-L3", "barline.repeat-L1", "note.fusa.void.red-L2"],
)
def test_details_are_parted_from_a_token_and_spelled_again(token):
    bare, details = parted(token)
    assert details and bare != token
    assert spelled(bare, details) == token


@pytest.mark.parametrize(
    "token", ["", "note.fusa.void-L2", "barline.double-L1", "signum.up-L3", "metersign.CZ-L3"]
)
def test_other_names_have_no_details(token):
    assert parted(token) == (token, frozenset())
    assert spelled(token, frozenset(["up", "dotted"])) == token


def test_details_are_stored_and_leave_the_search_alone():
    packed = pack(detailed(LIGATURE))
    assert drawn(unpack(packed)) == LIGATURE
    assert unpack(packed).best[1] == "ligature.start-L3"
    assert Index.of([(1, packed, True)]).tokens == set(unpack(packed).best)
    assert SymbolTerm("ligature.start", 4).matches(unpack(packed).best[1])


@pytest.mark.parametrize(("start", "lengths"), [("up", [4, 4]), ("left", [8, 16]), ("plain", [16, 16])])
def test_a_ligature_takes_its_values_from_its_stem(start, lengths):
    reading = detailed(LIGATURE.replace("left", start))
    assert [note.end - note.onset for note in StaffPassage(reading.in_detail()).melody().notes[:2]] == lengths


def test_corrections_keep_details_or_change_them():
    reading = detailed(LIGATURE)
    assert drawn(correction.accept_all(reading)) == LIGATURE
    assert drawn(correction.choose(reading, 1, "ligature.start-S3")) == LIGATURE.replace("left-L3", "left-S3")
    typed = correction.choose(reading, 1, "ligature.start.up-L3")
    assert (typed.best, drawn(typed)) == (reading.best, LIGATURE.replace("left", "up"))
    assert drawn(correction.choose(reading, 1, "note.brevis-L3")).split()[1] == "note.brevis-L3"
    assert drawn(correction.redrawn(reading, 1)) == LIGATURE.replace("left", "plain")
    assert drawn(correction.redrawn(reading, 0)) == LIGATURE


BLACK, BROWN, RED, FADED_RED = (40, 30, 25), (130, 95, 55), (190, 60, 45), (215, 130, 110)


@pytest.mark.parametrize(
    ("inks", "reds"),
    [((BLACK, RED, BROWN, FADED_RED), [1, 3]), ((BLACK, BROWN, RED, BROWN), []), ((RED,) * 4, [])],
)
def test_red_notes_are_told_from_dark_ones_on_red_lines(inks, reds):
    staff = Staff(((24, 56, 8), (110, 56, 8)))  # so that the page is its own strip
    page = np.full((80, 134, 3), (235, 222, 195), np.uint8)
    page[24:57:8] = RED
    reading = reading_of("dot-S1 dot-S1 " + "note.brevis~-L3 dot-S1 " * 4)
    for slot, ink in zip(reading.slots[2::2], inks, strict=True):
        cv2.circle(page, (int(slot.centre), int(row_of(4))), 3, ink, -1)
    notes = with_colour(reading, staff, page).slots[2::2]
    assert [index for index, slot in enumerate(notes) if slot.drawn == "note.brevis~.red-L3"] == reds
