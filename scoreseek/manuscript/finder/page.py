"""From a page image to its staves."""

import numpy as np

from scoreseek.manuscript.finder.evidence import Pyramid
from scoreseek.manuscript.finder.layout import join_rows, reach_margins, reading_order
from scoreseek.manuscript.finder.looks import Look, look_at
from scoreseek.manuscript.finder.seeds import find_seeds
from scoreseek.manuscript.finder.tracing import fit_lines, follow, snap, sprout
from scoreseek.manuscript.finder.track import Track
from scoreseek.manuscript.finder.writing import written
from scoreseek.manuscript.staff import Image, Staff


def find_staves(page: Image) -> list[Staff]:
    """The staves of a grey or RGB page in reading order, blank ones included."""
    pieces = _select(_trace(Pyramid(page)))
    if not pieces:
        return []
    tracks = _agree(reach_margins(join_rows(pieces)))
    tracks = reading_order(tracks)
    return [track.staff(flag) for track, flag in zip(tracks, written(tracks), strict=True)]


def _trace(pyramid: Pyramid) -> list[tuple[Track, Look]]:
    seeds = find_seeds(pyramid)
    x, y, size = np.array([(seed.x, seed.y, seed.spacing) for seed in seeds]).reshape(-1, 3).T
    score = np.array([seed.score for seed in seeds])
    usual = np.zeros(len(seeds), bool)
    depths = []
    waiting = np.ones(len(seeds), bool)
    found = []
    for index, seed in enumerate(seeds):
        if not waiting[index] or (not usual[index] and seed.score < (0.55 if depths else 0.35)):
            continue
        track = sprout(pyramid, seed)
        look = look_at(track)
        if (
            look.clarity < 0.3
            or look.between > 0.6 * look.clarity
            or (depths and look.depth < 0.15 * np.median(depths))
        ):
            continue
        track = follow(track)
        if len(track) < 5:
            continue
        look = look_at(track)
        alike = np.abs(np.log(size / track.size)) < 0.25
        if _sure(track, look):
            waiting &= ~track.covers(x, y, 1.5 * size / track.size)
            usual |= np.abs(np.log(size / track.size)) < 0.15
            depths.append(look.depth)
        waiting &= ~(track.covers(x, y, 0) & alike)
        if look.weakest > 0.1 and look.clarity > 0.3 and look.between < 0.6 * look.clarity:
            found.append((track, look))
    return found


def _sure(track, look):
    return (
        look.clarity > 0.5 and look.weakest > 0.3 and look.between < 0.35 * look.clarity and len(track) >= 14
    )


def _worth(track, look):
    return (look.clarity + look.weakest - look.between) * np.sqrt(min(len(track), 25))


def _select(found: list[tuple[Track, Look]]) -> list[Track]:
    kept = []
    for track, look in sorted(found, key=lambda pair: -_worth(*pair)):
        free = np.ones(len(track), bool)
        for other, _ in kept:
            free &= ~other.covers(track.x, track.y, (track.offsets[-1] + 0.3) * track.size / other.size)
        runs = np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2)
        start, stop = max(runs, key=np.ptp, default=(0, 0))
        if stop - start >= max(5, 0.3 * len(track)):
            kept.append((track.part(start, stop), look))
    sure = [(track, look) for track, look in kept if _sure(track, look)] or kept[:1]
    if not sure:
        return []
    depth = np.percentile([look.depth for _, look in sure], 75)
    sure = [(track, look) for track, look in sure if look.depth > 0.25 * depth]
    sizes = np.array([track.size for track, _ in sure])
    return [t for t, look in kept if look.depth > 0.25 * depth and np.abs(np.log(sizes / t.size)).min() < 0.2]


def _agree(tracks: list[Track]) -> list[Track]:
    usual = 5 if np.average([len(t.offsets) for t in tracks], weights=[len(t) for t in tracks]) >= 4.4 else 4
    return [snap(fit_lines(track, bar=0.15 if usual == 5 else 0.6)) for track in tracks]
