"""Which voices make a work: those that fit together."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from math import inf, log
from statistics import mean, mode

import numpy as np

from scoreseek.counterpoint.harmony import Floats
from scoreseek.manuscript.parts.draft import Draft
from scoreseek.manuscript.parts.part import Part
from scoreseek.manuscript.parts.trials import clefs_together, trial
from scoreseek.progress import Progress, silent, tracked

_FEWEST_NOTES = 6
_LENGTHS_APART = log(2)  # beyond which two voices are not even tried
_MANY, _APART_AMONG_MANY = 150, log(1.25)
_SAME_LENGTH = 0.04  # as far as misreadings go
_TWINS = 0.5  # the share of their phrases that two copies of one voice have in common
_TWINS_IN_THIRDS = 0.85  # true voices do run in thirds and sixths
_PHRASE = 4  # intervals
_AS_WELL = 0.25  # a newcomer fits at least this share as well as a work's voices fit each other
_MOST_TRIED = 50_000  # notes in all joint readings
_AS_WELL_FOR_GROUPS = 0.45  # two dances on one bass fit each other fairly well

# In nats.
_LIKELY_CLEF = 4.0
_OTHER_LENGTH = 40.0  # times the logarithm of the ratio
_MOST_FOR_LENGTH = 8.0
_UNTRIED = -15.0
_WORTH_TRYING = -10.0
_SURE_PAIR = 25.0
_CLEAR_GAIN = 12.0
_BY_CHANCE = 2.0  # the fit that any voices of one mode may have


def group_voices(parts: Sequence[Part], progress: Progress = silent) -> list[list[int]]:
    """The indices of each work's parts, highest voice first. A part that fits no other stands alone."""
    drafts = {}
    for index, part in enumerate(tracked(parts, progress, "Reading the voices")):
        if (draft := Draft(part)).is_mensural and len(draft.lines[0].degrees) >= _FEWEST_NOTES:
            drafts[index] = draft
    indices = list(drafts)
    fits = _fits([*drafts.values()], progress)
    paces = np.array([len(it.lines[0].degrees) / it.lines[0].ends[-1] for it in drafts.values()])
    found = _completed(_reunited(_works(fits, paces), fits, paces), fits, [*drafts.values()], progress)
    works = [[indices[it] for it in work] for work in found]
    works = [sorted(work, key=lambda index: -drafts[index].lines[0].degrees.mean()) for work in works]
    return sorted(works + [[index] for index in range(len(parts)) if index not in drafts], key=min)


def _fits(drafts: Sequence[Draft], progress: Progress = silent) -> Floats:
    fits = np.full((len(drafts), len(drafts)), _UNTRIED)
    lengths = [[log(line.ends[-1]) for line in draft.lines] for draft in drafts]
    phrases, shifts = list(map(_phrases, drafts)), list(map(_shifts, drafts))
    for one, draft in enumerate(tracked(drafts, progress, "Fitting the voices together")):
        for other in range(one):
            apart = min(abs(lengths[one][at] - lengths[other][at]) for at in (0, -1))
            if apart > (_LENGTHS_APART if len(drafts) < _MANY else _APART_AMONG_MANY):
                continue
            if _are_twins(draft, drafts[other], phrases[one], phrases[other]):
                found = -inf
            else:
                tried = {-shift: cost for shift, cost in shifts[other].items()} | shifts[one]
                found = max(draft.fit(drafts[other], shift) - cost for shift, cost in tried.items())
                found -= min(_OTHER_LENGTH * max(apart - _SAME_LENGTH, 0), _MOST_FOR_LENGTH)
            fits[one, other] = fits[other, one] = found
    return fits


def _works(fits: Floats, paces: Floats) -> list[list[int]]:
    """Joins the two groups that fit best on average, while that is more than chance would give.

    Chance gives more among many voices, and less to an average over many pairs. `paces` are notes in a
    quarter note: a cantus firmus has few, and so cannot fit the others as well as they fit each other.
    """
    works = [[index] for index in range(len(fits))]
    sums, sizes, inside = fits.copy(), np.ones(len(fits)), np.zeros(len(fits))
    paces = paces.copy()
    np.fill_diagonal(sums, -inf)
    for _ in works[1:]:
        pairs, own = np.outer(sizes, sizes), inside / np.maximum(sizes * (sizes - 1) / 2, 1)
        by_chance = _BY_CHANCE + (2 + 1.5 * log(len(fits))) / np.sqrt(pairs)
        share = np.where(np.minimum.outer(sizes, sizes) > 1, _AS_WELL_FOR_GROUPS, _AS_WELL)
        expected = own[:, None] * np.minimum(paces / paces[:, None], 1)
        leads = sums / pairs - np.maximum(by_chance, share * np.maximum(expected, expected.T))
        one, other = np.unravel_index(np.argmax(leads), leads.shape)
        if leads[one, other] <= 0:
            break
        works[one], works[other] = works[one] + works[other], []
        paces[one] = np.average(paces[[one, other]], weights=sizes[[one, other]])
        sizes[one] += sizes[other]
        inside[one] += inside[other] + sums[one, other]
        sums[one] = sums[:, one] = sums[one] + sums[other]
        sums[other] = sums[:, other] = -inf
    return list(filter(None, works))


