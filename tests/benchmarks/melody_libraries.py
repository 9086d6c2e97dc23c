"""Whether a library's reader could take the place of ours: how right it is, how safe, and how fast.

python -m tests.benchmarks.melody_libraries [FORMAT...]

Each library reads each file as it is, in a process of its own, since some can abort it. Needs the `benchmark`
extra, and `pip install --no-deps partitura`. On the sample files a library agrees if it finds our pitches at
our onsets. In tests/cases the tests hold ours to the right notes, so there a library that differs is wrong.
"""

import base64
import logging
import os
import sys
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from scoreseek.errors import Failure
from scoreseek.melody.files import read_pieces
from scoreseek.melody.files.midi import read_midi
from tests.benchmarks.melody_readers import (
    CORPUS,
    SAMPLES,
    attacks,
    by_music21,
    by_music21_events,
    files,
    lacking,
    tunes,
)

CASES = Path(__file__).parents[1] / "cases/melodies"
MTC = SAMPLES.parent / "melodies/mtc-ann"


def by_verovio(path):
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"expandNever": True, "breaks": "none", "durationEquivalence": "minima"})
    if path.suffix == ".pae":
        toolkit.setInputFrom("pae")
    if not toolkit.loadFile(str(path)):
        raise ValueError
    return attacks(read_midi(base64.b64decode(toolkit.renderToMIDI())))


def by_partitura(path):
    import partitura

    notes = partitura.load_score(str(path)).note_array()
    return {(float(note["onset_quarter"]), int(note["pitch"])) for note in notes if note["duration_quarter"]}


def by_mido(path):
    import mido

    file, found = mido.MidiFile(path, clip=True), set()
    for track in file.tracks:
        tick = 0
        for message in track:
            tick += message.time
            if message.type == "note_on" and message.velocity and message.channel != 9:
                found.add((tick / file.ticks_per_beat, message.note))
    return found


def by_symusic(path):
    import symusic

    tracks = symusic.Score(path, ttype="quarter").tracks
    return {(note.time, note.pitch) for track in tracks if not track.is_drum for note in track.notes}


def by_scoreseek(path):
    return attacks(read_pieces(path)[0])


FORMATS = {  # the samples, the endings of the cases, and the libraries
    "midi": (
        lambda: files(SAMPLES, "midi-jazz-soft/*.mid") + files(MTC, "midi/*", every=12),
        "*.mid",
        {"music21": by_music21_events, "mido": by_mido, "symusic": by_symusic},
    ),
    "musicxml": (
        lambda: files(SAMPLES, "musicxml-testsuite/*xml", every=3) + files(CORPUS, "bach/*.mxl", every=60),
        "*.musicxml",
        {"music21": by_music21, "partitura": by_partitura, "Verovio": by_verovio},
    ),
    "mei": (
        lambda: files(SAMPLES, "mei-samples/**/*.mei", "pae-*/*/*.mei", "mens/*.mei", every=2),
        "*.mei",
        {"music21": by_music21, "partitura": by_partitura, "Verovio": by_verovio},
    ),
    "humdrum": (
        lambda: files(MTC, "krn/*", every=12) + files(SAMPLES, "mens/*.krn", every=2),
        "*.krn",
        {"music21": by_music21, "partitura": by_partitura, "Verovio": by_verovio},
    ),
    "abc": (
        lambda: tunes(SAMPLES, "abc-nottingham/*.abc", every=25),
        "*.abc",
        {"music21": by_music21, "Verovio": by_verovio},
    ),
    "pae": (lambda: files(SAMPLES, "pae-*/*/*.pae"), "*.pae", {"Verovio": by_verovio}),
}


def timed(reader, path):
    """The notes, counted from the first, and the CPU time of a second reading, which pays for no import."""
    warnings.simplefilter("ignore")
    logging.disable()
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        reader(path)
        start = time.process_time()
        found = reader(path)
        seconds = time.process_time() - start
        first = min(found)[0]
    except Exception:
        return None, 0
    return {(onset - first, pitch) for onset, pitch in found}, seconds


def compare(reader, paths):
    """How the files came out, and the library's time over ours on those that it reads."""
    outcomes, seconds, our_seconds = Counter(), 0, 0
    pool = ProcessPoolExecutor(1)
    for _, path in paths:
        if isinstance(read_pieces(path)[0], Failure):
            continue
        ours, our_time = pool.submit(timed, by_scoreseek, path).result()
        try:
            theirs, their_time = pool.submit(timed, reader, path).result()
        except BrokenProcessPool:
            outcomes["aborts"] += 1
            pool = ProcessPoolExecutor(1)
            continue
        if theirs is None:
            outcomes["fails"] += 1
            continue
        outcomes["differs" if lacking(ours, theirs) or lacking(theirs, ours) else "agrees"] += 1
        seconds, our_seconds = seconds + their_time, our_seconds + our_time
    pool.shutdown()
    return outcomes, seconds / (our_seconds or float("nan"))


if __name__ == "__main__":
    print("| Format | Library | Agrees | Differs | Fails | Aborts | Cases right | Time, against ours |")
    for name in sys.argv[1:] or FORMATS:
        samples, pattern, libraries = FORMATS[name]
        for library, reader in libraries.items():
            outcomes, ratio = compare(reader, samples())
            cases, _ = compare(reader, files(CASES, pattern))
            counts = " | ".join(str(outcomes[kind]) for kind in ("agrees", "differs", "fails", "aborts"))
            right = f"{cases['agrees']} of {cases.total()}"
            print(f"| {name} | {library} | {counts} | {right} | {ratio:.2g} |", flush=True)
