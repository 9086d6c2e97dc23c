"""Signs cut from the handwritten pages of MUSCIMA++, for the synthesiser to print among its own strokes."""

import tarfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from scoreseek.manuscript.staff import Image

SPECIMEN_SPACING = 29  # pixels between the staff lines of MUSCIMA++

Specimens = Mapping[str, Sequence[Image]]
"""One writer's ink masks of each sign."""

_SIGNS = {
    "noteheadFull": "head.filled",
    "noteheadHalf": "head.void",
    "noteheadWhole": "head.void",
    "accidentalFlat": "accidental.flat",
    "accidentalSharp": "accidental.sharp",
    "accidentalNatural": "accidental.natural",
    "gClef": "clef.G",
    "fClef": "clef.F",
    "cClef": "clef.C",
    "timeSigCommon": "metersign.C",
    "numeral3": "digit.3",
    "fermataAbove": "fermata",
}
_MOST_OF_A_SIGN = 40

# Where the line or space that a sign names lies, as a share of its height from the top.
ANCHORS = {"accidental.flat": 0.76, "clef.G": 0.63, "clef.F": 0.3}


def read_specimens(archive: Path) -> list[Specimens]:
    """The specimens of each writer in the MUSCIMA++ 2.0 archive."""
    writers: dict[str, dict[str, list[Image]]] = defaultdict(lambda: defaultdict(list))
    with tarfile.open(archive) as pages:
        for member in pages:
            page = pages.extractfile(member) if member.name.endswith("D-ideal.xml") else None
            if page is None:
                continue
            signs = writers[Path(member.name).name.split("_")[1]]
            for node in ElementTree.parse(page).getroot():
                sign = _SIGNS.get(node.findtext("ClassName", ""))
                if sign and len(signs[sign]) < _MOST_OF_A_SIGN:
                    signs[sign].append(_mask(node))
    return [dict(signs) for signs in writers.values()]


def _mask(node: ElementTree.Element) -> Image:
    runs = np.array([run.split(":") for run in node.findtext("Mask", "").split()], dtype=int)
    return (
        np.repeat(runs[:, 0] * 255, runs[:, 1]).astype(np.uint8).reshape(int(node.findtext("Height", "")), -1)
    )
