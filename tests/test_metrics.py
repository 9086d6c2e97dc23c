from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from scoreseek.metrics import edit_distance


@given(st.text("abc", max_size=80), st.text("abcd", max_size=80))
def test_edit_distance_follows_its_definition(first, second):
    @cache
    def distance(i, j):
        if not i or not j:
            return i + j
        changed = distance(i - 1, j - 1) + (first[i - 1] != second[j - 1])
        return min(changed, distance(i - 1, j) + 1, distance(i, j - 1) + 1)

    assert edit_distance(first, second) == distance(len(first), len(second))
