"""From images of parts to scores, against modern editions.

    python -m tests.benchmarks.works seils train|test     pages shuffled, with no names or transcriptions
    python -m tests.benchmarks.works gervaise tune|report every third dance is for tuning
    python -m tests.benchmarks.works casulana
    python -m tests.benchmarks.works unedited             Brucena and Durón, which have no editions
    python -m tests.benchmarks.works clashes train|test   a simulated user follows the list of clashes
    python -m tests.benchmarks.works speed
    python -m tests.benchmarks.works grouping             500 voices

`--cache FOLDER` keeps the readings of the pages.
`python -m tests.benchmarks.mensural` measures encoded parts.
"""

import argparse
import json
import os
import pickle
import random
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean, median

from scoreseek.engine.pages.models import DEFAULT, shipped
from scoreseek.manuscript import correction
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.pairing import certain_reading
from scoreseek.manuscript.parts import (
    ReadPage,
    ReadStaff,
    Span,
    group_voices,
    part_of,
    propose_voices,
    score_up,
)
from scoreseek.manuscript.parts.mending import as_read
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import SPACING, grey
from scoreseek.manuscript.transcription import read_transcription
from scoreseek.melody.files import read_pieces
from scoreseek.notation.symbols import BarLine
from tests.benchmarks.together import together
from tests.manuscript.parts import books

CACHE = None
IN_VIEW = 6 * SPACING  # columns to either side of a clash, about three symbols


def folder():
    return Path(os.environ["SCORESEEK_DATA"], "manuscripts")


@cache
def read(path):
    """Each staff of a page, with its reading if it is written."""
    model = shipped(DEFAULT)
    kept = CACHE and CACHE / f"{model.digest}-{path.parent.name}-{path.stem}"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    image = images.load(path, 1)
    pixels, found = grey(image), []
    for staff in find_staves(image):
        reading = model.recogniser.reading(staff.to_read(pixels)) if staff.written else None
        found.append((staff, None if reading is None or reading.looks_blank else reading))
    if kept:
        kept.write_bytes(pickle.dumps(found))
    return found


def pages_of(paths):
    """A staff's id is a hundred times its page's number, and its own."""
    return [
        ReadPage(
            tuple(ReadStaff(100 * place + number, *it) for number, it in enumerate(read(path))), 0, place
        )
        for place, path in enumerate(paths)
    ]


def parts_of(pages):
    staves = {staff.id: staff for page in pages for staff in page.staves}
    return [part_of(spans, staves) for spans in propose_voices(pages)]


def works_of(paths):
    parts = parts_of(pages_of(paths))
    return [[parts[index] for index in work] for work in group_voices(parts)]


