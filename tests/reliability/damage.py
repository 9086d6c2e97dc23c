"""Hypothesis strategies that spoil a sound value."""

import json

from hypothesis import strategies as st

_ODD_VALUES = [None, True, 0, -1, 200, 10**9, 10**30, 0.5, float("nan"), "", "x", [], [[]], [0, 0], {}]


@st.composite
def damaged(draw, sound):
    """A few bytes changed, and perhaps a run of them lost."""
    data, places = bytearray(sound), st.integers(0, len(sound) - 1)
    values = st.integers(0, 255) | st.sampled_from(sound)
    for place, value in draw(st.lists(st.tuples(places, values), min_size=1, max_size=4)):
        data[place] = value
    if draw(st.booleans()):
        del data[draw(places) : draw(places)]
    return bytes(data)


@st.composite
def damaged_json(draw, sound):
    """One value, at any depth, replaced."""

    def spoiled(value):
        if not value or not isinstance(value, dict | list) or draw(st.integers(0, 7)) == 7:
            return draw(st.sampled_from(_ODD_VALUES))
        key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = spoiled(value[key])
        return value

    return json.dumps(spoiled(json.loads(sound)))
