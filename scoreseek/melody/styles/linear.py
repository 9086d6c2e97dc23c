"""A linear support vector machine for each class against the rest, with the squared hinge loss.

It is fitted by coordinate descent on the dual problem (Hsieh and others, "A dual coordinate descent method
for large-scale linear SVM", 2008).
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Weights = NDArray[np.float32]
"""(columns, classes)"""

_ROUNDS = 12


def fit(table: "csr_array", classes: NDArray[np.intp], count: int, cost: float) -> Weights:
    """The rows' classes are numbered below `count`."""
    weights = np.zeros((table.shape[1], count), np.float32)
    duals, random = np.zeros((table.shape[0], count), np.float32), np.random.default_rng(0)
    for _ in range(_ROUNDS):
        order = random.permutation(len(classes))
        _descend(table.indptr, table.indices, table.data, classes, order, 0.5 / cost, duals, weights)
    return weights


@kernel(fastmath=True)
def _descend(
    starts: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: Weights,
    classes: NDArray[np.intp],
    order: NDArray[np.intp],
    ridge: float,
    duals: Weights,
    weights: Weights,
) -> None:
    count = weights.shape[1]
    scores = np.empty(count, np.float32)
    for row in order:
        scores[:] = 0
        norm = ridge
        for at in range(starts[row], starts[row + 1]):
            column, value = np.uint32(columns[at]), values[at]
            norm += value * value
            for c in range(count):
                scores[c] += value * weights[column, c]
        for c in range(count):
            sign, old = 2 * (classes[row] == c) - 1, duals[row, c]
            duals[row, c] = max(old - (sign * scores[c] - 1 + ridge * old) / norm, 0)
            step = np.float32(sign * (duals[row, c] - old))
            if step != 0:
                for at in range(starts[row], starts[row + 1]):
                    weights[np.uint32(columns[at]), c] += step * values[at]
