"""Passages, transpositions and names: what is asked of a melody that is on show."""

from bisect import bisect_right
from dataclasses import replace

from scoreseek.melody.engraving import pictures, spelling
from scoreseek.melody.engraving.values import notes_between
from scoreseek.melody.model import Bar, Melody
from scoreseek.notation.work import Key


def notes_in(melody: Melody, bars: range) -> range:
    """The indices of the notes that sound in some bars, which count from 0."""
    return notes_between(melody, melody.bars[bars[0]].start, melody.bars[bars[-1]].end)


def bar_of(melody: Melody, note: int) -> int:
    """The bar in which a note begins. Both count from 0."""
    return bisect_right(melody.bars, melody.notes[note].onset, key=lambda bar: bar.start) - 1


def excerpt(melody: Melody, bars: range) -> Melody:
    """Some bars as a melody of their own."""
    start, end = melody.bars[bars[0]].start, melody.bars[bars[-1]].end
    notes = []
    for note in (melody.notes[index] for index in notes_in(melody, bars)):
        onset = max(note.onset, start)
        notes.append(note.at(onset - start, min(note.end, end) - onset))
    return replace(
        melody,
        title=f"{melody.title}, {bars_name(bars)}",
        notes=tuple(notes),
        bars=tuple(Bar(melody.bars[index].start - start, melody.bars[index].metre) for index in bars),
    )


def transposed(melody: Melody, semitones: int) -> Melody:
    """Unless it moves by nothing, its signature and spelling are left to its new key."""
    if not semitones:
        return melody
    notes = tuple(replace(note, pitch=note.pitch + semitones, spelling=None) for note in melody.notes)
    key = Key((melody.key.tonic + semitones) % 12, melody.key.minor)
    return replace(melody, notes=notes, key=key, signature=None)


def bars_name(bars: range) -> str:
    """
    >>> bars_name(range(2, 4))
    'bars 3–4'
    """
    return f"bar {bars.stop}" if len(bars) == 1 else f"bars {bars.start + 1}–{bars.stop}"


def note_name(melody: Melody, index: int) -> str:
    """Such as "B♭": as written, or else as is usual in the melody's key."""
    note = melody.notes[index]
    return spelling.spelling_of(note, melody.key).name


def key_name(key: Key) -> str:
    """Such as "F♯ minor"."""
    return spelling.key_name(key)


def start_engraver() -> None:
    """Load it now, so that the first score is drawn at once."""
    pictures.engraver()
