"""The events that a k-testable tree model counts.

Trees are handled in their bracket form, `0(0 4(4 7))`: text is quick to hash and store, and bars and forks
recur so often that most of the work below is cached.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

Forest = tuple[str, ...]
"""A melody's bar trees."""

ORDERS = (2, 3, 4)
"""The values of K on offer."""

# Conditions that are not trees.
FOREST, BAR, LABEL, ARITY = "forest", "bar", "label", "arity"

_DEGREE = re.compile(r"(\d+)")
_cached = lru_cache(maxsize=1 << 17)


class Event(NamedTuple):
    """A choice made by the model of order k: mostly a k-fork, given its (k−1)-root."""

    k: int
    given: str
    outcome: str

    @property
    def condition(self) -> tuple[int, str]:
        return self.k, self.given


@_cached
def split(tree: str) -> tuple[str, tuple[str, ...]]:
    """The root's label and its subtrees."""
    label, _, inside = tree.partition("(")
    if "(" not in inside:
        return label, tuple(inside[:-1].split())
    children: list[str] = []
    depth = 0
    for word in inside[:-1].split():
        if depth:
            children[-1] += " " + word
        else:
            children.append(word)
        depth += word.count("(") - word.count(")")
    return label, tuple(children)


@_cached
def root(tree: str, k: int) -> str:
    """The k-root: the top k levels."""
    if k == 1:
        return tree.partition("(")[0]
    if tree.count("(") < k:
        return tree
    label, children = split(tree)
    return f"{label}({' '.join([root(child, k - 1) for child in children])})"


@_cached
def subtrees(tree: str) -> tuple[str, ...]:
    """The tree below every node, in the order of `Node.walk`."""
    return sum(map(subtrees, split(tree)[1]), (tree,))


def node_events(tree: str, k: int) -> tuple[Event, ...]:
    """What is chosen at the top node. A tree that ends above level k−1 is already whole: nothing is."""
    if k == 1:
        labels = [Event(1, LABEL, root(child, 1)) for child in split(tree)[1]]
        return (Event(1, ARITY, str(len(labels))), *labels)
    if k > 2 and root(tree, k - 2) == tree:
        return ()
    return (Event(k, root(tree, k - 1), root(tree, k)),)


def start_event(tree: str, k: int) -> Event:
    """The choice of a bar's (k−1)-root."""
    return Event(k, BAR, root(tree, k - 1)) if k > 1 else Event(1, LABEL, root(tree, 1))


def forest_event(forest: Forest) -> Event:
    """The choice of the label that joins the bars, always under k = 2."""
    return Event(2, FOREST, root(forest[0], 1))


@_cached
def bar_events(tree: str, k: int) -> tuple[Event, ...]:
    """The choices whose probabilities multiply to the bar's."""
    return (start_event(tree, k), *_events_within(tree, k))


@_cached
def _events_within(tree: str, k: int) -> tuple[Event, ...]:
    return sum([_events_within(child, k) for child in split(tree)[1]], node_events(tree, k))


def node_count(tree: str) -> int:
    return 1 + tree.count("(") + tree.count(" ")


def parts(event: Event) -> tuple[Event, ...]:
    """The choices by which the next simpler model, of order k−1, reaches the outcome."""
    k, given, outcome = event
    if given in (FOREST, BAR):
        return (start_event(outcome, k - 1), *(node_events(outcome, k - 1) if k > 2 else ()))
    if k == 2:
        return node_events(outcome, 1)
    return tuple(part for child in split(outcome)[1] for part in node_events(child, k - 1))


def labels_in(forest: Forest) -> Counter[str]:
    """How many nodes bear each label, rests apart."""
    return Counter(_DEGREE.findall(" ".join(forest)))


@_cached
def moved(tree: str, semitones: int) -> str:
    """The tree with every label raised, as if the tonic lay that much lower."""
    pieces = _DEGREE.split(tree)
    pieces[1::2] = [str((int(label) + semitones) % 12) for label in pieces[1::2]]
    return "".join(pieces)
