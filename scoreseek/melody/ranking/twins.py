"""Twins: one melody that is there twice, perhaps transposed, in other note values or with repeats played out.

A twin says nothing about how a method copes with variation, so evaluations keep twins apart. The test is
strict, because real variations may differ in a single note.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import numpy as np

from scoreseek.melody.ranking.collection import Entry
from scoreseek.melody.ranking.traits import INTERVAL, LENGTH_IN, Traits

Steps = bytes
"""Two int16 from each note to the next: semitones, and the ratio of lengths in hundredths of a doubling."""

_STEP = 4  # bytes
_OPENING = 8 * _STEP  # a melody and its played-out form begin alike for this long
_LONGER = 1.25  # how much longer the played-out form is, at least
_RUN, _SHARED = 3 * _STEP, 0.85  # the share of each one's runs that the other has; the rest lie at the joins


def twin_groups(entries: Iterable[Entry]) -> dict[int, frozenset[int]]:
    """For each id, the ids of its twins and its own."""
    ids: defaultdict[Steps, set[int]] = defaultdict(set)
    for entry in entries:
        ids[_steps(entry.features.traits)].add(entry.id)
    groups = {id: group for group in map(frozenset, ids.values()) for id in group}

    by_opening: defaultdict[Steps, list[Steps]] = defaultdict(list)
    for steps in sorted(ids, key=len):
        by_opening[steps[:_OPENING]].append(steps)
    for alike in by_opening.values():
        for written, played in combinations(alike, 2):
            if (
                len(played) >= _LONGER * len(written)
                and _within(played, written)
                and _within(written, played)
            ):
                joined = groups[min(ids[written])] | groups[min(ids[played])]
                groups |= dict.fromkeys(joined, joined)
    return groups


def _steps(traits: Traits) -> Steps:
    steps = np.rint(traits[[INTERVAL, LENGTH_IN], 1:].T * (1, 100)).astype(np.int16)
    steps[-1:, 1] = 0  # files seldom agree on the last note's length
    return steps.tobytes()


def _within(steps: Steps, other: Steps) -> bool:
    known = set(_runs(other))
    runs = _runs(steps)
    return sum(run in known for run in runs) >= _SHARED * len(runs)


def _runs(steps: Steps) -> list[Steps]:
    return [steps[start : start + _RUN] for start in range(0, len(steps) - _RUN + 1, _STEP)]
