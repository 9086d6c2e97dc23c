"""What a work keeps of its file: spellings, syllables and metadata."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.interpret import interpret
from scoreseek.notation.work import Work
from tests.melody.files.test_markup import OPENING, musicxml, note
from tests.melody.files.test_mei import MENSURAL, layer, mei
from tests.melody.reading import read, spelt

TESTS = Path(__file__).parents[1]
WORDS = [("Ky", "begin", "i"), ("ri", "middle", "m"), ("e", "end", "t")]
PITCHES = [("A", 1, "s"), ("B", -1, "f"), ("C", -1, "f")]


def in_musicxml():
    lyric = '<lyric number="{}"><syllabic>{}</syllabic><text>{}</text></lyric>'
    return musicxml(
        OPENING
        + "".join(
            note(step, 4, lyric.format(1, place, text) + lyric.format(2, "single", "la"), alter)
            for (step, alter, _), (text, place, _) in zip(PITCHES, WORDS, strict=True)
        )
    )


def in_mei(length):
    return "".join(
        f'<note pname="{step.lower()}" oct="4" dur="{length}" accid="{sign}">'
        f'<verse n="1"><syl wordpos="{place}">{text}</syl></verse></note>'
        for (step, _, sign), (text, _, place) in zip(PITCHES, WORDS, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.abc", "X:1\nM:2/4\nL:1/4\nK:C\n^A|_B_C|\nw:Ky-ri-e\nw:la la la"),
        ("a.krn", "**kern\t**text\t**text\n4a#\tKy-\tla\n=\t=\t=\n4b-\t-ri-\tla\n4c-\t-e\tla\n*-\t*-\t*-"),
        ("a.mns", "**mens\t**text\nsa#\tKy-\nsb-\t-ri-\nsc-\t-e\n*-\t*-"),
        ("a.xml", in_musicxml()),
        ("a.mei", mei(layer(in_mei(4)))),
        ("a.mei", mei(layer(in_mei("minima")), MENSURAL)),
    ],
    ids=["abc", "kern", "mens", "musicxml", "mei", "mensural mei"],
)
def test_spellings_and_syllables_reach_the_melody_through_storage(tmp_path, name, content):
    work = read(tmp_path, name, content)
    assert Work.from_bytes(work.to_bytes()) == work
    sung = [(str(note.spelling), note.syllable) for note in interpret(work).notes]
    mensural = name == "a.mns" or MENSURAL in content  # where a flat on C only says "fa"
    assert sung == [("A♯4", "Ky-"), ("B♭4", "ri-"), ("C4" if mensural else "C♭4", "e")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CDEF|GA\nw:a_ b~c|d\\-e *", ["a", "", "b c", "", "d-e", ""]),
        ("CD|\nEz F|\nw:a b", ["", "", "a", "b"]),
        ("CD|\nEF|\nw:a--b c", ["a-", "", "b", "c"]),
    ],
)
def test_abc_words_find_their_notes(text, expected):
    assert [note.syllable for note in read_text(text).voices[0].notes] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("K:D transpose=-2\nDF^G", "C4 E4 F♯4"),
        ("K:C transpose=3\nCF", "E♭4 A♭4"),
        ("K:C# octave=1\nE", "E♯5"),
    ],
)
def test_a_transposed_note_is_spelled_in_its_sounding_key(text, expected):
    assert " ".join(str(note.spelling) for note in read_text(text).voices[0].notes) == expected


HEAD = """<meiHead><fileDesc><titleStmt><title>Air<titlePart>an encoding</titlePart></title>
<respStmt><persName role="composer">A. <rend>Non</rend></persName></respStmt>
</titleStmt></fileDesc></meiHead>"""
CREDIT = '<identification><creator type="composer">A. Non</creator></identification>'


@pytest.mark.parametrize(
    ("name", "content", "more"),
    [
        (
            "a.abc",
            "O:Wales\n\nX:7\nT:Air\nT:Aria\nC:A. Non\nN:slow\nN:soft\nK:C\nC",
            {"origin": "Wales", "number": "7", "other titles": "Aria", "notes": "slow; soft"},
        ),
        ("a.krn", "!!!COM: A. Non\n!!!OTL: Air\n**kern\n4c\n*-\n!!!SCT: K 1", {"SCT": "K 1"}),
        ("a.xml", musicxml(OPENING + note("C", 6)).replace("<part-list>", CREDIT + "<part-list>"), {}),
        ("a.mei", mei(layer(in_mei(4))).replace("<music>", HEAD + "<music>"), {}),
    ],
    ids=["abc", "kern", "musicxml", "mei"],
)
def test_what_the_file_says_is_kept(tmp_path, name, content, more):
    work = Work.from_bytes(read(tmp_path, name, content).to_bytes())
    assert (work.title, work.titled, work.work_title) == ("Air", True, "")
    assert work.metadata == {"composer": "A. Non", **more}


def test_a_movement_knows_its_work(tmp_path):
    (song,) = read_pieces(TESTS / "cases/songs/cycle/1.musicxml")
    kyrie = read(tmp_path, "a.krn", "!!!OPR: Missa Pange lingua\n!!!OTL: Kyrie\n**kern\n4c\n*-")
    assert (song.work_title, kyrie.work_title, kyrie.title) == ("Winterreise", "Missa Pange lingua", "Kyrie")


def test_a_name_that_stands_in_for_a_title_says_so(tmp_path):
    assert not read(tmp_path, "a.abc", "C").titled


def test_chant_is_unmeasured(tmp_path):
    assert interpret(read(tmp_path, "a.krn", "**kern\nc\nd\n*-")).unmeasured
    assert not interpret(read(tmp_path, "a.krn", "**kern\n4c\n4d\n*-")).unmeasured


def test_works_stored_in_format_1_load():
    project = TESTS / "fixtures/version-1/project.scoreseek"
    with closing(sqlite3.connect(f"{project.as_uri()}?immutable=1", uri=True)) as file:
        stored = [Work.from_bytes(data) for (data,) in file.execute("SELECT piece FROM melodies ORDER BY id")]
    assert spelt(stored[1].voices[0]).startswith("67@0+3/2 69@3/2+1/2 71@2+1 67@3+1")
    assert [(work.metadata, work.voices[0].notes[0].spelling) for work in stored] == [({}, None)] * 3
    assert all(Work.from_bytes(work.to_bytes()) == work for work in stored)
