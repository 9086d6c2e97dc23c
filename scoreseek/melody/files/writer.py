"""What the readers of notated formats share: signatures, titles, and collecting a voice."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from scoreseek.counterpoint.encoded import scored_up
from scoreseek.errors import InputError
from scoreseek.notation.interpreter import Event
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.voices import retimed
from scoreseek.notation.work import (
    DEFAULT_TEMPO,
    Key,
    Measure,
    Metre,
    Note,
    Voice,
    Work,
    check_size,
    in_order,
)
from scoreseek.text import one_line

Place = tuple[str, int]  # on the staff, as a letter and an octave
STRAIGHT_QUOTES = str.maketrans("’‘“”", "''\"\"")  # word processors curl them
MICROTONE_WARNING = "Microtones are rounded to semitones."
# What programs write in place of a title.
NO_TITLE = re.compile(
    r"untitled( score)?|title|music21 fragment|\S*\.(mxl|xml|musicxml|mid|krn|mei|abc)", re.I
)
# What each mode adds to the signature of the major key on the same tonic.
MODE_SHARPS = {"lyd": 1, "maj": 0, "ion": 0, "mix": -1, "dor": -2, "min": -3, "aeo": -3, "phr": -4, "loc": -5}
FINEST_DIVISION = 10**12  # of a quarter note; beyond it, exact arithmetic on nested tuplets grows slow


def transposed_signature(sharps: int, semitones: int) -> int:
    return (sharps + 7 * semitones + 5) % 12 - 5 if semitones % 12 else sharps


def sounding(written: Pitch, sharps: int, semitones: int) -> Pitch:
    """A transposing instrument's note, spelled in the key into which its written signature goes."""
    if not semitones:
        return written
    fifths = transposed_signature(sharps, semitones) - sharps
    return written.transposed(4 * fifths + 7 * (semitones - 7 * fifths) // 12, semitones)


def modal_key(sharps: int, mode: str) -> Key | None:
    """The key of a signature in a named mode. Modes with a minor third count as minor."""
    offset = MODE_SHARPS.get(mode.strip().lower()[:3])
    return None if offset is None else Key(7 * (sharps - offset) % 12, offset < -1)


def metre_of(beats: int, unit: int) -> Metre | None:
    """The metre of a time signature, or None for one that bars cannot be drawn in."""
    return Metre(beats, unit) if 1 <= beats <= 64 and unit in (1, 2, 4, 8, 16, 32, 64) else None


def summed(beats: str) -> int:
    """The top of a time signature, which may be a sum such as 3+2."""
    return sum(map(int, re.findall(r"\d+", beats)))


def dotted(duration: Fraction, dots: int) -> Fraction:
    return duration * (2 - Fraction(1, 2 ** min(dots, 8))) if dots else duration


class VoiceWriter:
    """Collects the notes, bar lines and signatures of one voice, joining ties as they come."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.key: Key | None = None
        self.signature: int | None = None
        self.notes: list[Note] = []
        self.measures = [Measure(Fraction(0), None)]
        self.syllables: dict[tuple[int, int], str] = {}  # by their onsets, as ratios, which hash faster
        self.events: list[Event] = []  # of mensural music whose lengths were inferred
        self.unmeasured = False
        self.grace_notes = 0
        self.warnings: list[str] = []
        self._tied: dict[tuple[int, Fraction], int] = {}  # (pitch, end) -> index of the note to continue

    def add(self, onset: Fraction, duration: Fraction, spelling: Pitch, tied: bool = False) -> None:
        """Add a note. `tied` says that it is tied to a note of its pitch that starts as it ends."""
        pitch = spelling.midi
        if not 0 <= pitch <= 127:
            raise InputError("a note lies outside the range of any instrument")
        if onset.numerator < 0 or duration.numerator < 0:
            raise InputError("a note or rest has a negative length")
        if onset.denominator > FINEST_DIVISION:
            raise InputError("its tuplets divide the beat too finely")
        if not duration.numerator:
            self.grace_notes += 1
            return
        index = self._tied.pop((pitch, onset), None) if self._tied else None
        if index is not None:
            self.notes[index] = replace(self.notes[index], duration=self.notes[index].duration + duration)
        else:
            index = len(self.notes)
            usable = spelling if -2 <= spelling.alteration <= 2 else Pitch.spelled(pitch)
            self.notes.append(Note(onset, duration, pitch, usable))
            check_size(index + 1, 0)
        if tied:
            self._tied[pitch, onset + duration] = index

    def sing(self, onset: Fraction, syllable: str, word_goes_on: bool = False) -> None:
        """Give a syllable to the highest note that starts then, unless it has one."""
        if syllable := syllable if syllable.isalpha() else one_line(syllable):
            text = syllable.removesuffix("-") + "-" if word_goes_on else syllable
            self.syllables.setdefault(onset.as_integer_ratio(), text)

    def bar_line(self, time: Fraction, opens_section: bool = False) -> None:
        last = self.measures[-1]
        if time > last.start:
            check_size(0, time)
            self.measures.append(Measure(time, last.metre, opens_section))
        elif opens_section:
            self.measures[-1] = replace(last, opens_section=True)

    def set_metre(self, time: Fraction, metre: Metre | None) -> None:
        if metre != self.measures[-1].metre:
            self.bar_line(time)
            self.measures[-1] = replace(self.measures[-1], metre=metre)

    def set_key(self, signature: int | None = None, key: Key | None = None) -> None:
        """Record the opening key. A melody has one tonic, so later changes only affect spelling."""
        if not self.notes:
            self.signature = self.signature if signature is None else signature
            self.key = key or self.key

    def is_mensural_part(self) -> bool:
        """Whether all its times follow from its own symbols, and none from the bars of a score."""
        ends = [Fraction(0), *(event.onset + event.length for event in self.events)]
        onsets = {event.onset for event in self.events if event.figure}
        unbroken = all(event.onset == end for event, end in zip(self.events, ends, strict=False))
        return unbroken and all(note.onset in onsets for note in self.notes)

    def voice(self) -> Voice:
        notes = in_order(self.notes)
        if unsung := dict(self.syllables):
            sung = (
                Note(n.onset, n.duration, n.pitch, n.spelling, unsung.pop(n.onset.as_integer_ratio(), ""))
                for n in notes[::-1]
            )
            notes = tuple(sung)[::-1]
        name, measures = one_line(self.name), tuple(self.measures)
        return Voice(name, notes, measures, self.key, self.signature, unmeasured=self.unmeasured)


def written_work(
    writers: Iterable[VoiceWriter], header: Iterable[tuple[str, str]] = (), tempo: float | None = None
) -> Work:
    """The work made of the voices that have notes, top voice first.

    `header` is what the file says, as names and texts. Its first "title" names the work, and "work title" the
    larger work that holds it. Texts of one name are joined.
    """
    writers = [writer for writer in writers if writer.notes]
    remarks = list(dict.fromkeys(warning for writer in writers for warning in writer.warnings))
    if graces := sum(writer.grace_notes for writer in writers):
        remarks.append(f"Grace notes left out: {graces}.")
    said: dict[str, dict[str, None]] = {}
    for name, written in header:
        if (text := one_line(written)) and not (name.endswith("title") and NO_TITLE.fullmatch(text)):
            said.setdefault(name, {})[text] = None
    whole = next(iter(said.pop("work title", ())), "")
    title, *others = said.pop("title", [whole])
    metadata = {name: "; ".join(texts) for name, texts in {"other titles": others, **said}.items() if texts}
    voices = tuple(writer.voice() for writer in writers)
    if all(writer.events and writer.is_mensural_part() for writer in writers):
        alone = [writer.events for writer in writers]
        voices = tuple(map(retimed, voices, alone, scored_up(alone)))
    work_title = "" if whole == title else whole
    return Work(title, voices, usable_tempo(tempo), True, tuple(remarks), metadata, work_title)


def named(work: Work, stand_in: str) -> Work:
    """The work, called `stand_in` if it has no title."""
    return work if work.title else replace(work, title=one_line(stand_in), titled=False)


def usable_tempo(tempo: float | None) -> float:
    return float(tempo) if tempo and 10 <= tempo <= 1000 else DEFAULT_TEMPO
