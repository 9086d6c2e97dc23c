"""Melodic search and naming a staff's part, from whole page images.

    python -m tests.benchmarks.sequences                the shipped models, on the test pages
    python -m tests.benchmarks.sequences --validation   on the pages that settings may be chosen on

What is relevant is decided by plain comparison of the transcriptions, with none of the search's matching.
"""

import argparse
import os
import random
import tempfile
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from scoreseek.engine.pages.models import shipped
from scoreseek.engine.project import Project
from scoreseek.engine.staff_melodies import StaffPassage
from scoreseek.errors import InputError
from scoreseek.manuscript.pairing import certain_reading
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.recogniser import load_recogniser
from scoreseek.manuscript.search.index import Index
from scoreseek.manuscript.search.packing import pack
from scoreseek.melody.model import Note
from scoreseek.metrics import (
    average_precision,
    mean_average_precision,
    rank_of,
    reliability,
    symbol_error_rate,
)
from scoreseek.notation.staff_pitches import note_degrees
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.work import Work
from scoreseek.queries.query import melodic_term
from tests.benchmarks.handwritten import labelled_staves
from tests.benchmarks.hmm import cut_pages, read_pages, trained_on
from tests.benchmarks.spread import share, spread

QUERIES = 500
UNREAD = Reading((), {})
# Test staves, counted from 1, whose transcription puts a note where the page plainly has none.
MISTRANSCRIBED = {
    ("belli_amorcon_C", 2),
    ("belli_amorcon_B", 4),
    ("fronti_comehor_B", 2),
    ("belli_amorcon_C", 1),
}


@dataclass(frozen=True)
class Sample:
    """A staff that was missed is UNREAD; one that should not have been found has no tokens."""

    page: str
    continues: bool
    tokens: tuple[str, ...]
    reading: Reading


def printed_samples(paths, model):
    return [
        Sample(path.stem, number > 0 and reading is not None, tokens, reading or UNREAD)
        for path in sorted(paths)
        for number, (tokens, reading) in enumerate(read_pages(cut_pages([path]), model))
    ]


def handwritten_samples(data, half, model):
    staves, recogniser = list(labelled_staves(data, half)), load_recogniser(model)
    return [
        Sample(
            staff.page,
            before is not None and (before.page, before.number + 1) == (staff.page, staff.number),
            staff.tokens,
            UNREAD if staff.strip is None else recogniser.reading(staff.strip),
        )
        for before, staff in pairwise([None, *staves])
    ]


def indexes(samples):
    """Over the alternatives, over the best reading alone, and over the transcriptions."""

    def build(reading_of):
        return Index.of(
            (row, pack(reading_of(sample)), sample.continues) for row, sample in enumerate(samples)
        )

    return {
        "alternatives": build(lambda sample: sample.reading),
        "best reading": build(lambda sample: certain_reading(sample.reading.best, None, 1000)),
        "transcription": build(lambda sample: certain_reading(sample.tokens, None, 1000)),
    }


def passages(samples, length):
    """(row where it starts, pitches) of every run of notes in the transcriptions, also over staff breaks."""
    found = []
    melodies = np.cumsum([not sample.continues for sample in samples])
    for _, rows in groupby(range(len(samples)), melodies.__getitem__):
        symbols = [(row, token) for row in rows for token in samples[row].tokens]
        notes = list(note_degrees(symbols_of(token for _, token in symbols)).items())
        for start in range(len(notes) - length + 1):
            found.append((symbols[notes[start][0]][0], [pitch for _, pitch in notes[start : start + length]]))
    return found


def holders(runs):
    rows = {}
    for row, pitches in runs:
        rows.setdefault(melodic_term("intervals", pitches), set()).add(row)
    return rows


