"""Tokens as pairs of a shape and a step, which the network scores separately."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreseek.notation.tokens import split_token, token_of

VISIBLE_STEPS = range(14, -6, -1)  # one for every four rows of a strip, from the top
SEEN_DETAILS = ("oblique", "up", "left", "right", "dotted", "repeat")  # in the order of the network's outputs
DETAILED = ("ligature", "metersign", "barline")  # the families that have them


@dataclass(frozen=True)
class Vocabulary:
    """Shapes and steps are numbered as they first occur, so that new tokens renumber nothing."""

    tokens: tuple[str, ...]

    @cached_property
    def shapes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(split_token(token)[0] for token in self.tokens))

    @cached_property
    def steps(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys([*VISIBLE_STEPS, *(split_token(token)[1] for token in self.tokens)]))

    @cached_property
    def factors(self) -> dict[str, tuple[int, int]]:
        """Each token's index into `shapes` and into `steps`."""
        pairs = zip(self.tokens, map(split_token, self.tokens), strict=True)
        return {token: (self.shapes.index(shape), self.steps.index(step)) for token, (shape, step) in pairs}

    @cached_property
    def indices(self) -> NDArray[np.intp]:
        """(2, tokens): the same, in the order of `tokens`."""
        return np.array([self.factors[token] for token in self.tokens], np.intp).reshape(-1, 2).T

    @cached_property
    def allowed(self) -> NDArray[np.float32]:
        """(steps, shapes): 1 where the pair is a token."""
        table = np.zeros((len(self.steps), len(self.shapes)), np.float32)
        table[self.indices[1], self.indices[0]] = 1
        return table

    def grown(self, tokens: Iterable[str]) -> "Vocabulary":
        """With these tokens too. A new shape may stand wherever others do, not only where it was seen."""
        seen = dict.fromkeys(tokens)
        shapes = dict.fromkeys(shape for shape, _ in map(split_token, seen) if shape not in self.shapes)
        steps = sorted({split_token(token)[1] for token in self.tokens})
        anywhere = (token_of(shape, step) for shape in shapes for step in steps)
        return Vocabulary(tuple(dict.fromkeys([*self.tokens, *anywhere, *seen])))
