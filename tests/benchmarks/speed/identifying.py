"""Identifying against 10,000 real melodies, most of them from music21's corpus."""

from dataclasses import replace
from statistics import mean
from unittest.mock import patch

import numpy as np

from scoreseek.engine.project import Project
from scoreseek.melody.ranking import collection
from scoreseek.melody.ranking.methods import Method
from tests.benchmarks import melody_data
from tests.benchmarks.speed.projects import tunes
from tests.benchmarks.speed.rows import Row, afresh, command, compared, growth, seconds, timed

SMALL, LARGE = 1000, 10_000
EACH_KIND = 30


def prepare(folder):
    paths = {size: tunes(folder, size) for size in (LARGE, SMALL)}
    for path in paths.values():
        with Project(path) as project:
            project.melodies.identify(1)  # stores any features that are out of date
    return paths


def rows(folder):
    paths = prepare(folder)
    with Project(paths[LARGE]) as large, Project(paths[SMALL]) as small:
        queries = _queries(large, [sample for sample in melody_data.mtc("krn") if sample.fold == 1])
        ours, answers = _identify(large, queries)
        with patch.object(collection, "EXHAUSTIVE", LARGE):
            baseline, expected = _identify(large, queries)
        work = f"Identify against {len(large.melodies):,} melodies"
        yield compared(work, ours, baseline, "the same alignment with every melody", 10)
        same = np.mean(np.array(answers) == expected)
        yield Row(
            f"The same first song, of {len(queries)} queries", f"{same:.1%}", target="99%", met=same >= 0.99
        )
        for method in Method:
            most, least = (_identify(project, queries[::6], method)[0] for project in (large, small))
            row = _growth(f"Identify, `{method}`", most, least)
            yield replace(row, target="0.5 s", met=most <= 0.5) if method is Method.PAPER else row
    query = min((melody_data.folder() / "mtc-ann/krn").iterdir())
    for method in Method.BEST, Method.PAPER:
        first = (afresh(_first, path, method) for path in paths.values())
        yield _growth(f"First identify, which loads the melodies, `{method}`", *first)
        runs = [command("melodies", "identify", path, query, "--method", method) for path in paths.values()]
        yield _growth(f"`melodies identify --method {method}`", *(run.seconds for run in runs))
        yield Row("Its memory", f"{runs[0].megabytes:.0f} MB", f"{runs[1].megabytes:.0f} MB, 1,000 melodies")


def _queries(project, held_out):
    """Unseen variations, hummed takes, and short fragments of the library's melodies."""
    chance = np.random.default_rng(1)
    files = [
        path
        for path in sorted((melody_data.folder() / "hummed/takes").rglob("*.mid"))
        if not path.stem.startswith(melody_data.TUNING_SINGERS)
    ]
    variations, takes, ids = (
        chance.choice(np.array(items, object), EACH_KIND, replace=False)
        for items in (held_out, files, list(project.melodies.collection().entries))
    )
    return [
        *(sample.melody for sample in variations),
        *(melody_data.sample(path, "").melody for path in takes),
        *(melody_data.fragment(project.melodies.melody(id), chance) for id in ids),
    ]


def _identify(project, queries, method=Method.BEST):
    project.melodies.identify(1, method)
    times, rankings = zip(
        *(timed(project.melodies.identify, query, method) for query in queries), strict=True
    )
    return mean(times), [ranking.candidates[0].song for ranking in rankings]


def _first(path, method):
    with Project(path) as project:
        return seconds(project.melodies.identify, 1, method)


def _growth(work, large, small):
    return growth(work, large, small, f"{LARGE:,} melodies", f"{SMALL:,} melodies")