def _reunited(works: list[list[int]], fits: Floats, paces: Floats) -> list[list[int]]:
    """Two copies of one voice, as from a page scanned twice, may each have drawn some of the others."""
    for one, copy in np.argwhere(np.triu(fits == -inf)).tolist():
        first, second = (next(work for work in works if voice in work) for voice in (one, copy))
        whole = [voice for voice in first + second if voice != copy]
        if min(len(first), len(second)) > 1 and len(_works(fits[np.ix_(whole, whole)], paces[whole])) == 1:
            works = [work for work in works if work not in (first, second)] + [whole, [copy]]
    return works


def _completed(
    works: Sequence[list[int]], fits: Floats, drafts: Sequence[Draft], progress: Progress
) -> list[list[int]]:
    """Tries the voices that are left over in a joint reading, which can mend what spoils their fit."""

    @cache
    def score(work: tuple[int, ...]) -> float:
        own = [drafts[index] for index in work]
        return trial(own, clefs_together(own))

    def is_doubtful(work: list[int]) -> bool:
        """Plain tunes of one key and length fit in pairs by chance, but gain nothing in a joint reading."""
        weak = len(work) > 1 and mean(fits[pair] for pair in combinations(work, 2)) < _SURE_PAIR
        return weak and (len(work) == 2 or (len(work) == 3 and score(tuple(work)) <= 0))

    doubtful = list(filter(is_doubtful, works))
    found = [tuple(work) for work in works if work not in doubtful] + [
        (it,) for work in doubtful for it in work
    ]
    waiting, tried, spent = sorted(_candidates(found, fits)), set(), 0
    while waiting and spent < _MOST_TRIED:
        progress(spent, _MOST_TRIED, "Trying the voices that are left over")
        _, few, work = waiting.pop()
        if (few, work) in tried:
            continue
        tried.add((few, work))
        spent += sum(len(drafts[index].lines[0].degrees) for index in few + work)
        gain = (score(few + work) - max(score(few), 0) - max(score(work), 0)) / (len(few) * len(work))
        own = 2 * score(work) / max(len(work) * (len(work) - 1), 1)
        if gain > max(_AS_WELL / 2 * own, _BY_CHANCE + _CLEAR_GAIN / (len(few) * len(work))):
            found = [it for it in found if it not in (few, work)] + [few + work]
            waiting = sorted(_candidates(found, fits))
    return list(map(list, found))


def _candidates(
    works: Sequence[tuple[int, ...]], fits: Floats
) -> Iterator[tuple[float, tuple[int, ...], tuple[int, ...]]]:
    """Each group with those that it fits best, and how well. One or two voices are tried on less."""
    order, sizes = np.concatenate([[], *works]).astype(int), np.array(list(map(len, works)), int)
    for number, few in enumerate(works):
        means = np.add.reduceat(fits[list(few)][:, order].mean(axis=0), np.cumsum(sizes) - sizes) / sizes
        means[number] = -inf
        for other in np.argsort(-means)[:2]:
            if means[other] > (_WORTH_TRYING if len(few) <= 2 else _BY_CHANCE):
                smaller, larger = sorted((few, works[other]), key=lambda it: (len(it), it))
                yield means[other], smaller, larger


def _shifts(draft: Draft) -> dict[int, float]:
    """The degrees by which its clef may be wrong, each with its cost."""
    doubts = draft.clefs.doubts.items()
    return {draft.shift(clef): cost for clef, cost in doubts if cost < _LIKELY_CLEF} | {0: 0.0}


def _phrases(draft: Draft) -> dict[bytes, int]:
    """Each row of intervals, with the degree on which it first begins."""
    degrees = draft.lines[0].degrees
    leaps, starts = np.diff(degrees), reversed(range(len(degrees) - _PHRASE))
    return {leaps[start : start + _PHRASE].tobytes(): degrees[start] for start in starts}


def _are_twins(one: Draft, other: Draft, phrases: dict[bytes, int], others: dict[bytes, int]) -> bool:
    """Two copies of a voice, at any pitch, are no duet. The voices of a canon begin or end apart."""
    first, second = one.lines[-1], other.lines[-1]
    if first.onsets[0] != second.onsets[0] or abs(log(first.ends[-1] / second.ends[-1])) > 3 * _SAME_LENGTH:
        return False
    shared = phrases.keys() & others.keys()
    if len(shared) <= _TWINS * max(len(phrases), len(others)):
        return False
    in_thirds = mode((phrases[phrase] - others[phrase]) % 7 for phrase in sorted(shared)) in (2, 5)
    return not in_thirds or len(shared) > _TWINS_IN_THIRDS * max(len(phrases), len(others))
