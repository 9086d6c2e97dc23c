"""How well melody files are read and interpreted.

python -m tests.benchmarks.melody_files [samples] [midi] [played] [hummed] [piano] [textures] [speed]
"""

import csv
import os
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import music21
import numpy as np

from scoreseek.errors import Failure
from scoreseek.melody.files import SUFFIXES, read_pieces
from scoreseek.melody.interpret import alternatives, interpret
from scoreseek.melody.model import Choices, Note
from scoreseek.notation.work import Voice, Work

DATA = Path(os.environ.get("SCORESEEK_DATA", "."))
CORPUS = Path(music21.common.getCorpusFilePath())
MTC = DATA / "melodies/mtc-ann"


def piece_of(path):
    return read_pieces(path)[0]


def sample_files():
    return [path for path in sorted((DATA / "formats").rglob("*")) if path.suffix in SUFFIXES]


def mtc_rows():
    with (MTC / "labels.csv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def show(title, figures):
    print(title, " ".join(f"| {name} {np.mean(values):.1%}" for name, values in figures.items()))


def downbeats(melody):
    """For each note, whether it is on a bar line."""
    starts = {bar.start for bar in melody.bars}
    return [note.onset in starts for note in melody.notes]


def agreement(truth, found):
    """F1 of two sets."""
    return 2 * len(truth & found) / max(len(truth) + len(found), 1)


def bar_agreement(truth, found):
    return agreement(*({i for i, strong in enumerate(downbeats(m)) if strong} for m in (truth, found)))


def main_metre(melody):
    return Counter(bar.metre for bar in melody.bars).most_common(1)[0][0]


def matched(truth, found):
    """Index pairs of the notes of equal pitch that two melodies share, in order."""
    ours, theirs = (np.array([note.pitch for note in melody.notes]) for melody in (truth, found))
    shared = np.zeros((len(ours) + 1, len(theirs) + 1), int)
    for row, pitch in enumerate(ours, 1):
        shared[row, 1:] = np.maximum.accumulate(
            np.maximum(shared[row - 1, 1:], shared[row - 1, :-1] + (theirs == pitch))
        )
    pairs, row, column = [], len(ours), len(theirs)
    while row and column:
        if ours[row - 1] == theirs[column - 1]:
            row, column = row - 1, column - 1
            pairs.append((row, column))
        elif shared[row - 1, column] >= shared[row, column - 1]:
            row -= 1
        else:
            column -= 1
    return pairs[::-1]


def values_right(truth, found, pairs):
    """The share of times between matched neighbours that are right, allowing all to be doubled or halved."""
    ratios = Counter(
        (found.notes[d].onset - found.notes[b].onset) / (truth.notes[c].onset - truth.notes[a].onset)
        for (a, b), (c, d) in pairwise(pairs)
        if c == a + 1
    )
    return max(ratios[scale] for scale in (Fraction(1, 2), 1, 2)) / max(ratios.total(), 1)


def samples():
    """Every sample file loads or is refused."""
    counts = defaultdict(Counter)
    for path in sample_files():
        results, folder = read_pieces(path), path.relative_to(DATA / "formats").parts[0]
        failures = [result for result in results if isinstance(result, Failure)]
        melodies = [interpret(result) for result in results if isinstance(result, Work)]
        counts[folder].update(files=1, loaded=bool(melodies), melodies=len(melodies))
        for cause in dict.fromkeys(failure.cause for failure in failures):
            print(f"  {path.relative_to(DATA / 'formats')}: {cause}")
    for folder, count in counts.items():
        print(folder, dict(count))


def midi():
    """mtc-ann's MIDI files, transposed at random, against their **kern."""
    figures = defaultdict(lambda: defaultdict(list))
    chance = random.Random(0)
    for row in mtc_rows():
        written, piece = piece_of(MTC / f"krn/{row['file']}.krn"), piece_of(MTC / f"midi/{row['file']}.mid")
        shift = chance.randint(-6, 5)
        moved = tuple(replace(note, pitch=note.pitch + shift) for note in piece.voices[0].notes)
        truth = interpret(written)
        readings = alternatives(replace(piece, voices=(replace(piece.voices[0], notes=moved),)))
        tonics = [(reading.key.tonic - shift) % 12 == truth.key.tonic for reading in readings]
        for half in ("all", row["half"]):
            found = figures[half]
            found["notes"].append(
                [n.pitch + shift for n in truth.notes] == [n.pitch for n in readings[0].notes]
            )
            found["tonic"].append(tonics[0])
            found["tonic among alternatives"].append(any(tonics))
            if truth.sources["metre"] == "file":
                found["metre"].append(main_metre(truth) == main_metre(readings[0]))
                found["downbeats F1"].append(bar_agreement(truth, readings[0]))
                found["best alternative's F1"].append(max(bar_agreement(truth, other) for other in readings))
    for half, found in sorted(figures.items()):
        show(f"mtc-ann MIDI, {half}:", found)


def performed(melody, chance, free):
    """A simulated performance: 25 ms of error in each onset and, if free, a tempo that wanders and slows."""
    tempo = 60 * 3 ** chance.random()
    period, clock, notes = 60 / tempo, 1.0, []
    for note, following in pairwise((*melody.notes, None)):
        span = float(following.onset - note.onset if following else note.duration)
        onset = (clock if free else float(note.onset + 4) * period) + chance.gauss(0, 0.025)
        length = float(note.duration) * period * chance.uniform(0.7, 1.05)
        beats = 2 if free else tempo / 60
        notes.append(Note(*(Fraction(round(t * beats * 480), 480) for t in (onset, length)), note.pitch))
        if free:
            clock += span * period * chance.lognormvariate(0.08 * (span >= 2), 0.05)
            period *= chance.lognormvariate(0, 0.02 * span**0.5)
    notes.sort(key=lambda note: note.onset)
    return Work(melody.title, (Voice("", tuple(notes)),), 120 if free else tempo, notated=False)


def played():
    """Simulated performances of mtc-ann's melodies."""
    for free in (False, True):
        figures = defaultdict(lambda: defaultdict(list))
        for row in mtc_rows():
            truth = interpret(piece_of(MTC / f"krn/{row['file']}.krn"))
            found = interpret(performed(truth, random.Random(row["file"]), free))
            half = figures[row["half"]]
            half["notes kept"].append(len(found.notes) / len(truth.notes))
            half["note values"].append(values_right(truth, found, matched(truth, found)))
            if truth.sources["metre"] == "file" and len(found.notes) == len(truth.notes):
                half["downbeats F1"].append(bar_agreement(truth, found))
        for name, half in sorted(figures.items()):
            show(f"Simulated, {'free tempo' if free else 'to a click'}, {name}:", half)


def hummed():
    """Hummed takes against their references, at the transposition that matches most notes."""
    folder = DATA / "melodies/hummed"
    references = {path.stem: interpret(piece_of(path)) for path in folder.glob("references/*/*.mid")}
    for name in ("takes", "takes-noisy"):
        figures = defaultdict(list)
        for path in sorted((folder / name).glob("*.mid")):
            truth, piece = references["_".join(path.stem.split("_")[1:3])], piece_of(path)
            found = interpret(piece)
            middle = round(np.mean([n.pitch for n in found.notes]) - np.mean([n.pitch for n in truth.notes]))
            moved = {
                shift: replace(truth, notes=[replace(note, pitch=note.pitch + shift) for note in truth.notes])
                for shift in range(middle - 1, middle + 2)
            }
            pairs, shift = max(
                ((matched(m, found), s) for s, m in moved.items()), key=lambda pair: len(pair[0])
            )
            figures["notes kept"].append(len(found.notes) / len(piece.voices[0].notes))
            figures["note values"].append(values_right(truth, found, pairs))
            figures["same tonic as the reference gets"].append(
                found.key.tonic == (truth.key.tonic + shift) % 12
            )
        show(f"Hummed, {name}:", figures)


def piano():
    """The melody taken from each performance against the one taken from its score."""
    for score in sorted((DATA / "melodies/piano").glob("*.musicxml")):
        truth = interpret(piece_of(score))
        for path in sorted(score.parent.glob(f"{score.stem}_p*.mid")):
            found = interpret(piece_of(path))
            pairs = matched(truth, found)
            strong = [downbeats(melody) for melody in (truth, found)]
            figures = {
                "recall": len(pairs) / len(truth.notes),
                "precision": len(pairs) / len(found.notes),
                "note values": values_right(truth, found, pairs),
                "downbeats F1": agreement(*({p for p in pairs if strong[side][p[side]]} for side in (0, 1))),
            }
            same_key = "same key" if found.key == truth.key else "other key"
            show(f"{path.stem}: {main_metre(found)} for {main_metre(truth)}, {same_key}", figures)


def textures():
    """Scores from music21's corpus with their staves merged, against the melody of the top staff."""
    keyboard = (
        "mozart/k545/*",
        "joplin/*",
        "chopin/*",
        "cpebach/*",
        "schumann_clara/polonaise*",
        "leadSheet/*",
    )
    groups = {
        "chorales": sorted((CORPUS / "bach").glob("*.mxl"))[::15],
        "keyboard pieces": [path for pattern in keyboard for path in sorted(CORPUS.glob(pattern))],
    }
    for name, paths in groups.items():
        figures = defaultdict(list)
        for piece in map(piece_of, paths):
            if isinstance(piece, Work) and len(piece.voices) > 1:
                notes = sorted(
                    (n for part in piece.voices for n in part.notes), key=lambda n: (n.onset, n.pitch)
                )
                truth = interpret(piece, Choices(part=0))
                found = interpret(replace(piece, voices=(replace(piece.voices[0], notes=tuple(notes)),)))
                figures["recall"].append(len(matched(truth, found)) / len(truth.notes))
                figures["precision"].append(len(matched(truth, found)) / len(found.notes))
        show(f"Merged staves, {len(figures['recall'])} {name}:", figures)


def speed():
    """CPU time to read, interpret and serialise, against music21's to parse."""
    groups = {
        "MIDI": sorted((MTC / "midi").iterdir())[::4],
        "**kern": sorted((MTC / "krn").iterdir())[::4],
        "MusicXML": sorted((CORPUS / "bach").glob("*.mxl"))[::20],
    }
    for name, paths in groups.items():
        start = time.process_time()
        for path in paths:
            piece = piece_of(path)
            interpret(piece)
            piece.to_bytes()
        middle = time.process_time()
        for path in paths:
            music21.converter.parse(path, forceSource=True, storePickle=False)
        ours, theirs = middle - start, time.process_time() - middle
        print(
            f"{name}: {1000 * ours / len(paths):.1f} ms a file, {theirs / ours:.1f} times as fast as music21"
        )


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (samples, midi, played, hummed, piano, textures, speed)
    }
    for chosen in sys.argv[1:] or sections:
        sections[chosen]()
