"""The figures of docs/accuracy/exploring.md.

python -m tests.benchmarks.exploring families|speed|motifs|table|styles|causes
python -m tests.benchmarks.exploring styles [composer|dance|mode] [--tuning]
"""

import csv
import os
import random
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import chain, cycle, islice, product, repeat
from math import comb
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from scoreseek.engine.exploring import Catalogue, Classification, Record, cause_of
from scoreseek.engine.melodies.fields import fields_of
from scoreseek.engine.project import Project
from scoreseek.gui.application import open_window
from scoreseek.melody.families.grouping import group
from scoreseek.melody.families.likeness import Tune
from scoreseek.melody.files import read_pieces
from scoreseek.melody.motifs import Motifs, outline_of
from scoreseek.melody.ranking.collection import Entry
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.ranking.twins import twin_groups
from scoreseek.melody.styles.patterns import patterns_of
from scoreseek.notation.work import Work
from scoreseek.queries.parser import parse
from tests.benchmarks.melody_data import folder, library, mtc
from tests.benchmarks.style_data import SETS, package
from tests.melody.scanning import scan

QUERIES = (
    "intervals(+2 +2 +2 +2 -3 -3)",
    "intervals(+2 -2)",
    "contour(U)",
    "contour(U * D U D U D R)",
    "pitches(g4 a4 b4 * d5)",
    "degrees(^ 5 1 2 3)",
    "rhythm(semiminima fusa fusa minima)",
    "degrees(5 1 3) AND (intervals(+6) OR NOT contour(R R R))",
    "intervals(+2 +2 -3 | fusa fusa * semiminima | no rests)",
    '"note.semiminima dot note.fusa * rest.*"',
)


def pairs(labels):
    return sum(comb(count, 2) for count in Counter(labels).values())


def agreement(groups, songs, total):
    """The adjusted Rand index of the first melodies, and F1 over the pairs that hold one of them."""
    found = list(range(total))
    for members in groups:
        for member in members:
            found[member] = members[0]
    own, rest = found[: len(songs)], found[len(songs) :]
    right, true, said = pairs(zip(own, songs, strict=True)), pairs(songs), pairs(own)
    expected = true * said / comb(len(songs), 2)
    proposed = pairs(found) - pairs(rest)
    return (right - expected) / ((true + said) / 2 - expected), 2 * right / (true + proposed)


def families():
    essen = [Tune.of(traits_of(melody)) for melody in library("essenFolksong")]
    everything = mtc("krn")
    halves = {name: [it for it in everything if it.tuning == (name == "tune")] for name in ("tune", "report")}
    for name, samples in (halves | {"all": everything}).items():
        tunes, songs = [Tune.of(it.features.traits) for it in samples], [it.song for it in samples]
        index, _ = agreement(group(tunes).groups, songs, len(tunes))
        print(f"{name}, {len(tunes)} melodies: adjusted Rand index {index:.3f}")
        for seed in (11, 12, 13) if name == "all" else (11,):
            mixed = tunes + random.Random(seed).sample(essen, 2000)
            groups = group(mixed).groups
            alone = 2000 - sum(member >= len(tunes) for members in groups for member in members)
            print(
                f"  with 2,000 Essen tunes: F1 {agreement(groups, songs, len(mixed))[1]:.3f}, {alone} alone"
            )


def speed():
    books = "essenFolksong", "oneills1850", "ryansMammoth", "airdsAirs"
    tunes = [Tune.of(traits_of(melody)) for melody in library(*books)]
    group(tunes[:100])  # loads the compiled loops
    started = time.process_time()
    groups = group(tunes).groups
    print(f"{len(tunes):,} tunes in {time.process_time() - started:.0f} CPU-seconds")
    print(f"{len(groups):,} families of {sum(map(len, groups)):,} tunes; the largest has {len(groups[0])}")


def motifs():
    """The 100,000 melodies are simulated: they are Essen's, over and over."""
    melodies = library("essenFolksong")
    outlines = [outline_of([(melody, 1)]) for melody in melodies]
    few = Motifs(range(0, len(outlines), 20), outlines[::20])
    many = Motifs(range(100_000), [outlines[id % len(outlines)] for id in range(100_000)])
    for text, tolerance in product(QUERIES, (0, 1)):
        query, times = parse(text, melodies=True), []
        ids, occurrences = scan(query, {id: [melodies[id]] for id in range(0, len(melodies), 20)}, tolerance)
        equal = (
            few.search(query, tolerance).ids.tolist() == ids
            and few.search(query, tolerance).occurrences() == occurrences
        )
        for _ in range(5):
            started = time.process_time()
            found = many.search(query, tolerance)
            times.append(time.process_time() - started)
        print(f"{text}{', tolerant' * tolerance}:", end=" ")
        print(f"{found.counts.sum():,} occurrences, {1000 * np.median(times):.0f} ms, equal: {equal}")


