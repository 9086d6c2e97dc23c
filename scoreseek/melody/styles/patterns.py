"""The patterns that a piece holds: runs of notes, how it begins and ends, its bars and its counterpoint.

A pattern is one number: its `Kind`, and then up to five small symbols. `names` puts it into words.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreseek.melody.ranking.traits import BAR, LEVEL, PHASE, PITCH, Traits, steps_of
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import Voice, Work

Codes = NDArray[np.int64]

BITS, SYMBOLS = 11, 5
ZERO = 1 << (BITS - 1)  # added to each symbol, so that 0 is left to mean none
TICKS = 24  # in a quarter note, and in a bar where a place in it is meant
_SHARES = 4, 8, 12, 17, 23, 30  # per cent
_OUTER = 8  # notes at either end
_PHRASE = 4  # bars, as dances have
_MOST_VOICES = 8  # that are compared two by two


class Kind(IntEnum):
    INTERVALS = 1
    LENGTHS = 2
    FIGURES = 3  # intervals with lengths
    PITCHES = 4
    FROM_FINAL = 5
    OPENING = 6
    ENDING = 7
    COMPASS = 8
    METRE = 9
    PLACES = 10  # in the bar
    BAR_RHYTHM = 11
    CLOSING_RHYTHM = 12
    STEPS_IN_BAR = 13
    CHORDS = 14
    COUNTERPOINT = 15
    TEXTURE = 16
    BEFORE_REST = 17
    SHARES = 18  # of each pitch among the notes
    PLACED_PITCHES = 19  # in each third of the melody
    MOVES = 20  # pitches without their repeats
    TURNS = 21  # the peaks and troughs of the melody
    TURNS_FROM_FINAL = 22
    SKIPS = 23  # two pitches with notes between them
    NUMBERED_PITCHES = 24  # counted from either end
    OUTER_PITCHES = 25  # anywhere near either end
    PLACED_STEPS = 26  # intervals from a place in the bar
    PLACED_DEGREES = 27
    BEATS = 28  # intervals between accented notes
    PHRASE_BARS = 29  # how many notes a bar has, by its place in the phrase
    PHRASE_STEPS = 30
    PHRASE_PLACES = 31
    REPEATS = 32  # whether a bar repeats an earlier one


class Patterns(NamedTuple):
    codes: Codes  # ascending
    counts: NDArray[np.int32]


class _Notes(NamedTuple):
    onsets: Codes  # in ticks
    ends: Codes
    pitches: Codes
    degrees: Codes


def patterns_of(work: Work, traits: Traits) -> Patterns:
    """`traits` are those of the work's melody."""
    voices = [_notes(voice) for voice in work.voices]
    measured = not all(voice.unmeasured for voice in work.voices)
    found = [*_of_melody(traits[PITCH].astype(np.int64))]
    for voice in voices:
        found += _of_voice(voice, measured)
    if measured:
        found += _of_bars(work, traits)
    if len(voices) > 1:
        found += _of_harmony(voices[:_MOST_VOICES])
    else:  # in polyphony, so much detail of one line would drown the counterpoint
        found += _of_line(traits[PITCH].astype(np.int64))
    codes, counts = np.unique(np.concatenate(found), return_counts=True)
    return Patterns(codes, counts.astype(np.int32))


def kind_of(code: int) -> Kind:
    return Kind(code >> BITS * SYMBOLS)


def symbols_of(code: int) -> list[int]:
    fields = (code >> BITS * place & 2 * ZERO - 1 for place in range(SYMBOLS))
    return [field - ZERO for field in fields if field]


def _coded(kind: Kind, *columns: ArrayLike) -> Codes:
    codes = np.int64(kind << BITS * SYMBOLS)
    for place, column in enumerate(columns):
        codes = codes | np.minimum(np.maximum(column, 1 - ZERO), ZERO - 1) + ZERO << BITS * place
    return np.atleast_1d(codes)


def _runs(kind: Kind, row: Codes, longest: int) -> Iterator[Codes]:
    codes, symbols = np.full(len(row), kind << BITS * SYMBOLS), row.clip(1 - ZERO, ZERO - 1) + ZERO
    for place in range(min(longest, len(row))):
        yield (codes := codes[: len(row) - place] | symbols[place:] << BITS * place)


def _notes(voice: Voice) -> _Notes:
    """Of notes that begin together, the highest."""
    sharps = voice.signature or 0
    rows = [
        (*n.onset.as_integer_ratio(), *n.duration.as_integer_ratio(), n.pitch, spelled.degree)
        for n in voice.notes
        for spelled in [n.spelling or Pitch.spelled(n.pitch, sharps)]
    ]
    table = np.array(rows, float).T
    onsets, lengths = table[0] / table[1] * TICKS, table[2] / table[3] * TICKS
    top = np.append(np.diff(onsets) > 0, True)
    return _Notes(*np.rint([onsets, onsets + lengths, *table[4:]]).astype(np.int64)[:, top])


