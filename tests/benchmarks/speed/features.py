"""Every feature that no other group times, from Python and as a command, at a usual size and at ten times it.

Python's time is that of the first call in a new process, on a project that has kept nothing for the feature.
The commands run afterwards, from the start of their process to the end.
"""

import shutil
import tempfile
from functools import cache, cached_property
from pathlib import Path

from scoreseek.engine.inventory import export_inventory
from scoreseek.engine.lessons import queries, staves, works
from scoreseek.engine.lessons.melodies import Study
from scoreseek.engine.pages.exports import FORMATS
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.engine.works.exports import SCORE_FORMATS, export_scores
from tests.benchmarks import melody_data
from tests.benchmarks.singing.data import takes
from tests.benchmarks.speed.projects import kept, seils, tunes, untranscribed
from tests.benchmarks.speed.rows import afresh, command, growth, seconds

MELODIES, EXPORTED, PAGES = 300, 10, 5  # the usual sizes
PROJECT = object()  # stands for the project's path in a command
MOTIF, PASSAGE = "intervals(+2 +2 -3)", "intervals(+2 +2 -3 -2)"


class Use:
    """An open project, and what the features share."""

    def __init__(self, project):
        self.project, self.folder = project, project.path.parent

    @cached_property
    def hits(self):
        return self.project.search(PASSAGE)

    @cached_property
    def works(self):
        return self.project.works.all()

    @cached_property
    def staff(self):
        return self.project.pages.staff(next(iter(self.hits.hits(0.01))).staff)

    def study(self):
        opened = self.project.melodies.open(1)
        return Study(self.project.melodies, opened).ranking(opened.melody, 3)

    def export_works(self, form):
        export_scores(self.project.works, self.works, SCORE_FORMATS[form], self.folder / form)


def melody_features(folder):
    """By name: the call, and the command if there is one."""
    take, tune = folder / "take.wav", min((melody_data.folder() / "mtc-ann/krn").iterdir())
    return {
        "Listing": (lambda use: use.project.explore.catalogue(), ["melodies", "list", PROJECT]),
        "A motif": (lambda use: use.project.explore.search(MOTIF), ["melodies", "search", PROJECT, MOTIF]),
        "More like this": (
            lambda use: use.project.melodies.more_like_this(tune),
            ["melodies", "similar", PROJECT, tune],
        ),
        "A sung query": (
            lambda use: use.project.melodies.identify(take),
            ["melodies", "identify", PROJECT, take],
        ),
        "The lesson's ranking": (Use.study, None),
        "Families": (
            lambda use: use.project.explore.families(workers=CORES),
            ["melodies", "families", PROJECT],
        ),
        "Classifying, cross-validated": (
            lambda use: use.project.explore.classification("book", "song").evaluate(),
            ["melodies", "classify", PROJECT, "--by", "book", "--group", "song"],
        ),
    }


def export_features(folder):
    return {
        f"Export as {name}": (
            lambda use, form=form: use.project.melodies.export(form, use.folder / form, workers=CORES),
            ["melodies", "export", PROJECT, form, folder / f"{form} again"],
        )
        for form, name in (("midi", "MIDI"), ("musicxml", "MusicXML"))
    }


def page_features(folder):
    editions = seils("train")[0].parents[1] / "editions"
    return {
        "Search": (lambda use: use.hits, ["pages", "search", PROJECT, PASSAGE]),
        "Hits as a report": (
            lambda use: FORMATS["html"].write(use.project.pages, use.folder / "hits.html", use.hits),
            ["pages", "export", PROJECT, "html", folder / "again.html", "--query", PASSAGE],
        ),
        "Readings as MEI": (
            lambda use: FORMATS["mei"].write(use.project.pages, use.folder / "mei"),
            ["pages", "export", PROJECT, "mei", folder / "mei again"],
        ),
        "A book's symbols": (lambda use: use.project.symbols.shapes(1), None),
        "Finding the works": (lambda use: use.works, None),
        "Scoring them all up": (
            lambda use: [use.project.works.score(work) for work in use.works],
            ["pages", "works", PROJECT],
        ),
        "Then exporting them as **kern": (lambda use: use.export_works("kern"), None),
        "Building a library of 25 madrigals": (
            lambda use: use.project.libraries.add(editions, again=True),
            ["libraries", "add", PROJECT, editions, "--again"],
        ),
        "Identifying each voice in it": (
            lambda use: use.project.identifier.voices(),
            ["pages", "identify", PROJECT],
        ),
        "Concordances": (
            lambda use: use.project.identifier.concordances(),
            ["pages", "concordances", PROJECT],
        ),
        "The inventory": (
            lambda use: export_inventory(use.project.inventory.entries(), use.folder / "inventory.csv"),
            ["pages", "export", PROJECT, "inventory", folder / "again.csv"],
        ),
        "The lesson's lattice": (
            lambda use: staves.Working.of("", use.project.pages.lattice(use.staff)),
            None,
        ),
        "The lesson's query": (
            lambda use: queries.score(use.project.search, PASSAGE, 0, use.staff),
            None,
        ),
        "The lesson's lost dot": (lambda use: works.lose(use.project.works, use.works[0], 0), None),
    }


def projects(folder):
    """For each table of features: what its sizes count, and a project of each size."""
    yield melody_features, "melodies", {size: tunes(folder, size) for size in (MELODIES, 10 * MELODIES)}
    yield export_features, "melodies", {size: tunes(folder, size) for size in (EXPORTED, 10 * EXPORTED)}
    yield page_features, "pages", {size: partbooks(folder, size) for size in (PAGES, 10 * PAGES)}


def partbooks(folder, pages):
    """Five pages make a madrigal."""

    def build(project):
        project.pages.add(untranscribed(seils("train")[:pages], folder / f"{pages} pages"), workers=CORES)

    return kept(folder / f"{pages}-pages.scoreseek", build)


def prepare(folder):
    """Also compiles the loops."""
    for features, _, paths in projects(folder):
        _times(folder, features, paths[min(paths)])


def rows(folder):
    for features, unit, paths in projects(folder):
        (few, many), (usual, large) = paths, (_times(folder, features, path) for path in paths.values())
        for name in usual:
            yield growth(name, large[name], usual[name], f"{many:,} {unit}", f"{few:,} {unit}")


def _times(folder, features, path):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        Path(scratch, "take.wav").write_bytes(_take())
        copy, times = Path(shutil.copy(path, scratch)), {}
        calls = afresh(_calls, features, copy)
        for name, (_, line) in features(copy.parent).items():
            times[name] = calls[name]
            if line:
                run = command(*(copy if word is PROJECT else word for word in line))
                times[f"{name}: `{' '.join(line[:2])}`"] = run.seconds
    return times


@cache
def _take():
    return takes(tuning=True)[0].data


def _calls(features, path):
    with Project(path) as project:
        use = Use(project)
        return {name: seconds(call, use) for name, (call, _) in features(path.parent).items()}