def table():
    """The window on 100,000 simulated rows: Essen's titles and fields, over and over."""
    paths = sorted((package("music21") / "corpus/essenFolksong").glob("*.abc"))[::4]
    tunes = [fields_of(work) for path in paths for work in read_pieces(path) if isinstance(work, Work)]
    rows = enumerate(islice(cycle(tunes), 100_000))
    catalogue = Catalogue({id: Record(id, f"{it.get('title')} {id}", None, "", None, it) for id, it in rows})
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["SCORESEEK_HOME"] = temporary
        window = open_window(Path(temporary, "p.scoreseek"))

        def timed(gesture):
            """The CPU time of all threads until the window rests, and the window's own longest turn."""
            started, longest = time.process_time(), 0
            for step in chain([gesture], repeat(application.processEvents)):
                turn = time.thread_time()
                step()
                longest = max(longest, time.thread_time() - turn)
                if step is not gesture and window.settled:
                    break
                time.sleep(0.01)
            turn = time.thread_time()
            window.repaint()
            longest = max(longest, time.thread_time() - turn)
            return f"{1000 * (time.process_time() - started):.0f} ms, {1000 * longest:.0f} at once"

        timed(partial(window.go, "melodies.collection"))
        view = window.melodies.collection
        window.project.explore.catalogue = lambda *_: catalogue
        sort = partial(view.table.horizontalHeader().sectionClicked.emit, 0)
        for name, gesture in {
            "list": view.forget,
            "filter": partial(view.filter.setText, "nonne"),
            "filter again": partial(view.filter.setText, "e"),
            "sort": sort,
            "sort again": sort,
            "scroll to the end": view.table.scrollToBottom,
            "select all": view.table.selectAll,
        }.items():
            print(f"{name}: {timed(gesture)}; {view.summary.text()}")
        window.close()


def ngram_errors(items, folds, pitches):
    """Logistic regression on TF-IDF of interval and length 1- to 4-grams, in the same folds."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    def grams(work):
        for voice in work.voices:
            heights = [note.pitch for note in voice.notes]
            rows = {"i": np.diff(heights).tolist(), "l": [str(note.duration) for note in voice.notes]}
            for kind, row in (rows | {"p": heights * pitches}).items():
                for size in range(1, 5):
                    yield from (f"{kind}{row[at : at + size]}" for at in range(len(row) - size + 1))

    table = TfidfVectorizer(analyzer=grams, min_df=3, sublinear_tf=True).fit_transform(it[0] for it in items)
    classes, errors = np.array([item[2] for item in items]), 0
    for fold in folds:
        hidden = np.isin(range(len(items)), list(fold.members))
        model = LogisticRegression(C=30, max_iter=200).fit(table[~hidden], classes[~hidden])
        errors += np.count_nonzero(model.predict(table[hidden]) != classes[hidden])
    return errors


def styles(*names):
    for name in [name for name in names if name in SETS] or SETS:
        items = SETS[name]("--tuning" in names)
        entries = [Entry(id, value, features) for id, (_, features, value, _) in enumerate(items)]
        groups = {}
        for id, item in enumerate(items):
            groups.setdefault(item[3], []).append(id)
        related = [*groups.values(), *set(twin_groups(entries).values())]
        patterns = [patterns_of(work, features.traits) for work, features, *_ in items]
        classification = Classification(name, entries, related, lambda entry, its=patterns: its[entry.id], 0)
        errors = len(classification.evaluate().misses)
        baseline = ngram_errors(items, classification.folds, name == "mode")
        print(f"{name}, {len(items):,}: {errors} errors, {1 - errors / len(items):.1%} right;", end=" ")
        print(f"n-grams {baseline}, {1 - baseline / len(items):.1%}; {1 - errors / baseline:.0%} fewer")


def causes():
    source = folder() / "mtc-ann"
    with tempfile.TemporaryDirectory() as temporary, Project(Path(temporary, "p"), create=True) as project:
        project.melodies.add(source / "krn", source / "labels.csv")
        evaluation = project.melodies.evaluate()
        for miss in evaluation.misses:
            cause = cause_of(project.melodies, evaluation, miss)
            csv.writer(sys.stdout).writerow(
                [project.melodies.variation(miss.id).name, cause.kind, cause.finding]
            )


if __name__ == "__main__":
    {it.__name__: it for it in (families, speed, motifs, table, styles, causes)}[sys.argv[1]](*sys.argv[2:])
