"""Melodies and works as music21 streams, and as the MusicXML and MIDI files that music21 writes of them.

music21 takes a second to import, so each function imports it for itself.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, zip_longest
from typing import Any, Literal

from scoreseek.melody.files.streams import Stream, is_stream, work_of
from scoreseek.melody.interpret.bars import metre_lasting
from scoreseek.melody.interpret.timing import PLAIN_DIVISIONS
from scoreseek.melody.model import Melody
from scoreseek.notation.edition import modern_clef
from scoreseek.notation.pitch import Pitch, place_in_fifths
from scoreseek.notation.work import Measure, Metre, Note, Voice, Work, in_order

__all__ = ["file_of", "is_stream", "stream_of", "work_of", "work_of_melody"]

COMMON_TIME = Metre(4, 4)
LONGEST_FREE_BAR = 16  # quarter notes; music without a metre is cut into hidden bars beyond it
CREDITS = {"composer": "composer", "lyricist": "lyricist", "arranger": "arranger", "rights": "copyright"}


def stream_of(music: Work | Melody, *, sung: bool = False) -> Stream:
    """A music21 `Score` with a part for each voice, in measures. Offsets are the notes' onsets.

    The times of a played MIDI file are rounded to sixteenths and triplet eighths. `sung` voices are
    bracketed, in the clefs of a choral score.

    >>> from scoreseek.melody.files import read_text
    >>> [pitch.nameWithOctave for pitch in stream_of(read_text("K:F\\nFAB")).pitches]
    ['F4', 'A4', 'B-4']
    """
    work = work_of_melody(music)
    score = _score(work if work.notated else replace(work, voices=tuple(map(_rounded, work.voices))), _part)
    return _choral(score, work) if sung else score


def file_of(music: Work | Melody, format: Literal["musicxml", "midi"], *, sung: bool = False) -> bytes:
    """The content of a file: `Path("air.mid").write_bytes(file_of(melody, "midi"))`."""
    from music21.midi.translate import music21ObjectToMidiFile
    from music21.musicxml.m21ToXml import GeneralObjectExporter

    if format == "midi":
        return bytes(music21ObjectToMidiFile(_score(work_of_melody(music), _track)).writestr())
    return bytes(GeneralObjectExporter(stream_of(music, sung=sung)).parse())


def work_of_melody(music: Work | Melody) -> Work:
    if isinstance(music, Work):
        return music
    measures = [Measure(bar.start, bar.metre) for bar in music.bars] + [Measure(music.bars[-1].end, None)]
    written = () if music.unmeasured else tuple(measures)
    voice = Voice("", music.notes, written, music.key, music.signature, unmeasured=music.unmeasured)
    return Work(music.title, (voice,), music.tempo)


def _rounded(voice: Voice) -> Voice:
    def nearest(time: Fraction) -> Fraction:
        if time.denominator in PLAIN_DIVISIONS:
            return time
        return min(
            (Fraction(round(time * steps), steps) for steps in (4, 3)), key=lambda near: abs(near - time)
        )

    notes = (n.at(nearest(n.onset), nearest(n.end) - nearest(n.onset)) for n in voice.notes)
    measures = tuple(replace(measure, start=nearest(measure.start)) for measure in voice.measures)
    lasting = in_order(note if note.duration > 0 else note.at(note.onset, Fraction(1, 8)) for note in notes)
    return replace(voice, notes=lasting, measures=measures)


def _score(work: Work, part_of: Callable[[Voice, Fraction], Stream]) -> Stream:
    from music21 import metadata, stream, tempo

    score = stream.Score()
    score.metadata = metadata.Metadata(title=work.work_title or work.title, movementName=work.title)
    for name, text in work.metadata.items():
        if name in CREDITS:
            score.metadata.add(CREDITS[name], text)
        else:
            score.metadata.addCustom(name, text)
    if not score.metadata.contributors:
        score.metadata.add("composer", "")  # or music21 names itself
    ends = [note.end for voice in work.voices for note in voice.notes]
    end = max(ends + [measure.start for voice in work.voices for measure in voice.measures[-1:]])
    for voice in work.voices:
        score.insert(0, part_of(voice, end))
    opening = score["Measure"].first() or score.parts[0]
    mark = tempo.MetronomeMark(number=round(work.tempo, 2))
    mark.placement = "above"
    opening.insert(0, mark)
    return score


def _choral(score: Stream, work: Work) -> Stream:
    from music21 import clef, instrument, layout

    clefs = {"treble": clef.TrebleClef, "tenor": clef.Treble8vbClef, "bass": clef.BassClef}
    for number, (part, voice) in enumerate(zip(score.parts, work.voices, strict=True), 1):
        singer = instrument.Vocalist()
        singer.partId, singer.instrumentId, singer.instrumentAbbreviation = f"P{number}", f"I{number}", None
        part.insert(0, singer)
        measures = part.getElementsByClass("Measure")
        measures[0].clef = clefs[modern_clef(voice)]()
        sections = {measure.start for measure in voice.measures if measure.opens_section}
        for before, measure in pairwise(measures):
            if measure.offset in sections:
                before.rightBarline = "double"
        measures[-1].rightBarline = "final"
    score.insert(0, layout.StaffGroup(list(score.parts), symbol="bracket", barTogether=False))
    return score


def _bars(voice: Voice, end: Fraction) -> Iterator[tuple[Fraction, Metre, bool]]:
    """Each bar's start and metre, and whether that metre is written. music21 allows no bar to overflow."""
    measures = [Measure(Fraction(0), None), *voice.measures, Measure(end, None)]
    for measure, following in pairwise(measures):
        start, until = measure.start, min(following.start, end)
        fitted = metre_lasting(until - start) if 0 < until - start <= LONGEST_FREE_BAR else None
        metre = measure.metre or fitted or COMMON_TIME
        while start < until:
            yield start, metre, measure.metre is not None
            start += metre.length


