"""Top-down edit distance between forests, at unit costs (Selkow, "The tree-to-tree editing problem", 1977).

Only whole subtrees are inserted or deleted, at the cost of their size, so a node is only ever matched with a
node of the same depth. The distances are therefore filled in level by level, from the leaves up.
"""

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.errors import InputError
from scoreseek.melody.grid import MAX_ARITY
from scoreseek.melody.ranking.forks import Forest, node_count, root, split
from scoreseek.melody.trees import LABELS

Nodes = NDArray[np.int32]
"""(nodes, 4) in breadth-first order from the forest's root: label, size, first child, end of children."""

_LABEL, _SIZE, _FIRST, _END = range(4)
MOST_PAIRS = 400_000_000  # of nodes, one from each forest; memory grows with it


def flatten(forest: Forest) -> Nodes:
    trees = [f"{root(forest[0], 1)}({' '.join(forest)})"]
    rows = []
    for tree in trees:  # grows as it is read
        label, children = split(tree)
        rows.append((LABELS.index(label), node_count(tree), len(trees), len(trees) + len(children)))
        trees.extend(children)
    return np.array(rows, dtype=np.int32)


def distance(first: Nodes, second: Nodes) -> int:
    if len(first) * len(second) > MOST_PAIRS:
        raise InputError("the melodies are too long for tree edit distance: choose another method")
    return int(_edit_table(first, second)[0][-1, -1])


def bar_costs(first: Nodes, second: Nodes) -> NDArray[np.float64]:
    """The distance, shared among the bars of `first`. An inserted bar is charged to the bar before it."""
    table, between = _edit_table(first, second)
    row, column = table.shape[0] - 1, table.shape[1] - 1
    costs = np.zeros(row)
    while row:
        here, bar = table[row, column], row - 1
        if column and here == table[row - 1, column - 1] + between[row - 1, column - 1]:
            row, column = row - 1, column - 1
        elif here == table[row - 1, column] + first[row, _SIZE]:
            row -= 1
        else:
            column -= 1
        costs[bar] += here - table[row, column]
    costs[0] += table[0, column]
    return costs


@kernel()
def _edit_table(a: Nodes, b: Nodes) -> tuple[Nodes, Nodes]:
    """The edit table over the two rows of bars, and the distance between each pair of bars."""
    levels = [(0, 1, 0, 1)]  # the ranges of nodes at each depth that both forests reach
    while True:
        a_start, a_end, b_start, b_end = levels[-1]
        if a[a_end - 1, _END] == a_end or b[b_end - 1, _END] == b_end:
            break
        levels.append((a_end, int(a[a_end - 1, _END]), b_end, int(b[b_end - 1, _END])))

    rows, columns = a[0, _END], b[0, _END]
    table = np.empty((max(rows, MAX_ARITY + 1), max(columns, MAX_ARITY + 1)), np.int32)
    below = here = np.empty((0, 0), np.int32)
    for a_start, a_end, b_start, b_end in levels[::-1]:
        below, here = here, np.empty((a_end - a_start, b_end - b_start), np.int32)
        for u in range(a_start, a_end):
            for v in range(b_start, b_end):
                relabel = a[u, _LABEL] != b[v, _LABEL]
                if a[u, _SIZE] == 1 or b[v, _SIZE] == 1:
                    here[u - a_start, v - b_start] = relabel + a[u, _SIZE] + b[v, _SIZE] - 2
                    continue
                x, y = a[u, _FIRST], b[v, _FIRST]
                m, n = a[u, _END] - x, b[v, _END] - y
                table[0, 0] = relabel
                for j in range(n):
                    table[0, j + 1] = table[0, j] + b[y + j, _SIZE]
                for i in range(m):
                    table[i + 1, 0] = table[i, 0] + a[x + i, _SIZE]
                    for j in range(n):
                        table[i + 1, j + 1] = min(
                            table[i, j] + below[x + i - a_end, y + j - b_end],
                            table[i, j + 1] + a[x + i, _SIZE],
                            table[i + 1, j] + b[y + j, _SIZE],
                        )
                here[u - a_start, v - b_start] = table[m, n]
    return table[:rows, :columns], below
