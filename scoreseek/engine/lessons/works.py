"""What becomes of a work's score when the recogniser loses one symbol."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from scoreseek.engine.works import PageWork, Works, WorkScore
from scoreseek.errors import InputError
from scoreseek.manuscript.parts import Change, Part, Place, Score, score_up
from scoreseek.manuscript.parts.mending import as_read
from scoreseek.notation.symbols import Dot, Rest, symbol_of

_DISSONANCES = {1, 2, 6, 10, 11}  # semitones, within an octave


@dataclass(frozen=True)
class Loss:
    token: str
    place: Place
    voice: int  # its index in the scores
    stacked: WorkScore  # of each voice's best reading, without that symbol
    together: WorkScore  # of the same readings, scored up
    restored: bool  # whether that voice then has the notes that it had with the symbol

    @property
    def symbol(self) -> int:
        """The index in the stacked voice of the symbol before the lost one."""
        places = self.stacked.voices[self.voice].symbols.places
        return max(
            (at for at, it in enumerate(places) if it.staff == self.place.staff and it < self.place),
            default=0,
        )

    @property
    def change(self) -> Change | None:
        """The one in that voice that lies nearest in time."""
        onset = self.stacked.voices[self.voice].symbols.events[self.symbol].onset
        own = (change for change in self.together.changes if change.voice == self.voice)
        return min(own, key=lambda change: abs(change.onset - onset), default=None)


def lose(works: Works, work: PageWork, number: int) -> Loss:
    """Leave out one of the work's dots and rests, counted round and round. Nothing is stored."""
    parts = {
        index: Part(tuple((replace(staff, settled=()), slot) for staff, slot in part.slots))
        for index, part in works.parts_of(work).items()
    }
    losable = [
        (voice, index, at)
        for kind in (Dot, Rest)
        for voice, (index, part) in enumerate(parts.items())
        for at, (_, slot) in enumerate(part.slots)
        if isinstance(symbol_of(slot.best), kind)
    ]
    if len(parts) < 2 or not losable:
        raise InputError("this chapter needs a work of several voices, with a dot or a rest")
    voice, index, at = losable[number % len(losable)]
    slots, whole = parts[index].slots, _scored(work, parts, score_up([*parts.values()]))
    parts[index] = Part(slots[:at] + slots[at + 1 :])
    stacked = _scored(work, parts, Score(tuple(map(as_read, parts.values()))))
    together, (staff, slot) = _scored(work, parts, score_up([*parts.values()])), slots[at]
    restored = together.voices[voice].music.notes == whole.voices[voice].music.notes
    return Loss(slot.best, Place(staff.id, slot.left, slot.right), voice, stacked, together, restored)


def dissonant(score: WorkScore, voice: int) -> list[int]:
    """The symbols of that voice's notes that begin in a second, a seventh or a tritone with another voice."""
    own, found = score.voices[voice], []
    for symbol, note in zip(own.sounding, own.music.notes, strict=True):
        others = (score.voices[at].note_at(index) for at, index in score.sounding_at(float(note.onset)))
        if any(abs(other.pitch - note.pitch) % 12 in _DISSONANCES for other in others):
            found.append(symbol)
    return found


def _scored(work: PageWork, parts: Mapping[int, Part], score: Score) -> WorkScore:
    return WorkScore.of(replace(work, reduction=1, transposition=0), list(parts), score)
