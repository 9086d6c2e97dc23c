"""The lengths of mensural notes, against those that editors gave them.

    python -m tests.benchmarks.mensural tune [--errors]   the half of CMME that the rules were chosen on
    python -m tests.benchmarks.mensural report            the other half
    python -m tests.benchmarks.mensural scoring-up        a test set, read through the MEI reader

CMME's lengths leave proportions out, so they are compared with lengths before the proportion. A voice's last
note is never compared, since its length is the editor's choice.
"""

import argparse
import os
import tarfile
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

from scoreseek.melody.files import read_pieces
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.ligatures import ligature_values, ligatures
from scoreseek.notation.mensuration import MINIM, Mensuration
from scoreseek.notation.symbols import (
    VALUES,
    BarLine,
    Digit,
    Dot,
    Ink,
    Link,
    MensurationSign,
    NoteSymbol,
    Rest,
    Value,
)
from tests.benchmarks.together import together


@dataclass
class Edited:
    """A voice of one section."""

    name: str
    symbols: list = field(default_factory=list)
    lengths: dict = field(default_factory=dict)  # by index of symbol
    signed: bool = True  # whether a sign stands before its first note, and the editor overrules none


def files(name):
    with tarfile.open(Path(os.environ["SCORESEEK_DATA"], "melodies/mensural", f"{name}.tar.xz")) as archive:
        yield from (
            (member.name, archive.extractfile(member).read()) for member in archive if member.isfile()
        )


def cmme_voices(half):
    """Pieces of one title, and so the copies of one piece, fall in one half."""
    for name, data in files("cmme"):
        if name.endswith(".xml"):
            piece = ElementTree.fromstring(data.replace(b'xmlns="http://www.cmme.org"', b""))
            if zlib.crc32(piece.findtext("GeneralData/Title").encode()) % 2 == (half == "report"):
                for number, events in enumerate(piece.iterfind(".//MensuralMusic/Voice/EventList"), 1):
                    if len((voice := edited(f"{name} {number}", events)).lengths) > 1:
                        yield voice


def main_text(events):
    for event in events:
        if event.tag == "VariantReadings":
            for variant in event.iterfind("Reading[VariantVersionID='DEFAULT']"):
                yield from main_text(variant.iterfind("Music/*"))
        elif event.tag == "EditorialData":
            yield from main_text(event.iterfind("NewReading/*"))
        elif event.tag == "MultiEvent":  # of notes that sound together, the first
            yield from main_text([e for e in event if e.tag != "Note" or e is event.find("Note")])
        else:
            yield event


def edited(name, events):
    voice, joined = Edited(name), ""
    for event in main_text(events):
        if event.tag in ("Note", "Rest") and event.find("Length") is not None:
            if not voice.lengths:
                voice.signed &= any(isinstance(symbol, MensurationSign) for symbol in voice.symbols)
            voice.lengths[len(voice.symbols)] = MINIM * Fraction(
                *map(int, (n.text for n in event.find("Length")))
            )
            voice.symbols.append(note_or_rest(event, joined))
            joined = event.findtext("Lig", "")
        elif event.tag == "Dot":
            voice.symbols.append(Dot())
        elif event.find("Barline") is not None:
            voice.symbols.append(BarLine())
        elif event.tag == "Mensuration":
            voice.symbols += signs(event)
            voice.signed &= event.find("MensInfo") is None or event.find("Number") is not None
    return voice


def note_or_rest(event, joined):
    value = VALUES[event.findtext("Type").lower()]
    if event.tag == "Rest":
        return Rest(0, value)
    step = 7 * int(event.findtext("OctaveNum")) + "ABCDEFG".find(event.findtext("LetterName"))
    link = None
    if (joins := event.findtext("Lig", "")) or joined:
        stem = {("Up", "Left"): "up", ("Down", "Left"): "left"}.get(
            (event.findtext("Stem/Dir"), event.findtext("Stem/Side")),
            "right" if value <= Value.LONGA and event.findtext("Stem/Side") == "Right" else "plain",
        )
        drawing = frozenset([stem, *["oblique"] * ("Obliqua" in (joins, joined))])
        link = Link("middle" if joins and joined else "start" if joins else "end", drawing)
    return NoteSymbol(step, value, Ink.PLAIN if event.find("Colored") is None else Ink.COLOURED, link)


def signs(event):
    """What is written, without the editor's view of it."""
    for sign in event.iterfind("Sign"):
        marks = (sign.find(tag) is not None for tag in ("Dot", "Strokes"))
        yield MensurationSign(sign.findtext("MainSymbol"), *marks, sign.findtext("Orientation") == "Reversed")
    for number in event.iterfind("Number"):
        yield from (Digit(int(n.text), step) for n, step in zip(number, (6, 2), strict=False) if int(n.text))


def as_drawn(symbol):
    """As a page in white notation shows it, on which a coloured minim looks like a semiminim."""
    if not isinstance(symbol, NoteSymbol):
        return symbol
    coloured = symbol.ink == Ink.COLOURED
    value = Value(min(symbol.value + (coloured and symbol.value >= Value.MINIMA), Value.SEMIFUSA))
    return replace(symbol, value=value, ink=Ink.FILLED if coloured or value > Value.MINIMA else Ink.VOID)


