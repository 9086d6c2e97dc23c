"""A stretch of a score in the original note shapes and clefs, as MEI for Verovio to draw."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from scoreseek.engine.works.scores import ScoreVoice
from scoreseek.melody.engraving.layer import ACCIDENTALS, editorial, named, verse
from scoreseek.melody.engraving.mei import key_signature
from scoreseek.notation.figures import is_black
from scoreseek.notation.interpreter import Event
from scoreseek.notation.ligatures import ligatures
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.pitch import signature_alterations
from scoreseek.notation.staff_pitches import ASSUMED_CLEF
from scoreseek.notation.symbols import Clef, Digit, Dot, MensurationSign, NoteSymbol, Rest, Value

_DUPLE = 'modusmaior="2" modusminor="2" tempus="2" prolatio="2"'  # every length is stated as a ratio to this


def symbol_id(voice: int, index: int) -> str:
    return f"symbol{voice}-{index}"


def original_mei(voices: Sequence[ScoreVoice], start: Fraction, stop: Fraction) -> str:
    """The symbols that begin between two times, in quarter notes. Custodes and lines are left out."""
    definitions = staves = brackets = ""
    for at, voice in enumerate(voices):
        events = voice.symbols.events
        indices = _between(events, start, stop)
        first = next((index for index in indices if events[index].length), indices.start)
        clef, sharps = _clef_at(events, first), events[min(first, len(events) - 1)].signature
        notation = "black" if is_black([event.symbol for event in events]) else "white"
        definitions += (
            f'<staffDef n="{at + 1}" lines="5" notationtype="mensural.{notation}" {_DUPLE} '
            f'clef.shape="{clef.letter}" clef.line="{clef.step // 2 + 1}" keysig="{key_signature(sharps)}"/>'
        )
        layer = "".join(_layer(voice, at, indices, start, stop, sharps))
        staves += f'<staff n="{at + 1}"><layer n="1">{layer}</layer></staff>'
        for first, *_, last in (it for it in ligatures([event.symbol for event in events]) if len(it) > 1):
            if first in indices and last in indices:
                ends = f'startid="#{symbol_id(at, first)}" endid="#{symbol_id(at, last)}"'
                brackets += f'<bracketSpan staff="{at + 1}" {ends} func="ligature" lform="solid"/>'
    bracket = 'symbol="bracket"' * (len(voices) > 1)
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/><music><body><mdiv>'
        f"<score><scoreDef><staffGrp {bracket}>{definitions}</staffGrp></scoreDef><section><pb/>"
        f'<measure right="invis">{staves}{brackets}</measure></section></score></mdiv></body></music></mei>'
    )


def _between(events: Sequence[Event], start: Fraction, stop: Fraction) -> range:
    """A dot stays with its note."""

    def first_from(time: Fraction) -> int:
        later = (at for at, it in enumerate(events) if it.onset >= time and not isinstance(it.symbol, Dot))
        return next(later, len(events))

    return range(first_from(start), first_from(stop))


def _clef_at(events: Sequence[Event], index: int) -> Clef:
    """One that MEI can hold: on a line of the staff."""
    clefs = [(at, it.symbol) for at, it in enumerate(events) if isinstance(it.symbol, Clef)]
    clef = next((clef for at, clef in reversed(clefs) if at <= index), clefs[0][1] if clefs else ASSUMED_CLEF)
    return clef if clef.step in range(0, 9, 2) else ASSUMED_CLEF


def _layer(
    voice: ScoreVoice, at: int, indices: range, time: Fraction, stop: Fraction, sharps: int
) -> Iterator[str]:
    events, notes = voice.symbols.events, dict(zip(voice.sounding, voice.music.notes, strict=True))
    signature = signature_alterations(sharps)
    for index in indices:
        event, name = events[index], f'xml:id="{symbol_id(at, index)}"'
        if event.length and event.onset > time:
            yield f"<space {_lasting(Value.MINIMA, event.onset - time)}/>"
        value = event.figure.value if event.figure else Value.BREVIS
        length = min(event.length, stop - event.onset)
        match event.symbol:
            case NoteSymbol() if index in notes and (pitch := notes[index].spelling):
                note, marks = notes[index], ' colored="true"' * (not event.figure or event.figure.coloured)
                inside = editorial(pitch.alteration) if note.editorial else ""
                if not inside and pitch.alteration != signature[pitch.letter]:
                    inside = f'<accid accid="{ACCIDENTALS[pitch.alteration]}"/>'
                inside += verse(note.syllable, False) if note.syllable else ""
                yield f"<note {name} {_lasting(value, length)} {named(pitch)}{marks}>{inside}</note>"
            case Rest():
                yield f"<rest {name} {_lasting(value, length)}/>"
            case Dot():
                yield f"<dot {name}/>"
            case MensurationSign(letter, dot, stroke, reversed_, z):
                marks = (
                    f' sign="{letter or "C"}"' + ' dot="true"' * dot + ' slash="1"' * stroke + ' num="3"' * z
                )
                yield f"""<mensur {name} {_DUPLE}{marks}{' orient="reversed"' * reversed_}/>"""
            case Digit(number):
                yield f'<mensur {name} {_DUPLE} num="{number}"/>'
            case _:
                continue
        time = event.onset + length if length else time
    if time < stop:
        yield f"<space {_lasting(Value.MINIMA, stop - time)}/>"


def _lasting(value: Value, length: Fraction) -> str:
    factor = length / Mensuration().length(value)
    return f'dur="{value.word}" num="{factor.denominator}" numbase="{factor.numerator}"'