def interval_search(samples, searched):
    chance, truth = random.Random(0), {}
    for length in range(4, 9):
        runs = passages(samples, length)
        rows = holders(runs)
        chance.shuffle(runs)
        distinct = dict.fromkeys(melodic_term("intervals", pitches) for _, pitches in runs)
        truth |= {term: rows[term] for term in list(distinct)[: QUERIES // 5]}
    relevant = [[row in rows for row in range(len(samples))] for rows in truth.values()]
    scores = {name: [index.scores(term) for term in truth] for name, index in searched.items()}
    ours, best, ceiling = (mean_average_precision(relevant, each) for each in scores.values())
    assert ceiling > 1 - 1e-9, "search in the transcriptions must agree with plain comparison"
    margins = [spread(list(map(average_precision, relevant, each))) for each in scores.values()]
    print(f"  {len(truth)} interval queries: mAP {ours:.4f} ± {margins[0]:.4f}", end="")
    print(f"; in the best reading {best:.4f} ± {margins[1]:.4f}", end="")
    print(f"; shortfall {1 - (1 - ours) / (1 - best):.0%} smaller" if best < 1 else "")
    quick = np.array([searched["alternatives"].scores(term, quick=True) for term in truth])
    moved = np.abs(quick - scores["alternatives"]).max()
    print(f"    quick search: mAP {mean_average_precision(relevant, quick):.4f}; scores within {moved:.3f}")
    bins = reliability(relevant, scores["alternatives"])
    shares = zip(bins.score, bins.right, bins.count, strict=True)
    print("    score → right:", ", ".join(f"{score:.2f} → {right:.2f} ({n})" for score, right, n in shares))


def changed_passages(samples, searched):
    """Any one of the 12 notes moves by a second or a third."""
    chance, runs = random.Random(0), passages(samples, 12)
    rows, trials = holders(runs), []
    for row, pitches in chance.choices(runs, k=QUERIES):
        shift = chance.randint(-7, 7)
        sung = [pitch + shift for pitch in pitches]
        sung[chance.randrange(12)] += chance.choice([-2, -1, 1, 2])
        trials.append((row, rows[melodic_term("intervals", pitches)], melodic_term("intervals", sung)))
    unique = np.array([len(holding) == 1 for _, holding, _ in trials])
    print(f"  12 notes, one changed ({unique.mean():.1%} of the passages are written on one staff only):")
    for name, index in searched.items():
        own, holder = [], []
        for row, holding, term in trials:
            scores = index.scores(term, tolerance=1)
            own.append(rank_of(row, scores) == 1)
            holder.append(scores[list(holding)].max() > np.delete(scores, list(holding)).max())
        print(
            f"    {name}: own staff first {share(own)}, or {share(np.array(own)[unique])} of "
            f"those written once; a staff that holds it first {share(holder)}"
        )


def naming_parts(samples):
    parts = {}
    for page, staves in groupby(samples, lambda sample: sample.page):
        tokens = [token for sample in staves for token in sample.tokens]
        parts[page] = StaffPassage(certain_reading(tokens, None, 1000)).likeliest_melodies()[0][1].notes
    even = {
        page: [Note(Fraction(onset), Fraction(1), note.pitch) for onset, note in enumerate(notes)]
        for page, notes in parts.items()
    }
    staves = [sample for sample in samples if sample.tokens]
    best_only = [replace(s, reading=certain_reading(s.reading.best, None, 1000)) for s in staves]
    for title, songs in ("pitches and rhythm", parts), ("pitches alone", even):
        with tempfile.TemporaryDirectory() as folder, Project(Path(folder, "parts"), create=True) as project:
            project.melodies.add_pieces(
                [(page, page, Work.of_notes(page, notes)) for page, notes in songs.items()]
            )
            ours, best = (share([names_its_part(project, s) for s in each]) for each in (staves, best_only))
        print(f"  {len(staves)} staves, songs of {title}: own part first {ours}; best reading {best}")


def names_its_part(project, sample):
    try:
        first, second, *_ = project.melodies.identify_readings(
            StaffPassage(sample.reading).likeliest_melodies()
        ).candidates
    except InputError:  # no note was read
        return False
    return first.song == sample.page and first.probability > second.probability


def well_transcribed(samples):
    kept, after_gap = [], False
    for page, staves in groupby(samples, lambda sample: sample.page):
        for number, sample in enumerate((sample for sample in staves if sample.tokens), 1):
            if (page, number) not in MISTRANSCRIBED:
                kept.append(replace(sample, continues=number > 1 and sample.continues and not after_gap))
            after_gap = (page, number) in MISTRANSCRIBED
    return kept


def report(title, samples):
    error = symbol_error_rate((sample.tokens, sample.reading.best) for sample in samples)
    size = np.mean([len(pack(sample.reading)) for sample in samples])
    print(f"{title}: {len(samples)} staves, symbol error {error:.1%}, {size:.0f} bytes a staff")
    searched = indexes(samples)
    interval_search(samples, searched)
    changed_passages(samples, searched)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--validation", action="store_true")
    validation = parser.parse_args().validation
    data = Path(os.environ["SCORESEEK_DATA"])
    neural, hmm = shipped("neural").model, shipped("hmm").model
    pages = set(data.glob("manuscripts/seils/test/*.jpg"))
    if validation:
        from scoreseek.manuscript.neural.material import VALIDATION_MADRIGALS

        training = set(data.glob("manuscripts/seils/train/*.jpg"))
        pages = {page for page in training if page.stem.startswith(VALIDATION_MADRIGALS)}
        hmm = trained_on(cut_pages(training - pages))  # the shipped one has seen them
    for name, model in ("network", neural), ("HMM", hmm):
        samples = printed_samples(pages, model)
        report(f"SEILS, {name}", samples)
        naming_parts(samples)
        if not validation:
            print(f"  Without the {len(MISTRANSCRIBED)} mistranscribed staves:")
            interval_search(sound := well_transcribed(samples), indexes(sound))
    report("Handwritten, network", handwritten_samples(data, "guide" if validation else "final", neural))


if __name__ == "__main__":
    main()
