"""All that a project's pages are identified among: its melodies, and the libraries that it has turned on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import PureWindowsPath

from scoreseek.engine.identification.results import Candidate, Edition, Identification, Link
from scoreseek.engine.identification.written import Written
from scoreseek.engine.libraries import Entry, Library
from scoreseek.engine.melodies import Melodies
from scoreseek.engine.melodies.parts import MelodyShelf
from scoreseek.matching import chance
from scoreseek.matching.search import Match, Searcher
from scoreseek.matching.shelf import Shelf
from scoreseek.notation.work import Work

_REMEMBERED = 4096  # voices whose matches are kept, so that a correction costs only its own voice


@dataclass(frozen=True)
class _Holding:
    shelf: Shelf
    origin: str
    entry: Callable[[int], Entry]
    work: Callable[[int], Work]


class Repertory:
    def __init__(self, melodies: Melodies, own: Sequence[MelodyShelf], libraries: Sequence[Library]) -> None:
        self.sources = (*own, *libraries)
        self._holdings = [_holding(melodies, shelf) for shelf in own]
        self._holdings += [_Holding(it.shelf, it.about.title, it.entry, it.work) for it in libraries]
        self.searcher = Searcher([holding.shelf for holding in self._holdings])
        self.voices = sum(len(holding.shelf.index) for holding in self._holdings)
        self._matches = lru_cache(_REMEMBERED)(lambda written: self.searcher.search(written.notes.sought))

    def identify(self, voices: Sequence[Written], top: int) -> Identification:
        """Voices that are sung together add up their evidence."""
        works: dict[tuple[int, int], list[tuple[int, Match]]] = {}
        for number, written in enumerate(voices):
            for match in self._matches(written):
                kin = match.shelf, int(self._holdings[match.shelf].shelf.kins[match.line])
                works.setdefault(kin, []).append((number, match))
        joint = [
            (chance.together([match.evidence for _, match in own], len(voices)), own)
            for own in works.values()
        ]
        joint.sort(key=lambda entry: -entry[0].score)
        odds = chance.shares([evidence for evidence, _ in joint])
        probabilities, none = chance.probabilities(odds)
        candidates = []
        for (evidence, own), probability in zip(joint[:top], probabilities, strict=False):
            links = [
                Link(voices[at], at, self._edition(it), it.evidence.log_chance, self.searcher)
                for at, it in own
            ]
            candidates.append(Candidate(telling(links), probability, evidence.log_chance))
        return Identification(voices, tuple(candidates), none)

    def _edition(self, match: Match) -> Edition:
        holding = self._holdings[match.shelf]
        work, part = holding.shelf.place(match.line)
        line = holding.shelf.index.line(match.line)
        return Edition(holding.entry(work), holding.origin, part + 1, line, partial(holding.work, work))


def telling(links: Sequence[Link]) -> tuple[Link, ...]:
    """Those that are unlikely to be chance, or else the best."""
    return tuple(link for link in links if link.is_telling) or (min(links, key=lambda it: it.log_chance),)


def _holding(melodies: Melodies, own: MelodyShelf) -> _Holding:
    @lru_cache(_REMEMBERED)
    def entry(work: int) -> Entry:
        listed, read = melodies.variation(own.ids[work]), melodies.work(own.ids[work])
        fields = {**read.metadata, **melodies.fields(listed.id)}
        named = replace(read, title=read.title if read.titled else listed.name, metadata=fields)
        return Entry.of(named, listed.song or listed.name, PureWindowsPath(listed.source).name)

    return _Holding(own.shelf, "", entry, lambda work: melodies.work(own.ids[work]))
