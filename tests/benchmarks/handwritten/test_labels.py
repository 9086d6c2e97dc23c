import numpy as np
import pytest

from scoreseek.manuscript.staff import STRIP_HEIGHT, Staff
from scoreseek.notation.tokens import canonical_token
from tests.benchmarks import handwritten
from tests.benchmarks.handwritten import HANDWRITTEN, PRINTED, labelled_staves, matching_staff, read_labels
from tests.benchmarks.recognition import mean_error


def staff_at(bottom, left=0, right=500, written=True):
    return Staff(((left, bottom, 10), (right, bottom, 10)), written=written)


def test_the_halves_share_no_page_and_some_hands_are_final_only():
    guide, final = read_labels("guide"), read_labels("final")
    assert (len(guide), len(final)) == (72, 60)
    assert not {label.image for label in guide} & {label.image for label in final}
    unseen = {label.hand for label in final} - {label.hand for label in guide}
    assert unseen == {"cererols", "chigi", "mellon", "montpellier", "salazar"}


def test_every_second_partbooks_piece_has_two_staves_in_one_half(real_data):
    pieces = sorted(path.name for path in (real_data / "manuscripts/partbooks").iterdir())
    for half, first in ("guide", 0), ("final", 2):
        folders = [label.image.split("/")[:2] for label in read_labels(half, PRINTED)]
        assert [piece for folder, piece in folders if folder == "partbooks"] == sorted(2 * pieces[first::4])


@pytest.mark.parametrize("labels", [HANDWRITTEN, PRINTED], ids=["handwritten", "printed"])
def test_every_staff_opens_with_a_clef_and_is_spelt_as_recognisers_spell(labels):
    for label in read_labels("guide", labels) + read_labels("final", labels):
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


def test_each_source_counts_once_in_the_mean_however_long_it_is():
    long, short = np.array([(1, 100)] * 9), np.array([(3, 10), (0, 20)])
    assert mean_error([long, short]) == (pytest.approx((0.01 + 0.1) / 2), None)
    error, (low, high) = mean_error([long] * 3 + [short] * 3)
    assert 0.01 <= low < error < high <= 0.1
