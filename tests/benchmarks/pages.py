"""The figures of docs/accuracy/pages.md: python -m tests.benchmarks.pages [PART...]"""

import os
import sys
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from scoreseek.engine.pages.models import shipped
from scoreseek.engine.pages.scanning import Task, scan_page
from scoreseek.manuscript.search.packing import unpack
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.transcription import Transcription, read_transcription
from scoreseek.manuscript.verification import verify
from tests import other_notations
from tests.benchmarks.handwritten import labelled_staves
from tests.other_notations import FONTS, engraved, modern_tune, tablature

# The thresholds were set on the `guide` pages, and on every sixth page of MUSCIMA++ from the first.
GUIDE = {
    "guide: duron, hands": ("duron/*", "hands/*"),
    "guide: prints": ("brucena/*", "casulana/*", "other-prints/*", "partbooks/*/*", "gervaise/*/*-1.png"),
    "guide: chant": ("chant/*/train/*",),
}
UNSEEN = {"unseen: prints": ("seils/test/*", "gervaise/*/*-2.png"), "unseen: chant": ("chant/*/test/*",)}


def paths(data, *patterns):
    found = (path for pattern in patterns for path in sorted(data.glob(f"manuscripts/{pattern}")))
    return [path for path in found if path.suffix in (".jpg", ".png", ".tiff")]


def scan(image, turns=0):
    task = Task(None, "", 0, None, None, "", (), find=True, may_turn=True)
    return scan_page(task, shipped("neural"), np.ascontiguousarray(np.rot90(image, turns)))


def readable(data):
    """Each page as it is, upside down, and on one side or the other."""
    for name, patterns in (UNSEEN | GUIDE).items():
        total = Counter()
        for index, path in enumerate(paths(data, *patterns)):
            if (upright := scan(image := images.load(path, 1))).readings:
                side = 1 + 2 * (index % 2)
                total.update(pages=1, turned=upright.turns != 0, held=not upright.legible)
                total.update(inverted=scan(image, 2).turns == 2, sideways=scan(image, side).turns == side)
        print(name, dict(total), flush=True)


def unreadable(data):
    def fonts(scores):
        return (engraved(score, FONTS[index % len(FONTS)]) for index, score in enumerate(scores))

    def kern(pattern, chosen):
        return fonts(path.read_text() for path in sorted(data.glob(pattern))[chosen])

    archive, kinds = data / "glyphs/muscima-pp-v2.0.tar.gz", ("lute.french", "lute.italian", "guitar")
    sets = {
        "editions": kern("manuscripts/seils/editions/*.krn", slice(1, None, 3)),
        "folk songs": kern("melodies/mtc-ann/krn/*", slice(15, None, 30)),
        "random tunes": fonts(map(modern_tune, range(10, 15))),
        "handwritten": (page for _, page in other_notations.handwritten(archive, slice(3, None, 6))),
        "tablature": (engraved(tablature(10 + n, f"tab.{kind}", n)) for kind in kinds for n in (4, 5, 6)),
        "neumes": (images.load(path, 1) for path in paths(data, "awkward/[fgms]*")),
    }
    for name, pages in sets.items():
        scans = list(map(scan, pages))
        silent = sum(not it.legible or not it.readings for it in scans)
        print(
            f"{name}: {silent} of {len(scans)} give no hits; {sum(it.turns != 0 for it in scans)} turned",
            flush=True,
        )


def transcriptions(data):
    recogniser, chance = shipped("neural").recogniser, Random(0)

    def truths(lines, readings):
        return verify(Transcription(tuple(lines)), readings, recogniser.vocabulary)

    for name in ("seils", "chant/nevers", "chant/cambrai"):
        pages = {
            path: read_transcription(path.with_suffix(".agnostic")) for path in paths(data, f"{name}/test/*")
        }
        total = Counter()
        for path, lines in pages.items():
            readings = [unpack(it.recognised) for it in scan(images.load(path, 1)).readings.values()]
            total.update(pages=1, refused=bool(truths(lines, readings).warning))
            total.update(copy_taken=any(truths([it.best for it in readings], readings).truths))
            voices = [
                it for it in pages if it != path and (name != "seils" or it.stem[:-1] == path.stem[:-1])
            ]
            for other in (pages[it] for it in voices[:4]):
                # Cut or repeated to one line a staff, so that the count gives nothing away.
                total.update(wrong=1, wrong_taken=any(truths((other * 9)[: len(readings)], readings).truths))
                at, line = chance.randrange(len(lines)), chance.choice(other)
                total.update(
                    line_taken=line in truths([*lines[:at], line, *lines[at + 1 :]], readings).truths
                )
        print(name, dict(total), flush=True)
    staves = [it for half in ("guide", "final") for it in labelled_staves(data, half) if it.staff]
    verdicts = [truths([it.tokens], [recogniser.reading(it.strip)]) for it in staves]
    print(f"single labelled staves: {sum(bool(it.warning) for it in verdicts)} of {len(staves)} refused")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (unreadable, transcriptions, readable)}
    for name in sys.argv[1:] or parts:
        parts[name](Path(os.environ["SCORESEEK_DATA"]))
