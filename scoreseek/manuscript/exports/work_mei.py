"""A scored-up work as mensural MEI 5: a staff for each voice, with resolved lengths and zones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

from scoreseek.manuscript.exports.mei import (
    add_surface,
    add_zone,
    header,
    new_score,
    staff_definition,
    text_of,
)
from scoreseek.manuscript.exports.mensural import ACCIDENTALS, Layers
from scoreseek.manuscript.exports.records import Leaf, symbol_rectangle
from scoreseek.manuscript.parts import Change, ScoredVoice
from scoreseek.manuscript.staff import Staff
from scoreseek.notation.figures import is_black
from scoreseek.notation.work import Note


@dataclass(frozen=True)
class EditedVoice:
    name: str
    symbols: ScoredVoice
    notes: Mapping[int, Note]  # by the index of their symbols, with the editor's accidentals and words


def work_mei(
    title: str,
    composer: str,
    voices: Sequence[EditedVoice],
    changes: Sequence[Change],
    staves: Mapping[int, tuple[Leaf, Staff]],
) -> str:
    """`staves` holds the page and the shape of each staff, by its id. Each change is an annotation."""
    leaves = list(dict.fromkeys(leaf for leaf, _ in staves.values()))
    remarks = [("status", f"Scored up by machine. Changes to the reading: {len(changes)}.")]
    remarks += [(kind, getattr(leaf.source, kind)) for kind in ("credit", "rights") for leaf in leaves]
    root, head = Element("mei"), header(title, list(dict.fromkeys(remarks)), composer)
    root.append(head)
    music = SubElement(root, "music")
    facsimile = SubElement(music, "facsimile")
    surfaces = {leaf: add_surface(facsimile, leaf) for leaf in leaves}
    score, group = new_score(music)
    section = SubElement(score, "section")
    for number, voice in enumerate(voices, 1):
        tokens, places, events = voice.symbols.tokens, voice.symbols.places, voice.symbols.events
        zones = []
        for token, (id, left, right) in zip(tokens, places, strict=True):
            leaf, staff = staves[id]
            box = staff.region(*symbol_rectangle(token, left, right))
            zones.append(add_zone(surfaces[leaf], leaf, box, f"zone-{leaves.index(leaf) + 1}"))
        lines, black = staves[places[0].staff][1].lines, is_black([event.symbol for event in events])
        opening = events[next(iter(voice.notes))].mensuration
        SubElement(staff_definition(group, number, lines, black, opening), "label").text = voice.name
        layer = SubElement(SubElement(section, "staff", n=str(number)), "layer", n="1")
        layer.extend(Layers(events).elements(events, tokens, zones))
        elements = [element for element in layer.iter() if "facs" in element.attrib]
        _edit(elements, voice)
        for change in (change for change in changes if change.voice == number - 1):
            index = min(change.index, len(elements) - 1)
            elements[index].set("xml:id", name := f"voice{number}-{index}")
            read = f"Read as {change.before or 'nothing'}, taken as {change.after or 'nothing'}"
            SubElement(section, "annot", type="change", plist=f"#{name}").text = f"{read}: {change.reason}"
    return text_of(root)


def _edit(elements: Sequence[Element], voice: EditedVoice) -> None:
    in_word = False
    for index, note in voice.notes.items():
        if note.editorial and note.spelling:
            elements[index].attrib.pop("accid.ges", None)
            SubElement(elements[index], "accid", accid=ACCIDENTALS[note.spelling.alteration], func="edit")
        if note.syllable:
            goes_on = note.syllable.endswith("-")
            syllable = SubElement(SubElement(elements[index], "verse", n="1"), "syl")
            syllable.text = note.syllable.removesuffix("-")
            if goes_on or in_word:
                syllable.set("wordpos", "t" if not goes_on else "m" if in_word else "i")
            in_word = goes_on