def _of_melody(pitches: Codes) -> Iterator[Codes]:
    final, moving = pitches[-1], _moving(pitches)
    yield from _runs(Kind.FROM_FINAL, pitches - final, 3)
    for count in range(1, min(len(moving), SYMBOLS) + 1):
        yield _coded(Kind.OPENING, *moving[:count])
        yield _coded(Kind.ENDING, *moving[-count:])
    for measure, pitch in enumerate(
        (pitches.min(), pitches.max(), np.bincount(pitches).argmax(), pitches[0])
    ):
        yield _coded(Kind.COMPASS, measure, pitch - final)
        yield _coded(Kind.COMPASS, measure, pitch - final, final)
    for semitones in range(-2, 3):  # overlapping, so that near means share patterns
        yield _coded(Kind.COMPASS, 4, round(pitches.mean()) + semitones - final, final)

    held, counts = np.unique(pitches, return_counts=True)
    for share in _SHARES:
        yield _coded(Kind.SHARES, held[100 * counts >= share * len(pitches)] - final, share)
        yield _coded(Kind.SHARES, held[100 * counts >= share * len(pitches)] - final, share, final)
    thirds = 3 * np.arange(len(pitches)) // len(pitches)
    yield _coded(Kind.PLACED_PITCHES, thirds, pitches)
    yield _coded(Kind.PLACED_PITCHES, thirds[1:], pitches[:-1], pitches[1:])


def _of_line(pitches: Codes) -> Iterator[Codes]:
    final, moving = pitches[-1], _moving(pitches)
    turns = moving[np.diff(np.sign(np.diff(moving)), prepend=0, append=0) != 0]
    yield from islice(_runs(Kind.MOVES, moving, 5), 1, None)
    yield from _runs(Kind.TURNS, turns, 3)
    yield from _runs(Kind.TURNS_FROM_FINAL, turns - final, 2)
    for apart in range(2, 5):
        yield _coded(Kind.SKIPS, pitches[:-apart], pitches[apart:], apart)
    numbers = np.arange(-min(len(pitches), _OUTER), min(len(pitches), _OUTER))
    yield _coded(Kind.NUMBERED_PITCHES, numbers, pitches[numbers])
    yield _coded(Kind.OUTER_PITCHES, 0, moving[:_OUTER])
    yield _coded(Kind.OUTER_PITCHES, 1, moving[-_OUTER:])


def _moving(pitches: Codes) -> Codes:
    return pitches[np.append(True, np.diff(pitches) != 0)]


def _of_voice(voice: _Notes, measured: bool) -> Iterator[Codes]:
    steps, lengths = np.diff(voice.degrees), voice.ends - voice.onsets
    yield from _runs(Kind.INTERVALS, steps, 5)
    yield from _runs(Kind.PITCHES, voice.pitches, 4)
    if measured:
        rests = np.append(voice.onsets[1:] - voice.ends[:-1], 0)
        timed = np.column_stack([lengths, -rests]).ravel()
        yield from _runs(Kind.LENGTHS, timed[np.column_stack([lengths > 0, rests > 0]).ravel()], 5)
        yield _coded(Kind.FIGURES, lengths[:-1], steps, lengths[1:])
        yield _coded(Kind.FIGURES, lengths[:-2], steps[:-1], lengths[1:-1], steps[1:], lengths[2:])
        last = np.flatnonzero(rests[2:] > 0) + 2
        yield _coded(Kind.BEFORE_REST, lengths[last - 1], steps[last - 1], lengths[last])
        yield _coded(Kind.BEFORE_REST, steps[last - 2], steps[last - 1])


def _of_bars(work: Work, traits: Traits) -> Iterator[Codes]:
    for metre in {measure.metre for measure in work.voices[0].measures}:
        if metre:
            yield _coded(Kind.METRE, metre.beats, metre.unit)
    bars, places = traits[BAR].astype(np.int64), np.rint(traits[PHASE] * 2 * TICKS).astype(np.int64)
    places = np.minimum(places, 2 * TICKS - 1)
    yield from _runs(Kind.PLACES, places, 4)
    moves = np.sign(np.diff(traits[PITCH])).astype(np.int64)
    yield _coded(Kind.STEPS_IN_BAR, places[:-1], moves, places[1:])
    yield _coded(Kind.STEPS_IN_BAR, places[:-2], moves[:-1], places[1:-1], moves[1:], places[2:])
    onsets = np.zeros(bars[-1] + 1, np.int64)  # a bit for each place in the bar
    np.bitwise_or.at(onsets, bars, 1 << places)
    columns = [onsets >> 10 * place & 1023 for place in range(SYMBOLS)]
    yield _coded(Kind.BAR_RHYTHM, *columns)
    yield _coded(Kind.CLOSING_RHYTHM, *(column[-1:] for column in columns))
    if len(work.voices) == 1:
        pitches = traits[PITCH].astype(np.int64)
        yield from _of_beats(pitches, places, traits[LEVEL])
        yield from _of_phrases(pitches, places, bars)


