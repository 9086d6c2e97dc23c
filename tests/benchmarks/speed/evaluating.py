"""Cross-validating the tree models on MTC-ANN, against edist's tree edit distance on the same folds."""

import random
from itertools import permutations

from scoreseek.engine.project import Project
from scoreseek.melody.ranking.forks import ORDERS, split
from scoreseek.melody.ranking.methods import Method
from tests.benchmarks import melody_data
from tests.benchmarks.speed.rows import Row, afresh, command, compared, duration, seconds

PAIRS = 4000  # the baseline's time is scaled up from a random sample of this many


def rows(folder):
    path, data = folder / "mtc-ann.scoreseek", melody_data.folder() / "mtc-ann"
    with Project(path, create=True) as project:
        project.melodies.add([data / "krn"], data / "labels.csv")
        entries = project.melodies.collection().entries
        trees = [(project.melodies.variation(id).fold, _tree(entries[id].features.forest)) for id in entries]
    pairs = [(query, other) for (fold, query), (its, other) in permutations(trees, 2) if fold != its]
    baseline = _edit_distances(random.Random(0).sample(pairs, PAIRS)) * len(pairs) / PAIRS
    for method in Method.PAPER, Method.TREES:
        work = f"MTC-ANN cross-validation at K = 2, 3 and 4: {method.caption()}"
        yield compared(work, afresh(_evaluate, path, method), baseline, f"edist, {len(pairs):,} pairs", 50)
    yield Row(
        "`melodies evaluate --method all`",
        duration(command("melodies", "evaluate", path, "--method", "all").seconds),
    )


def _evaluate(path, method):
    with Project(path) as project:
        return sum(seconds(project.melodies.evaluate, method, k) for k in ORDERS)


def _edit_distances(pairs):
    from edist.ted import standard_ted

    return sum(seconds(standard_ted, *query, *other) for query, other in pairs)


def _tree(forest):
    """edist's form: the labels in preorder, and each node's children. The bars hang from one root."""
    labels, children = [], []

    def add(label, subtrees):
        node = len(labels)
        labels.append(label)
        children.append([])
        children[node] = [add(*split(subtree)) for subtree in subtrees]
        return node

    add("melody", forest)
    return labels, children
