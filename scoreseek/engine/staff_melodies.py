"""A passage of a staff as a melody: as it is written, and as the ranking of songs takes it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import NamedTuple

from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search import passages
from scoreseek.melody import interpret as melodies
from scoreseek.melody.engraving.bars import drawn_bars
from scoreseek.melody.model import Choices, Melody
from scoreseek.notation.interpreter import Event, interpret
from scoreseek.notation.symbols import Clef, symbol_of, symbols_of
from scoreseek.notation.tokens import GAP
from scoreseek.notation.voices import notes_of, pickup, voice_of
from scoreseek.notation.work import Metre, Note, Voice, Work
from scoreseek.queries.query import Query

TEMPO = 160.0  # quarter notes a minute, since the minim often carries the beat
ALTERNATIVES = 8
_PATHS_TRIED = 48  # many differ only in what does not sound
_NEGLIGIBLE = 1e-4  # of the likeliest melody's weight


class _Tune(NamedTuple):
    notes: tuple[Note, ...]  # from time 0
    signature: int
    metre: Metre | None
    pickup: Fraction | None  # None where it has to be estimated


@dataclass(frozen=True)
class StaffPassage:
    """The symbols of a reading between two columns, with the tokens of the staves before and after."""

    reading: Reading
    title: str = ""
    left: float = -inf
    right: float = inf
    before: Sequence[str] = ()
    after: Sequence[str] = ()

    def tokens(self, path: Sequence[str] | None = None) -> tuple[list[str], list[str], list[str]]:
        """Before the passage, in it and after it. `path` has a choice for each slot; by default the best."""
        path = [slot.best for slot in self.reading.slots] if path is None else path
        inside = passages.slots_between(self.reading, self.left, self.right)
        parts = path[: inside.start], path[inside.start : inside.stop], path[inside.stop :]
        earlier, own, later = ([token for token in part if token != GAP] for part in parts)
        return [*self.before, *earlier], own, [*later, *self.after]

    def query(self) -> Query:
        """Finds the passage elsewhere."""
        return passages.passage_query(*self.tokens()[:2])

    def melody(self) -> Melody:
        """The best reading, to be shown and played, with the written signature, metre and bar lines."""
        events, own = self._events()
        tune = self._tune(events, own)
        estimated = self._ranked(tune)
        voice, end = voice_of(events[own.start : own.stop]), events[own[-1]].onset + events[own[-1]].length
        first_line = voice.notes[0].onset - estimated.notes[0].onset  # a time at which a bar would begin
        bars = drawn_bars(voice, end - events[own.start].onset, first_line)
        return replace(estimated, notes=voice.notes, bars=bars, unmeasured=voice.unmeasured)

    def likeliest_melodies(self) -> list[tuple[float, Melody]]:
        """What the passage may be, in whole bars, best first, with weights that sum to one."""
        inside = passages.slots_between(self.reading, self.left, self.right)
        # Doubt outside the passage would use up the alternatives, unless it is about the clef.
        slots = [
            slot
            if index in inside or (index < inside.start and isinstance(symbol_of(slot.best), Clef))
            else replace(slot, choices=((slot.best, 1.0),))
            for index, slot in enumerate(self.reading.slots)
        ]
        weights: defaultdict[_Tune, float] = defaultdict(float)
        for probability, path in passages.likeliest_paths(slots, _PATHS_TRIED):
            if probability < _NEGLIGIBLE * max(weights.values(), default=0):
                break
            if tune := self._tune(*self._events(path)):
                weights[tune] += probability
        if not weights:
            return [(1.0, self._ranked(self._tune(*self._events())))]
        likeliest = sorted(weights.items(), key=lambda item: -item[1])[:ALTERNATIVES]
        total = sum(weight for _, weight in likeliest)
        return [(weight / total, self._ranked(tune)) for tune, weight in likeliest]

    def _events(self, path: Sequence[str] | None = None) -> tuple[list[Event], range]:
        """Those of all the music, and which of them are the passage's."""
        before, own, after = self.tokens(path)
        return interpret(symbols_of([*before, *own, *after])), range(len(before), len(before) + len(own))

    def _tune(self, events: Sequence[Event], own: range) -> _Tune | None:
        first = next((index for index in own if notes_of(events[index : index + 1])), None)
        if first is None:
            return None
        notes, opening = notes_of(events[first : own.stop]), events[first]
        return _Tune(
            notes, opening.signature, opening.mensuration.metre, pickup(events, first, len(self.before))
        )

    def _ranked(self, tune: _Tune | None) -> Melody:
        if tune is None:
            raise InputError("no note was read there: select a passage with notes")
        work = Work(self.title, (Voice("", tune.notes, signature=tune.signature),), TEMPO)
        melody = melodies.interpret(work, Choices(metre=tune.metre, pickup=tune.pickup))
        sources = {name: "file" if source == "user" else source for name, source in melody.sources.items()}
        return replace(melody, sources=sources)
