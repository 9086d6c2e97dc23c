"""Adding melody files with `melodies add`, against music21 only parsing them, on one core."""

import tempfile
import warnings
from pathlib import Path

from music21 import converter

from scoreseek.errors import Failure
from scoreseek.melody.files import read_pieces
from tests.benchmarks import melody_data
from tests.benchmarks.speed.identifying import CORPUS
from tests.benchmarks.speed.rows import Row, command, compared, duration, seconds


def rows(folder):
    data = melody_data.folder()
    midi = [*sorted(data.glob("mtc-ann/midi/*.mid")), *sorted(data.glob("hummed/takes/**/*.mid"))][:1000]
    kinds = {
        "MIDI": (midi, 5),
        "kern": (sorted(data.glob("mtc-ann/krn/*.krn")), 1.6),
        "MusicXML": (sorted(CORPUS.glob("bach/bwv*.mxl"))[:100], 1.6),
        "ABC": (list(filter(_is_readable, sorted(CORPUS.glob("ryansMammoth/*.abc"))[:200])), 1.6),
    }
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for kind, (files, target) in kinds.items():
            _parse(files[:3])
            ours = command("melodies", "add", Path(scratch, f"{kind}.scoreseek"), *files).seconds
            yield compared(
                f"Add {len(files):,} {kind} files", ours, seconds(_parse, files), "music21", target
            )
        again = command("melodies", "add", Path(scratch, "MIDI.scoreseek"), *midi).seconds
        yield Row("Add those MIDI files again, which parses none", duration(again))


def _is_readable(file):
    return not any(isinstance(piece, Failure) for piece in read_pieces(file))


def _parse(files):
    with warnings.catch_warnings(action="ignore"):
        for file in files:
            converter.parseFile(file, forceSource=True, storePickle=False)
