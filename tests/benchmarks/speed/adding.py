"""Adding melody files with `melodies add`, against music21 only parsing them. Both use every core."""

import tempfile
import warnings
from pathlib import Path

from music21 import converter

from scoreseek.engine.processes import CORES, process_pool
from scoreseek.errors import Failure
from scoreseek.melody.files import read_pieces
from tests.benchmarks import melody_data
from tests.benchmarks.speed.chants import chants, write_chants
from tests.benchmarks.speed.projects import CORPUS
from tests.benchmarks.speed.rows import Row, command, compared, duration, seconds

CHANTS = 31_000


def rows(folder):
    data = melody_data.folder()
    midi = [*sorted(data.glob("mtc-ann/midi/*.mid")), *sorted(data.glob("hummed/takes/**/*.mid"))][:1000]
    kinds = {
        "MIDI": midi,
        "kern": sorted(data.glob("mtc-ann/krn/*.krn")),
        "MusicXML": sorted(CORPUS.glob("bach/bwv*.mxl"))[:100],
        "ABC": list(filter(_is_readable, sorted(CORPUS.glob("ryansMammoth/*.abc"))[:200])),
    }
    with tempfile.TemporaryDirectory(dir=folder) as scratch, process_pool(CORES) as pool:
        for kind, files in kinds.items():
            list(pool.map(_parse, files[: 4 * CORES]))
            baseline = seconds(_parse_all, pool, files)
            ours = command("melodies", "add", Path(scratch, f"{kind}.scoreseek"), *files).seconds
            yield compared(f"Add {len(files):,} {kind} files", ours, baseline, "music21")
        again = command("melodies", "add", Path(scratch, "MIDI.scoreseek"), *midi).seconds
        yield Row("Add those MIDI files again, which parses none", duration(again))

        book, project = (
            write_chants(Path(scratch, "all.volpiano"), chants(CHANTS)),
            Path(scratch, "c.scoreseek"),
        )
        run = command("melodies", "add", project, book)
        yield Row(
            f"Add {CHANTS:,} chants from one file",
            f"{duration(run.seconds)}, {run.megabytes:.0f} MB of memory",
        )
        yield Row("That project's size", f"{project.stat().st_size / 1e6:.0f} MB")


def _is_readable(file):
    return not any(isinstance(piece, Failure) for piece in read_pieces(file))


def _parse_all(pool, files):
    list(pool.map(_parse, files, chunksize=4))


def _parse(file):
    with warnings.catch_warnings(action="ignore"):
        converter.parseFile(file, forceSource=True, storePickle=False)
