"""What identifying gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import exp, expm1, log

from scoreseek.engine.identification.written import Written
from scoreseek.engine.libraries import Entry
from scoreseek.engine.works import PageWork
from scoreseek.manuscript.parts import Place
from scoreseek.manuscript.search.passages import melody_query
from scoreseek.matching.alignment import Pair, align
from scoreseek.matching.lines import Line
from scoreseek.matching.search import Searcher
from scoreseek.notation.names import told_apart
from scoreseek.notation.work import Work
from scoreseek.notebook import html_table
from scoreseek.queries.query import Query

_UNLIKELY = log(0.01)
_SMALLEST_SAID = 12  # powers of ten; the law behind smaller chances has not been checked so far out


@dataclass(frozen=True, eq=False)
class Edition:
    """One part of a known work."""

    entry: Entry
    origin: str  # its library's title, or its book's; empty for the project's melodies
    part: int  # from 1
    line: Line
    work: Callable[[], Work] | None = None
    written: Written | None = None  # if it is itself in a book

    @property
    def voice(self) -> str:
        return told_apart([name.rstrip(":") for name in self.entry.voices])[self.part - 1]


@dataclass(frozen=True, eq=False)
class Link:
    """A written voice against the part that fits it best."""

    written: Written
    voice: int  # its index among those that were sought together
    edition: Edition
    log_chance: float  # the natural logarithm of how many matches as good chance would give
    _searcher: Searcher = field(repr=False)

    @cached_property
    def pairs(self) -> list[Pair]:
        return align(self._searcher.profile(self.written.notes.sought), self.edition.line)

    @property
    def start(self) -> Place:
        """Where the match begins on the page."""
        written = self.written
        return written.slots[written.notes.places[self.pairs[0].sought] if self.pairs else 0][0]

    @property
    def is_telling(self) -> bool:
        """Whether it is unlikely to be chance."""
        return self.log_chance < _UNLIKELY

    @property
    def agreeing(self) -> int:
        """How many notes have the edition's pitch."""
        own, other = self.written.notes.sought.line.degrees, self.edition.line.degrees
        return sum(int(own[it.sought]) - int(other[it.other]) == it.transposition for it in self.pairs)

    @property
    def bars(self) -> tuple[int, int] | None:
        """The first and the last of the edition's that are matched. None if it has no bars."""
        bars = [int(self.edition.line.bars[pair.other]) for pair in self.pairs]
        return (min(bars), max(bars)) if any(bars) else None

    def query(self) -> Query:
        """Finds the matched notes on any staff."""
        return melody_query([int(self.written.notes.sought.line.degrees[pair.sought]) for pair in self.pairs])


@dataclass(frozen=True, eq=False)
class Candidate:
    """A work that what was sought may be."""

    links: tuple[Link, ...]  # the best, and any other that is telling, in the order of the voices
    probability: float
    log_chance: float

    @property
    def entry(self) -> Entry:
        return self.links[0].edition.entry

    @property
    def origin(self) -> str:
        return self.links[0].edition.origin

    @property
    def name(self) -> str:
        return ": ".join(filter(None, [self.entry.composer, self.entry.title]))

    @property
    def citation(self) -> str:
        return f"{self.name} ({self.origin})" if self.origin else self.name

    @property
    def is_telling(self) -> bool:
        return self.log_chance < _UNLIKELY

    @property
    def chance(self) -> float:
        """The probability that unrelated music would match as well somewhere in all that was searched."""
        return -expm1(-exp(min(self.log_chance, 50)))

    @property
    def chance_in_words(self) -> str:
        if self.log_chance < -_SMALLEST_SAID * log(10):
            return "practically none"
        return "likely" if self.chance > 0.5 else f"1 in {float(f'{1 / self.chance:.1g}'):,.0f}"

    @property
    def voices(self) -> str:
        return ", ".join(dict.fromkeys(link.edition.voice for link in self.links))

    @property
    def bars(self) -> str:
        spans = [bars for link in self.links if (bars := link.bars)]
        return "–".join(map(str, sorted({min(spans)[0], max(last for _, last in spans)}))) if spans else ""

    @property
    def notes(self) -> str:
        """How many agree, such as "41 of 44"."""
        return f"{sum(it.agreeing for it in self.links)} of {sum(len(it.written.line) for it in self.links)}"


@dataclass(frozen=True, eq=False)
class Identification:
    """The candidates, best first. With `none_probability`, their probabilities add up to one."""

    voices: Sequence[Written]
    candidates: tuple[Candidate, ...]
    none_probability: float

    @property
    def none_of_these(self) -> bool:
        return self.none_probability > 0.5

    @property
    def answer(self) -> Candidate | None:
        return None if self.none_of_these else self.candidates[0]

    def _repr_html_(self) -> str:
        rows = (
            (
                it.entry.composer,
                it.entry.title,
                it.voices,
                it.bars,
                f"{it.probability:.1%}",
                it.chance_in_words,
            )
            for it in self.candidates
        )
        header = "Composer", "Title", "Voice", "Bars", "Probability", "By chance"
        return html_table(f"None of these: {self.none_probability:.1%}", header, rows)


@dataclass(frozen=True, eq=False)
class Concordance:
    """A work in the books, and other music that it shares notes with."""

    work: PageWork
    candidate: Candidate
    other: PageWork | None = None  # if that is in the books too
    accepted: bool | None = None  # the user's verdict

    @property
    def is_same_piece(self) -> bool:
        return self.candidate.probability > 0.5

    @property
    def kind(self) -> str:
        if self.is_same_piece:
            return "same piece"
        return "shared passage" if self.candidate.is_telling else "may be chance"

    @property
    def verdict(self) -> str:
        return {True: "accepted", False: "rejected", None: ""}[self.accepted]

    @property
    def holds(self) -> bool:
        """Whether it is to be cited: as the user has judged, or else if it is the same piece."""
        return self.is_same_piece if self.accepted is None else self.accepted

    @property
    def cells(self) -> tuple[str, ...]:
        """Both names, the kind, the notes that agree, and the chance."""
        it = self.candidate
        return self.work.name, it.entry.title, self.kind, it.notes, it.chance_in_words

    def sides(self, link: Link) -> list[Link]:
        """One of its links and, if the other side is written too, the same as seen from there."""
        if not (other := link.edition.written):
            return [link]
        edition = Edition(entry_of(self.work), "", link.voice + 1, link.written.line, written=link.written)
        return [link, replace(link, written=other, voice=link.edition.part - 1, edition=edition)]


def entry_of(work: PageWork) -> Entry:
    return Entry(work.name, work.name, work.composer, work.voice_names, "")
