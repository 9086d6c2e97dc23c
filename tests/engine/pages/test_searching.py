import shutil

import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from tests.songbook import PAGES, TUNE


def test_a_tune_is_found_at_any_pitch_and_explained(indexed):
    results = indexed.search(TUNE)
    transcribed, recognised = results.hits()
    assert (transcribed.page, transcribed.number, transcribed.probability) == (1, 1, 1.0)
    assert (recognised.page, recognised.number) == (2, 1)
    assert [mark.token for mark in results.explain(recognised).limiting.marks] == list(PAGES["f1v"][0][1:9])
    assert len(results.hits(0)) == 4


def test_a_melody_runs_over_a_staff_break_but_not_past_the_end_of_a_piece(indexed):
    over_the_break, over_the_page = "pitches(d4 a3 c4 b3 a3 g3)", "pitches(e4 b3 b3 e4 f4 g4)"
    assert [(hit.page, hit.number) for hit in indexed.search(over_the_break).hits()] == [(1, 1)]
    assert indexed.search(over_the_page).hits() == []


def test_testing_the_recogniser_marks_true_and_false_hits(indexed, songbook):
    path = songbook / "f1r.agnostic"
    path.write_text(path.read_text().replace("note.semibrevis-L5", "note.brevis-L5"))
    indexed.pages.add([songbook])
    assert indexed.search("note.semibrevis-L5").hits() == []
    results = indexed.search("note.semibrevis-L5 OR rest.minima", testing=True)
    assert {(hit.number, hit.right) for hit in results.hits()} == {(1, False), (2, True)}
    assert (results.relevant.tolist(), (results.recogniser_scores > 0.5).tolist()) == ([0, 1], [1, 1])
    assert indexed.learning.evaluate().symbol_error > 0  # the recogniser is judged, not the transcription


def test_chosen_books_are_searched_and_compared(indexed, songbook, tmp_path):
    (other := tmp_path / "Other").mkdir()
    shutil.copy(songbook / "f1v.png", other / "p1.png")
    indexed.pages.add([other])
    assert [hit.page for hit in indexed.search(TUNE, books=[indexed.pages.page(3).book]).hits()] == [3]
    assert indexed.search.concordances([1], between_books=True) == []
    (shared,) = indexed.search.concordances([1], between_books=False)
    assert (len(shared.first), shared.differences, shared.transposition) == (15, 0, 2)


def test_history_is_short_and_saved_searches_stay(indexed):
    indexed.searches.save("Tune", TUNE, 1)
    for size in [*range(2, 60), 58]:
        indexed.searches.remember(f"intervals(+{size})")
    history = [past.query for past in indexed.searches.history()]
    assert (len(history), history[:2]) == (30, ["intervals(+58)", "intervals(+59)"])
    assert [(s.name, s.query, s.tolerance) for s in indexed.searches.saved()] == [("Tune", TUNE, 1)]


@pytest.mark.parametrize("kind", ["hmm", "neural", "other"])
def test_a_model_that_cannot_be_run_is_refused(indexed, tmp_path, kind):
    (path := tmp_path / "bad.model").write_bytes(Model(kind, ("dot-S1",), {}, {}, {}).to_bytes())
    with pytest.raises(InputError, match=r"bad\.model"):
        indexed.models.import_file(path)
    assert list(indexed.models.names()) == ["neural", "hmm"]


def test_a_change_is_not_lost_when_the_index_fails_to_follow_it(indexed, monkeypatch):
    def busy(changed):
        raise InputError("busy")

    before = len(indexed.search.index().ids)
    indexed.pages.remove([1])
    with monkeypatch.context() as patch, pytest.raises(InputError):
        patch.setattr(indexed.search, "_build", busy)
        indexed.search.index()
    assert (before, len(indexed.search.index().ids)) == (4, 2)


def test_hits_display_in_a_notebook(indexed):
    results = indexed.search("clef.C")
    html, first = results._repr_html_(), results.hit(0)
    assert f"<caption>clef.C: {len(results.hits())} hits</caption>" in html
    assert f"<td>{indexed.pages.caption(first.page)}</td><td>{first.number}</td><td>100%</td>" in html