def _part(voice: Voice, end: Fraction) -> Stream:
    from music21 import clef, meter, stream

    bars = list(_bars(voice, end))
    starts = [start for start, _, _ in bars] + [end]
    part, shown = stream.Part(), None
    part.partName = voice.name or None
    signature = _signature(voice)
    contents = _events(voice, starts, signature.sharps)
    pickup = bars[0][2] and len(bars) > 1 and starts[1] < bars[0][1].length
    for index, (start, metre, written) in enumerate(bars):
        measure = _measure(contents[index], starts[index + 1] - start)
        measure.number = index + (not pickup)
        missing = metre.length - (starts[index + 1] - start)
        measure.paddingLeft, measure.paddingRight = (missing, 0) if pickup and not index else (0, missing)
        if (metre, written) != shown:
            measure.timeSignature, shown = meter.TimeSignature(str(metre)), (metre, written)
            measure.timeSignature.style.hideObjectOnPrint = not written
        if voice.unmeasured:
            measure.rightBarline = "none"
        part.insert(start, measure)
    first = part.getElementsByClass("Measure")[0]
    first.keySignature, first.clef = signature, clef.bestClef(part, recurse=True)
    part.makeAccidentals(inPlace=True)
    for head in part.recurse().notes if any(note.editorial for note in voice.notes) else ():
        if head.editorial.get("ficta"):
            head.pitch.accidental = head.editorial.ficta
    return part


