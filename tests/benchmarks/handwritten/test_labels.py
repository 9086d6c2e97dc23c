from scoreseek.manuscript.staff import STRIP_HEIGHT, Staff
from scoreseek.manuscript.symbols import canonical_token
from tests.benchmarks import handwritten
from tests.benchmarks.handwritten import labelled_staves, matching_staff, read_labels


def staff_at(bottom, left=0, right=500, written=True):
    return Staff(((left, bottom, 10), (right, bottom, 10)), written=written)


def test_the_halves_share_no_page_and_some_hands_are_final_only():
    guide, final = read_labels("guide"), read_labels("final")
    assert (len(guide), len(final)) == (37, 38)
    assert not {label.image for label in guide} & {label.image for label in final}
    unseen = {label.hand for label in final} - {label.hand for label in guide}
    assert unseen == {"chigi", "mellon", "montpellier", "salazar"}


def test_every_staff_opens_with_a_clef_and_is_spelt_as_recognisers_spell():
    for label in read_labels("guide") + read_labels("final"):
        assert label.tokens[0].startswith("clef.")
        assert tuple(map(canonical_token, label.tokens)) == label.tokens


def test_a_label_takes_the_written_staff_that_overlaps_it_most():
    box = (0, 60, 500, 100)
    fragment, whole, neighbour = staff_at(100, right=200), staff_at(102), staff_at(135)
    assert matching_staff(box, [fragment, whole, neighbour]) == whole
    assert matching_staff(box, [fragment, neighbour]) == fragment
    assert matching_staff(box, [neighbour, staff_at(100, written=False)]) is None


def test_labels_meet_their_staves_on_a_real_page(real_data):
    first = next(labelled_staves(real_data, "guide"))
    assert (first.page, first.number, first.hand) == ("p0190", 1, "duron")
    assert abs(first.staff.box[3] - read_labels("guide")[0].box[3]) < first.staff.spacing / 2
    assert first.strip.shape == (2 * STRIP_HEIGHT, 2 * first.staff.width)


def test_a_missed_staff_keeps_its_tokens(real_data, monkeypatch):
    monkeypatch.setattr(handwritten, "find_staves", lambda page: [])
    first = next(labelled_staves(real_data, "guide"))
    assert (first.staff, first.strip) == (None, None)
    assert first.tokens[:3] == ("clef.C-L1", "accidental.flat-L4", "metersign.C-L3")
