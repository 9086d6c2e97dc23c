"""From a page image to its staves."""

import cv2
import numpy as np

from scoreseek.manuscript.finder.evidence import ROWS, Pyramid, votes
from scoreseek.manuscript.finder.seeds import find_seeds
from scoreseek.manuscript.finder.track import Track, follow
from scoreseek.manuscript.staff import Image, Staff


def find_staves(page: Image) -> list[Staff]:
    """The staves of a grey or RGB page in reading order, blank ones included."""
    pyramid = Pyramid(page)
    seeds = find_seeds(pyramid)
    x, y, size = np.array([(s.x, s.y - 1.5 * s.spacing, s.spacing) for s in seeds]).reshape(-1, 3).T
    waiting = np.ones(len(seeds), bool)
    longest = max((follow(pyramid, seed) for seed in seeds[:6]), key=lambda track: len(track.x), default=None)
    if longest is not None:
        waiting = np.abs(np.log(size / longest.size)) < 0.25
    tracks: list[Track] = []
    for index, seed in enumerate(seeds):
        if not waiting[index]:
            continue
        track = follow(pyramid, seed)
        if not (track.spacing > 0.6 * seed.spacing).all():
            continue
        profile = votes(track.band(pyramid, 3)).mean(axis=1)
        good = (
            len(track.x) >= 10
            and profile[track.rows(3)].min() > 0.25
            and profile[track.rows(3)].mean() > 0.42
        )
        if good and not any(_covers(other, track.x, track.y).mean() > 0.3 for other in tracks):
            tracks.append(track)
            waiting &= ~_covers(track, x, y)
        else:
            waiting &= ~(_covers(track, x, y) & (np.abs(size / track.size - 1) < 0.2))
    if not tracks:
        return []
    looks = np.array([_look(pyramid, track) for track in tracks]).reshape(-1, 2)
    clear = (looks >= [0.2, 0.65] * np.percentile(looks, 75, axis=0)).all(axis=1)
    tracks = [track for track, kept in zip(tracks, clear, strict=True) if kept]
    return [_staff(pyramid, track) for track in sorted(tracks, key=lambda track: track.y.mean())]


def _look(pyramid: Pyramid, track: Track) -> tuple[float, float]:
    """How dark the lines are in grey levels, and how clear in votes."""
    band, rows = track.band(pyramid, 3), track.rows(3)
    depth = np.minimum(band[rows - 3], band[rows + 3]).astype(float) - band[rows]
    return float(np.median(depth)), float(votes(band)[rows].mean())


def _covers(track: Track, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (
        (x >= track.x[0])
        & (x <= track.x[-1])
        & (np.abs(y - np.interp(x, track.x, track.y)) < 3.5 * track.size)
    )


def _staff(pyramid: Pyramid, track: Track) -> Staff:
    band = track.band(pyramid, 3)
    marks = cv2.morphologyEx(band, cv2.MORPH_CLOSE, np.ones((ROWS - 2, 1), np.uint8))[ROWS:-ROWS]
    written = (marks < 0.6 * np.median(marks)).any(axis=0)[4:-4].sum() >= 8
    track = track.extended(1, 1)
    keep = np.unique(np.linspace(0, len(track.x) - 1, len(track.x) // 3 + 2).round().astype(int))
    path = np.column_stack([track.x, track.y + track.offsets[-1] * track.spacing, track.spacing])[keep]
    return Staff(tuple(map(tuple, path.round(2).tolist())), len(track.offsets), bool(written))