def _of_beats(pitches: Codes, places: Codes, levels: Traits) -> Iterator[Codes]:
    steps, degrees = steps_of(np.diff(pitches)), (pitches - pitches[-1]) % 12
    yield _coded(Kind.PLACED_STEPS, places[:-1], steps)
    yield _coded(Kind.PLACED_STEPS, places[:-2], steps[:-1], steps[1:])
    yield _coded(Kind.PLACED_STEPS, places[:-3], steps[:-2], steps[1:-1], steps[2:])
    yield _coded(Kind.PLACED_DEGREES, places, degrees)
    yield _coded(Kind.PLACED_DEGREES, places[:-1], degrees[:-1], degrees[1:])
    for level in (1, 2):
        leaps = np.diff(pitches[levels <= level])
        yield _coded(Kind.BEATS, level, leaps)
        yield _coded(Kind.BEATS, level, leaps[:-1], leaps[1:])
        yield _coded(Kind.BEATS, level, leaps[:-2], leaps[1:-1], leaps[2:])


def _of_phrases(pitches: Codes, places: Codes, bars: Codes) -> Iterator[Codes]:
    """Phrases are counted from the first whole bar."""
    counts, steps = np.bincount(bars), steps_of(np.diff(pitches))
    numbers = np.arange(len(counts)) - (places[0] > 0)
    within, moves = numbers[bars] % _PHRASE, np.sign(steps)
    for length in (_PHRASE, 2 * _PHRASE):
        yield _coded(Kind.PHRASE_BARS, numbers % length, length, counts)
    yield _coded(Kind.PHRASE_STEPS, within[:-1], places[:-1], steps.clip(-3, 3))
    yield _coded(Kind.PHRASE_STEPS, within[:-2], places[:-2], moves[:-1], moves[1:])
    yield _coded(Kind.PHRASE_PLACES, within[:-1], places[:-1], moves, places[1:])
    contents = np.bincount(bars, (pitches * (places + 7)) ** 2 % 65521)  # equal for equal bars
    for back in (1, 2, _PHRASE):
        yield _coded(Kind.REPEATS, numbers[back:] % (2 * _PHRASE), back, contents[back:] == contents[:-back])


def _of_harmony(voices: list[_Notes]) -> Iterator[Codes]:
    times = np.unique(np.concatenate([voice.onsets for voice in voices]))
    latest = [np.searchsorted(voice.onsets, times, "right") - 1 for voice in voices]
    pairs = list(zip(voices, latest, strict=True))
    sounding = np.array([(at >= 0) & (voice.ends[at] > times) for voice, at in pairs])
    struck = np.array([voice.onsets[at] == times for voice, at in pairs])
    degrees = np.array([voice.degrees[at] for voice, at in pairs])
    lengths = np.diff(times, append=max(voice.ends[-1] for voice in voices))

    bass = np.where(sounding, degrees, ZERO).min(axis=0)
    chords = np.bitwise_or.reduce(sounding << (degrees - bass) % 7, axis=0)
    yield _coded(Kind.CHORDS, chords, lengths)
    yield _coded(Kind.CHORDS, chords[:-1], np.diff(bass), chords[1:])
    yield from _runs(Kind.TEXTURE, 10 * sounding.sum(axis=0) + struck.sum(axis=0), 3)
    for a, b in combinations(range(len(voices)), 2):
        at = np.flatnonzero(struck[a] | struck[b])
        both, apart = (sounding[a] & sounding[b])[at], abs(degrees[a] - degrees[b])[at] % 7
        lower = np.diff(np.minimum(degrees[a], degrees[b])[at])
        two = both[:-1] & both[1:]
        yield _coded(Kind.COUNTERPOINT, apart[:-1], lower, apart[1:])[two]
        yield _coded(Kind.COUNTERPOINT, apart[:-1], lower, apart[1:], np.diff(times[at]))[two]
        three = _coded(Kind.COUNTERPOINT, apart[:-2], lower[:-1], apart[1:-1], lower[1:], apart[2:])
        yield three[two[:-1] & two[1:]]
