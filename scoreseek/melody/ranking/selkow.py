"""Top-down edit distance between forests, at unit costs (Selkow, "The tree-to-tree editing problem", 1977).

Only whole subtrees are inserted or deleted, at the cost of their size, so a node is only ever matched with a
node of the same depth. The distances are therefore filled in level by level, from the leaves up, and a
subtree that recurs, in one forest or in thousands, is compared once.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.errors import InputError
from scoreseek.melody.ranking.forks import Forest, node_count, root, split
from scoreseek.melody.trees import LABELS

Integers = NDArray[np.int32]

MOST_PAIRS = 400_000_000  # of nodes, one from each forest; time and memory grow with it
_AT_ONCE = 20_000_000  # pairs of subtrees
_LABELS = {label: number for number, label in enumerate(LABELS)}


class _Level(NamedTuple):
    """The different subtrees at one depth."""

    labels: Integers
    sizes: Integers
    starts: Integers  # of each one's children, and then their end
    children: Integers  # places in the next level
    costs: Integers  # the children's sizes


class Forests:
    """Some forests, laid out for `distances`."""

    def __init__(self, forests: Sequence[Forest]) -> None:
        self.forests, self.levels = forests, []
        nodes = [(root(forest[0], 1), forest) for forest in forests]
        while nodes:
            labels, rows = zip(*nodes, strict=True)
            places = {tree: place for place, tree in enumerate(dict.fromkeys(chain.from_iterable(rows)))}
            children = np.fromiter(map(places.__getitem__, chain.from_iterable(rows)), np.int32)
            starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
            costs = np.fromiter(map(node_count, places), np.int32)[children]
            sizes = 1 + np.diff(np.append(0, costs.cumsum())[starts]).astype(np.int32)
            numbers = np.fromiter(map(_LABELS.__getitem__, labels), np.int32)
            self.levels.append(_Level(numbers, sizes, starts, children, costs))
            nodes = [*map(split, places)]

    @cached_property
    def halves(self) -> tuple["Forests", "Forests"]:
        half = len(self.forests) // 2
        return Forests(self.forests[:half]), Forests(self.forests[half:])


def distances(forest: Forest, others: Forests) -> Integers:
    """From one forest to each of the others."""
    return _between(Forests([forest]), others)


def bar_costs(first: Forest, second: Forest) -> NDArray[np.float64]:
    """The distance, shared among the bars of `first`. An inserted bar is charged to the bar before it."""
    a, b = Forests([first]), Forests([second])
    ours, theirs, between = a.levels[0], b.levels[0], _at_depth(a, b, 1)
    table = _table(ours, theirs)
    _compare(ours, theirs, between, table)
    row, column = len(first), len(second)
    costs = np.zeros(row)
    while row:
        here, bar = table[column, row], row - 1
        if (
            column
            and here == table[column - 1, bar] + between[theirs.children[column - 1], ours.children[bar]]
        ):
            row, column = row - 1, column - 1
        elif here == table[column, bar] + ours.costs[bar]:
            row -= 1
        else:
            column -= 1
        costs[bar] += here - table[column, row]
    costs[0] += table[column, 0]
    return costs


def _between(one: Forests, others: Forests) -> Integers:
    pairs = max(len(a.labels) * len(b.labels) for a, b in zip(one.levels, others.levels, strict=False))
    if pairs > _AT_ONCE and len(others.forests) > 1:
        return np.concatenate([_between(one, half) for half in others.halves])
    return _at_depth(one, others, 0)[:, 0]


def _at_depth(a: Forests, b: Forests, depth: int) -> Integers:
    """The distances from each subtree of `b` at that depth to each of `a`."""
    if int(a.levels[0].sizes.max()) * int(b.levels[0].sizes.max()) > MOST_PAIRS:
        raise InputError("the melodies are too long for tree edit distance: choose another method")
    below = np.empty((0, 0), np.int32)
    for ours, theirs in [*zip(a.levels, b.levels, strict=False)][depth:][::-1]:
        below = _compare(ours, theirs, below, _table(ours, theirs))
    return below


def _table(a: _Level, b: _Level) -> Integers:
    return np.empty((np.diff(b.starts).max() + 1, np.diff(a.starts).max() + 1), np.int32)


@kernel()
def _compare(a: _Level, b: _Level, below: Integers, table: Integers) -> Integers:
    """(b, a) distances, from those of the level below. `table` is left with the last pair's edit table."""
    here = np.empty((len(b.labels), len(a.labels)), np.int32)
    for v in range(len(b.labels)):
        y, n = b.starts[v], b.starts[v + 1] - b.starts[v]
        for u in range(len(a.labels)):
            x, m = a.starts[u], a.starts[u + 1] - a.starts[u]
            relabel = a.labels[u] != b.labels[v]
            if m == 0 or n == 0:
                here[v, u] = relabel + a.sizes[u] + b.sizes[v] - 2
                continue
            table[0, 0] = relabel
            for i in range(m):
                table[0, i + 1] = table[0, i] + a.costs[x + i]
            for j in range(n):
                child, cost = b.children[y + j], b.costs[y + j]
                last = table[j + 1, 0] = table[j, 0] + cost
                for i in range(m):
                    paired = table[j, i] + below[child, a.children[x + i]]
                    last = min(paired, table[j, i + 1] + cost, last + a.costs[x + i])
                    table[j + 1, i + 1] = last
            here[v, u] = table[n, m]
    return here
