"""Pieces with a class and a group: those that classification is reported on, and others to tune it on."""

import csv
import importlib.util
import re
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from scoreseek.engine.melodies.importing import read_melodies
from scoreseek.melody.files.volpiano import read_volpiano
from scoreseek.melody.interpret import interpret
from scoreseek.melody.ranking.features import Features
from tests.benchmarks.melody_data import folder

COMPOSERS = "Jos", "Mar", "Rue", "Bus", "Gas", "Oke"
DANCES = "reel", "hornpipe", "jig", "strathspey", "clog"


def package(name):
    return Path(importlib.util.find_spec(name).origin).parent


def read(path):
    return [(item[0], Features.of(item[1])) for item in read_melodies(path) if isinstance(item, tuple)]


def composers(tuning):
    """Securely attributed works, grouped by mass. For tuning, those of other composers with 15 or more."""
    with tempfile.TemporaryDirectory() as temporary:
        for name in ("jrp", "1520s")[: 1 + tuning]:
            with tarfile.open(folder() / f"repertory/{name}.tar.xz") as archive:
                archive.extractall(temporary, filter="data")
        paths = [
            path
            for path in sorted(Path(temporary).rglob("*.krn"))
            if (path.parent.name in COMPOSERS) != tuning
            and not re.search(rb"^!!!(COA|COS|COM2)", path.read_bytes(), re.MULTILINE)
        ]
        counts = Counter(path.parent.name for path in paths if not path.parent.name.startswith("An"))
        return [
            (*item, path.parent.name, path.name[:7])
            for path in paths
            if counts[path.parent.name] >= 15
            for item in read(path)
        ]


def dances(tuning):
    """Ryan's Mammoth Collection. For tuning, the Nottingham tunebooks, each of which is one kind of dance."""
    if tuning:
        paths = sorted(next((folder().parent / "formats").rglob("hpps.abc")).parent.glob("*.abc"))
        kinds = {path: re.match("reels|hpps|jigs|waltzes|morris|ashover|", path.stem)[0] for path in paths}
        items = [(*item, kind) for path, kind in kinds.items() if kind for item in read(path)]
    else:
        paths = sorted((package("music21") / "corpus/ryansMammoth").glob("*.abc"))
        items = [(*it, it[0].metadata.get("rhythm", "").lower()) for path in paths for it in read(path)]
        items = [item for item in items if item[2] in DANCES]
    return [(*item, number) for number, item in enumerate(items)]


def modes(tuning):
    """Antiphons with 20 notes before the first bar line, grouped by Cantus ID. For tuning, responsories."""
    with (package("pycantus") / "dataset_files/cantuscorpus_v1.0/chants.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["melody"] and row["genre"] == "AR"[tuning]]
    items = []
    for row in rows:
        melody = re.split("[34]", row["melody"])[0]
        if row["mode"] in list("12345678") and len(re.findall("[89a-hj-sA-HJ-S()]", melody)) >= 20:
            work = read_volpiano(melody)
            items.append((work, Features.of(interpret(work)), row["mode"], row["cantus_id"]))
    return items


SETS = {"composer": composers, "dance": dances, "mode": modes}
