"""Processor time of a sung query among 10,000 melodies, against the compiled baseline. One core each.

OMP_NUM_THREADS=1 python -m tests.benchmarks.singing.speed
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from scoreseek.engine.project import Project
from scoreseek.engine.singing import Listener, Transcript
from scoreseek.melody.singing.audio import decode
from scoreseek.melody.singing.curve import track
from scoreseek.melody.streams import work_of_melody
from tests.benchmarks.singing import dtw
from tests.benchmarks.singing.data import melodies, takes
from tests.singer import raw

MELODIES, RATE = 10_000, 48_000
LAST_BYTES = 2 * RATE // 10  # a tenth of a second


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def timings(project, openings, path):
    sound, listener = raw(decode(path.read_bytes())[0], RATE), Listener(RATE)
    listener.hear(sound[:-LAST_BYTES])
    listener.recording()
    listener.hear(sound[-LAST_BYTES:])
    return (
        seconds(project.melodies.identify, path),
        seconds(lambda: dtw.scores(track(decode(path.read_bytes())[0]), openings)),
        seconds(lambda: track(decode(path.read_bytes())[0])),
        seconds(lambda: project.melodies.identify(Transcript.of(listener.recording()))),
    )


def main():
    tunes = melodies(MELODIES)
    openings, rows = list(map(dtw.opening, tunes)), []
    with tempfile.TemporaryDirectory() as folder, Project(f"{folder}/s.scoreseek", create=True) as project:
        project.melodies.add_pieces((str(n), str(n), work_of_melody(it)) for n, it in enumerate(tunes))
        for take in takes(tuning=False)[::5]:
            (path := Path(folder, "take.wav")).write_bytes(take.data)
            rows.append(timings(project, openings, path))
        print(f"{len(project.melodies):,} melodies. The first query, which loads them: {rows[0][0]:.2f} s")
    names = "whole query", "the baseline's", "of each, decoding and pitch", "from the last sound to a ranking"
    for name, column in zip(names, np.array(rows[1:]).T, strict=True):
        print(f"{name}: mean {column.mean():.3f} s, longest {column.max():.3f} s, of {len(column)}")


if __name__ == "__main__":
    main()
