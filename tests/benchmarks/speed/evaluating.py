"""Cross-validation: the tree models against tree edit distance on MTC-ANN, and every method's growth."""

import random
from itertools import permutations

from scoreseek.engine.project import Project
from scoreseek.melody.files.volpiano import read_volpiano
from scoreseek.melody.ranking.forks import split
from scoreseek.melody.ranking.methods import Method
from scoreseek.melody.ranking.selkow import Forests, distances
from tests.benchmarks import melody_data
from tests.benchmarks.speed.chants import chants
from tests.benchmarks.speed.projects import kept
from tests.benchmarks.speed.rows import Row, afresh, command, compared, duration, growth, seconds, timed

PAIRS = 2000  # edist's time is scaled up from a random sample of this many
FEW, MANY = 360, 3600
NOTES = range(35, 70)  # so that the chants of both collections are about as long as MTC-ANN's tunes


def prepare(folder):
    data = melody_data.folder() / "mtc-ann"
    paths = [
        kept(folder / "mtc-ann.scoreseek", lambda it: it.melodies.add([data / "krn"], data / "labels.csv")),
        *(kept(folder / f"{n}-chants.scoreseek", lambda it, n=n: _add_chants(it, n)) for n in (FEW, MANY)),
    ]
    for path in paths:
        with Project(path) as project:
            project.melodies.collection()  # stores any features that are out of date
    return paths


def rows(folder):
    mtc, few, many = prepare(folder)
    selkow = afresh(_evaluate, mtc, Method.EDIT)[0]
    for method in Method.PAPER, Method.TREES:
        work = f"MTC-ANN cross-validation, `{method}` at K = 3"
        yield compared(work, afresh(_evaluate, mtc, method)[0], selkow, "our own Selkow distance")
    with Project(mtc) as project:
        entries = project.melodies.collection().entries
        trees = [(project.melodies.variation(id).fold, _tree(entries[id].features.forest)) for id in entries]
    pairs = [(query, other) for (fold, query), (its, other) in permutations(trees, 2) if fold != its]
    other = _edit_distances(random.Random(0).sample(pairs, PAIRS)) * len(pairs) / PAIRS
    yield Row("The same, `edit`", duration(selkow), f"{duration(other)}, edist, which is another algorithm")
    everything = command("melodies", "evaluate", mtc, "--method", "all")
    yield Row("`melodies evaluate --method all`", duration(everything.seconds))

    for method in Method:
        (small, before), (large, after) = (afresh(_evaluate, path, method) for path in (few, many))
        sizes = f"{MANY:,} chants ({after:.1%} right)", f"{FEW} chants ({before:.1%} right)"
        yield growth(f"Cross-validation, `{method}`", large, small, *sizes, most=12)


def _add_chants(project, count):
    pieces = ((id, f"{id} {n}", read_volpiano(text)) for n, (id, text) in enumerate(chants(count, NOTES)))
    project.melodies.add_pieces(pieces)


def _evaluate(path, method):
    """The seconds and the success. Loading the melodies and the compiled loops is left out."""
    with Project(path) as project:
        project.melodies.more_like_this(1)
        distances(("0",), Forests([("0",)]))
        time, evaluation = timed(project.melodies.evaluate, method)
    return time, evaluation.success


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
