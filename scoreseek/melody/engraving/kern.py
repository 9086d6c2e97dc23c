"""A work in common bars as Humdrum `**kern`, with a `**text` spine beside each voice that has words."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from scoreseek.melody.engraving.mei import Ensemble
from scoreseek.melody.engraving.spelling import spelling_of
from scoreseek.melody.engraving.values import Sign, write_bar
from scoreseek.melody.model import Melody
from scoreseek.notation.edition import modern_clef
from scoreseek.notation.pitch import FIFTHS, Pitch

_CLEFS = {"treble": "*clefG2", "tenor": "*clefGv2", "bass": "*clefF4"}
_LONG_VALUES = {Fraction(1, 2): "0", Fraction(1, 4): "00"}
_LINES = {"dbl": "||", "invis": "-"}


def kern_of(ensemble: Ensemble) -> str:
    work, count = ensemble.work, len(ensemble.melodies)
    sung = [any(note.syllable for note in voice.notes) for voice in work.voices]

    def record(notes: Sequence[str] | str, words: Sequence[str] | str = "*") -> str:
        """The lowest voice stands on the left. A single string serves every voice."""
        notes, words = ([cells] * count if isinstance(cells, str) else cells for cells in (notes, words))
        return "\t".join(f"{notes[n]}\t{words[n]}" if sung[n] else notes[n] for n in reversed(range(count)))

    lines = [f"!!!COM: {work.metadata['composer']}"] if "composer" in work.metadata else []
    lines += [
        f"!!!OTL: {work.title}",
        record("**kern", "**text"),
        record([f'*I"{name}' for name in work.voice_names]),
        record([_CLEFS[modern_clef(voice)] for voice in work.voices]),
        record([_signature(voice.signature or 0) for voice in work.voices]),
        record(f"*MM{work.tempo:g}"),
    ]
    metre, line = None, "-"
    for index, bar in enumerate(ensemble.bars):
        lines.append(record(f"={index + 1}{line}", f"={index + 1}{line}"))
        if bar.time_signature and bar.time_signature != metre:
            lines.append(record(f"*M{(metre := bar.time_signature)}"))
        tokens = [dict(_tokens(melody, index)) for melody in ensemble.melodies]
        for time in sorted({time for voice in tokens for time in voice}):
            lines.append(record(*zip(*(voice.get(time, (".", ".")) for voice in tokens), strict=True)))
        line = _LINES.get(bar.line, "")
    lines += [record("==", "=="), record("*-", "*-")]
    if any(note.editorial for voice in work.voices for note in voice.notes):
        lines.append("!!!RDF**kern: i = editorial accidental")
    return "\n".join(lines) + "\n"


def _tokens(melody: Melody, index: int) -> Iterator[tuple[Fraction, tuple[str, str]]]:
    """Each sign's time in the bar, with its token and its syllable."""
    for group in write_bar(melody, index):
        scale = Fraction(group.in_time_of, group.count)
        for sign in group.signs:
            value = _value(sign, scale)
            if sign.note is None:
                yield sign.start, (f"{value}r", ".")
                continue
            note, start = melody.notes[sign.note], melody.bars[index].start + sign.start
            opens, closes = start == note.onset, start + sign.value.length * scale >= note.end
            pitch = _pitch(spelling_of(note, melody.key), note.editorial and opens)
            tied = f"{'[' * (opens and not closes)}{value}{pitch}{'' if opens else ']' if closes else '_'}"
            yield sign.start, (tied, _syllable(melody, sign.note) if opens else ".")


def _value(sign: Sign, scale: Fraction) -> str:
    share = 4 / (sign.value.undotted * scale)
    return _LONG_VALUES.get(share, str(share).replace("/", "%")) + "." * sign.value.dots


def _pitch(pitch: Pitch, editorial: bool) -> str:
    name = pitch.letter.lower() * (pitch.octave - 3) or pitch.letter * (4 - pitch.octave)
    accidental = "#" * pitch.alteration + "-" * -pitch.alteration
    return name + (f"{accidental or 'n'}i" if editorial else accidental)


def _syllable(melody: Melody, index: int) -> str:
    if not (syllable := melody.notes[index].syllable):
        return "."
    before = next((note.syllable for note in reversed(melody.notes[:index]) if note.syllable), "")
    text = "-" * before.endswith("-") + syllable
    return f"\\{text}" if text[0] in "*!=" or text == "." else text  # or it would be Humdrum's own


def _signature(sharps: int) -> str:
    letters = FIFTHS[:sharps] if sharps >= 0 else FIFTHS[::-1][:-sharps]
    return f"*k[{''.join(letter.lower() + ('#' if sharps > 0 else '-') for letter in letters)}]"
