"""A work scored up, with the editor's accidentals and words."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from scoreseek.engine.staff_melodies import TEMPO
from scoreseek.engine.works.markings import Marking
from scoreseek.engine.works.records import PageWork
from scoreseek.errors import InputError
from scoreseek.manuscript.parts import Change, Clash, Place, Score, ScoredVoice
from scoreseek.notation.edition import in_common_bars, reduced, transposed
from scoreseek.notation.symbols import Dot, NoteSymbol
from scoreseek.notation.voices import notes_of, voice_of
from scoreseek.notation.work import Note, Voice, Work

_SYLLABLE = re.compile(r"_|[^\s_-]+(?: ?-)?")


@dataclass(frozen=True)
class ScoreVoice:
    """Times are in quarter notes, and a minim is a half note, whatever the work's reduction."""

    number: int  # its index among the work's voices
    symbols: ScoredVoice
    music: Voice
    sounding: tuple[int, ...]  # for each of the music's notes, the index of its symbol

    @classmethod
    def of(cls, number: int, name: str, symbols: ScoredVoice, markings: Sequence[Marking]) -> "ScoreVoice":
        events, music = symbols.events, voice_of(symbols.events, name)
        sounding = tuple(index for index, event in enumerate(events) if event.sounds and notes_of([event]))
        notes = []
        syllables: list[str] = []
        for index, note in zip(sounding, music.notes, strict=True):
            for marking in (it for it in markings if it.is_at(symbols.places[index])):
                note, syllables = _inflected(note, marking), _SYLLABLE.findall(marking.words) or syllables
            symbol = events[index].symbol
            tied_on = isinstance(symbol, NoteSymbol) and symbol.link and symbol.link.place != "start"
            if syllables and not tied_on:  # a ligature is sung to one syllable
                note = replace(note, syllable=syllables.pop(0).replace(" ", "").strip("_"))
            notes.append(note)
        return cls(number, symbols, replace(music, notes=tuple(notes)), sounding)

    def note_at(self, index: int) -> Note:
        """The note of the symbol with that index."""
        return self.music.notes[self.sounding.index(index)]

    def note_of(self, index: int) -> int:
        """The note or rest that a symbol goes with: for a dot the one before it, and else the next."""
        events, index = self.symbols.events, min(index, len(self.symbols.events) - 1)
        before, after = range(index, -1, -1), range(index, len(events))
        nearest = chain(before, after) if isinstance(events[index].symbol, Dot) else chain(after, before)
        return next(at for at in nearest if events[at].length)

    @property
    def note_places(self) -> list[Place]:
        return [self.symbols.places[index] for index in self.sounding]


@dataclass(frozen=True)
class WorkScore:
    """Changes and clashes give a voice by its index in `voices`, which leaves out any that has no note.

    >>> score = project.works.score(project.works.all()[0])
    >>> [(clash.onset, clash.reason) for clash in score.clashes]
    """

    work: PageWork
    voices: tuple[ScoreVoice, ...]
    changes: tuple[Change, ...]  # by onset
    clashes: tuple[Clash, ...]  # worst first

    @classmethod
    def of(
        cls, work: PageWork, numbers: Sequence[int], score: Score, markings: Sequence[Marking] = ()
    ) -> "WorkScore":
        """`numbers` are the indices among the work's voices of those that were scored up."""
        voices = (
            ScoreVoice.of(number, work.voice_names[number], symbols, markings)
            for number, symbols in zip(numbers, score.voices, strict=True)
        )
        kept = [marking for marking in markings if marking.kept]
        clashes = (clash for clash in score.clashes if not any(it.is_at(clash.place) for it in kept))
        return cls(work, tuple(voices), score.changes, tuple(clashes))

    @cached_property
    def edition(self) -> Work:
        """The modern score: in bars that all voices share, reduced and transposed as the user has set."""
        work, voices = self.work, tuple(voice.music for voice in self.voices)
        if not voices:
            raise InputError("no note was read in this work")
        credits = {"composer": work.composer} if work.composer else {}
        plain = Work(work.name, in_common_bars(voices), TEMPO, metadata=credits, titled=bool(work.title))
        return transposed(reduced(plain, work.reduction), work.transposition)

    def symbol_at(self, place: Place) -> tuple[int, int] | None:
        """The voice that is written there, and the index of its nearest symbol on that staff."""
        number = self.work.voice_at(place.staff, place.centre)
        distances = (
            (abs(other.centre - place.centre), at, index)
            for at, voice in enumerate(self.voices)
            if voice.number == number
            for index, other in enumerate(voice.symbols.places)
            if other.staff == place.staff
        )
        nearest = min(distances, default=None)
        return nearest and nearest[1:]

    def sounding_at(self, time: float, muted: Collection[int] = ()) -> list[tuple[int, int]]:
        """The voice and the symbol of each note. `muted` holds indices among the work's voices."""
        found = []
        for at, voice in enumerate(self.voices):
            index = bisect_right(voice.music.notes, time, key=lambda note: float(note.onset)) - 1
            if index >= 0 and time < voice.music.notes[index].end and voice.number not in muted:
                found.append((at, voice.sounding[index]))
        return found

    def bar_number(self, issue: Change | Clash) -> int:
        """From 1, in the modern score."""
        time = issue.onset / self.work.reduction
        return max(sum(bar.start <= time for bar in self.edition.voices[0].measures[:-1]), 1)


def _inflected(note: Note, marking: Marking) -> Note:
    if not (marking.inflection and note.spelling and 0 < note.pitch < 127):
        return note
    spelling = note.spelling.transposed(0, marking.inflection)
    return replace(note, pitch=spelling.midi, spelling=spelling, editorial=True)
