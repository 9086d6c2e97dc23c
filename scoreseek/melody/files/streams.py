"""Works from music21 streams, and from the formats that only music21 reads.

music21 takes a second to import, so each function imports it for itself.
"""

import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from fractions import Fraction
from typing import Any

from scoreseek.errors import InputError
from scoreseek.melody.files import markup
from scoreseek.melody.files.writer import (
    MICROTONE_WARNING,
    VoiceWriter,
    metre_of,
    modal_key,
    named,
    written_work,
)
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import Work
from scoreseek.text import decode, one_line

Stream = Any  # a music21.stream.Stream
MUSEDATA_MARK = b"Group memberships:"  # a line of every header
NAMES = {"movementName": "title", "title": "work title", "copyright": "rights", "movementNumber": "movement"}
UNKEPT = ("software", "filePath", "fileFormat", "fileNumber", "corpusFilePath")


def is_stream(value: object) -> bool:
    """Whether this is a music21 stream. Nothing is imported to find out."""
    module = sys.modules.get("music21.stream")
    return module is not None and isinstance(value, module.Stream)


def work_of(stream: Stream) -> Work:
    """A music21 score, part, measure or plain stream as a work, at sounding pitch. The stream is not changed.

    >>> from music21 import converter
    >>> work = work_of(converter.parse("tinyNotation: 3/4 c4 e- g"))
    >>> [str(note.spelling) for note in work.voices[0].notes]
    ['C4', 'E♭4', 'G4']
    """
    return named(_work(stream), "Melody")


def read_musedata(data: bytes) -> Work:
    if MUSEDATA_MARK not in data:
        raise InputError("it is not MuseData")
    from music21 import converter

    return _parsed("MuseData", lambda: converter.parseData(decode(data), format="musedata"))


def read_capella(data: bytes) -> Work:
    from music21.capella.fromCapellaXML import CapellaImporter

    importer, root = CapellaImporter(), markup.parse_archive(data)
    return _parsed("Capella", lambda: importer.partScoreFromSystemScore(importer.systemScoreFromScore(root)))


def read_noteworthy(data: bytes) -> Work:
    from music21.noteworthy.binaryTranslate import NWCConverter
    from music21.noteworthy.translate import NoteworthyTranslator

    def parse() -> Stream:
        if data.startswith(b"[NWZ]"):  # unpacked here, since music21 sets no limit
            return NWCConverter().parseString(
                zlib.decompressobj().decompress(data[6:], markup.MAX_UNPACKED_BYTES)
            )
        if data.startswith(b"[NoteWorthy"):
            return NWCConverter().parseString(data)
        score = NoteworthyTranslator().parseString(decode(data))
        if score.metadata and score.metadata.title:
            score.metadata.title = score.metadata.title.removeprefix('"').removesuffix('"')
        return score

    return _parsed("NoteWorthy", parse)


def _parsed(format_name: str, parse: Callable[[], Stream]) -> Work:
    try:
        with redirect_stdout(io.StringIO()) as complaints:  # music21 prints what it passes over
            stream = parse()
    except InputError:
        raise
    except Exception as error:  # music21 lets through whatever a damaged file makes it raise
        raise InputError(f"music21 cannot read it as {format_name} ({error})") from error
    work = _work(stream)
    if complaint := one_line(complaints.getvalue().partition("\n")[0]):
        return replace(work, warnings=(*work.warnings, f"music21 may have left something out ({complaint})."))
    return work


def _work(stream: Stream) -> Work:
    scores = list(stream.getElementsByClass("Score"))
    if len(scores) > 1:
        raise InputError(f"the stream holds {len(scores)} scores; give one of them at a time")
    stream = scores[0] if scores else stream
    if stream["Ottava"] or any(instrument.transposition for instrument in stream["Instrument"]):
        stream = stream.toSoundingPitch()
    tempi = (mark.getQuarterBPM() for mark in stream["MetronomeMark"])
    writers = map(_writer, list(stream["Part"]) or [stream])
    return written_work(writers, _header(stream), next(filter(None, tempi), None))


def _header(stream: Stream) -> Iterator[tuple[str, str]]:
    for name, value in stream.metadata.all() if stream.metadata else ():
        if name not in UNKEPT:
            yield NAMES.get(name, name), str(value)


def _writer(part: Stream) -> VoiceWriter:
    writer, flat = VoiceWriter(getattr(part, "partName", None) or ""), part.flatten()
    for signature in list(flat.getElementsByClass("KeySignature"))[:1]:
        if signature.sharps is not None:
            writer.set_key(
                signature.sharps, modal_key(signature.sharps, getattr(signature, "mode", None) or "")
            )
    _write_bars(writer, part, flat)
    for event in flat.notes:
        if (event.hasStyleInformation and event.style.hideObjectOnPrint) or "Harmony" in event.classes:
            continue
        onset = Fraction(flat.elementOffset(event))
        for note in getattr(event, "notes", [event]):
            if note.isNote and note.notehead != "slash":
                pitch = note.pitch
                if pitch.ps != int(pitch.ps):
                    writer.warnings.append(MICROTONE_WARNING)
                spelling = Pitch.of(pitch.step, pitch.implicitOctave, round(pitch.alter))
                tied = note.tie is not None and note.tie.type in ("start", "continue")
                writer.add(onset, Fraction(event.quarterLength), spelling, tied)
        for lyric in event.lyrics[:1]:
            if lyric.number == 1:
                writer.sing(onset, lyric.text or "", lyric.syllabic in ("begin", "middle"))
    return writer


def _write_bars(writer: VoiceWriter, part: Stream, flat: Stream) -> None:
    signs = flat.getElementsByClass("TimeSignature")
    metres = {Fraction(flat.elementOffset(sign)): sign for sign in signs}
    starts = {Fraction(part.elementOffset(measure)) for measure in part.getElementsByClass("Measure")}
    lines = flat.getElementsByClass("Barline")
    sections = {Fraction(flat.elementOffset(line)) for line in lines if line.type not in ("regular", "none")}
    for time in sorted({*metres, *starts, *([Fraction(flat.highestTime)] if starts else [])}):
        writer.bar_line(time, time in sections)
        if sign := metres.get(time):
            hidden = sign.hasStyleInformation and sign.style.hideObjectOnPrint
            writer.set_metre(time, None if hidden else metre_of(sign.numerator, sign.denominator))
