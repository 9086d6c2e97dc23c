"""A recording written down as notes. It keeps its curve, since that is what gets ranked."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scoreseek.errors import InputError
from scoreseek.melody.singing.audio import RATE, Samples, decode
from scoreseek.melody.singing.curve import FRAME, Curve, Levels, track
from scoreseek.melody.singing.lattice import Lattice
from scoreseek.notation.work import RECORDED, Note, Voice, Work

FEWEST_NOTES = 4
PASSAGE = round(11 / FRAME)  # the most frames that are matched in one piece
# Log-odds of speech from which a passage is passed over, is warned of, and is warned of if no song fits it.
SPEECH, SPEECHLIKE, HARDLY_SUNG = 2.5, 0.5, -3.5
MAY_BE_SPEECH = "It may be speech: few pitches are held."

_SILENT = -65  # decibels
_LONG_PAUSE = round(2.5 / FRAME)  # ends a passage
_BREATH = 22  # frames after a passage that are kept with it, if they are silent
_HOLD, _FINE_HOLD = 0.08, 0.025  # seconds; see `Curve.tones`
_SLIDE = 0.03  # steady seconds: a tone with fewer leads into the next note
_DRIFT = 1.0  # seconds over which the tuning is averaged
_TEMPO = 125  # at which a frame is a thirtieth of a quarter note


@dataclass(frozen=True, eq=False)
class Recording:
    """Mono sound at `RATE` samples a second, and its pitch."""

    samples: Samples
    curve: Curve
    whole: bool = True  # False if its file was cut short or damaged

    @classmethod
    def read(cls, data: bytes) -> "Recording":
        samples, whole = decode(data)
        return cls(samples, track(samples), whole)

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE


class Tone(NamedTuple):
    """Where a note was heard."""

    start: int  # frames from the start of the recording
    stop: int
    pitch: int  # MIDI number
    tuning: float  # semitones by which the singer was then above concert pitch
    mended: bool = False


@dataclass(frozen=True)
class Transcript(Work):
    """The work that a recording is read as. A project stores only its notes."""

    recording: Recording = field(kw_only=True, repr=False)
    stretch: range = field(kw_only=True)  # frames
    tones: tuple[Tone, ...] = field(kw_only=True, repr=False)  # one for each note
    passages: tuple[range, ...] = field(kw_only=True, repr=False)  # the frames that hold music
    curve: Curve = field(
        kw_only=True, repr=False
    )  # the recording's, without hum or vibrato, and with the mends
    levels: dict[range, Levels] = field(kw_only=True, repr=False)  # of the passages that have no mends
    speech: float = field(kw_only=True, repr=False)  # the log-odds that it is all spoken

    @classmethod
    def of(
        cls, recording: Recording, title: str = "", start: float = 0, end: float | None = None
    ) -> "Transcript":
        """Of the stretch between two times in seconds. Silence, noise and speech raise `InputError`."""
        end = recording.seconds if end is None else min(end, recording.seconds)
        if not 0 <= start < end:
            raise InputError(f"the stretch is not within the recording's {recording.seconds:.1f} seconds")
        stretch = range(len(recording.curve))[round(start / FRAME) : round(end / FRAME)]
        curve = recording.curve.without_hum().without_vibrato()
        levels = {part: curve[part.start : part.stop].tones(_HOLD) for part in _passages(curve, stretch)}
        spoken = {part: _speech(curve[part.start : part.stop], its) for part, its in levels.items()}
        passages = tuple(part for part, odds in spoken.items() if odds < SPEECH)
        tones = tuple(tone for part in passages for tone in _tones(curve, part, levels[part]))
        speech = min(spoken.values(), default=np.inf)
        cut = f"cut short or damaged: {recording.seconds:.1f} seconds were read" * (not recording.whole)
        if len(tones) < FEWEST_NOTES or len({tone.pitch for tone in tones}) < 2:
            if cut and len(stretch) == len(recording.curve):
                raise InputError(f"it is {cut}, and they hold no tune")
            if recording.curve.loudness[stretch].max(initial=_SILENT) <= _SILENT:
                raise InputError("it is silent")
            if not spoken:
                raise InputError("no voice or instrument is heard in it, only noise")
            if not passages and sum(map(len, levels.values())) >= FEWEST_NOTES:
                raise InputError("it sounds like speech. Sing, hum, whistle or play the tune")
            raise InputError(f"too little is heard in it: a tune takes {FEWEST_NOTES} notes, on two pitches")
        warnings = [cut and f"The file is {cut}.", MAY_BE_SPEECH * (speech > SPEECHLIKE)]
        return cls(
            title,
            _voices(tones),
            _TEMPO,
            notated=False,
            warnings=tuple(filter(None, warnings)),
            metadata=RECORDED,
            titled=False,
            recording=recording,
            stretch=stretch,
            tones=tones,
            passages=passages,
            curve=curve,
            levels=levels,
            speech=speech,
        )

    def between(self, start: float, end: float | None) -> "Transcript":
        """Another stretch of the same recording, in seconds, with no mends."""
        return self.of(self.recording, self.title, start, end)

    def mended(self, note: int, semitones: int | None) -> "Transcript":
        """With a note moved, or with None taken out. The curve follows, and so the ranking does."""
        tone, tones = self.tones[note], list(self.tones)
        pitch, confidence = self.curve.pitch.copy(), self.curve.confidence.copy()
        if semitones is None:
            if len(tones) <= FEWEST_NOTES:
                raise InputError(f"a tune takes {FEWEST_NOTES} notes")
            confidence[tone.start : tone.stop] = 0
            del tones[note]
        else:
            tones[note] = tone._replace(pitch=min(max(tone.pitch + semitones, 0), 127), mended=True)
            pitch[tone.start : tone.stop] = tones[note].pitch + tone.tuning
        passages = tuple(part for part in self.passages if any(tone.start in part for tone in tones))
        curve = replace(self.curve, pitch=pitch, confidence=confidence)
        levels = {part: its for part, its in self.levels.items() if tone.start not in part}
        return replace(
            self, voices=_voices(tones), tones=tuple(tones), passages=passages, curve=curve, levels=levels
        )

    @cached_property
    def lattices(self) -> list[Lattice]:
        """One for each passage, with times from its start."""
        return self._lattices(_HOLD, self.levels)

    @cached_property
    def fine_lattices(self) -> list[Lattice]:
        """The same, cut at smaller and briefer steps too."""
        return self._lattices(_FINE_HOLD, {})

    @property
    def steady_seconds(self) -> float:
        return float(sum(lattice.steady[-1] for lattice in self.lattices))

    def to_bytes(self) -> bytes:
        return Work(*(getattr(self, it.name) for it in fields(Work))).to_bytes()

    def _lattices(self, hold: float, known: dict[range, Levels]) -> list[Lattice]:
        curves = {part: self.curve[part.start : part.stop] for part in self.passages}
        return [Lattice.of(curve, known.get(part) or curve.tones(hold)) for part, curve in curves.items()]


def _passages(curve: Curve, stretch: range) -> Iterator[range]:
    """Pitched sound, parted at long pauses and then at the longest breaths.

    Each passage may begin anywhere in a melody, so the singer may repeat a phrase or start another verse.
    """
    heard = stretch.start + np.flatnonzero(curve.confidence[stretch] >= 0.5)
    pending = [heard]
    while pending:
        if len(frames := pending.pop()) * FRAME < 0.4:
            continue
        gaps = np.diff(frames)
        if gaps.max() > _LONG_PAUSE:
            cut = 1 + int(gaps.argmax())
        elif frames[-1] - frames[0] > PASSAGE:
            middle = np.hanning(len(gaps)) ** 2
            cut = 1 + int((gaps * middle).argmax())
        else:
            yield range(
                max(frames[0] - 4, stretch.start),
                min(frames[-1] + _BREATH, stretch.stop, *(it[0] for it in pending[-1:])),
            )
            continue
        pending += [frames[cut:], frames[:cut]]


def _speech(curve: Curve, levels: Levels) -> float:
    """The log-odds that a passage is spoken: the pitch of speech either glides, or keeps to a narrow band."""
    if not levels:
        return np.inf
    starts, stops, pitches = np.array(levels).T
    spread = np.average(abs(pitches - np.average(pitches, weights=stops - starts)), weights=stops - starts)
    steadiness = curve.steadiness[curve.confidence >= 0.5].mean()
    return float(28.2 - 35.5 * steadiness - 15.1 * np.log(np.clip(spread + 0.3, 1, 2)))


def _tones(curve: Curve, frames: range, levels: Levels) -> list[Tone]:
    part = curve[frames.start : frames.stop]
    steadiness, found, slide = part.steadiness * FRAME, [], range(0)
    for start, stop, pitch in levels:
        first = slide.start if slide and slide.stop == start else start
        steady = steadiness[start:stop].sum()
        slide = range(first, stop) if steady < _SLIDE else range(0)
        if not slide:
            found.append((frames.start + first, frames.start + stop, pitch, steady))
    if not found:
        return []
    starts, _, pitches, weights = np.array(found).T
    nearness = np.exp(-(((starts[:, None] - starts) * FRAME / _DRIFT) ** 2))
    tunings = np.unwrap(np.angle(nearness @ (weights * np.exp(2j * np.pi * pitches)))) / (2 * np.pi)
    return [
        Tone(int(start), int(stop), round(pitch - tuning), tuning)
        for (start, stop, pitch, _), tuning in zip(found, tunings.tolist(), strict=True)
    ]


def _voices(tones: list[Tone] | tuple[Tone, ...]) -> tuple[Voice]:
    # The odd fraction keeps measured times from passing for exact ones.
    frame, notes, shift = Fraction(FRAME * _TEMPO / 60).limit_denominator() * Fraction(1000, 1001), [], 0
    for before, tone in zip([tones[0], *tones], tones, strict=False):
        shift += max(tone.start - before.stop - _LONG_PAUSE, 0)
        onset = tone.start - tones[0].start - shift
        notes.append(Note(onset * frame, (tone.stop - tone.start) * frame, tone.pitch))
    return (Voice("", tuple(notes)),)
