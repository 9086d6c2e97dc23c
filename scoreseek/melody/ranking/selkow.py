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
i32 = np.int32  # a result that is not cast back is widened, and fewer fit in a register

MOST_PAIRS = 400_000_000  # of nodes, one from each forest; time and memory grow with it
_AT_ONCE = 20_000_000  # pairs of subtrees
_LANES = 256
_LABELS = {label: number for number, label in enumerate(LABELS)}


class _Level(NamedTuple):
    """The different subtrees at one depth."""

    labels: Integers
    starts: Integers  # of each one's children, and then their end
    children: Integers  # places in the next level
    costs: Integers  # the children's sizes
    widest: NDArray[np.intp]  # their own places, from the most children to the fewest
    width: int  # the most children


class Forests:
    """Some forests, laid out for `distances`."""

    def __init__(self, forests: Sequence[Forest]) -> None:
        self.forests, self.levels = forests, []
        self.largest = 1 + max(sum(map(node_count, forest)) for forest in forests)  # in nodes
        nodes = [(root(forest[0], 1), forest) for forest in forests]
        while nodes:
            labels, rows = zip(*nodes, strict=True)
            places = {tree: place for place, tree in enumerate(dict.fromkeys(chain.from_iterable(rows)))}
            children = np.fromiter(map(places.__getitem__, chain.from_iterable(rows)), np.int32)
            starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
            costs = np.fromiter(map(node_count, places), np.int32)[children]
            numbers = np.fromiter(map(_LABELS.__getitem__, labels), np.int32)
            widest, width = np.argsort(starts[:-1] - starts[1:]), max(map(len, rows))
            self.levels.append(_Level(numbers, starts, children, costs, widest, width))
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
    row, column = len(first), len(second)
    table, costs = np.empty((column + 1, row + 1), np.int32), np.zeros(row)
    whole = _compare(ours, theirs, between, table[:, :, None]).item()
    while row:
        here, bar = table[column, row], row - 1
        if (
            column
            and here == table[column - 1, bar] + between[ours.children[bar], theirs.children[column - 1]]
        ):
            row, column = row - 1, column - 1
        elif here == table[column, bar] + ours.costs[bar]:
            row -= 1
        else:
            column -= 1
        costs[bar] += here - table[column, row]
    costs[0] += whole - costs.sum()
    return costs


def _between(one: Forests, others: Forests) -> Integers:
    pairs = max(len(a.labels) * len(b.labels) for a, b in zip(one.levels, others.levels, strict=False))
    if pairs > _AT_ONCE and len(others.forests) > 1:
        return np.concatenate([_between(one, half) for half in others.halves])
    return _at_depth(one, others, 0)[0]


def _at_depth(a: Forests, b: Forests, depth: int) -> Integers:
    """The distances from each subtree of `a` at that depth to each of `b`."""
    if a.largest * b.largest > MOST_PAIRS:
        raise InputError("the melodies are too long for tree edit distance: choose another method")
    below = np.empty((0, 0), np.int32)
    for ours, theirs in [*zip(a.levels, b.levels, strict=False)][depth:][::-1]:
        below = _compare(ours, theirs, below, np.empty((2, ours.width + 1, _LANES), np.int32))
    return below


@kernel()
def _compare(a: _Level, b: _Level, below: Integers, tables: Integers) -> Integers:
    """(a, b) distances, from those of the level below.

    `tables` is (columns, rows, lanes): the edit tables of a subtree of `a` against many of `b`, which the
    processor fills side by side. Two columns are enough, for they are used in turn.
    """
    here, (kept, _, lanes) = np.empty((len(a.labels), len(b.labels)), np.int32), tables.shape
    for first in range(0, len(b.labels), lanes):
        subtrees = b.widest[first : first + lanes]
        widths = b.starts[subtrees + 1] - b.starts[subtrees]
        children, costs = np.empty((widths[0], lanes), np.uint32), np.empty((widths[0], lanes), np.int32)
        going, paired = np.zeros(widths[0], np.intp), np.empty(lanes, np.int32)
        for lane, v in enumerate(subtrees):
            for j in range(widths[lane]):
                children[j, lane], costs[j, lane] = b.children[b.starts[v] + j], b.costs[b.starts[v] + j]
                going[j] += 1
        for u in range(len(a.labels)):
            x, m = a.starts[u], a.starts[u + 1] - a.starts[u]
            for lane in range(len(subtrees)):
                tables[0, 0, lane] = 0
            for i in range(m):
                for lane in range(len(subtrees)):
                    tables[0, i + 1, lane] = tables[0, i, lane] + a.costs[x + i]
            for j in range(widths[0]):
                old, new, child, inserted = tables[j % kept], tables[(j + 1) % kept], children[j], costs[j]
                for lane in range(going[j]):
                    new[0, lane] = old[0, lane] + inserted[lane]
                for i in range(m):
                    apart, deleted = below[a.children[x + i]], a.costs[x + i]
                    for lane in range(going[j]):
                        paired[lane] = old[i, lane] + apart[child[lane]]
                    for lane in range(going[j]):
                        alone = min(i32(old[i + 1, lane] + inserted[lane]), i32(new[i, lane] + deleted))
                        new[i + 1, lane] = min(paired[lane], alone)
            for lane, v in enumerate(subtrees):
                here[u, v] = tables[widths[lane] % kept, m, lane] + (a.labels[u] != b.labels[v])
    return here
