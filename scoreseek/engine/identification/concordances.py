"""The works in a project's books, sought among each other."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import log
from statistics import fmean

import numpy as np

from scoreseek.engine.identification.repertory import telling
from scoreseek.engine.identification.results import Candidate, Concordance, Edition, Link, entry_of
from scoreseek.engine.identification.written import Written
from scoreseek.engine.libraries import Entry
from scoreseek.engine.works import PageWork
from scoreseek.matching import chance
from scoreseek.matching.lines import line_of
from scoreseek.matching.search import Match, Searcher
from scoreseek.matching.shelf import Shelf
from scoreseek.matching.sought import Sought
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, tracked

_DOUBTFUL_ROWS = 10  # that may be chance, and are listed all the same


class Books:
    def __init__(self, works: Sequence[PageWork], voices: Sequence[Sequence[Written]]) -> None:
        self._works, self._voices = works, voices
        self._shelf = Shelf.of([[written.line for written in own] for own in voices])
        self._searcher = Searcher([self._shelf])

    def concordances(self, groups: Sequence[int], progress: Progress) -> list[Concordance]:
        """Between works of different groups, each pair once. Its chance allows for all the pairs tried."""
        pairs: dict[frozenset[int], Concordance] = {}
        of_lines = np.array(groups, int)[self._shelf.kins]
        for number in tracked(range(len(self._works)), progress, "Comparing works"):
            voices = self._voices[number]
            tries = log(max(self._searcher.notes / max(fmean(len(it.line) for it in voices), 1) / 2, 1))
            sought = [written.notes.sought for written in voices]
            for other, matches in self._matches(sought, of_lines == groups[number]):
                links = [
                    Link(voices[at], at, self._edition(it), it.evidence.log_chance, self._searcher)
                    for at, it in matches
                ]
                found = Concordance(
                    self._works[number], _candidate(links, matches, tries), self._works[other]
                )
                known = pairs.setdefault(pair := frozenset((number, other)), found)
                if found.candidate.log_chance < known.candidate.log_chance - 1:
                    pairs[pair] = found
        return _ranked(pairs.values())

    def find(self, work: Work) -> list[Concordance]:
        """Where any part of a work is written."""
        entry, lines, found = Entry.of(work, None, ""), [*map(line_of, work.voices)], []
        for number, matches in self._matches([*map(Sought.certain, lines)], None):
            links = []
            for part, match in matches:
                edition, voice = (
                    Edition(entry, "", part + 1, lines[part], lambda: work),
                    self._shelf.place(match.line)[1],
                )
                links.append(
                    Link(
                        self._voices[number][voice], voice, edition, match.evidence.log_chance, self._searcher
                    )
                )
            found.append(Concordance(self._works[number], _candidate(links, matches, log(len(lines)))))
        return _ranked(found)

    def _matches(
        self, voices: Sequence[Sought], barred: np.ndarray | None
    ) -> Iterator[tuple[int, list[tuple[int, Match]]]]:
        """For each work, the voices that match it. Each of its own is given to the one that fits it best."""
        works: dict[int, dict[int, tuple[int, Match]]] = {}
        found = [(at, it) for at, sought in enumerate(voices) for it in self._searcher.search(sought, barred)]
        for at, match in sorted(found, key=lambda entry: entry[1].evidence.log_chance):
            works.setdefault(self._shelf.place(match.line)[0], {}).setdefault(match.line, (at, match))
        return ((work, sorted(own.values(), key=lambda entry: entry[0])) for work, own in works.items())

    def _edition(self, match: Match) -> Edition:
        work, part = self._shelf.place(match.line)
        written = self._voices[work][part]
        return Edition(entry_of(self._works[work]), "", part + 1, written.line, written=written)


def _candidate(links: Sequence[Link], matches: Sequence[tuple[int, Match]], tries: float) -> Candidate:
    """Each pair is judged alone, since a piece may be written in many places."""
    evidence = chance.together([match.evidence for _, match in matches], 1)
    (probability,), _ = chance.probabilities(np.array([evidence.log_odds - tries]))
    links = [replace(link, log_chance=link.log_chance + tries) for link in links]
    return Candidate(telling(links), probability, evidence.log_chance + tries)


def _ranked(found: Collection[Concordance]) -> list[Concordance]:
    ranked = sorted(found, key=lambda it: (not it.is_same_piece, it.candidate.log_chance))
    return ranked[: sum(it.candidate.is_telling for it in ranked) + _DOUBTFUL_ROWS]