def ours(symbols):
    return [event.length / event.mensuration.proportion for event in interpret(symbols)]


def all_duple(symbols):
    return [
        Mensuration().length(symbol.value) * Fraction(3 if isinstance(after, Dot) else 2, 2)
        if isinstance(symbol, NoteSymbol | Rest)
        else 0
        for symbol, after in zip(symbols, [*symbols[1:], None], strict=True)
    ]


def wrong(voice, found):
    """A final note may be followed by more music only after a bar line."""
    ends = {max((i for i in voice.lengths if i < end), default=0) for end in _ends(voice.symbols)}
    return [index for index, length in voice.lengths.items() if found[index] != length and index not in ends]


def _ends(symbols):
    return [*(index for index, symbol in enumerate(symbols) if isinstance(symbol, BarLine)), len(symbols)]


def show(voice, found, index):
    def text(at):
        symbol = voice.symbols[at]
        if at not in voice.lengths:
            return "." if isinstance(symbol, Dot) else type(symbol).__name__[0]
        mark = "r" if isinstance(symbol, Rest) else "~" * (symbol.ink == Ink.COLOURED)
        differs = f"[{found[at] / 2} for {voice.lengths[at] / 2}]" * (found[at] != voice.lengths[at])
        return "XLBSMmfs"[symbol.value] + mark + differs

    divisions = "".join(map(str, interpret(voice.symbols)[index].mensuration.divisions))
    print(
        divisions, *map(text, range(max(index - 7, 0), min(index + 8, len(found)))), f"({voice.name[5:40]})"
    )


def cmme(half, errors):
    voices = list(cmme_voices(half))
    triple = [any(event.mensuration.perfect for event in interpret(voice.symbols)) for voice in voices]
    groups = {
        "all": [True] * len(voices),
        "with sound signs": [voice.signed for voice in voices],
        "of those, in triple time": [voice.signed and it for voice, it in zip(voices, triple, strict=True)],
    }
    methods = {"all duple": all_duple, "encoded": ours, "as drawn": lambda s: ours(list(map(as_drawn, s)))}
    for name, method in methods.items():
        misses = [wrong(voice, method(voice.symbols)) for voice in voices]
        for title, chosen in groups.items():
            own = [(voice, missed) for voice, missed, it in zip(voices, misses, chosen, strict=True) if it]
            right = sum(not missed for _, missed in own) / len(own)
            share = sum(len(missed) for _, missed in own) / sum(len(voice.lengths) for voice, _ in own)
            print(f"{name}, {title}: {right:.1%} of {len(own)} voices right; {share:.2%} of lengths wrong")
        if errors and name == "encoded":
            for voice, missed in zip(voices, misses, strict=True):
                if missed and voice.signed:
                    show(voice, method(voice.symbols), missed[0])
    tally = Counter()
    for voice in voices:
        for members in ligatures(voice.symbols):
            notes = [voice.symbols[index] for index in members]
            bare = [replace(note, link=Link("", frozenset())) for note in notes]
            tally["all"] += 1
            for name, seen in ("with its stems", notes), ("without", bare):
                tally[name] += ligature_values(seen, black=False) == [note.value for note in notes]
    count = tally.pop("all")
    print(
        f"{count} ligatures; values right", ", ".join(f"{name} {n / count:.1%}" for name, n in tally.items())
    )


def scoring_up():
    """Every note but each voice's last, against the reading of the files that state the true lengths."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files("scoring-up"):
            (path := Path(folder, *Path(name).parts[-2:])).parent.mkdir(exist_ok=True)
            path.write_bytes(data)
        for kind in "input", "published":
            misses, lasts, figures = [], 0, []
            for path in sorted(Path(folder, "truth").glob("*.mei")):
                truth, found, modern = (
                    read_pieces(Path(folder, it, path.name))[0] for it in ("truth", kind, "modern")
                )
                figures.append(together(pitches(modern), pitches(found)))
                for one, other in zip(truth.voices, found.voices, strict=True):
                    differ = [a.duration != b.duration for a, b in zip(one.notes, other.notes, strict=False)]
                    misses.append(sum(differ[:-1]))
                    lasts += differ[-1]
            print(
                f"{kind}: {sum(misses)} wrong lengths, and {lasts} last notes;",
                f"{misses.count(0)} of {len(misses)} voices wholly right; together {mean(figures):.3f}",
            )


def pitches(work):
    return [(note.onset, note.pitch) for voice in work.voices for note in voice.notes]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["tune", "report", "scoring-up"])
    parser.add_argument("--errors", action="store_true", help="show each voice's first; only for tune")
    arguments = parser.parse_args()
    if arguments.part == "scoring-up":
        scoring_up()
    else:
        cmme(arguments.part, arguments.errors and arguments.part == "tune")


if __name__ == "__main__":
    main()
