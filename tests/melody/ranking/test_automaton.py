from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest

from scoreseek.melody.ranking import automaton, collection
from scoreseek.melody.ranking.automaton import BackOff, SongModel
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import (
    ARITY,
    BAR,
    FOREST,
    LABEL,
    Event,
    bar_events,
    forest_event,
    root,
    split,
)
from scoreseek.melody.ranking.interpolated import ANYWHERE, Counts, Interpolated, Models
from scoreseek.melody.ranking.numbering import Numbering
from scoreseek.melody.ranking.scorers import PaperScorer
from scoreseek.melody.ranking.tree_scorer import TreeScorer
from tests.melody.ranking.songbook import songbook
from tests.melody.tunes import SONGS, tune

FORESTS = [("0(0 1(1 0))", "1", "0(0(0(0 1) 1) 1)"), ("1(1 0)", "0(0 1(1 0))", "0(0 0)")]


@pytest.fixture
def small_alphabet(monkeypatch):
    """Two labels, and up to two children."""
    monkeypatch.setitem(automaton.OUTCOMES, LABEL, 2)
    monkeypatch.setitem(automaton.OUTCOMES, ARITY, 3)


def join(label, children):
    return f"{label}({' '.join(children)})" if children else label


def forks_over(given, k):
    """Every k-fork whose (k−1)-root is `given`."""
    label, children = split(given)
    if k == 2:
        return [join(label, row) for arity in range(3) for row in product("01", repeat=arity)]
    return [join(label, row) for row in product(*(forks_over(child, k - 1) for child in children))]


def trees_up_to(depth):
    return ["0", "1"] if depth == 1 else [f for top in trees_up_to(depth - 1) for f in forks_over(top, depth)]


def test_a_bar_is_its_top_and_then_each_fork_that_is_still_open():
    assert bar_events("0(0 4(4 7))", 3) == (
        Event(3, BAR, "0(0 4)"),
        Event(3, "0(0 4)", "0(0 4(4 7))"),
        Event(3, "4(4 7)", "4(4 7)"),
    )


def distributions(k):
    """The events of every condition; at k = 4, of those that the forests have and a sample of the rest."""
    tops = trees_up_to(k - 1)
    outcomes = {BAR: tops} | {top: forks_over(top, k) for top in tops if k == 2 or root(top, k - 2) != top}
    if k == 2:
        outcomes[FOREST] = tops
    seen = {event.given for event in SongModel(FORESTS).counts}
    for index, given in enumerate(outcomes):
        if given in seen or index % 29 == 0 or k < 4:
            yield [Event(k, given, outcome) for outcome in outcomes[given]]


NUMBERING = Numbering()
counts_of, models_of = partial(Counts.of, numbering=NUMBERING), partial(Models, numbering=NUMBERING)


def numbers(events):
    return np.array([NUMBERING[event] for event in events])


@pytest.mark.parametrize("k", [2, 3, 4])
def test_every_back_off_distribution_sums_to_one(small_alphabet, k):
    model = BackOff(SongModel(FORESTS).counts)
    for events in distributions(k):
        probabilities = [*map(model.probability, events)]
        assert min(probabilities) > 0
        assert sum(probabilities) == pytest.approx(1)


@pytest.mark.parametrize("k", [2, 3, 4])
@pytest.mark.parametrize("section", [ANYWHERE, 1, 4])
def test_every_interpolated_distribution_sums_to_one(small_alphabet, k, section):
    models = models_of([counts_of(FORESTS, k), counts_of(FORESTS[1:], k)])
    for events in distributions(k):
        if section == ANYWHERE:
            probabilities = models.anywhere(numbers(events))
        else:
            probabilities = models.probabilities(numbers(events), np.full(len(events), section))
        assert probabilities.min() > 0
        assert probabilities.sum(axis=0) == pytest.approx([1, 1])


@pytest.mark.parametrize("k", [2, 3, 4])
def test_an_explanation_shows_the_probabilities_that_scored(k):
    songs = [counts_of([forest], k) for forest in FORESTS]
    events = [event for bar in (*FORESTS[0], "4(- 7(0 1 1))") for event in bar_events(bar, k)]
    shown = [[Interpolated(song, NUMBERING).probability(event) for song in songs] for event in events]
    assert models_of(songs).anywhere(numbers(events)) == pytest.approx(np.array(shown))


@pytest.mark.parametrize("k", [2, 3, 4])
def test_a_bars_numbers_are_those_of_its_events(k):
    for bar in (*FORESTS[0], "4(- 7(0 1(1 -) 1))"):
        assert NUMBERING.of_bar(bar, k) == tuple(map(NUMBERING.__getitem__, bar_events(bar, k)))