def _track(voice: Voice, end: Fraction) -> Stream:
    """A part without measures, so that no note is cut. A short bar gets a time signature of its own."""
    from music21 import instrument, meter, stream

    part, shown = stream.Part(), None
    part.partName = voice.name or None
    part.insert(0, _signature(voice))
    if voice.name:  # a track takes the name of its instrument
        part.insert(0, player := instrument.Instrument())
        player.partName = voice.name
    bars = list(_bars(voice, end))
    for (start, metre, written), following in zip_longest(bars, bars[1:]):
        actual = metre_lasting(following[0] - start, metre.unit) if following else metre
        if written and actual and actual != shown:
            part.insert(start, meter.TimeSignature(str(shown := actual)))
    for note, velocity in zip_longest(voice.notes, voice.velocities):
        head = _head(note, Pitch.spelled(note.pitch), note.duration, first=True)
        head.volume.velocity = velocity
        part.insert(note.onset, head)
    return part


def _signature(voice: Voice) -> Any:
    """The written signature, or else the key's. It names the key too, where that fits it."""
    from music21.key import KeySignature

    key = voice.key
    of_key = place_in_fifths(key.tonic + 3 * key.minor, -5) if key else 0
    signature = KeySignature(of_key if voice.signature is None else voice.signature)
    if key and (signature.sharps - of_key) % 12 == 0:
        return signature.asKey("minor" if key.minor else "major")
    return signature


def _events(
    voice: Voice, starts: list[Fraction], sharps: int
) -> list[dict[tuple[Fraction, Fraction], list[Any]]]:
    """For each bar, music21's notes by their offset and length. A note is tied over bar lines."""
    from music21 import tie

    bars: list[dict[tuple[Fraction, Fraction], list[Any]]] = [{} for _ in starts]
    for note in voice.notes:
        spelling = note.spelling or Pitch.spelled(note.pitch, sharps, bool(voice.key and voice.key.minor))
        index, onset = bisect_right(starts, note.onset) - 1, note.onset
        while onset < note.end:
            until = min(note.end, starts[index + 1])
            head = _head(note, spelling, until - onset, first=onset == note.onset)
            if until - onset < note.duration:
                head.tie = tie.Tie(
                    "start" if onset == note.onset else "stop" if until == note.end else "continue"
                )
            bars[index].setdefault((onset - starts[index], until - onset), []).append(head)
            index, onset = index + 1, until
    return bars


def _head(note: Note, spelling: Pitch, length: Fraction, first: bool) -> Any:
    import music21

    name = spelling.letter + "#" * spelling.alteration + "-" * -spelling.alteration
    head = music21.note.Note(music21.pitch.Pitch(name, octave=spelling.octave), quarterLength=length)
    if first and note.syllable:
        head.addLyric(note.syllable)
    if first and note.editorial:
        head.editorial.ficta = ficta = music21.pitch.Accidental(spelling.alteration)
        ficta.displayStatus, ficta.displayStyle = True, "parentheses"
    return head


def _measure(events: dict[tuple[Fraction, Fraction], list[Any]], length: Fraction) -> Stream:
    """Notes that start and end together are a chord, and others that overlap go into further layers."""
    from music21 import chord, note, stream

    layers: list[list[Any]] = [[]]
    ends = [Fraction(0)]

    def rest_until(layer: int, time: Fraction) -> None:
        if time > ends[layer]:
            layers[layer].append(note.Rest(quarterLength=time - ends[layer]))

    for (offset, duration), heads in sorted(
        events.items(), key=lambda item: (item[0][0], -item[1][-1].pitch.ps)
    ):
        layer = next((number for number, end in enumerate(ends) if end <= offset), len(ends))
        if layer == len(ends):
            layers.append([])
            ends.append(Fraction(0))
        rest_until(layer, offset)
        event = heads[0] if len(heads) == 1 else chord.Chord(heads, quarterLength=duration)
        event.lyrics = heads[-1].lyrics
        layers[layer].append(event)
        ends[layer] = offset + duration
    measure = stream.Measure()
    for number, layer_events in enumerate(layers):
        rest_until(number, length)
        holder = measure if len(layers) == 1 else stream.Voice(id=str(number + 1))
        holder.append(layer_events)
        if holder is not measure:
            measure.insert(0, holder)
    return measure
