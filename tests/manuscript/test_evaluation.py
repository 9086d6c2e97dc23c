import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.evaluation import SAMPLED_QUERIES, evaluate
from scoreseek.manuscript.reading import Reading, Slot, Spot


def reading(best, **spots):
    slots = tuple(Slot(0, 1, ((token, 1.0),), token) for token in best)
    return Reading(slots, {token: Spot(p, 0, 1) for token, p in (dict.fromkeys(best, 1.0) | spots).items()})


def test_the_index_finds_what_the_best_reading_lost():
    result = evaluate([("ab", reading("ac", b=0.3, c=0.7)), ("bc", reading("bc", a=0.1))])
    assert (result.staves, result.missed, result.symbols, result.symbol_error) == (2, 0, 4, 0.25)
    single, both, either = result.searches
    assert [(search.name, search.queries) for search in result.searches] == [
        ("Single symbols", 3),
        ("Pairs, AND", 2),
        ("Pairs, OR", 2),
    ]
    assert single.index.curve.thresholds.tolist() == [1, 0.7, 0.3, 0.1]
    assert single.index.curve.precision.tolist() == pytest.approx([1, 3 / 4, 4 / 5, 4 / 6])
    assert (single.index.ap, single.index.mean_ap) == pytest.approx((3 / 4 + 1 / 4 * 4 / 5, 1))
    assert (single.best.ap, single.best.mean_ap) == pytest.approx((3 / 4 * 3 / 4, 2 / 3))
    assert single.gain == pytest.approx(0.5)
    assert (both.index.mean_ap, both.best.mean_ap) == (1, 0.5)
    assert (either.index.mean_ap, either.best.mean_ap) == (1, 1)
    assert result.reliability.right.tolist() == [0, 1, 0, 1]
    assert result.reliability.count.tolist() == [1, 1, 1, 3]


def test_a_staff_that_was_not_found_is_all_errors_and_missed():
    result = evaluate([("abc", reading("abc")), ("abc", None)])
    assert (result.missed, result.symbol_error) == (1, 0.5)
    assert [search.index.mean_ap for search in result.searches] == [0.5] * 5


def test_no_staff_found_at_all():
    result = evaluate([("a", None)])
    assert (result.symbol_error, result.searches[0].index.ap, len(result.reliability.count)) == (1, 0, 0)


def test_samples_are_capped_and_repeatable():
    tokens = [f"t{number}" for number in range(60)]
    staves = [(tokens, reading(tokens[::2]))]
    first, again, other = (evaluate(staves, seed).searches for seed in (0, 0, 1))
    assert [search.queries for search in first] == [60] + [SAMPLED_QUERIES] * 4
    assert first[1].index.ap == again[1].index.ap != other[1].index.ap


def test_nothing_to_evaluate():
    with pytest.raises(InputError, match="nothing to evaluate"):
        evaluate([((), reading("a"))])