def test_a_bar_is_likelier_where_the_song_has_it():
    song = counts_of([("0(0 7)", "4", "4", "4", "4", "2(2 0)")], 2)
    opening, cadence = models_of([song]).probabilities(numbers([Event(2, BAR, "0")] * 2), np.array([1, 6]))
    anywhere = Interpolated(song, NUMBERING).probability(Event(2, BAR, "0"))
    assert opening == pytest.approx((0.3 + 1.7 * anywhere) / 2)
    assert cadence == pytest.approx(1.7 * anywhere / 2)


def test_back_off_by_hand():
    model = BackOff(SongModel([("0(0 7)", "0(0 7)")]).counts)
    label = {"0": 5 / 19, "7": 3 / 19, "4": 1 / 19}  # six labels counted, and one more for each of thirteen
    arity = {0: 5 / 20, 2: 3 / 20}
    lower_seen = arity[0] + arity[2] * label["0"] * label["7"]
    lower_unseen = arity[2] * label["0"] * label["4"]
    assert model.probability(Event(2, "0", "0(0 7)")) == pytest.approx((2 - 0.7) / 4)
    assert model.probability(Event(2, "0", "0(0 4)")) == pytest.approx(
        1.4 / 4 * lower_unseen / (1 - lower_seen)
    )
    assert [model.order(Event(3, "0(0 7)", fork)) for fork in ("0(0 7)", "0(0(0 7) 7)", "0(0(0 4) 7)")] == [
        3,
        2,
        1,
    ]


def test_the_likelihood_is_the_forest_label_times_the_bars():
    features = Features.of(tune("C:2 G:2 C:2 G:2"))
    score = PaperScorer(Collection([Entry(0, "song", features)]), 3).scores(features)["song"]
    assert 2.718281828**score == pytest.approx(0.3 * (1.3 / 2) ** 4)


def by_plain_models(book, query, k, discount):
    events = [forest_event(query.forest), *(event for bar in query.forest for event in bar_events(bar, k))]
    models = {song: SongModel(entry.features.forest for entry in its) for song, its in book.songs.items()}
    return {song: BackOff(model.counts, discount).log_probability(events) for song, model in models.items()}


@pytest.mark.parametrize("k", [2, 3, 4])
@pytest.mark.parametrize("discount", [0.05, 0.7])
def test_all_songs_at_once_score_as_each_plain_model_does_also_after_an_edit(k, discount):
    random = np.random.default_rng(k)

    def tree(depth):
        arity = random.choice([0, 2, 2, 3]) if depth else 0
        return join(random.choice(["0", "4", "7", "-"]), [tree(depth - 1) for _ in range(arity)])

    *known, query = (Features(tuple(tree(4) for _ in range(3)), None) for _ in range(21))
    book = Collection(Entry(id, f"song {id % 12}", features) for id, features in enumerate(known))
    for changed in book, book.changed(removed=[3, 11]), book.changed(removed=range(6)):
        for asked in query, known[0]:
            expected = by_plain_models(changed, asked, k, discount)
            assert PaperScorer(changed, k, discount).scores(asked) == pytest.approx(expected, abs=1e-8)


def test_incremental_updates_equal_retraining():
    before = songbook()
    counts = {song: dict(before.model(song).counts) for song in SONGS}
    moved = Entry(4, "Joy", before.entries[4].features)
    after = before.changed(
        removed=[0, 4], added=[moved, Entry(9, "Jacques", Features.of(tune("C:1/3 D:2/3 A:3")))]
    )
    afresh = Collection(after.entries.values())
    for song in SONGS:
        assert dict(after.model(song).counts) == dict(afresh.model(song).counts) != counts[song]
        assert dict(before.model(song).counts) == counts[song]


def test_the_improved_trees_follow_an_edit_as_if_retrained():
    before, query = songbook(), Features.of(tune(SONGS["Joy"][1]))
    scores = TreeScorer(before, 3).scores(query)
    after = before.changed(removed=[0, 4], added=[Entry(4, "Joy", before.entries[4].features)])
    # New features, so that no counts are shared.
    afresh = Collection(replace(entry, features=replace(entry.features)) for entry in after.entries.values())
    assert TreeScorer(after, 3).scores(query) == TreeScorer(afresh, 3).scores(query) != scores
    assert TreeScorer(before, 3).scores(query) == scores


def test_the_numbering_belongs_to_its_collection_and_does_not_grow_for_ever(monkeypatch):
    monkeypatch.setattr(collection, "MOST_NUMBERED", 600)
    book, query = songbook(), Features.of(tune(SONGS["Joy"][1]))
    scores, sizes, random = TreeScorer(book, 3).scores(query), [], np.random.default_rng(0)
    for _ in range(20):
        TreeScorer(book, 3).scores(Features.of(tune(" ".join(random.choice(list("CDEFGAB"), 32)))))
        sizes.append(book.count_cache().numbering.size)
    assert min(sizes) == 0 and max(sizes) <= 600
    assert TreeScorer(book, 3).scores(query) == pytest.approx(scores)
    assert songbook().count_cache().numbering.size == 0
