"""The onsets and pitches that the melody readers find, beside those that other programs find.

python -m tests.benchmarks.melody_readers [GROUP...]

The other program gets the same music without what scoreseek leaves out on purpose: grace notes, ornaments
and repeats. The ABC groups need abc2midi, from the abcMIDI package, on the PATH.
"""

import base64
import copy
import os
import re
import subprocess
import sys
import tempfile
import warnings
from bisect import bisect_left
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import music21
import verovio

from scoreseek.errors import Failure
from scoreseek.melody.files import read_pieces
from scoreseek.melody.files.midi import read_midi

SAMPLES = Path(os.environ.get("SCORESEEK_DATA", ".")) / "formats"
CORPUS = Path(music21.common.getCorpusFilePath())
TOLERANCE = 0.03  # quarter notes; MIDI files round tuplets to whole ticks
MEI, ID = "{http://www.music-encoding.org/ns/mei}", "{http://www.w3.org/XML/1998/namespace}id"
DIVISIONS = ("modusmaior", "modusminor", "tempus", "prolatio")
PLAYED_SIGNS = ("trill", "mordent", "turn", "arpeg", "fermata", "graceGrp", "expansion")


def attacks(piece):
    """The (onset, pitch) of every note in every part."""
    return {(float(note.onset), note.pitch) for part in piece.voices for note in part.notes}


def lacking(these, those):
    """Those of these attacks that the others do not have."""
    others = sorted((pitch, onset) for onset, pitch in those)
    return sorted(
        (onset, pitch)
        for onset, pitch in these
        if bisect_left(others, (pitch, onset - TOLERANCE)) == bisect_left(others, (pitch, onset + TOLERANCE))
    )


def parsed(path):
    return music21.converter.parse(path, forceSource=True, storePickle=False)


def by_music21(path):
    found = set()
    for event in parsed(path).toSoundingPitch().flatten().notes:
        if event.quarterLength and not isinstance(event, music21.harmony.Harmony):
            for note in getattr(event, "notes", [event]):
                if note.isNote and (note.tie is None or note.tie.type in ("start", "let-ring")):
                    found.add((float(event.offset), round(note.pitch.ps)))
    return found


def by_music21_events(path):
    """A MIDI file's notes as music21 finds them, before it quantises."""
    file, found = music21.midi.MidiFile(), set()
    file.readstr(path.read_bytes())
    for track in file.tracks:
        for tick, event in music21.midi.translate.getTimeForEvents(track):
            if event.isNoteOn() and event.channel != 10:
                found.add((tick / file.ticksPerQuarterNote, event.pitch))
    return found


def plain_abc(text):
    """A tune without repeats, parts, decorations, or the swing that a player gives to hornpipes."""
    lines = []
    for line in text.splitlines():
        if re.match(r"[XKLMV]:", line):
            lines.append(line + "\n%%MIDI ratio 3 1\n%%MIDI chordattack 0" * line.startswith("K:"))
        elif not re.match(r"(?![A-Ga-gxz]:[|:])[A-Za-z+]:|%", line):
            line = re.sub(r'\[?"[^"]*"|![^!|\s]*!|[!`]|\[P:[^\]]*\]', "", line)
            line = re.sub(r"\+([^+|]*)\+", r"[\1]", line)  # the older way to write a chord
            line = re.sub(r"[~.H-WYh-wy](?!:)(?![^\[]*:[^\[|]*\])", "", line)  # not in an inline field
            line = re.sub(r"\[\d[\d,-]*|\[(?=\|)", "", line)
            lines.append(re.sub(r"(:*\|[|:]*\]?|::)(\d[\d,-]*)?", "|", line) or "%")
    return "\n".join(lines) + "\n"


def by_abc2midi(path):
    plain, played = path.with_name("plain.abc"), path.with_name("played.mid")
    plain.write_text(plain_abc(path.read_text(encoding="utf-8")), encoding="utf-8")
    played.unlink(missing_ok=True)
    subprocess.run(["abc2midi", plain, "-o", played, "-silent", "-NGRA"], capture_output=True, timeout=10)
    return attacks(read_midi(played.read_bytes()))


def plain_mei(text):
    """An encoding without grace notes and ornaments, and with its copies written out."""
    root = ElementTree.fromstring(text)
    by_id = {f"#{element.get(ID)}": element for element in root.iter()}
    unwanted = (*PLAYED_SIGNS, "space") if "mensural" in text else PLAYED_SIGNS
    for parent in list(root.iter()):
        for child in list(parent):
            if "grace" in child.attrib or child.tag.removeprefix(MEI) in unwanted:
                parent.remove(child)
    for element in root.findall(".//*[@copyof]"):
        if len(element) == 0:
            original = copy.deepcopy(by_id[element.attrib.pop("copyof")])
            for inner in original.iter():
                inner.attrib.pop(ID, None)
            element.attrib = original.attrib | element.attrib
            element.extend(original)
    for chord in root.iter(f"{MEI}chord"):  # Verovio takes no length from a chord's notes
        for note in chord.findall(f"{MEI}note[@dur]")[:1]:
            chord.attrib = {name: note.get(name, "0") for name in ("dur", "dots")} | chord.attrib
    for sign in (*root.iter(f"{MEI}mensur"), *root.iter(f"{MEI}staffDef")):
        sign.attrib = dict.fromkeys(DIVISIONS, "2") | sign.attrib  # Verovio's default is 3
    for tremolo in root.iter(f"{MEI}bTrem"):
        tremolo.tag = f"{MEI}beam"
    ElementTree.register_namespace("", MEI.strip("{}"))
    return ElementTree.tostring(root, encoding="unicode")


