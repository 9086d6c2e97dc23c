"""Quick joint readings, which tell whether some parts go together, and under which clefs."""

from collections.abc import Sequence
from functools import cache

from scoreseek.counterpoint.reading import read_together
from scoreseek.manuscript.parts.draft import Draft
from scoreseek.manuscript.parts.slips import doubts_of
from scoreseek.notation.symbols import Clef

_WIDTH = 300  # hypotheses
_WEIGHT = 0.55
_DEAREST_CLEF = 12.0  # nats
_FIT = 0.5  # the weight of one pair's fit
_DOUBLING = 0.25  # of the better third's fit, by which even the worse one then beats the octaves


def trial(drafts: Sequence[Draft], clefs: Sequence[Clef]) -> float:
    """The score in nats of the parts under these clefs."""
    pairs = list(zip(drafts, clefs, strict=True))
    doubts = [doubts_of(draft.entries_under(clef))[0] for draft, clef in pairs]
    joint = read_together(doubts, [_WIDTH], weight=_WEIGHT)
    return joint.score - sum(draft.clefs.doubts.get(clef, 0.0) for draft, clef in pairs)


def clefs_together(drafts: Sequence[Draft]) -> list[Clef]:
    """The commonest clef of each part. Pairs only suggest a change, since a third off may also fit."""
    read, fitting = [draft.clefs.commonest for draft in drafts], _by_fit(drafts)
    return read if fitting == read or trial(drafts, read) >= trial(drafts, fitting) else fitting


def _by_fit(drafts: Sequence[Draft]) -> list[Clef]:
    """Changes one part's clef at a time, as long as that makes the parts fit better."""
    clefs, fit = [draft.clefs.commonest for draft in drafts], cache(Draft.fit)

    def doubles(draft: Draft, other: Draft) -> bool:
        """Octaves, as with a continuo, fit worse than thirds either way, so they say nothing of the clefs."""
        worse, better = sorted(fit(draft, other, shift) for shift in (-2, 2))
        return worse > max(fit(draft, other, 0), 0) + _DOUBLING * better

    def worth(index: int, clef: Clef) -> float:
        draft = drafts[index]
        fits = sum(
            fit(draft, other, draft.shift(clef) - other.shift(its))
            for other, its in zip(drafts, clefs, strict=True)
            if other is not draft and not doubles(draft, other)
        )
        return _FIT * fits - draft.clefs.doubts.get(clef, 0.0)

    for _ in drafts[1:]:
        gains: dict[tuple[int, Clef], float] = {}
        for index, draft in enumerate(drafts):
            likely = [clef for clef, cost in draft.clefs.doubts.items() if cost < _DEAREST_CLEF]
            if len(likely) > 1:
                now = worth(index, clefs[index])
                gains |= {(index, clef): worth(index, clef) - now for clef in likely if clef != clefs[index]}
        if not gains or max(gains.values()) <= 0:
            break
        index, clefs[index] = max(gains, key=gains.__getitem__)
    return clefs
