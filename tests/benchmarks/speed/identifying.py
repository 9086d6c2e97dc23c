"""Identifying against 10,000 real melodies, most of them from music21's corpus."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np

from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.melody.ranking import collection
from scoreseek.melody.ranking.methods import Method
from tests.benchmarks import melody_data
from tests.benchmarks.speed.rows import Row, afresh, command, compared, duration, seconds, timed

SMALL, LARGE = 1000, 10_000
EACH_KIND = 40
CORPUS = Path(find_spec("music21").origin).parent / "corpus"


def rows(folder):
    variations = melody_data.mtc("krn")
    paths = _libraries(folder, [sample for sample in variations if sample.fold != 1])
    with Project(paths[LARGE]) as large, Project(paths[SMALL]) as small:
        queries = _queries(large, [sample for sample in variations if sample.fold == 1])
        ours, answers = _identify(large, queries)
        with patch.object(collection, "EXHAUSTIVE", LARGE):
            baseline, expected = _identify(large, queries)
        work = f"Identify against {len(large.melodies):,} melodies"
        yield compared(work, ours, baseline, "the same alignment with every melody", 10)
        same = np.mean(np.array(answers) == expected)
        yield Row(
            f"The same first song, of {len(queries)} queries", f"{same:.1%}", target="99%", met=same >= 0.99
        )
        yield _growth("Identify", ours, _identify(small, queries)[0])
        similar = (seconds(project.melodies.more_like_this, queries[0]) for project in (large, small))
        yield _growth("More like this", *similar)
        for method in Method.TREES, Method.EDIT, Method.PAPER:
            small.melodies.identify(queries[1], method)  # loads its compiled loops
            times = (seconds(project.melodies.identify, queries[0], method) for project in (large, small))
            yield _growth(f"Identify by {method.caption().lower()}", *times)
    yield _growth(
        "First identify, which loads the melodies", *(afresh(_first, path) for path in paths.values())
    )
    query = next((melody_data.folder() / "mtc-ann/krn").iterdir())
    runs = [command("melodies", "identify", path, query) for path in paths.values()]
    yield _growth("`melodies identify`", *(run.seconds for run in runs))
    yield Row("Its memory", f"{runs[0].megabytes:.0f} MB", f"{runs[1].megabytes:.0f} MB, 1,000 melodies")


def _libraries(folder, variations):
    """Two folds of MTC-ANN and the hummed songs' references, filled up from the corpus."""
    paths = {size: folder / f"{size}-melodies.scoreseek" for size in (LARGE, SMALL)}
    if not paths[SMALL].exists():
        with Project(paths[LARGE], create=True) as project:
            known = [*variations, *melody_data.hummed("references")]
            project.melodies.add_pieces((sample.song, sample.name, sample.piece) for sample in known)
            books = ("essenFolksong", "oneills1850")
            project.melodies.add(
                [file for book in books for file in sorted((CORPUS / book).glob("*.abc"))], workers=CORES
            )
            _keep_first(project, LARGE)
        with Project(shutil.copy(paths[LARGE], paths[SMALL])) as project:
            _keep_first(project, SMALL)
    return paths


def _keep_first(project, count):
    ids = sorted(variation.id for song in project.melodies.songs() for variation in song.variations)
    project.melodies.delete(ids[count:])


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


def _identify(project, queries):
    project.melodies.identify(queries[0])
    times, rankings = zip(*(timed(project.melodies.identify, query) for query in queries), strict=True)
    return mean(times), [ranking.candidates[0].song for ranking in rankings]


def _first(path):
    with Project(path) as project:
        return seconds(project.melodies.identify, 1)


def _growth(work, large, small):
    return Row(
        f"{work}, 10,000 melodies",
        duration(large),
        f"{duration(small)}, 1,000 melodies",
        f"{large / small:.1f}",
    )