def pages_in(parts):
    return {staff.id // 100 for part in parts for staff, _ in part.slots}


def notes(voices):
    return [(event.onset, event.pitch.midi) for voice in voices for event in voice.events if event.sounds]


@cache
def madrigal(name):
    (work,) = read_pieces(folder() / "seils/editions" / f"{name}.krn")
    return [(note.onset, note.pitch) for voice in work.voices for note in voice.notes]


def madrigals(part):
    """The pages of each, by its name."""
    found = {}
    for path in sorted(folder().glob(f"seils/{part}/*.jpg")):
        found.setdefault(path.stem.rpartition("_")[0], []).append(path)
    return found


def measured(name, edition, works):
    """Of the work that is nearest the edition, since two dances may share their pages."""
    scores = [(together(edition, notes((score := score_up(work)).voices)), score, work) for work in works]
    figure, score, work = max(scores, key=lambda it: it[0])
    stacked = together(edition, notes(map(as_read, work)))
    counts = f"{len(work)} voices, {len(score.changes)} changes, {len(score.clashes)} clashes"
    print(f"{name:24} {figure:.3f}, stacked {stacked:.3f}; {counts}", flush=True)
    return figure, stacked


def summary(rows):
    figures, stacked = zip(*rows, strict=True)
    print(f"{len(rows)} works: together {mean(figures):.3f}, least {min(figures):.3f};", end=" ")
    print(f"stacked {mean(stacked):.3f}")


def seils(part):
    true = madrigals(part)
    paths = [path for own in true.values() for path in own]
    random.Random(0).shuffle(paths)
    works, rows, right = works_of(paths), [], 0
    for name, own in true.items():
        places = set(map(paths.index, own))
        touching = [work for work in works if pages_in(work) & places]
        right += [(len(work), pages_in(work)) for work in touching] == [(len(own), places)]
        rows.append(measured(name, madrigal(name), touching))
    print(
        f"{len(paths)} pages gave {len(works)} works, and {right} of the {len(true)} have just their voices"
    )
    summary(rows)


def edited(folders):
    rows = []
    for own in folders:
        works = works_of(sorted(path for path in own.iterdir() if path.suffix in (".jpg", ".png")))
        rows.append(measured(own.name, json.loads((own / "edition.json").read_text()), works))
    summary(rows)


def gervaise(part):
    dances = sorted(folder().glob("gervaise/*"))
    edited(dances[::3] if part == "tune" else [dance for dance in dances if dance not in dances[::3]])


def unedited():
    for name in "brucena", "duron":
        paths = sorted(folder().glob(f"{name}/*.jpg"))
        for work in works_of(paths):
            score, first = score_up(work), paths[min(pages_in(work))].stem
            events = [voice.events for voice in score.voices]
            lines = [{it.onset for it in own if isinstance(it.symbol, BarLine)} for own in events]
            shared = Counter(onset for own in lines for onset in own)
            common = sum(count for count in shared.values() if count > 1)
            print(
                f"{first}: {len(work)} voices, {len(pages_in(work))} images,",
                f"{len(notes(score.voices))} notes, {len(score.changes)} changes,",
                f"{len(score.clashes)} clashes; {common} of {shared.total()} bar lines shared; ends at",
                *(f"{float(own[-1].onset + own[-1].length):g}" for own in events),
            )


def looked_at(staff, truth, place):
    """The staff once the user has made it true around a place."""
    left, right = place.left - IN_VIEW, place.right + IN_VIEW
    near = [slot for slot in truth.slots if left <= slot.centre <= right]
    others = [slot for slot in staff.reading.slots if not left <= slot.centre <= right]
    reading = correction.of_slots(sorted([*others, *near], key=lambda slot: slot.centre))
    return replace(staff, reading=reading, settled=(*staff.settled, (left, right)))


def followed(paths, edition, most=10):
    """`together` before each decision and after the last. A decision settles the place of the worst clash."""
    pages = pages_of(paths)
    staves, truths = {staff.id: staff for page in pages for staff in page.staves}, {}
    for page, path in zip(pages, paths, strict=True):
        written = [staff for staff in page.staves if staff.reading]
        for staff, tokens in zip(written, read_transcription(path.with_suffix(".agnostic")), strict=False):
            truths[staff.id] = certain_reading(tokens, staff.reading, staff.geometry.width)
    voices, figures, score = [[Span(staff.id) for staff in page.staves] for page in pages], [], None
    while True:
        score = score_up([part_of(spans, staves) for spans in voices], score)
        figures.append(together(edition, notes(score.voices)))
        places = [it.place for it in score.clashes if not staves[it.place.staff].is_settled(it.place.centre)]
        if figures[-1] >= 0.99 or not places or len(figures) > most:
            true = {id: replace(staves[id], reading=truth) for id, truth in truths.items()}
            best = score_up([part_of(spans, staves | true) for spans in voices])
            return figures, together(edition, notes(best.voices))
        id = places[0].staff
        staves[id] = looked_at(staves[id], truths.get(id, staves[id].reading), places[0])


def clashes(part):
    rows = []
    for name, paths in madrigals(part).items():
        figures, ceiling = followed(paths, madrigal(name))
        rows.append((figures[0], figures[-1], len(figures) - 1, ceiling))
        print(f"{name:24} {figures[0]:.3f} to {figures[-1]:.3f} in {len(figures) - 1}; at best {ceiling:.3f}")
    first, last, decisions, ceiling = map(mean, zip(*rows, strict=True))
    print(f"{first:.3f} to {last:.3f} in {decisions:.1f} decisions; true symbols {ceiling:.3f};", end=" ")
    print(f"{sum(row[1] >= 0.99 for row in rows)} of {len(rows)} reach 0.99")


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def speed():
    """Processor time on one core, with the loops already compiled."""
    works = [parts_of(pages_of(paths)) for paths in madrigals("train").values()]
    score_up(works[0][:2])
    first, again = [], []
    for parts in works:
        score, seconds = timed(score_up, parts)
        first.append(seconds)
        again.append(timed(score_up, parts, score)[1])
    for name, times in ("Scoring up five voices", first), ("Again, from the earlier score", again):
        print(f"{name}: median {median(times):.2f} s, longest {max(times):.2f} s")


def grouping():
    """Simulated readings, without errors, of Palestrina's masses: 100 works, and one voice of 100 more."""
    names = [path.stem for path in sorted(books.CORPUS.glob("*.krn"))[::5]]
    masses = [voices for name in names if len(voices := books.mass(name, 600)) == 4]
    voices = [(number, voice) for number, own in enumerate(masses[:200:2]) for voice in own]
    voices += [(-1, own[number % 4]) for number, own in enumerate(masses[1:200:2])]
    random.Random(0).shuffle(voices)
    parts = books.parts([voice for _, voice in voices])
    group_voices(parts[:10])
    groups, seconds = timed(group_voices, parts)
    found = [[voices[index][0] for index in group] for group in groups]
    whole = sum(group == 4 * group[:1] != 4 * [-1] for group in found)
    symbols = mean(len(voice) for _, voice in voices)
    print(f"{len(voices)} voices of {symbols:.0f} symbols in {seconds:.0f} s:", end=" ")
    print(f"{whole} works have just their voices, and {found.count([-1])} strays stay alone")


def main():
    global CACHE
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "what", choices=["seils", "gervaise", "casulana", "unedited", "clashes", "speed", "grouping"]
    )
    parser.add_argument("part", nargs="?", choices=["train", "test", "tune", "report"])
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    CACHE = arguments.cache
    if arguments.what == "casulana":
        edited([folder() / "casulana"])
    elif arguments.what in ("unedited", "speed", "grouping"):
        globals()[arguments.what]()
    else:
        globals()[arguments.what](arguments.part)


if __name__ == "__main__":
    main()
