"""The ranking methods, opened up, and the edits that can be tried on a copy of a melody."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from math import exp, prod

from scoreseek.engine.lessons.alignment import Match, similarities
from scoreseek.engine.melodies import Melodies, OpenMelody
from scoreseek.errors import InputError
from scoreseek.melody.grid import arities
from scoreseek.melody.model import Melody, Note
from scoreseek.melody.ranking.automaton import Smoothed
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.forks import (
    ARITY,
    BAR,
    LABEL,
    Event,
    bar_events,
    node_events,
    parts,
    split,
    start_event,
)
from scoreseek.melody.ranking.methods import DEFAULT_K, Candidate, Method, rank
from scoreseek.melody.ranking.scorers import Scorer
from scoreseek.melody.trees import Node
from scoreseek.notation.work import Metre

_PIANO = range(21, 109)
_SHORTEST = Fraction(1, 8)  # quarter notes


@dataclass(frozen=True)
class Estimate:
    """How a song's model came by one probability."""

    event: Event
    count: int
    total: int  # how often the song met the event's condition
    probability: float
    parts: tuple["Estimate", ...]  # what it backed off to; none if it had no need

    @classmethod
    def of(cls, model: Smoothed, event: Event) -> "Estimate":
        lower = parts(event) if model.order(event) < event.k else ()
        counts = model.counts[event], model.total(event)
        return cls(event, *counts, model.probability(event), tuple(cls.of(model, part) for part in lower))

    @property
    def begins_bar(self) -> bool:
        return self.event.given == BAR

    @property
    def is_arity(self) -> bool:
        """Whether its outcome is a number of children, and not a tree."""
        return self.event.given == ARITY

    @property
    def levels_given(self) -> int:
        """How many levels of the outcome were settled before."""
        return 0 if self.event.given in (BAR, LABEL) else self.event.k - 1

    @property
    def discount(self) -> float:
        """How much of its count a seen event gave up."""
        return self.count - self.probability * self.total

    @property
    def weight(self) -> float:
        """By how much the product of the parts was multiplied."""
        return self.probability / prod(part.probability for part in self.parts)


@dataclass(frozen=True)
class BarScore:
    song: str
    start: Estimate  # of the top of the bar
    forks: tuple[tuple[Node, Estimate], ...]  # each with the node that it hangs from
    probability: float

    @property
    def factors(self) -> list[Estimate]:
        return [self.start, *(estimate for _, estimate in self.forks)]

    @property
    def backs_off(self) -> bool:
        return any(factor.parts for factor in self.factors)


class Study:
    """Ranks a melody as if it were new. It keeps the songs' models, so that trying an edit is quick."""

    def __init__(self, melodies: Melodies, opened: OpenMelody) -> None:
        self._collection = melodies.collection().in_songs.changed(removed=melodies.left_out(opened))
        self._open = melodies.open
        self._scorers: dict[tuple[Method, int], Scorer] = {}

    def ranking(self, melody: Melody, k: int, bar: Node | None = None) -> tuple[Candidate, ...]:
        """By `Method.PAPER`: for the whole melody, or as if it had only that one of its bars."""
        features = Features.of(melody)
        return rank(self._scorer(k), [(1, replace(features, forest=(str(bar),)) if bar else features)])[0]

    def bar_score(self, melody: Melody, bar: Node, song: str, k: int) -> BarScore:
        view = self._scorer(k).tree_view(Features.of(melody), song)
        assert view
        model = view[0]
        forks = (
            (node, Estimate.of(model, event)) for node in bar.walk() for event in node_events(str(node), k)
        )
        start = Estimate.of(model, start_event(str(bar), k))
        return BarScore(song, start, tuple(forks), exp(model.log_probability(bar_events(str(bar), k))))

    def best_ranking(self, melody: Melody) -> tuple[tuple[Candidate, ...], float]:
        """By the default method, with the probability of “none of these”."""
        return rank(self._scorer(DEFAULT_K, Method.BEST), [(1, Features.of(melody))])

    def match(self, melody: Melody, song: str) -> Match:
        return Match.of(melody, self._collection.songs[song], self._open)

    def similarities(self, melody: Melody, song: str) -> list[float]:
        return similarities(melody, self._collection.songs[song])

    def _scorer(self, k: int, method: Method = Method.PAPER) -> Scorer:
        if (method, k) not in self._scorers:
            self._scorers[method, k] = method.scorer(self._collection, k)
        return self._scorers[method, k]


def usual_arity(metre: Metre, depth: int) -> int:
    """Into how many parts the metre divides a node at this depth, which is 0 for the bar."""
    return (*arities(metre)[depth:], 2)[0]


def parse_tree(text: str) -> Node:
    """From its bracket form. It has no notes, and its leaves start at the times 0, 1, 2 and so on."""
    leaves = count()

    def node(text: str) -> Node:
        label, children = split(text)
        below = tuple(map(node, children))
        return Node(label, below, Fraction(0 if below else next(leaves)), Fraction(0), None, (), "")

    return node(text)


def shifted(melody: Melody, index: int, semitones: int) -> Melody:
    note = melody.notes[index]
    pitch = note.pitch + semitones
    if pitch not in _PIANO and note.pitch in _PIANO:
        raise InputError("that note is already at the end of the keyboard")
    return _with(melody, index, replace(note, pitch=pitch, spelling=None))


def halved(melody: Melody, index: int) -> Melody:
    """The note struck twice, each time for half as long."""
    note = melody.notes[index]
    half = note.duration / 2
    if half < _SHORTEST:
        raise InputError("that note is too short to halve")
    return _with(melody, index, note.at(note.onset, half), note.at(note.onset + half, half))


def silenced(melody: Melody, index: int) -> Melody:
    if len(melody.notes) == 1:
        raise InputError("a melody needs at least one note")
    return _with(melody, index)


def _with(melody: Melody, index: int, *notes: Note) -> Melody:
    return replace(melody, notes=(*melody.notes[:index], *notes, *melody.notes[index + 1 :]))
