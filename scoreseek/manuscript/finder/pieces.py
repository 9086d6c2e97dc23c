"""The unbroken stretches of staff on a page, without text, ornament or what shows through the leaf."""

import numpy as np

from scoreseek.manuscript.finder.evidence import Floats, Pyramid
from scoreseek.manuscript.finder.seeds import Seed, Survey
from scoreseek.manuscript.finder.tracing import SHORTEST, follow, runs, sprout, unbroken
from scoreseek.manuscript.finder.track import Track

_GHOST = 0.15  # lines paler than this share of the page's are on the other side of the leaf
_PALE = 0.3
_ALIKE = 0.2  # log ratio of two line spacings that count as one size
_FALSE_STARTS = 40  # weak seeds tried before a page is taken to have no staves


def find_pieces(pyramid: Pyramid) -> list[Track]:
    """The clearest staves say what size, slope and ink to expect, and fainter ones must be like them."""
    survey, found = Survey(pyramid), _Findings(pyramid)
    seeds = survey.any_seeds(least=0.3)
    found.trace([seed for seed in seeds if seed.score >= 0.6])
    if not found.sure:
        found.trace([seed for seed in seeds if seed.score < 0.6][:_FALSE_STARTS])
    kinds = _without_overlaps(found.sure or found.plausible)[: None if found.sure else 1]
    while kinds:
        alike = [
            track
            for track in kinds
            if _alike(track.size, kinds[0].size) and abs(track.slope - kinds[0].slope) < 0.05
        ]
        size, slope = np.median([(track.size, track.slope) for track in alike], axis=0)
        found.trace(survey.seeds_like(size, slope, least=0.25))
        kinds = [track for track in kinds if track not in alike]
    kept = _without_overlaps(found.plausible)
    sure = [track for track in kept if _is_sure(track)] or [t for t in kept[:1] if _is_clear(t)]
    if not sure:
        return []
    ink = np.percentile([track.depth for track in sure], 75)
    models = [track for track in sure if track.depth >= _PALE * ink]
    return [track for track in kept if any(_vouches(model, track, ink) for model in models)]


def _vouches(model: Track, track: Track, ink: float) -> bool:
    """Pale lines must also stand in the model's column, and bear writing about as dark as its own."""
    if not _alike(track.size, model.size) or track.depth < _GHOST * ink:
        return False
    return track.depth >= _PALE * ink or (
        model.x[0] < track.x.mean() < model.x[-1] and track.ink > 0.7 * model.ink
    )


class _Findings:
    def __init__(self, pyramid: Pyramid) -> None:
        self.pyramid = pyramid
        self.plausible: list[Track] = []
        self.sure: list[Track] = []

    def trace(self, seeds: list[Seed]) -> None:
        x, y, size = np.array([(seed.x, seed.y, seed.spacing) for seed in seeds]).reshape(-1, 3).T
        waiting = np.ones(len(seeds), bool)
        for track in self.sure:
            waiting &= ~_explains(track, x, y, size)
        for index, seed in enumerate(seeds):
            if not waiting[index]:
                continue
            start = sprout(self.pyramid, seed)
            if not _is_plausible(start):
                continue
            if self.sure and start.depth < _GHOST * self.sure[0].depth / 2:
                waiting &= ~(
                    start.spanning(0, self.pyramid.width).covers(x, y, 0) & (np.abs(x - seed.x) < 30 * size)
                )
                continue
            whole = follow(start)
            waiting &= ~(whole.covers(x, y, 0) & _alike(size, whole.size))
            for track in filter(_is_plausible, unbroken(whole)):
                self.plausible.append(track)
                if _is_sure(track):
                    self.sure.append(track)
                    waiting &= ~_explains(track, x, y, size)


def _explains(track: Track, x: Floats, y: Floats, size: Floats) -> Floats:
    """Which seeds use the lines of a track. Far smaller ones do not: its "lines" might be whole staves."""
    return track.covers(x, y, 1.5 * size / track.size) & (size > track.size / 4)


def _alike(size: Floats | float, other: float) -> Floats:
    return np.abs(np.log(size / other)) < _ALIKE


def _is_plausible(track: Track) -> bool:
    return track.clarity > 0.28 and track.weakest > 0.15 and track.clutter < 0.6 * track.clarity


def _is_sure(track: Track) -> bool:
    return len(track) >= 14 and _is_clear(track)


def _is_clear(track: Track) -> bool:
    return track.clarity > 0.48 and track.weakest > 0.33 and track.clutter < 0.35 * track.clarity


def _worth(track: Track) -> float:
    return (track.clarity + track.weakest - track.clutter - 0.3) * min(len(track), 25) ** 0.5


def _without_overlaps(tracks: list[Track]) -> list[Track]:
    """Best first, each cut to its longest stretch that is clear of better ones."""
    kept: list[Track] = []
    for track in sorted(tracks, key=_worth, reverse=True):
        free = np.ones(len(track), bool)
        for other in kept:
            free &= ~other.covers(track.x, track.y, (track.offsets[-1] + 0.3) * track.size / other.size)
        start, stop = max(runs(free), key=np.ptp, default=(0, 0))
        if stop - start >= max(SHORTEST, 0.3 * len(track)):
            kept.append(track.part(start, stop))
    return kept
