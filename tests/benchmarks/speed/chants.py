"""Real chants in families, from the package pycantus: those of one Cantus ID count as one song."""

import csv
import random
import re
from collections import defaultdict

from tests.benchmarks.style_data import package


def chants(count, notes=range(20, 1000)):
    """(Cantus ID, Volpiano) pairs, of IDs that have five or more chants of that length, in a fixed order."""
    families = defaultdict(list)
    with (package("pycantus") / "dataset_files/cantuscorpus_v1.0/chants.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            melody = row["melody"]
            if re.fullmatch(r"1-\S*", melody) and len(re.findall("[89a-hj-sA-HJ-S()]", melody)) in notes:
                families[row["cantus_id"]].append(melody)
    ids = sorted(id for id, melodies in families.items() if id and len(melodies) >= 5)
    random.Random(0).shuffle(ids)
    return [(id, melody) for id in ids for melody in families[id]][:count]


def write_chants(path, chants):
    """One Volpiano file, in which each chant has its ID for a title."""
    path.write_text("".join(f"Chant {id}\n{melody}\n" for id, melody in chants), encoding="utf-8")
    return path
