"""From a page image to its staves."""

import numpy as np

from scoreseek.manuscript.finder.evidence import SAMPLES, Pyramid
from scoreseek.manuscript.finder.fitting import fit_lines, snap
from scoreseek.manuscript.finder.joining import join_rows
from scoreseek.manuscript.finder.layout import Layout
from scoreseek.manuscript.finder.pieces import find_pieces
from scoreseek.manuscript.finder.slips import off_the_text, without_slips
from scoreseek.manuscript.finder.tracing import extend, runs
from scoreseek.manuscript.finder.track import Track
from scoreseek.manuscript.staff import Image, Staff


def find_staves(page: Image) -> list[Staff]:
    """The staves of a grey or RGB page in reading order, blank ones included."""
    pieces = find_pieces(Pyramid(page))
    if not pieces:
        return []
    rows = join_rows(pieces)
    layout, ink = Layout(rows), float(np.percentile([row.ink for row in rows], 85))
    tracks = _with_usual_lines([extend(row, *layout.margins(index), ink) for index, row in enumerate(rows)])
    tracks = [off_the_text(without_slips(tracks[index])) for index in Layout(tracks).reading_order()]
    return [snap(track).staff(_is_written(track, ink)) for track in tracks]


def _is_written(track: Track, ink: float) -> bool:
    """Whether it has a few bold marks or many fine ones. One blot, or a frame at its ends, is too few."""

    def count(share: float) -> int:
        return len(runs(track.marked(ink, share)[SAMPLES:-SAMPLES]))

    # Ink set off from the facing page can be half as dark as writing, but is paler than black lines.
    bold = np.clip(track.darkness, 0.5, 0.7)
    return count(bold) >= min(3, 1 + len(track) // 14) or count(0.5) > len(track) / 7


def _with_usual_lines(tracks: list[Track]) -> list[Track]:
    """Each track with the page's usual number of lines, unless its own number is clear."""
    mean = np.average([len(track.offsets) for track in tracks], weights=[len(track) for track in tracks])
    # Among many staves of four lines, a fifth is likelier to be the text's ruling or to show through.
    usual, least_share = (5, 0.22) if mean >= 4.4 else (4, 0.9 if mean < 4.2 else 0.65)
    return [track if len(track.offsets) == usual else snap(fit_lines(track, least_share)) for track in tracks]
