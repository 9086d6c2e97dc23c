import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreseek.manuscript.decoding.ngram import EDGE, NGram, count_grams


@given(st.lists(st.lists(st.integers(1, 4), max_size=6), min_size=1, max_size=5), st.integers(2, 4))
def test_every_history_gives_a_distribution_with_no_zero(staves, order):
    ngram = NGram.from_counts(count_grams(staves, order), symbols=5)
    assert ngram.probability.sum(axis=1) == pytest.approx(1)
    assert ngram.probability.min() > 0
    assert (ngram.last[ngram.after] == np.arange(6)).all()


def test_witten_bell_by_hand():
    ngram = NGram.from_counts(count_grams([[1, 2], [1]], 2), symbols=2)
    unigram = (np.array([2, 2, 1]) + 3 / 3) / (5 + 3)
    assert ngram.probability[0] == pytest.approx((np.array([0, 2, 0]) + unigram) / 3)
    assert ngram.probability[ngram.after[0, 1]] == pytest.approx((np.array([1, 0, 1]) + 2 * unigram) / 4)


def test_a_trigram_remembers_two_symbols():
    ngram = NGram.from_counts(count_grams([[1, 3, 1], [2, 3]] * 5, 3), symbols=3)
    likeliest = [ngram.probability[ngram.after[ngram.after[0, first], 3]].argmax() for first in (1, 2)]
    assert likeliest == [1, EDGE]
