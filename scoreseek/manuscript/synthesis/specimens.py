"""Signs cut from the pages of MUSCIMA++, for the synthesiser to print among its own strokes."""

from collections.abc import Iterable, Mapping, Sequence

from scoreseek.manuscript.staff import Image
from scoreseek.manuscript.synthesis.muscima import Node

Specimens = Mapping[str, Sequence[Image]]
"""One page's ink masks of each sign."""

SIGNS = {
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


def specimens_of(nodes: Iterable[Node]) -> Specimens:
    signs: dict[str, list[Image]] = {}
    for node in nodes:
        if node.kind in SIGNS and len(masks := signs.setdefault(SIGNS[node.kind], [])) < _MOST_OF_A_SIGN:
            masks.append(node.mask)
    return signs
