"""From scored-up voices to a modern edition: common bars, reduced values and another pitch."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median_low
from typing import Literal

from scoreseek.errors import InputError
from scoreseek.notation.pitch import Pitch, place_in_fifths
from scoreseek.notation.work import Measure, Metre, Note, Voice, Work

_UNSIGNED = Metre(2, 2)  # a semibreve to the bar
_LOWEST_TREBLE, _LOWEST_TENOR = 63, 56  # MIDI numbers, of a voice's median
_FINEST_LINE = 4  # a bar line falls on a whole number of these parts of a quarter note


def in_common_bars(voices: Sequence[Voice]) -> tuple[Voice, ...]:
    """Each voice with the same measure for every bar, and one more that marks the end.

    A written line or a metre holds where most voices agree on it. A line of chant stays unmeasured.
    """
    end = max(voice.notes[-1].end for voice in voices)
    if len(voices) == 1 and voices[0].unmeasured:
        written = (measure for measure in voices[0].measures if measure.start < end)
        return (replace(voices[0], measures=(*written, Measure(end, None))),)
    votes = Counter(measure.start for voice in voices for measure in voice.measures)
    lines = sorted(
        start for start, count in votes.items() if 2 * count > len(voices) and start * _FINEST_LINE % 1 == 0
    )
    sections = Counter(it.start for voice in voices for it in voice.measures if it.opens_section)
    measures, time = [], Fraction(0)
    while time < end:
        metre = Counter(_metre_at(voice, time) for voice in voices).most_common(1)[0][0]
        measures.append(Measure(time, metre, 2 * sections[time] > len(voices)))
        time = min([time + metre.length, *lines[bisect_right(lines, time) :][:1]])
    return tuple(replace(it, measures=(*measures, Measure(time, None)), unmeasured=False) for it in voices)


def reduced(work: Work, divisor: int) -> Work:
    """With every length divided. It takes as long to play as before."""

    def measure(it: Measure) -> Measure:
        metre = it.metre and Metre(it.metre.beats, it.metre.unit * divisor)
        return replace(it, start=it.start / divisor, metre=metre)

    def voice(it: Voice) -> Voice:
        notes = tuple(note.at(note.onset / divisor, note.duration / divisor) for note in it.notes)
        return replace(it, notes=notes, measures=tuple(map(measure, it.measures)))

    if divisor == 1:
        return work
    return replace(work, voices=tuple(map(voice, work.voices)), tempo=work.tempo / divisor)


def transposed(work: Work, semitones: int) -> Work:
    """Spelled so that the first voice has at most six flats or five sharps."""
    if not semitones:
        return work
    sharps = work.voices[0].signature or 0
    fifths = place_in_fifths(semitones, -6 - sharps)
    degrees = 4 * fifths + 7 * (semitones - 7 * fifths) // 12

    def note(it: Note) -> Note:
        if not 0 <= (pitch := it.pitch + semitones) <= 127:
            raise InputError("a note would lie beyond any instrument's range: transpose by less")
        spelling = it.spelling and it.spelling.transposed(degrees, semitones)
        if spelling and abs(spelling.alteration) > 2:
            spelling = Pitch.spelled(pitch, sharps + fifths)
        return replace(it, pitch=pitch, spelling=spelling)

    def voice(it: Voice) -> Voice:
        signature = max(-7, min((it.signature or 0) + fifths, 7))
        return replace(it, notes=tuple(map(note, it.notes)), signature=signature)

    return replace(work, voices=tuple(map(voice, work.voices)))


def modern_clef(voice: Voice) -> Literal["treble", "tenor", "bass"]:
    """A tenor is written in the treble clef, an octave above its sound."""
    middle = median_low(note.pitch for note in voice.notes)
    return "treble" if middle >= _LOWEST_TREBLE else "tenor" if middle >= _LOWEST_TENOR else "bass"


def _metre_at(voice: Voice, time: Fraction) -> Metre:
    index = bisect_right(voice.measures, time, key=lambda measure: measure.start)
    return (index and voice.measures[index - 1].metre) or _UNSIGNED
