"""Counts how notes meet in real music and in the same voices shifted, and writes the shipped table.

    python -m tests.benchmarks.harmony

The music is every fifth work of the Josquin Research Project, and Monteverdi's madrigals in music21's corpus.
"""

import importlib.util
import os
import tarfile
import tempfile
from itertools import permutations
from math import prod
from pathlib import Path

import numpy as np

from scoreseek.counterpoint.harmony import SHAPE, TABLE, UNIT, Line, meetings, pulse_of
from scoreseek.melody.files import read_pieces
from scoreseek.notation.work import Work

SHIFTS = {0.5: 0.5, 1: 1, 2: 1, 3: 0.5, 4: 0.5, 8: 0.5}  # in the commonest note value, each with its weight
PRIOR = 10  # the meetings that a cell borrows from those of the same lengths and interval


def works():
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(Path(os.environ["SCORESEEK_DATA"], "melodies/repertory/jrp.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
        corpus = Path(importlib.util.find_spec("music21").origin).parent / "corpus"
        for path in sorted(Path(folder).rglob("*.krn"))[::5] + sorted(corpus.glob("monteverdi/*.mxl")):
            yield from (work for work in read_pieces(path) if isinstance(work, Work))


def lines_of(work):
    """Parts with chords are left out."""
    lines = (Line.of((n.onset, n.duration, n.spelling.degree) for n in voice.notes) for voice in work.voices)
    return [line for line in lines if np.all(line.onsets[1:] >= line.ends[:-1])]


def counts(all_lines):
    real, shifted = np.zeros((2, prod(SHAPE)))
    for lines in filter(None, all_lines):
        pulse = pulse_of(np.concatenate([line.ends - line.onsets for line in lines]))
        value = 2 ** round(np.log2(0.8 * pulse))
        for line, other in permutations(lines, 2):
            real += np.bincount(meetings(line, other, pulse)[2], minlength=len(real))
            for shift, weight in SHIFTS.items():
                for time in (shift * value, -shift * value):
                    moved = other._replace(onsets=other.onsets + time, ends=other.ends + time)
                    share = weight / 2 / sum(SHIFTS.values())
                    shifted += share * np.bincount(meetings(line, moved, pulse)[2], minlength=len(real))
    return real.reshape(SHAPE), shifted.reshape(SHAPE)


def scores(real, shifted):
    broad_real, broad_shifted = (each.sum(axis=(2, 3, 5, 6), keepdims=True) + 1 for each in (real, shifted))
    share = broad_real / (broad_real + broad_shifted)
    return np.log((real + PRIOR * share) / (shifted + PRIOR * (1 - share)))


def main():
    all_lines = list(map(lines_of, works()))
    real, shifted = counts(all_lines)
    np.save(TABLE, np.clip(np.rint(scores(real, shifted) / UNIT), -127, 127).astype(np.int8))
    print(f"{len(all_lines)} works, {real.sum():,.0f} meetings")


if __name__ == "__main__":
    main()
