"""The symbol lattice of one staff, and forward-backward on it."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.manuscript.decoding.beam import Floats, Ints
from scoreseek.manuscript.decoding.spans import Posteriorgram, Spans
from scoreseek.manuscript.reading import Reading

FAINT = 1e-7  # `paths` skips edges with a smaller posterior, which are most of a wide lattice

Edges = NDArray[np.intp]


@dataclass(frozen=True)
class Path:
    """One reading of a staff, placed where it fits best."""

    tokens: tuple[str, ...]
    columns: tuple[tuple[int, int], ...]  # each token's left and right in the strip
    probability: float  # of these tokens, wherever their boundaries lie


@dataclass(frozen=True, eq=False)
class Lattice:
    """A graph whose paths from the first node to the last are the likely readings of a staff.

    Edges are sorted by the frame where they end. A path's weight is the sum of its edges' scores, and only
    differences between paths have meaning.
    """

    tokens: tuple[str, ...]  # by label; label 0 is GAP
    frames: Ints  # (nodes,): how many frames lie before each node
    source: Ints  # (edges,): nodes
    target: Ints
    label: Ints
    score: Floats  # logarithms
    frame_width: int  # strip columns
    reach: int = 0  # a symbol's extent takes in up to this many frames of a gap beside it, and at most half
    by_consensus: bool = False  # whether the best reading is each slot's likeliest choice

    @cached_property
    def posteriors(self) -> Floats:
        """Each edge's share of all paths: α(source) · score · β(target) over the total."""
        alpha, beta, _ = self._passes
        return np.exp(alpha[self.source] + self.score + beta[self.target] - beta[0])

    def posteriorgram(self) -> Posteriorgram:
        return self._spans.posteriorgram

    def reading(self) -> Reading:
        return self._spans.reading(None if self.by_consensus else self._place(self._passes[2]))

    def paths(self, count: int) -> list[Path]:
        """Up to `count` best paths that differ in their tokens, the Viterbi reading first."""
        # For each node, the best score and edges of each sequence of labels that reaches it.
        reaching: defaultdict[int, dict[tuple[int, ...], tuple[float, tuple[int, ...]]]] = defaultdict(dict)
        reaching[0][()] = (0.0, ())

        def best_at(node: int) -> dict[tuple[int, ...], tuple[float, tuple[int, ...]]]:
            if len(reaching[node]) > count:
                reaching[node] = dict(heapq.nlargest(count, reaching[node].items(), lambda item: item[1][0]))
            return reaching[node]

        for edge, source, target, label, score in self._likely_edges:
            for before, (total, edges) in best_at(source).items():
                labels = (*before, label) if label else before
                if labels not in reaching[target] or total + score > reaching[target][labels][0]:
                    reaching[target][labels] = (total + score, (*edges, edge))
        ranked = sorted(best_at(len(self.frames) - 1).values(), key=lambda found: -found[0])
        return [self._path(np.array(edges, dtype=np.intp)) for _, edges in ranked]

    @cached_property
    def _passes(self) -> tuple[Floats, Floats, Edges]:
        return _forward_backward(len(self.frames), self.source, self.target, self.score)

    @cached_property
    def _lent(self) -> tuple[Ints, Ints]:
        """The frames that each gap edge lends to the symbol before it and to the one after it."""
        start, end = self.frames[self.source], self.frames[self.target]
        length = np.where(self.label == 0, end - start, 0)
        opens, closes = start == 0, end == self.frames[-1]
        before = np.where(opens, 0, np.where(closes, length, (length + 1) // 2))
        after = np.where(closes, 0, length - before)
        return np.minimum(before, self.reach), np.minimum(after, self.reach)

    @cached_property
    def _spans(self) -> Spans:
        """Every extent that an edge has on some path, with its posterior."""
        live = np.flatnonzero(self.posteriors)
        source, target, label = self.source[live], self.target[live], self.label[live]
        posterior, before, after = self.posteriors[live], self._lent[0][live], self._lent[1][live]

        def chances(node: Ints, lent: Ints) -> Floats:
            """(nodes, reach + 1): how likely a path through a node is to be lent that many frames there."""
            size = self.reach + 1
            mass = np.bincount(node * size + lent, posterior, len(self.frames) * size).reshape(-1, size)
            mass = mass + np.outer(~mass.any(axis=1), np.arange(size) == 0)
            return mass / mass.sum(axis=1, keepdims=True)

        # Given an edge, what precedes it and what follows it are independent.
        joint = chances(target, after)[source, :, None] * chances(source, before)[target, None, :]
        edge, left, right = np.nonzero(joint)
        start, end = self.frames[source] + before, self.frames[target] - after
        extents = label[edge], start[edge] - left, end[edge] + right
        mass = posterior[edge] * joint[edge, left, right]
        return Spans.merged(self.tokens, int(self.frames[-1]), self.frame_width, *extents, mass)

    def _place(self, path: Edges) -> tuple[Ints, Ints, Ints]:
        """The label, first frame and end frame of each symbol on a path."""
        start, end = self.frames[self.source[path]], self.frames[self.target[path]]
        start[1:] -= self._lent[1][path[:-1]]
        end[:-1] += self._lent[0][path[1:]]
        symbols = self.label[path] > 0
        return self.label[path][symbols], start[symbols], end[symbols]

    @cached_property
    def _likely_edges(self) -> list[tuple[int, int, int, int, float]]:
        live = np.union1d(np.flatnonzero(self.posteriors > FAINT), self._passes[2])
        fields = (values[live].tolist() for values in (self.source, self.target, self.label, self.score))
        return list(zip(live.tolist(), *fields, strict=True))

    def _path(self, edges: Edges) -> Path:
        labels, start, end = self._place(edges)
        wanted, beta = [*labels.tolist(), None], self._passes[1].tolist()
        # For each node, the probability of passing it with exactly the first n wanted labels read.
        passing: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        passing[0][0] = 1.0
        for _, source, target, label, score in self._likely_edges:
            for read, probability in passing[source].items():
                if label in (0, wanted[read]):
                    taken = math.exp(score + beta[target] - beta[source])
                    passing[target][read + (label > 0)] += probability * taken
        columns = zip((start * self.frame_width).tolist(), (end * self.frame_width).tolist(), strict=True)
        tokens = tuple(self.tokens[label] for label in labels)
        return Path(tokens, tuple(columns), passing[len(self.frames) - 1][len(labels)])


@kernel()
def _forward_backward(nodes: int, source: Ints, target: Ints, score: Floats) -> tuple[Floats, Floats, Edges]:
    """Log α and log β of each node, and the edges of the Viterbi path."""
    alpha, beta, best = np.full(nodes, -np.inf), np.full(nodes, -np.inf), np.full(nodes, -np.inf)
    alpha[0] = best[0] = beta[-1] = 0.0
    way_in, path = np.empty(nodes, np.intp), np.empty(nodes, np.intp)
    for edge in range(len(score)):
        alpha[target[edge]] = np.logaddexp(alpha[target[edge]], alpha[source[edge]] + score[edge])
        if best[source[edge]] + score[edge] > best[target[edge]]:
            best[target[edge]], way_in[target[edge]] = best[source[edge]] + score[edge], edge
    for edge in range(len(score) - 1, -1, -1):
        beta[source[edge]] = np.logaddexp(beta[source[edge]], score[edge] + beta[target[edge]])
    node, start = nodes - 1, nodes
    while node:
        start -= 1
        path[start] = way_in[node]
        node = source[path[start]]
    return alpha, beta, path[start:]
