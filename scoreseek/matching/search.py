"""Seeking a line on several shelves at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from scoreseek.matching import chance
from scoreseek.matching.alignment import CHANT_COSTS, COSTS, Profile, scores
from scoreseek.matching.background import Background
from scoreseek.matching.lines import NO_LENGTH
from scoreseek.matching.shelf import Shelf
from scoreseek.matching.sought import Sought

_MOST_CELLS = 2_500_000  # pairs of notes that a search aligns
_FEWEST, _MOST = 12, 400  # lines that it aligns
_KEPT = 12  # answers
_OTHER_RHYTHM = 4.0  # nats lost by a match of pitches alone

# A tune with several copies, in nats. These were fitted to chants.
_COPIES = 14  # that are aligned
_SPREAD = 4.5  # of the soft maximum of their scores: a scribe's habits sway only the best
_COMMONNESS = 2.2  # gained for each factor of e in their number
_OPENING, _OPENING_EDIT = 18, 1.2  # the steps where chants of one tune differ most, and an edit's cost there
_WORDS = 9.0  # lost for each factor of e in the edits between two patterns of syllables
_OTHER_WORDS = 0.3  # the edits for each syllable between those of unrelated texts, at the least
_SAME_WORDS = 30  # lines that are aligned for their words alone

Lines = NDArray[np.int64]


@dataclass(frozen=True)
class Match:
    """The line of a kin that fits best."""

    shelf: int
    line: int
    evidence: chance.Evidence


class Searcher:
    """
    >>> from scoreseek.matching.lines import line_of
    >>> from scoreseek.melody.files import read_text
    >>> lines = [line_of(read_text(tune).voices[0]) for tune in ("CDEC EFG2", "EEFG GFED CCDE", "dcBA GGAB")]
    >>> Searcher([Shelf.of([lines[:1], lines[1:2]])]).search(Sought.certain(lines[2]))[0].line
    1
    """

    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self.shelves = shelves
        indexes = [shelf.index for shelf in shelves]
        self.notes = sum(len(index.degrees) for index in indexes)
        self._pitches = Background(np.sum([index.pitch_counts for index in indexes], axis=0))
        self._lengths = Background(np.sum([index.length_counts for index in indexes], axis=0))
        self._firsts = np.cumsum([0, *map(len, indexes)])
        self._sizes = np.concatenate([np.diff(index.starts) for index in indexes])

    def profile(self, sought: Sought) -> Profile:
        return Profile.of(sought, *self._surprise(sought), COSTS if sought.line.measured else CHANT_COSTS)

    def search(
        self, sought: Sought, barred: NDArray[np.bool_] | None = None, *, whole: bool = False
    ) -> list[Match]:
        """The best kins, best first. With `whole`, every line is aligned, and not only the promising ones.

        `barred` has an entry for each line of each shelf in turn, and is true for those to be left out.
        """
        if not len(sought):
            return []
        allowed = np.ones(len(self._sizes), bool) if barred is None else ~barred
        words, profile = self._word_gains(sought), self.profile(sought)
        lines = np.flatnonzero(allowed)
        if not whole:
            lines = np.union1d(
                self._promising(sought, lines), _highest(words, lines[words[lines] > 0], _SAME_WORDS)
            )
        aligned = np.full(len(allowed), np.nan)
        self._align(profile, lines, aligned)

        leaders: dict[tuple[int, int], Lines] = {}
        bests = []
        for line in lines[np.argsort(-(aligned + words)[lines], kind="stable")]:
            shelf, own = self._place(line)
            if (kin := (shelf, self.shelves[shelf].kins[own])) not in leaders:
                copies = self.shelves[shelf].copies(own) + self._firsts[shelf]
                leaders[kin] = copies[allowed[copies]]
                bests.append(line)
            if len(leaders) == _KEPT:
                break
        if sought.line.measured:
            self._try_other_rhythms(profile, np.array(bests, np.int64), aligned)
        found = (self._pooled(profile, copies, aligned, words) for copies in leaders.values())
        return sorted(found, key=lambda match: -match.evidence.score)

    def promise(self, sought: Sought) -> np.ndarray:
        """For each line of each shelf in turn, roughly the score that aligning it would give."""
        surprise = self._surprise(sought)
        return np.concatenate([shelf.index.promise(sought.line, *surprise) for shelf in self.shelves])

    def _promising(self, sought: Sought, lines: Lines) -> Lines:
        lines = _highest(self.promise(sought), lines, _MOST)
        return lines[
            : max(np.searchsorted(np.cumsum(self._sizes[lines]) * len(sought), _MOST_CELLS), _FEWEST)
        ]

    def _align(self, profile: Profile, lines: Lines, aligned: NDArray[np.float64]) -> None:
        for shelf, first, stop in zip(self.shelves, self._firsts, self._firsts[1:], strict=False):
            index, own = shelf.index, lines[(lines >= first) & (lines < stop)] - first
            if len(own):
                spans = np.column_stack([index.starts[own], index.starts[own + 1]])
                aligned[own + first] = scores(profile, index.degrees, index.lengths, spans)

    def _try_other_rhythms(self, profile: Profile, lines: Lines, aligned: NDArray[np.float64]) -> None:
        """A galliard has the pitches of its pavane, and lengths may be misread throughout."""
        timed = aligned[lines]
        self._align(profile._replace(lengths=np.full_like(profile.lengths, NO_LENGTH)), lines, aligned)
        aligned[lines] = np.maximum(timed, aligned[lines] - _OTHER_RHYTHM)

    def _pooled(self, profile: Profile, copies: Lines, aligned: np.ndarray, words: np.ndarray) -> Match:
        # Copies that are not yet aligned sort last.
        heard = copies[np.argsort(-aligned[copies], kind="stable")[:_COPIES]]
        self._align(profile, heard[np.isnan(aligned[heard])], aligned)
        best = heard[aligned[heard].argmax()]
        score = _SPREAD * (np.logaddexp.reduce(aligned[heard] / _SPREAD) - log(len(heard)))
        score += _COMMONNESS * log(len(copies)) + words[copies].max()
        if profile.lengths[0] == NO_LENGTH:
            score += self._opening_gain(profile, heard)
        notes = len(profile.degrees)
        log_chance = chance.log_chance(aligned[best] + words[copies].max(), notes, self.notes)
        log_odds = chance.log_odds(log_chance, min(notes, int(self._sizes[best])))
        return Match(*self._place(best), chance.Evidence(float(score), float(log_chance), float(log_odds)))

    def _opening_gain(self, profile: Profile, lines: Lines) -> float:
        own = np.diff(profile.degrees[: _OPENING + 1]).tobytes()
        others = (self.shelves[shelf].index.line(line).degrees for shelf, line in map(self._place, lines))
        edits = min(Levenshtein.distance(own, np.diff(other[: len(own) + 1]).tobytes()) for other in others)
        return _OPENING_EDIT * max(len(own) / 2 - edits, 0)

    def _word_gains(self, sought: Sought) -> NDArray[np.float64]:
        """Many chants share a tune. The lengths of their words, where known, tell them apart."""
        if not (words := sought.line.words):
            return np.zeros(len(self._sizes))
        others = [other for shelf in self.shelves for other in shelf.words]
        edits = cdist([words], others, scorer=Levenshtein.distance)[0]
        return _WORDS * np.maximum(np.log1p(_OTHER_WORDS * len(words)) - np.log1p(edits), 0)

    def _place(self, line: int) -> tuple[int, int]:
        shelf = int(np.searchsorted(self._firsts, line, side="right")) - 1
        return shelf, int(line - self._firsts[shelf])

    def _surprise(self, sought: Sought) -> tuple[np.ndarray, np.ndarray]:
        line = sought.line
        lengths = self._lengths.surprise(line.lengths) if line.measured else np.zeros(len(line))
        return self._pitches.surprise(line.degrees), lengths


def _highest(values: np.ndarray, lines: Lines, count: int) -> Lines:
    """Highest first."""
    if len(lines) > count:
        lines = np.sort(lines[np.argpartition(-values[lines], count)[:count]])
    return lines[np.argsort(-values[lines], kind="stable")]
