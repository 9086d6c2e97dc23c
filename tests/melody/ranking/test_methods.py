from dataclasses import replace

import pytest

from scoreseek.errors import InputError
from scoreseek.melody.model import Key
from scoreseek.melody.ranking import collection as collections
from scoreseek.melody.ranking import tree_scorer
from scoreseek.melody.ranking.audit import find_suspects
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.evaluation import Fold, cross_validate, make_folds
from scoreseek.melody.ranking.explanation import explain
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import Method, Ranking, rank
from scoreseek.melody.ranking.neighbours import more_like
from scoreseek.melody.trees import bar_trees
from scoreseek.progress import silent
from tests.melody.ranking.songbook import songbook
from tests.melody.tunes import SONGS, STRANGER, tune

TEXTS = [text for texts in SONGS.values() for text in texts]
HALF_AND_HALF = "E E F G G F E D C C D E E:3/2 D:1/2 D:2 G G F F E E D:2 G G F F E E D:2"


def ranking_of(melody, method=Method.BEST, collection=None, rebarred=()):
    scorer = method.scorer(collection or songbook(), 3)
    return Ranking(melody, method, 3, *rank(scorer, [(1, Features.of(melody, rebarred))]), rebarred=rebarred)


@pytest.mark.parametrize("method", Method)
def test_every_method_names_a_transposed_variation_that_it_has_not_seen(method):
    ranking = ranking_of(tune(SONGS["Twinkle"][1], transpose=5), method, songbook().changed(removed=[4]))
    assert ranking.candidates[0].song == "Twinkle"
    assert not ranking.none_of_these
    assert sum(c.probability for c in ranking.candidates) + ranking.none_probability == pytest.approx(1)


@pytest.mark.parametrize("ids", [range(9), [0, 3, 6], [6]])
def test_a_fragment_is_named_and_a_stranger_is_not_however_few_the_examples(ids):
    collection = Collection(songbook().entries[id] for id in ids)
    named = ranking_of(tune("e f g:2 e f g:2 g:1/2 a:1/2 g:1/2 f:1/2 e c"), collection=collection)
    assert (named.candidates[0].song, named.none_of_these) == ("Jacques", False)
    assert ranking_of(tune(STRANGER), collection=collection).none_of_these


def test_the_improved_trees_see_through_a_wrong_tonic():
    right = tune(SONGS["Joy"][2])
    scorer = Method.TREES.scorer(songbook().changed(removed=[2]), 3)
    wrong = Features.of(replace(right, key=Key(5)))
    assert scorer.tree_view(wrong, "Joy")[1][0] == str(bar_trees(right)[0])
    assert rank(scorer, [(1, wrong)])[0][0].song == "Joy"


def test_the_improved_trees_gain_from_the_right_bars_among_the_alternatives():
    misbarred, right = tune(SONGS["Joy"][0], "3/4"), tune(SONGS["Joy"][0])
    alone, helped = (ranking_of(misbarred, Method.TREES, rebarred=others) for others in ((), (right,)))
    assert helped.candidates[0].song == "Joy"
    assert helped.candidates[0].score > next(c.score for c in alone.candidates if c.song == "Joy")


@pytest.mark.parametrize("exhaustive", [4, 1000])
def test_queries_scored_together_score_as_they_do_alone(monkeypatch, exhaustive):
    monkeypatch.setattr(tree_scorer, "AT_ONCE", 9)
    monkeypatch.setattr(collections, "EXHAUSTIVE", exhaustive)
    monkeypatch.setattr(collections, "SHORTLIST", 4)
    scorer = Method.TREES.scorer(songbook(), 3)
    queries = [Features.of(replace(tune(text), key=Key(tonic))) for tonic, text in enumerate(TEXTS)]
    queries.insert(1, Features.of(tune(TEXTS[0], "3/4"), [tune(TEXTS[0])]))
    assert list(scorer.score_all(queries)) == [pytest.approx(scorer.scores(query)) for query in queries]


def test_readings_share_the_probability_by_weight():
    readings = [(3, Features.of(tune(SONGS["Joy"][0]))), (1, Features.of(tune(SONGS["Twinkle"][0])))]
    candidates, _ = rank(Method.BEST.scorer(songbook(), 3), readings)
    assert [(c.song, round(c.probability, 2)) for c in candidates[:2]] == [("Joy", 0.75), ("Twinkle", 0.25)]


def test_a_large_collection_is_ranked_from_a_shortlist_that_leaves_out_what_was_removed(monkeypatch):
    monkeypatch.setattr(collections, "EXHAUSTIVE", 4)
    monkeypatch.setattr(collections, "SHORTLIST", 2)
    others, query = songbook().changed(removed=[3]), tune(TEXTS[3])
    assert sorted(entry.id for entry in others.shortlist(Features.of(query))["Twinkle"]) == [4, 5]
    assert [c.song for c in ranking_of(query, collection=others).candidates] == ["Twinkle"]


