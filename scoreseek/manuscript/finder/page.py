"""From a page image to its staves."""

import numpy as np

from scoreseek.manuscript.finder.evidence import SAMPLES, Pyramid
from scoreseek.manuscript.finder.fitting import fit_lines, snap
from scoreseek.manuscript.finder.joining import join_rows
from scoreseek.manuscript.finder.layout import Layout
from scoreseek.manuscript.finder.pieces import find_pieces
from scoreseek.manuscript.finder.tracing import reach, runs
from scoreseek.manuscript.finder.track import Track
from scoreseek.manuscript.staff import Image, Staff


def find_staves(page: Image) -> list[Staff]:
    """The staves of a grey or RGB page in reading order, blank ones included."""
    pieces = find_pieces(Pyramid(page))
    if not pieces:
        return []
    rows = join_rows(pieces)
    layout, ink = Layout(rows), float(np.percentile([row.ink for row in rows], 85))
    tracks = _agree_on_lines([reach(row, *layout.margins(index), ink) for index, row in enumerate(rows)])
    tracks = [tracks[index] for index in Layout(tracks).reading_order()]
    return [snap(track).staff(_is_written(track, ink)) for track in tracks]


def _is_written(track: Track, ink: float) -> bool:
    """It takes a few bold marks, or many fine ones. One blot is not writing, nor is a frame at the ends."""

    def count(share: float) -> int:
        return len(runs(track.marked(ink, share)[SAMPLES:-SAMPLES]))

    # Ink set off from the facing page can be half as dark as writing, but is paler than black lines.
    bold = np.clip(track.darkness, 0.5, 0.7)
    return count(bold) >= min(3, 1 + len(track) // 14) or count(0.5) > len(track) / 7


def _agree_on_lines(tracks: list[Track]) -> list[Track]:
    """Gives a doubtful line the benefit of the page's habit. A clear case keeps its own count."""
    mean = np.average([len(track.offsets) for track in tracks], weights=[len(track) for track in tracks])
    usual, bar = (5, 0.22) if mean >= 4.4 else (4, 0.65)
    return [track if len(track.offsets) == usual else snap(fit_lines(track, bar)) for track in tracks]
