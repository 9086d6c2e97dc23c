"""MusicXML scores, partwise or timewise. Each staff becomes a part, at sounding pitch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from xml.etree.ElementTree import Element

from scoreseek.melody.files.writer import (
    MICROTONE_WARNING,
    VoiceWriter,
    metre_of,
    modal_key,
    sounding,
    summed,
    transposed_signature,
    written_work,
)
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import Metre, Work

MAX_STAVES = 8  # of one instrument
ROUNDING = Fraction(1, 8)  # exporters round the lengths of tuplets, so a full bar may be out by nearly this
ACCIDENTALS = {"sharp": 1, "sharp-sharp": 2, "flat": -1, "double-sharp": 2, "flat-flat": -2}
SECTION_LINES = ("light-light", "light-heavy", "heavy-light", "heavy-heavy")
HEADER = {
    "movement-title": "title",
    "work/work-title": "work title",
    "work/work-number": "number",
    "movement-number": "movement",
    "identification/rights": "rights",
    "identification/source": "source",
}


def read_musicxml(root: Element) -> Work:
    measures: dict[str | None, list[Element]] = defaultdict(list)
    for part in root.iterfind("part"):
        measures[part.get("id")] += part.findall("measure")
    for part in root.iterfind("measure/part"):
        measures[part.get("id")].append(part)
    names = {part.get("id"): part.findtext("part-name", "") for part in root.iter("score-part")}
    instruments = [Instrument(" ".join(names.get(key, "").split()), bars) for key, bars in measures.items()]
    sound = root.find(".//sound[@tempo]")
    staves = [staff for instrument in instruments for staff in instrument.staves]
    return written_work(staves, _header(root), None if sound is None else float(sound.attrib["tempo"]))


def _header(root: Element) -> Iterator[tuple[str, str]]:
    for path, name in HEADER.items():
        yield from ((name, element.text or "") for element in root.iterfind(path))
    for creator in root.iterfind("identification/creator"):
        yield creator.get("type", "creator"), creator.text or ""
    for other in root.iterfind("identification/miscellaneous/miscellaneous-field[@name]"):
        yield other.attrib["name"], other.text or ""


class Instrument:
    """Reads one <part> into a writer for each of its staves."""

    def __init__(self, name: str, measures: list[Element]) -> None:
        count = max((int(s.text or 1) for m in measures for s in m.iterfind("note/staff")), default=1)
        names = [f"{name}, staff {n + 1}".lstrip(", ") for n in range(min(count, MAX_STAVES))]
        self.staves = [VoiceWriter(label) for label in (names if count > 1 else [name])]
        self.divisions = "1"  # of a quarter note
        self.transpositions, self.signatures = [0] * len(self.staves), [0] * len(self.staves)
        self.slashed = [False] * len(self.staves)
        self.verse: str | None = None  # the number of the first one met
        self.metre: Metre | None = None
        self.time = self.onset = Fraction(0)
        for measure in measures:
            self._read_measure(measure)

    def _read_measure(self, measure: Element) -> None:
        start = end = self.time
        closes_section = False
        for element in measure:
            if element.tag == "note":
                self._read_note(element)
            elif element.tag == "backup":
                end = max(end, self.time)
                self.time = max(start, self.time - self._duration(element))
            elif element.tag == "forward":
                self.time += self._duration(element)
            elif element.tag == "attributes":
                self._read_attributes(element, start)
            elif element.tag == "barline":
                marked = element.find("repeat") is not None or element.findtext("bar-style") in SECTION_LINES
                if marked and element.get("location") == "left":
                    self._bar_line(start, True)
                else:
                    closes_section |= marked
        self.time = max(end, self.time)
        if self.metre and (self.time == start or abs(self.time - start - self.metre.length) < ROUNDING):
            self.time = start + self.metre.length
        self._bar_line(self.time, closes_section)

    def _bar_line(self, time: Fraction, opens_section: bool) -> None:
        for staff in self.staves:
            staff.bar_line(time, opens_section)

    def _duration(self, element: Element) -> Fraction:
        return _quarters(element.findtext("duration"), self.divisions)

    def _read_note(self, note: Element) -> None:
        duration = Fraction(0) if note.find("grace") is not None else self._duration(note)
        if note.find("chord") is None:
            self.onset, self.time = self.time, self.time + duration
        pitch, index = note.find("pitch"), self._staff_index(note.findtext("staff"))
        # Small cues, hidden notes that only space or play the score, and slashes are no part of the tune.
        if pitch is None or note.find("cue") is not None or note.get("print-object") == "no":
            return
        if self.slashed[index] or note.findtext("notehead") == "slash":
            return
        alteration = float(pitch.findtext("alter") or ACCIDENTALS.get(note.findtext("accidental", ""), 0))
        step, octave = pitch.findtext("step", "").strip(), int(pitch.findtext("octave", ""))
        tied = any(tie.get("type") == "start" for tie in (*note.findall("tie"), *note.iter("tied")))
        staff, written = self.staves[index], Pitch.of(step, octave, round(alteration))
        if not alteration.is_integer():
            staff.warnings.append(MICROTONE_WARNING)
        staff.add(
            self.onset, duration, sounding(written, self.signatures[index], self.transpositions[index]), tied
        )
        for lyric in note.findall("lyric"):
            self.verse = self.verse or lyric.get("number", "1")
            if lyric.get("number", "1") == self.verse:
                text = " ".join(element.text or "" for element in lyric.findall("text"))
                staff.sing(self.onset, text, lyric.findtext("syllabic") in ("begin", "middle"))

    def _staff_index(self, number: str | None) -> int:
        return max(1, min(int(number), len(self.staves))) - 1 if number else 0

    def _staves_of(self, sign: Element) -> Iterable[int]:
        """The indices of the staves that a sign holds for."""
        return [self._staff_index(sign.get("number"))] if "number" in sign.attrib else range(len(self.staves))

    def _read_attributes(self, attributes: Element, bar_start: Fraction) -> None:
        if _number(divisions := attributes.findtext("divisions", "")):
            self.divisions = divisions
        for transpose in attributes.findall("transpose"):
            octaves = int(transpose.findtext("octave-change") or 0)
            for index in self._staves_of(transpose):
                self.transpositions[index] = round(_number(transpose.findtext("chromatic"))) + 12 * octaves
        if (time := attributes.find("time")) is not None:
            self.metre = _metre(time)
            for staff in self.staves:
                staff.set_metre(bar_start, self.metre)
        for key in attributes.findall("key"):
            for index in self._staves_of(key) if key.findtext("fifths") else ():
                self.signatures[index] = int(key.findtext("fifths", ""))
                sharps = transposed_signature(self.signatures[index], self.transpositions[index])
                self.staves[index].set_key(sharps, modal_key(sharps, key.findtext("mode", "")))
        for style in attributes.findall("measure-style"):
            for slash in style.findall("slash"):
                for index in self._staves_of(style):
                    self.slashed[index] = slash.get("type") == "start"


def _metre(time: Element) -> Metre | None:
    """A time signature, which may be a sum such as 3+2/8 or 3/8 + 2/4."""
    terms = [
        (summed(beats.text or ""), int(unit.text or 0))
        for beats, unit in zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    ]
    if not terms or not all(unit for _, unit in terms):
        return None
    shortest = max(unit for _, unit in terms)
    return metre_of(sum(beats * shortest // unit for beats, unit in terms), shortest)


@lru_cache(maxsize=1024)
def _quarters(duration: str | None, divisions: str) -> Fraction:
    return _number(duration) / _number(divisions)


def _number(text: str | None) -> Fraction:
    text = (text or "").strip() or "0"
    return Fraction(int(text)) if text.isdigit() else Fraction(float(text)).limit_denominator()
