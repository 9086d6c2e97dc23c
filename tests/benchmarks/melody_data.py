"""The melodies that the benchmarks measure on, and which of them may be used for tuning."""

import csv
import importlib.util
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from scoreseek.engine.melodies.importing import read_melodies
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.collection import Collection, Entry
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work

TUNING_SINGERS = ("F01", "F03", "M01", "M03")


@dataclass(frozen=True)
class Sample:
    name: str
    song: str
    piece: Work
    melody: Melody
    features: Features
    tuning: bool
    fold: int = 0


def folder() -> Path:
    return Path(os.environ["SCORESEEK_DATA"]) / "melodies"


def sample(path, song, tuning=False, fold=0, semitones=0):
    ((piece, melody),) = read_melodies(path)
    if semitones:
        parts = tuple(
            replace(part, notes=tuple(replace(note, pitch=note.pitch + semitones) for note in part.notes))
            for part in piece.voices
        )
        piece = replace(piece, voices=parts)
        melody = interpret(piece)
    return Sample(path.stem, song, piece, melody, Features.of(melody), tuning, fold)


@cache
def mtc(form):
    """MTC-ANN as "krn", or as "midi" with each file transposed at random."""
    random = np.random.default_rng(0)
    with (folder() / "mtc-ann/labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    return [
        sample(
            folder() / "mtc-ann" / form / f"{row['file']}.{form[:3]}",
            row["song"],
            row["half"] == "tune",
            int(row["fold"]),
            int(random.integers(-6, 7)) if form == "midi" else 0,
        )
        for row in rows
    ]


@cache
def hummed(kind):
    """The "references", or the "takes" or "takes-noisy" of them."""
    paths = sorted((folder() / "hummed" / kind).rglob("*.mid"))
    if kind == "references":
        return [sample(path, path.stem.split("_")[0], True) for path in paths]
    return [sample(path, path.stem.split("_")[1], path.stem.startswith(TUNING_SINGERS)) for path in paths]


def library(*books):
    """The melodies of these folders of music21's corpus."""
    corpus = Path(importlib.util.find_spec("music21").origin).parent / "corpus"
    paths = [path for book in books for path in sorted((corpus / book).glob("*.abc"))]
    return [item[1] for path in paths for item in read_melodies(path) if isinstance(item, tuple)]


def fragment(melody, random):
    """From 12 to 23 notes in a row, in the bars that they had: two times in five, the opening."""
    count = min(len(melody.notes), int(random.integers(12, 24)))
    first = int(random.integers(len(melody.notes) - count + 1)) if random.random() < 0.6 else 0
    notes = melody.notes[first : first + count]
    bars = [bar for bar in melody.bars if bar.end > notes[0].onset and bar.start < notes[-1].end]
    start = bars[0].start
    return replace(
        melody,
        notes=tuple(replace(note, onset=note.onset - start) for note in notes),
        bars=tuple(replace(bar, start=bar.start - start) for bar in bars),
    )


def collection_of(samples):
    return Collection(Entry(id, item.song, item.features) for id, item in enumerate(samples))
