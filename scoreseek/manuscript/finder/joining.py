"""Joining the pieces of a staff that is broken by an initial, a blot, crowded notes or fading."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from scoreseek.manuscript.finder.evidence import SAMPLES
from scoreseek.manuscript.finder.fitting import fit_lines, snap
from scoreseek.manuscript.finder.layout import Layout
from scoreseek.manuscript.finder.tracing import runs
from scoreseek.manuscript.finder.track import Track

# All in spaces.
_WIDEST_GAP = 20
_WIDEST_HOLE = 7  # bare paper, within one staff
_NARROWEST_GUTTER = 1.3


@dataclass(frozen=True)
class _Gap:
    """Between two pieces of one row, from page column `left` to `right`."""

    before: int
    after: int
    left: float
    right: float
    bare: float


def join_rows(pieces: list[Track]) -> list[Track]:
    pieces = sorted(pieces, key=lambda piece: piece.x[0])
    layout, gaps = Layout(pieces), _gaps(pieces)
    rows = {index: [piece] for index, piece in enumerate(pieces)}  # by their last piece
    for gap in gaps:
        # An initial may fill the gutter in this row, so bare gaps in two other rows count as well.
        bare_gaps = sum(
            other.bare > _NARROWEST_GUTTER
            for other in gaps
            if other.left < gap.right and other.right > gap.left
        )
        gutter = (gap.bare > _NARROWEST_GUTTER or bare_gaps >= 2) and layout.gutter_between(
            gap.before, gap.after
        )
        if gap.bare < _WIDEST_HOLE and not gutter:
            rows[gap.after] = rows.pop(gap.before) + rows[gap.after]
    return [reduce(_joined, row) for row in rows.values()]


def _gaps(pieces: list[Track]) -> list[_Gap]:
    """`pieces` are sorted by their left ends. Each follows at most one other."""
    gaps: list[_Gap] = []
    for index, piece in enumerate(pieces):
        free = set(range(index)) - {gap.before for gap in gaps}
        if earlier := [other for other in free if _continues(pieces[other], piece)]:
            before = max(earlier, key=lambda other: pieces[other].x[-1])
            left, right = pieces[before].x[-1], piece.x[0]
            gaps.append(_Gap(before, index, left, right, _bare(_bridged(pieces[before], piece), left, right)))
    return gaps


def _continues(first: Track, second: Track) -> bool:
    gap = np.array([first.x[-1], second.x[0]])
    width = (gap[1] - gap[0]) / first.size
    if not -2 < width < _WIDEST_GAP or abs(np.log(first.spacing[-1] / second.spacing[0])) >= 0.25:
        return False
    apart = np.abs(first.y_at(gap) - second.y_at(gap)).min() / first.size
    if apart < 1.7 or apart > 2.6:
        return bool(apart < 1.7)
    # One piece may lie two lines off, on lines that show through the leaf. The true lines then run on.
    whole = snap(_bridged(first, second))
    halves = (whole.spanning(*piece.x[[0, -1]]) for piece in (first, second))
    return width < _WIDEST_HOLE and all(half.weakest > 0.1 for half in halves)


def _bare(track: Track, left: float, right: float) -> float:
    """Between two page columns, the longest stretch with no lines, paint or writing."""
    unruled = np.repeat((track.x > left) & (track.x < right) & (track.ruled < 0.3), SAMPLES)
    shade = np.median(track.band[track.rows[0] : track.rows[-1]], axis=0)
    unpainted = shade > 0.7 * np.median(shade)
    return np.diff(runs(unruled & unpainted & ~track.marked(track.ink))).max(initial=0) / SAMPLES


def _joined(first: Track, second: Track) -> Track:
    return fit_lines(snap(_bridged(first, second)))


def _bridged(first: Track, second: Track) -> Track:
    """One track through both pieces. The shorter is moved by whole spaces onto the lines of the longer."""
    main, other = (first, second) if len(first) >= len(second) else (second, first)
    gap = np.array([first.x[-1], second.x[0]])
    apart = (other.y_at(gap) - main.y_at(gap)).mean() / main.size
    half = (len(main.offsets) - len(other.offsets)) / 2
    agreed = half == 0 and abs(apart) < 0.75
    moved = replace(other, y=other.y - (0 if agreed else round(apart - half) + half) * other.spacing)
    first, second = (main, moved) if main is first else (moved, main)
    head = np.array([first.x, first.y, first.spacing])[:, first.x < second.x[0]]
    known, y, spacing = np.hstack([head, [second.x, second.y, second.spacing]])
    x = main.spanning(known[0], known[-1]).x
    return replace(main, x=x, y=np.interp(x, known, y), spacing=np.interp(x, known, spacing))
