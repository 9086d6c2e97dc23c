"""Following a staff from a seed to the ends of its lines."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import FAINT, ROWS, Floats, Pyramid
from scoreseek.manuscript.finder.fitting import fit_lines, smooth, snap
from scoreseek.manuscript.finder.paths import best_path
from scoreseek.manuscript.finder.seeds import Seed
from scoreseek.manuscript.finder.track import Track

SHORTEST = 5  # cells
_AHEAD = 56  # cells searched in one round
_ROUNDS = 30
_DRIFT = 3 * ROWS // 2  # rows that a staff may move within one round


def track_at(pyramid: Pyramid, seed: Seed) -> Track:
    """A few cells of staff around a seed."""
    along = np.arange(-3, 4) * seed.spacing
    y = seed.y + along * seed.slope
    spacing = np.full(len(y), seed.spacing)
    return fit_lines(snap(Track(pyramid, seed.x + along, y, spacing, np.arange(4) - 1.5)))


def follow(start: Track) -> Track:
    """The track continued both ways, as far as the lines run clearly."""
    track = start
    for _ in range(_ROUNDS):
        track = replace(track, contrast=max(FAINT, round(0.4 * track.depth)))
        grown, finished = _grow(track, 0, track.pyramid.width, least_vote=0.15, most_loss=0.4)
        track = fit_lines(snap(grown))
        if finished and len(track.offsets) == len(grown.offsets):
            break
    return track


def extend(track: Track, left: float, right: float, ink: float) -> Track:
    """Continued towards two page columns on the faintest of lines, but only as far as there is writing."""
    left, right = max(left, 0), min(right, track.pyramid.width)
    if left > track.x[0] - 1.5 * track.step and right < track.x[-1] + 1.5 * track.step:
        return track
    grown = replace(track, contrast=max(FAINT, round(0.2 * track.depth)))
    for _ in range(_ROUNDS):
        grown, finished = _grow(grown, left, right, least_vote=0.1, most_loss=1.5)
        if finished:
            break
    marked = grown.marked(ink).reshape(len(grown), -1).any(axis=1)
    for side in (grown.x < track.x[0], grown.x > track.x[-1]):
        if side.sum() >= SHORTEST and not _is_more_music(grown.part(*runs(side)[0]), track, ink):
            marked = marked & ~side
    first, start = int(marked.argmax()), int(np.searchsorted(grown.x, track.x[0]))
    if marked.any() and start - first >= SHORTEST and _is_woodcut(grown.part(first, start), track):
        marked = marked & (grown.x >= track.x[0])
    needed = np.append(grown.x[marked], track.x[[0, -1]])
    return snap(replace(grown, contrast=track.contrast).spanning(needed.min(), needed.max()))


def _is_more_music(extension: Track, track: Track, ink: float) -> bool:
    """False for rows of text, and for an initial or a rubric, which are far more crowded than the staff."""
    return extension.text_likeness < 0.2 and extension.marked(ink).mean() < track.marked(ink).mean() + 0.35


def _is_woodcut(opening: Track, track: Track) -> bool:
    """Whether what stands before a staff is darker than it, with next to no lines."""
    unruled = (
        opening.clarity < 0.25 * track.clarity and np.percentile(opening.ruled, 75) < 0.8 * track.clarity
    )
    return bool(unruled) and opening.brightness < 0.975 * track.brightness


def unbroken(track: Track) -> list[Track]:
    """The stretches of a track between gaps in its lines."""
    gaps = [(start, stop) for start, stop in runs(track.ruled < 0.5 * track.clarity) if stop - start >= 3]
    edges = np.concatenate([[0], np.ravel(gaps), [len(track)]]).astype(int).reshape(-1, 2)
    return [track.part(start, stop) for start, stop in edges if stop - start >= SHORTEST]


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Rows of start and stop."""
    padded = np.concatenate([[False], flags, [False]])
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def _grow(track: Track, left: float, right: float, least_vote: float, most_loss: float) -> tuple[Track, bool]:
    """Continued towards two page columns while the mean vote exceeds `least_vote`, and whether it ended.

    It has not ended if the lines curved out of the band that was searched.
    """
    x = track.x[[0, -1]]
    ahead = x + np.array([-_AHEAD, _AHEAD]) * track.step
    wide = track.spanning(np.clip(left, ahead[0], x[0]), np.clip(right, x[1], ahead[1]))
    # From the second cell at each end, since the last is the least sure.
    first, last = np.round((track.x[[1, -2]] - wide.x[0]) / wide.step).astype(int)
    gains = _shifted_votes(wide) - np.float32(least_vote)
    before, after = (
        best_path(gains[first::-1].copy(), most_loss)[:0:-1],
        best_path(gains[last:], most_loss)[1:],
    )
    rows = np.concatenate([before, np.zeros(last - first + 1), after])
    part = wide.part(first - len(before), last + 1 + len(after))
    if len(part) < SHORTEST:
        return track, True
    finished = _stayed_in_view(before) and _stayed_in_view(after)
    return replace(part, y=part.y + smooth(rows / ROWS, np.ones(len(rows)), 1.5) * part.spacing), finished


def _stayed_in_view(rows: NDArray[np.intp]) -> bool:
    return len(rows) < 4 or bool(len(rows) < _AHEAD - 3 and np.abs(rows).max() < _DRIFT / 2)


def _shifted_votes(track: Track) -> Floats:
    """(cells, rows): the mean vote of the lines if the staff were moved up or down by as much as `_DRIFT`."""
    lenient = (cv2.dilate(track.votes, np.ones((3, 1), np.uint8)) + track.votes) / 2
    lines = lenient[track.rows[:, None] + np.arange(-_DRIFT, _DRIFT + 1)]
    # Without the best line, which alone could be a frame or the baseline of a row of text.
    return np.ascontiguousarray((lines.sum(axis=0) - lines.max(axis=0)).T) / np.float32(len(lines) - 1)
