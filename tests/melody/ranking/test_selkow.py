from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreseek.melody.ranking import selkow
from scoreseek.melody.ranking.forks import root, split, subtrees
from scoreseek.melody.ranking.selkow import Forests, bar_costs, distances

labels = st.sampled_from(["0", "7", "11", "-"])
trees = st.recursive(
    labels,
    lambda below: st.builds(
        lambda top, row: f"{top}({' '.join(row)})", labels, st.lists(below, min_size=2, max_size=3)
    ),
    max_leaves=10,
)
forests = st.lists(trees, min_size=1, max_size=4).map(tuple)


@cache
def by_definition(a, b):
    if not a or not b:
        return sum(1 for tree in a + b for _ in subtrees(tree))
    (first, below_first), (second, below_second) = split(a[0]), split(b[0])
    return min(
        (first != second) + by_definition(below_first, below_second) + by_definition(a[1:], b[1:]),
        by_definition(a[:1], ()) + by_definition(a[1:], b),
        by_definition((), b[:1]) + by_definition(a, b[1:]),
    )


@given(forests, st.lists(forests, min_size=1, max_size=3))
def test_equals_the_recursive_definition_and_is_shared_among_bars(a, others):
    expected = [(root(a[0], 1) != root(b[0], 1)) + by_definition(a, b) for b in others]
    costs = bar_costs(a, others[0])
    assert distances(a, Forests(others)).tolist() == expected
    assert costs.sum() == expected[0] and len(costs) == len(a)


def test_many_long_forests_are_compared_in_parts(monkeypatch):
    query, others = (
        ("0(0 7)", "4"),
        [("0",), ("0(0 7)", "4"), ("7(0 7)", "4(4 4)"), ("2", "2", "2(0 2)"), ("4",)],
    )
    at_once = distances(query, Forests(others)).tolist()
    monkeypatch.setattr(selkow, "_AT_ONCE", 2)
    assert distances(query, Forests(others)).tolist() == at_once == [3, 0, 4, 6, 4]


@pytest.mark.parametrize(
    ("a", "b", "costs"),
    [
        (("0", "4(4 7)"), ("0", "4(4 5)"), [0, 1]),
        (("0", "4(4 7)", "2"), ("0", "2"), [0, 3, 0]),
        # An inner node cannot be deleted alone, as Zhang and Shasha's distance would at a cost of 1.
        (("0(0 4(4 7))",), ("0(0 4 7)",), [3]),
    ],
)
def test_examples(a, b, costs):
    assert bar_costs(a, b).tolist() == costs
