"""From a page image to its staves."""

import numpy as np

from scoreseek.manuscript.finder.evidence import SAMPLES, Pyramid
from scoreseek.manuscript.finder.layout import join_rows, reach_margins, reading_order
from scoreseek.manuscript.finder.pieces import find_pieces
from scoreseek.manuscript.finder.tracing import fit_lines, runs, snap
from scoreseek.manuscript.finder.track import Track
from scoreseek.manuscript.staff import Image, Staff


def find_staves(page: Image) -> list[Staff]:
    """The staves of a grey or RGB page in reading order, blank ones included."""
    pieces = find_pieces(Pyramid(page))
    if not pieces:
        return []
    tracks = reading_order(_agree_on_lines(reach_margins(join_rows(pieces))))
    ink = float(np.percentile([track.ink for track in tracks], 85))
    return [snap(track).staff(_is_written(track, ink)) for track in tracks]


def _is_written(track: Track, ink: float) -> bool:
    """One blot is not writing, and neither is a frame at the ends of the lines."""
    return len(runs(track.marked(ink)[SAMPLES:-SAMPLES])) >= 3


def _agree_on_lines(tracks: list[Track]) -> list[Track]:
    """Gives a doubtful line the benefit of the page's habit. A clear case keeps its own count."""
    mean = np.average([len(track.offsets) for track in tracks], weights=[len(track) for track in tracks])
    usual, bar = (5, 0.15) if mean >= 4.4 else (4, 0.65)
    return [track if len(track.offsets) == usual else snap(fit_lines(track, bar)) for track in tracks]
