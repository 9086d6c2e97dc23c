"""Mending a track that lies a line off, as it can where blots, crowded notes or fading hide the lines."""

from dataclasses import replace

import numpy as np

from scoreseek.manuscript.finder.evidence import ROWS, Floats
from scoreseek.manuscript.finder.fitting import snap
from scoreseek.manuscript.finder.track import Track

_RAMP = 5  # cells on either side of a slip, over which the track moves from one line to the next
_LEAST_GAIN = 3  # in whole cells of one clear line


def without_slips(track: Track) -> Track:
    """With either end moved up or down by a space, if it then lies on more lines and bends less."""
    for _ in range(3):
        if (mended := _mended(track)) is None:
            break
        track = mended
    return track


def off_the_text(track: Track) -> Track:
    """Moved up by a space if only three lines show, and a row of text was taken for the bottom one."""
    top, *inner, bottom = track.rows
    unruled = len(inner) == 2 and track.profile[bottom] < min(0.2, 0.5 * track.clarity)
    if unruled and track.roughness[bottom] > 1.5 * track.roughness[[top - ROWS, top, *inner]].max():
        return replace(track, y=track.y - track.spacing, offsets=np.append(-1.5, track.offsets[:-1] + 1))
    return track


def _mended(track: Track) -> Track | None:
    def votes(row: int) -> Floats:
        return track.votes[row - 2 : row + 3].max(axis=0)

    top, bottom = track.rows[[0, -1]]
    # What each cell gains by a move up, and down, less a little so that an even choice stays as it is.
    gains = np.array([votes(top - ROWS) - votes(bottom), votes(bottom + ROWS) - votes(top)])
    gains = gains / max(track.clarity, 0.1) - 0.2
    totals = np.array([gains.cumsum(axis=1), gains[:, ::-1].cumsum(axis=1)[:, ::-1]])
    if totals.max() < _LEAST_GAIN:
        return None
    onwards, down, cell = np.unravel_index(totals.argmax(), totals.shape)
    cells = np.arange(len(track))
    moved = cells >= cell if onwards else cells <= cell
    y = track.y + moved * track.spacing * (1 if down else -1)
    steady = np.abs(cells - cell) > _RAMP
    if not (steady & moved).any() or not (steady & ~moved).any():
        return None
    mended = snap(replace(track, y=np.interp(cells, cells[steady], y[steady])))
    return mended if _bend(mended) < _bend(track) else None


def _bend(track: Track) -> float:
    """The mean distance from a parabola."""
    cells = np.arange(len(track))
    return float(np.abs(track.y - np.polyval(np.polyfit(cells, track.y, 2), cells)).mean())
