"""Families by average linkage: two groups join while their mean likeness is more than chance would give.

Chance gives more to small groups than to large ones, and more where there are many unrelated tunes.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from scoreseek.melody.families.candidates import Pairs, candidate_pairs, distinct
from scoreseek.melody.families.likeness import Tune, between, likenesses
from scoreseek.metrics import Floats
from scoreseek.progress import Progress, silent, tracked

RELATIVE = 0.3  # a tune with no likeness this high is counted as a loner
CHANCE = 0.0105  # the likeness that is asked for each factor of e in the number of loners…
ALONE = 0.5  # …and this share more of a single tune
FEW = 0.16  # asked besides of two single tunes, and less of larger groups
_LEAST_LONERS = 40  # are assumed besides, or a small collection would ask for nothing
_CAP = 0.4  # a closer pair counts no more, so that one link cannot join two groups
_NEIGHBOURS, _ROUNDS = 5, 2  # whose own neighbours are compared as well
_LARGE = 24  # members; a larger group has pairs that were never compared
_SAMPLE = 8

Group = list[int]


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
    chance = CHANCE * log(_LEAST_LONERS + len(tunes) - len(np.unique(pairs[values >= RELATIVE])))
    links = zip(*pairs[values > 0].T.tolist(), np.minimum(values[values > 0], _CAP).tolist(), strict=True)
    groups = _joined([[index] for index in range(len(tunes))], links, chance)
    groups = _joined(groups, _sampled_links(tunes, groups, pairs[values >= 2 * chance], progress), chance)
    ordered = sorted((sorted(it) for it in groups if len(it) > 1), key=lambda it: (-len(it), it[0]))
    return Grouping(ordered, pairs, values)


def _of_neighbours(pairs: Pairs, values: Floats, count: int) -> Pairs:
    """New pairs of a tune and a neighbour's neighbour (Dong, Charikar and Li's NN-descent, 2011)."""
    both = np.concatenate([pairs[values > 0], pairs[values > 0, ::-1]])
    both = both[np.lexsort((-np.tile(values[values > 0], 2), both[:, 0]))]
    ranks = np.arange(len(both)) - np.searchsorted(both[:, 0], both[:, 0])
    nearest = np.arange(count)[:, None].repeat(_NEIGHBOURS, axis=1)
    near = ranks < _NEIGHBOURS
    nearest[both[near, 0], ranks[near]] = both[near, 1]
    found = distinct(np.column_stack([np.arange(count).repeat(_NEIGHBOURS**2), nearest[nearest].ravel()]))
    return found[~np.isin(found @ [count, 1], pairs @ [count, 1])]


def _sampled_links(
    tunes: Sequence[Tune], groups: list[Group], alike: Pairs, progress: Progress
) -> Iterable[tuple[int, int, float]]:
    """The mean likeness of each large group to those that are linked to it, or that look like it."""
    group_of = np.empty(len(tunes), np.int64)
    for number, members in enumerate(groups):
        group_of[members] = number
    sizes = np.array([len(members) for members in groups])
    several = np.flatnonzero(sizes > 1)
    firsts = candidate_pairs([tunes[groups[number][0]].traits for number in several], progress)
    pairs = distinct(np.concatenate([group_of[alike], several[firsts]]))
    for a, b in tracked(pairs[sizes[pairs].max(axis=1) > _LARGE].tolist(), progress, "Joining families"):
        first, second = ([tunes[index] for index in groups[number]] for number in (a, b))
        yield a, b, min(between(first, second, _SAMPLE), _CAP)


def _joined(groups: list[Group], links: Iterable[tuple[int, int, float]], chance: float) -> list[Group]:
    """`links` give the mean likeness of two groups. It is 0 where there is none."""
    members = {number: list(group) for number, group in enumerate(groups)}
    sums: defaultdict[int, dict[int, float]] = defaultdict(dict)

    def excess(a: int, b: int) -> float:
        sizes = len(members[a]), len(members[b])
        pairs = sizes[0] * sizes[1]
        return sums[a][b] / pairs - chance * (1 + ALONE / min(sizes)) - FEW / sqrt(pairs)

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
