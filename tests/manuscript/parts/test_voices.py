from math import inf

from scoreseek.manuscript.parts import ReadPage, Span, propose_voices
from tests.manuscript.parts.books import page, staff

NOTES = "S M M S S M M S "


def staves(*pages):
    return [[span.staff for span in voice] for voice in propose_voices(pages)]


def test_a_page_of_several_voices():
    cantus = f"C1 C {NOTES} custos", f"C1 {NOTES} S", "C1 S L | |"
    tenor, contra = f"C4 C {NOTES} | |", f"C4 C {NOTES} | |"
    assert staves(page(0, *cantus, tenor, contra)) == [[0, 1, 2], [3], [4]]


def test_a_blank_staff_ends_a_voice():
    assert staves(page(0, f"C3 C {NOTES} S", "", f"C3 {NOTES} S")) == [[0], [2]]


def test_a_voice_that_begins_within_a_staff():
    first, second = propose_voices([ReadPage((staff(7, f"C1 C {NOTES} | | F4 C {NOTES} | |"),))])
    cut = first[0].right
    assert (first, second) == ((Span(7, -inf, cut),), (Span(7, cut, inf),))
    assert 30 + 16 * 11 + 6 < cut <= 30 + 16 * 12


def test_voices_go_on_over_shuffled_pages_by_clef_and_custos():
    texts = [
        f"C3 S@6 {NOTES} | |",
        f"C3 C {NOTES} custos@2",
        f"F4 S@2 {NOTES} | |",
        f"C3 C {NOTES} custos@6",
        f"C3 S@2 {NOTES} | |",
        f"F4 C {NOTES} custos@2",
    ]
    pages = [page(10 * place, text, place=place) for place, text in enumerate(texts)]
    assert staves(*pages) == [[10, 40], [30, 0], [50, 20]]


def test_a_choirbooks_voices_keep_their_places_over_a_turn():
    blanks = ["", ""]
    opening = page(0, f"C3 C {NOTES} custos", *blanks, f"C3 C {NOTES} custos", *blanks)
    residuum = page(10, f"C3 {NOTES} | |", *blanks, f"C3 {NOTES} | |", *blanks, place=1)
    assert staves(opening, residuum) == [[0, 10], [3, 13]]


def test_a_second_part_has_a_lesser_initial_and_a_new_piece_the_same():
    first = (("C3 C S M M custos", 80), f"C3 {NOTES} | |")
    assert staves(page(0, *first, ("C3 C S M M S | |", 40))) == [[0, 1, 2]]
    assert staves(page(0, *first, ("C3 C S M M S | |", 80))) == [[0, 1], [2]]


def test_a_page_of_chant_is_one_voice():
    assert staves(page(0, "C3 sq sq sq |", "", "F3 sq sq | |", "C4 sq sq")) == [[0, 2, 3]]