def verovio_midi(path):
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"expandNever": True, "breaks": "none", "durationEquivalence": "minima"})
    text = path.read_text(encoding="utf-8")
    toolkit.setOptions({"mensuralScoreUp": "mensural" in text})
    if path.suffix == ".pae":
        toolkit.setInputFrom("pae")
        toolkit.loadData(text.replace("ü", ""))
        toolkit.setInputFrom("mei")
        text = toolkit.getMEI()
    toolkit.loadData(plain_mei(text))
    return base64.b64decode(toolkit.renderToMIDI())


def by_verovio(path):
    with ProcessPoolExecutor(1) as apart:  # some samples crash it
        return attacks(read_midi(apart.submit(verovio_midi, path).result()))


def files(folder, *patterns, every=1):
    return [(path.relative_to(folder), path) for p in patterns for path in sorted(folder.glob(p))[::every]]


def without_key_signatures(cases):
    """Copies of MEI files. Verovio plays a signature's sharps and flats only if each note repeats them."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, path in cases:
            text = re.sub(r' key\.?sig="\w*"|<keySig [^>]*/>', "", path.read_text(encoding="utf-8"))
            text = text.replace('num="3" numbase="3"', 'num="3" numbase="2"')  # checked under "twins"
            Path(scratch, path.name).write_text(text, encoding="utf-8")
            yield name, Path(scratch, path.name)


def tunes(folder, pattern, every=1):
    """Each tune of these books in turn, in a file of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "tune.abc")
        for name, book in files(folder, pattern):
            text = book.read_text(encoding="utf-8", errors="replace")
            for tune in re.split(r"^(?=X:)", text, flags=re.MULTILINE)[1::every]:
                path.write_text(tune, encoding="utf-8")
                yield f"{name} {tune.splitlines()[0]}", path


def written_as_midi(cases):
    with tempfile.TemporaryDirectory() as scratch:
        for name, path in cases:
            score = parsed(path)
            score.remove(list(score[music21.bar.Repeat]), recurse=True)  # music21 refuses unpaired ones
            yield name, score.write("midi", Path(scratch, "score.mid"))


def scores():
    """Some scores from each folder of the corpus, but no long ones, over which music21 takes minutes."""
    for folder in sorted(CORPUS.iterdir()):
        short = [
            path
            for path in sorted(folder.rglob("*"))
            if path.stat().st_size
            < {".mxl": 30_000, ".xml": 600_000, ".musicxml": 600_000}.get(path.suffix, 0)
        ]
        every = {"bach": 40, "trecento": 12, "monteverdi": 25, "demos": 1}.get(folder.name, 3)
        yield from ((path.relative_to(CORPUS), path) for path in short[::every])


def kern_scores():
    return (
        files(CORPUS, "bach/*.krn", "chopin/*.krn")
        + files(CORPUS, "beethoven/*/*.krn")[1:3]
        + files(CORPUS, "palestrina/*.krn", every=130)
    )


def by_twin(path):
    """Our own reading of the same music in another format: **mens or Plaine & Easie."""
    twins = (*SAMPLES.glob(f"mens/{path.stem}.[km][rn][ns]"), *path.parent.glob("*.pae"))
    return attacks(read_pieces(twins[0])[0])


MENSURAL = ("mens/*.mei", "mei-mensural/*.mei")
EXPORTED = ("bach/*.mxl", "joplin/*.mxl", "leadSheet/*.mxl", "mozart/k545/*.mxl", "chopin/*.krn")
GROUPS = {
    "nottingham": (by_abc2midi, tunes(SAMPLES, "abc-nottingham/*.abc")),
    "oneill": (by_abc2midi, tunes(CORPUS, "oneills1850/*.abc")),
    "ryan": (by_abc2midi, tunes(CORPUS, "ryansMammoth/*.abc")),
    "aird": (by_abc2midi, tunes(CORPUS, "airdsAirs/*.abc")),
    "miscellaneous": (by_abc2midi, tunes(CORPUS, "miscFolk/*.abc")),
    "josquin": (by_abc2midi, tunes(CORPUS, "josquin/*.abc")),
    "essen": (by_abc2midi, tunes(CORPUS, "essenFolksong/*.abc", every=20)),
    "testsuite": (by_music21, files(SAMPLES, "musicxml-testsuite/*xml", "musicxml-testsuite/*.mxl")),
    "scores": (by_music21, scores()),
    "kern": (by_music21, kern_scores()),
    "midi": (by_music21_events, files(SAMPLES, "midi-jazz-soft/*.mid")),
    "exported": (by_music21_events, written_as_midi(files(CORPUS, *EXPORTED, every=60))),
    "pae": (by_verovio, files(SAMPLES, "pae-*/*/*.pae")),
    "mei": (by_verovio, without_key_signatures(files(SAMPLES, "pae-*/*/*.mei", "mei-samples/**/*.mei"))),
    "mensural": (by_verovio, files(SAMPLES, *MENSURAL)),
    "twins": (by_twin, files(SAMPLES, "pae-*/*/*.mei", *MENSURAL)),
}


def outcome(name, path, other_reader):
    piece = read_pieces(path)[0]
    if isinstance(piece, Failure):
        print(f"  {name}: {piece.cause}")
        return "refused"
    try:
        ours, theirs = attacks(piece), other_reader(path)
    except Exception as error:
        print(f"  {name}: the other program fails with {type(error).__name__}")
        return "other fails"
    extra, missing = lacking(ours, theirs), lacking(theirs, ours)
    if extra or missing:
        onset = min(extra + missing)[0]
        print(
            f"  {name}: {len(extra)} notes only here, {len(missing)} only there, from quarter note {onset:g}"
        )
    return "differ" if extra or missing else "same"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for group in sys.argv[1:] or GROUPS:
        reader, cases = GROUPS[group]
        print(group, dict(Counter(outcome(name, path, reader) for name, path in cases)), flush=True)
