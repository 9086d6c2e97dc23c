"""A sparse table of numbers by key and song, from which a few keys' rows are quickly taken."""

from typing import NamedTuple

import numpy as np

from scoreseek.melody.ranking.numbering import Numbers
from scoreseek.metrics import Floats


def sums(places: Numbers, values: Floats, size: int = 0) -> Floats:
    """Of the values at each place, from 0 to the last, or to `size`."""
    return np.bincount(places, values, size).astype(float, copy=False)


class Postings(NamedTuple):
    keys: Numbers  # ascending
    songs: Numbers
    values: Floats

    def find(self, keys: Numbers) -> tuple[Numbers, Numbers]:
        """For every entry of these keys: its key's index among them, and its own place in the table."""
        starts, ends = self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")
        which = np.repeat(np.arange(len(keys)), ends - starts)
        return which, np.arange(len(which)) + (ends - (ends - starts).cumsum())[which]

    def sum(self, keys: Numbers, times: Floats, songs: int) -> Floats:
        """For each song, its values of these keys, each taken so many times."""
        which, places = self.find(keys)
        return sums(self.songs[places], self.values[places] * times[which], songs)
