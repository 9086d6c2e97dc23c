"""Families by average linkage: two groups join while they are more alike than either is to strangers.

A commonplace tune is somewhat like many others, and so is any tune in a large collection. So each tune's
likenesses count only above its own level with strangers (local scaling: Zelnik-Manor and Perona, "Self-tuning
spectral clustering", 2004). A first, strict grouping tells who the strangers are.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import sqrt

import numpy as np

from scoreseek.melody.families.candidates import Pairs, candidate_pairs, distinct
from scoreseek.melody.families.likeness import Tune, likeness, likenesses, sample
from scoreseek.melody.ranking.numbering import Numbers
from scoreseek.metrics import Floats
from scoreseek.progress import Progress, silent, tracked

VERSION = 1
"""Raise it when the same traits would be grouped otherwise: a project keeps its last grouping."""

CHANCE = 0.027  # the mean likeness above their levels from which two large groups join
FEW, TWO = 0.08, 0.05  # asked besides of few pairs: divided by the root of their number, and by their number
STRANGERS = 4, 12  # a tune's level is set by the other groups that rank between these, by their likest member
MARGIN = 1.4  # the level, against the mean likeness of those
LEAST_LEVEL = 0.05  # or a small collection would ask for nothing
_STRICT = 0.1  # the level of every tune in the first grouping
_CAP = 0.35  # a closer pair counts no more, so that one link cannot join two groups
_NEIGHBOURS, _ROUNDS = 5, 2  # whose own neighbours are compared as well
_LARGE = 24  # members; a larger group has pairs that were never compared
_SAMPLE = 8

Group = list[int]
Link = tuple[int, int, float]
"""Two groups, and their mean likeness above their levels. It is 0 where there is no link."""


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # of two or more indices, the largest first
    pairs: Pairs  # those that were compared
    likenesses: Floats


def group(tunes: Sequence[Tune], progress: Progress = silent, workers: int = 1) -> Grouping:
    pairs = candidate_pairs([tune.traits for tune in tunes], progress)
    values = likenesses(tunes, pairs, progress, workers)
    for _ in range(_ROUNDS):
        more = _of_neighbours(pairs, values, len(tunes))
        pairs, values = (
            np.concatenate([pairs, more]),
            np.append(values, likenesses(tunes, more, progress, workers)),
        )
    alike = pairs[values > LEAST_LEVEL], values[values > LEAST_LEVEL]
    singles = [[index] for index in range(len(tunes))]
    cores = _joined(singles, _links(*alike, np.full(len(tunes), _STRICT)))
    levels = _levels(pairs, values, _numbers(cores))
    groups = _joined(singles, _links(*alike, levels))
    near = pairs[_above(values, levels[pairs]) >= CHANCE]
    groups = _joined(groups, _sampled_links(tunes, groups, near, levels, progress))
    ordered = sorted((sorted(it) for it in groups if len(it) > 1), key=lambda it: (-len(it), it[0]))
    return Grouping(ordered, pairs, values)


def _of_neighbours(pairs: Pairs, values: Floats, count: int) -> Pairs:
    """New pairs of a tune and a neighbour's neighbour (Dong, Charikar and Li's NN-descent, 2011)."""
    both, _ = _both_ways(pairs, values)
    ranks = _ranks(both[:, 0])
    nearest = np.arange(count)[:, None].repeat(_NEIGHBOURS, axis=1)
    near = ranks < _NEIGHBOURS
    nearest[both[near, 0], ranks[near]] = both[near, 1]
    found = distinct(np.column_stack([np.arange(count).repeat(_NEIGHBOURS**2), nearest[nearest].ravel()]))
    return found[~np.isin(found @ [count, 1], pairs @ [count, 1])]


def _levels(pairs: Pairs, values: Floats, numbers: Numbers) -> Floats:
    """Each other group counts once, or a large family next door would hide a tune's own."""
    both, values = _both_ways(pairs, values)
    own, others = both[:, 0], numbers[both[:, 1]]
    likest = np.sort(np.unique(own * len(numbers) + others, return_index=True)[1])
    likest = likest[numbers[own[likest]] != others[likest]]
    (first, stop), ranks = STRANGERS, _ranks(own[likest])
    counted = likest[(ranks >= first) & (ranks < stop)]
    means = np.bincount(own[counted], values[counted], len(numbers)) / (stop - first)
    return np.maximum(MARGIN * means, LEAST_LEVEL)


def _both_ways(pairs: Pairs, values: Floats) -> tuple[Pairs, Floats]:
    """The pairs that are at all alike, in order of their first tune and then the likest first."""
    both, values = (
        np.concatenate([pairs[values > 0], pairs[values > 0, ::-1]]),
        np.tile(values[values > 0], 2),
    )
    order = np.lexsort((-values, both[:, 0]))
    return both[order], values[order]


def _ranks(ascending: Numbers) -> Numbers:
    """Each number's place among its equals, from 0."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _numbers(groups: list[Group]) -> Numbers:
    """Of each tune's group."""
    numbers = np.empty(sum(map(len, groups)), np.int64)
    for number, members in enumerate(groups):
        numbers[members] = number
    return numbers


def _above(values: Floats, levels: Floats) -> Floats:
    """What the likenesses of pairs count for, given both tunes' levels."""
    return np.clip(values - levels.mean(axis=1), 0, _CAP)


def _links(pairs: Pairs, values: Floats, levels: Floats) -> Iterable[Link]:
    above = _above(values, levels[pairs])
    return zip(*pairs[above > 0].T.tolist(), above[above > 0].tolist(), strict=True)


def _sampled_links(
    tunes: Sequence[Tune], groups: list[Group], near: Pairs, levels: Floats, progress: Progress
) -> Iterable[Link]:
    """From each large group to those that are near it, or that look like it."""
    sizes = np.array([len(members) for members in groups])
    several = np.flatnonzero(sizes > 1)
    firsts = candidate_pairs([tunes[groups[number][0]].traits for number in several], progress)
    pairs = distinct(np.concatenate([_numbers(groups)[near], several[firsts]]))
    for a, b in tracked(pairs[sizes[pairs].max(axis=1) > _LARGE].tolist(), progress, "Joining families"):
        sampled = [*product(sample(groups[a], _SAMPLE), sample(groups[b], _SAMPLE))]
        values = np.array([likeness(tunes[first], tunes[second]) for first, second in sampled])
        yield a, b, float(_above(values, levels[np.array(sampled)]).mean())


def _joined(groups: list[Group], links: Iterable[Link]) -> list[Group]:
    members = {number: list(group) for number, group in enumerate(groups)}
    sums: defaultdict[int, dict[int, float]] = defaultdict(dict)

    def excess(a: int, b: int) -> float:
        pairs = len(members[a]) * len(members[b])
        return (sums[a][b] - TWO) / pairs - FEW / sqrt(pairs) - CHANCE

    queue = []
    for a, b, mean in links:
        sums[a][b] = sums[b][a] = mean * len(members[a]) * len(members[b])
        if (gain := excess(a, b)) > 0:
            queue.append((-gain, a, b))
    heapq.heapify(queue)
    new = len(groups)
    while queue:
        _, a, b = heapq.heappop(queue)
        if a in members and b in members:
            members[new] = members.pop(a) + members.pop(b)
            for old in (a, b):
                for other, total in sums.pop(old).items():
                    if other in members:
                        del sums[other][old]
                        sums[new][other] = sums[other][new] = sums[new].get(other, 0) + total
            for other in sums[new]:
                if (gain := excess(new, other)) > 0:
                    heapq.heappush(queue, (-gain, new, other))
            new += 1
    return list(members.values())