@pytest.mark.parametrize("method", Method)
def test_the_bars_add_up_to_the_difference_and_each_speaks_for_its_song(method):
    query = tune(HALF_AND_HALF)
    ranking = ranking_of(
        query, method, rebarred=(tune(HALF_AND_HALF, "2/4"),) if method is Method.TREES else ()
    )
    scores = {candidate.song: candidate.score for candidate in ranking.candidates}
    explanation = explain(ranking, songbook(), ("Joy", "Twinkle"), lambda id: tune(TEXTS[id]))
    assert sum(explanation.bar_shares) == pytest.approx(scores["Joy"] - scores["Twinkle"])
    assert sum(explanation.bar_shares[:4]) > 0 > sum(explanation.bar_shares[4:])
    assert explanation.sentence.startswith(f"“{ranking.candidates[0].song}”")
    assert explanation.first.melody == tune(TEXTS[explanation.first.variation])
    assert {(0, 0), (5, 5), (12, 12)} <= set(explanation.first.pairs)


def test_each_node_shows_its_fork_counts_and_back_off():
    ranking = ranking_of(tune("C C G G"), Method.PAPER)
    explanation = explain(ranking, songbook(), ("Twinkle", "Jacques"), lambda id: tune(TEXTS[id]))
    top, _, leaf, *_ = explanation.first.forks[0].nodes
    assert (top.outcome, top.given, top.count, top.total, top.order) == (
        "0(0(0 0) 7(7 7))",
        "0(0 7)",
        2,
        3,
        3,
    )
    assert top.probability == pytest.approx((2 - 0.7) / 3)
    assert leaf is None
    assert (explanation.second.forks[0].nodes[0].count, explanation.second.forks[0].nodes[0].order) == (0, 2)


def test_more_like_this_needs_no_labels():
    unlabelled = Collection(Entry(e.id, "all", e.features) for e in songbook().entries.values())
    found = more_like(Features.of(tune(TEXTS[3])), unlabelled)
    assert sorted(neighbour.id for neighbour in found[:3]) == [3, 4, 5]
    assert found[0].similarity > 0.9 > 0.4 > found[-1].similarity


def folds_of(*members):
    return tuple(Fold(number, frozenset(ids)) for number, ids in enumerate(members, 1))


def test_folds():
    def members(count, fixed):
        return [fold.members for fold in make_folds(songbook(), count, fixed)]

    fixed = {id: id % 2 for id in range(9)}
    assert all(sorted(id // 3 for id in fold) == [0, 1, 2] for fold in members(None, {}))
    assert members(None, fixed) == members(2, fixed) == [{0, 2, 4, 6, 8}, {1, 3, 5, 7}]
    assert [len(fold) for fold in members(4, fixed)] == [3, 2, 2, 2]
    assert [len(fold) for fold in members("loo", fixed)] == [1] * 9


def test_cross_validation_counts_a_mislabelled_variation_as_a_miss_and_skips_a_lone_one():
    extra = [
        Entry(9, "Jacques", Features.of(tune(HALF_AND_HALF[:39]))),
        Entry(10, "Lone", Features.of(tune(STRANGER))),
    ]
    folds = folds_of({0, 3, 6, 9}, {1, 4, 7, 10}, {2, 5, 8})
    evaluation = cross_validate(songbook().changed(added=extra), folds, Method.PAPER, 2)
    assert [(miss.id, miss.chosen, miss.fold) for miss in evaluation.misses] == [(9, "Joy", 1)]
    assert (evaluation.fold_rates, evaluation.untested) == ([0.75, 1, 1], 1)
    assert (evaluation.success, evaluation.dispersion) == pytest.approx((2.75 / 3, 0.25 / 4))
    assert (evaluation.top_n[0], evaluation.top_n[-1]) == (0.9, 1)
    assert [it.id for it in evaluation.outcomes if (it.song, it.chosen) == ("Jacques", "Joy")] == [9]


@pytest.mark.parametrize("method", Method)
def test_a_tie_counts_against_the_method(method):
    twins = Collection(Entry(id, "AB"[id % 2], Features.of(tune(TEXTS[0]))) for id in range(4))
    assert cross_validate(twins, folds_of({0, 1}, {2, 3}), method, 3).success == 0


def test_suspects():
    book = songbook()
    changed = book.changed(
        [4],
        [
            Entry(4, "Joy", book.entries[4].features),
            Entry(9, "Jacques", Features.of(tune(TEXTS[7], transpose=2))),
        ],
    )
    found = [(s.id, s.kind, s.song, s.twin) for s in find_suspects(changed, silent)]
    assert found == [(4, "mislabelled", "Twinkle", None), (9, "duplicate", "Jacques", 7)]
    assert find_suspects(book, silent) == []


def test_impossible_requests_are_refused():
    with pytest.raises(InputError, match="no melodies"):
        Method.BEST.scorer(Collection(), 3)
    with pytest.raises(InputError, match="K must be"):
        Method.PAPER.scorer(songbook(), 9)
    with pytest.raises(InputError, match="nothing to evaluate"):
        cross_validate(songbook(), folds_of(range(3), range(3, 9)), Method.BEST, 3)
