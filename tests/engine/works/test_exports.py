"""Every format holds the score's music, is valid, and tells nothing of the user's computer."""

from dataclasses import replace
from fractions import Fraction

import pytest
from click.testing import CliRunner
from lxml import etree

from scoreseek.cli.main import commands
from scoreseek.engine.works.exports import SCORE_FORMATS, export_scores
from scoreseek.manuscript import parts
from scoreseek.manuscript.search.packing import pack
from scoreseek.melody.engraving.kern import kern_of
from scoreseek.melody.engraving.mei import Ensemble
from scoreseek.melody.files import read_pieces
from scoreseek.melody.streams import file_of
from scoreseek.notation.edition import in_common_bars
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.voices import voice_of
from scoreseek.notation.work import Work
from tests.schemas import music, schemas

TITLE = "Hosanna <in> & */excelsis"


@pytest.fixture
def edited(choirbook):
    works = choirbook.works
    work = works.name_voice(works.describe(works.all()[0], TITLE, "Palestrina"), 0, "Cantus <I>")
    places = works.score(work).voices[0].note_places
    choirbook.markings.set_words(places[0], "Ho-san-na <&>")
    choirbook.markings.inflect(places[2], 1)
    return work


def written(project, work, key, folder):
    (path,) = export_scores(project.works, [work], SCORE_FORMATS[key], folder / key).files
    return path


def test_each_file_is_read_back_as_the_score(choirbook, edited, tmp_path):
    edition = choirbook.works.score(edited).edition
    for key, form in SCORE_FORMATS.items():
        path = written(choirbook, edited, key, tmp_path)
        (back,) = read_pieces(path)
        assert (key, path.name, music(back)) == (
            key,
            f"Hosanna _in_ & __excelsis{form.suffix}",
            music(edition),
        )
        assert (key, *back.voice_names[:2]) == (key, "Cantus <I>", "Voice 2")
        assert str(tmp_path.parent).encode() not in path.read_bytes()
        if key != "midi":
            assert (back.title, back.metadata["composer"]) == (TITLE, "Palestrina")
            assert [note.syllable for note in back.voices[0].notes[:5]] == ["Ho-", "san-", "na", "<&>", ""]


def test_a_sign_that_scoring_up_overrules_is_read_back_as_the_score(choirbook, tmp_path):
    staff = choirbook.pages.staves(1)[0]
    slots = tuple(replace(slot, details=frozenset(["dotted"])) for slot in staff.reading.slots)
    choirbook.pages.tables.readings.update(staff.id, recognised=pack(replace(staff.reading, slots=slots)))
    (work,) = choirbook.works.all()
    score = choirbook.works.score(work)
    assert "no note perfect" in score.changes[0].reason
    (back,) = read_pieces(written(choirbook, work, "mensural-mei", tmp_path))
    assert music(back) == music(score.edition)


def test_the_files_are_valid(choirbook, edited, tmp_path, real_data):
    for key, schema in schemas(real_data).items():
        schema.assertValid(etree.parse(written(choirbook, edited, key, tmp_path)))


def test_mensural_mei_has_zones_and_states_changes(choirbook, tmp_path, monkeypatch):
    score_up = parts.score_up

    def with_a_change(voices, earlier=None):
        score = score_up(voices)
        first = score.voices[0]
        change = parts.Change(0, 4, first.places[4], Fraction(4), "dot-S3", first.tokens[4], "it fits")
        return replace(score, changes=(change,))

    monkeypatch.setattr(parts, "score_up", with_a_change)
    (work,) = choirbook.works.all()
    path = written(choirbook, work, "mensural-mei", tmp_path)
    named = {it.get("{http://www.w3.org/XML/1998/namespace}id"): it for it in etree.parse(path).iter()}
    (remark,) = etree.parse(path).iterfind(".//{*}annot[@type='change']")
    note = named[remark.get("plist")[1:]]
    assert (note.get("label"), remark.text) == (
        "note.minima-L3",
        "Read as dot-S3, taken as note.minima-L3: it fits",
    )
    left, top, right, bottom = choirbook.pages.staves(1)[0].geometry.box
    zone = {corner: int(value) for corner, value in named[note.get("facs")[1:]].items()[1:]}
    assert left < zone["ulx"] < zone["lrx"] < (left + right) / 2 and top < zone["uly"] < zone["lry"] < bottom


def test_triplets_ties_and_changes_of_metre_survive(tmp_path):
    s, b, long = "note.semibrevis-L3", "note.brevis-S2", "note.longa-L2"
    lines = (
        ["metersign.C/-L3", s, b, s, "digit.3-L3", s, s, s, b, s, "metersign.O-L3", b, long],
        [
            "metersign.C/-L3",
            "rest.brevis-L3",
            b,
            "digit.3-L3",
            b,
            s,
            s,
            s,
            s,
            "metersign.O-L3",
            s,
            s,
            s,
            long,
        ],
    )
    work = Work("Trio", in_common_bars([voice_of(interpret(symbols_of(["clef.C-L3", *it]))) for it in lines]))
    assert any(note.duration.denominator == 3 for note in work.voices[0].notes)
    for name, data in {
        "a.krn": kern_of(Ensemble(work)).encode(),
        "a.mei": Ensemble(work).file().encode(),
        "a.musicxml": file_of(work, "musicxml", sung=True),
    }.items():
        (tmp_path / name).write_bytes(data)
        assert (name, music(read_pieces(tmp_path / name)[0])) == (name, music(work))


def test_the_command_writes_a_folder_or_a_file_and_replaces_nothing_unasked(choirbook, tmp_path):
    def export(*arguments):
        return CliRunner().invoke(commands, ["pages", "export", str(choirbook.path), *map(str, arguments)])

    for _ in range(2):
        assert export("musicxml", tmp_path / "scores").exit_code == 0
    assert [path.name for path in (tmp_path / "scores").iterdir()] == ["Choirbook, hosanna.musicxml"]
    (mine := tmp_path / "mine.krn").write_text("My own")
    assert (export("kern", mine).exit_code, mine.read_text()) == (1, "My own")
    assert export("kern", mine, "--work", 1, "--overwrite").exit_code == 0
    assert mine.read_text().startswith("!!!OTL: Choirbook, hosanna\n**kern")
    assert "there is no work 2" in export("kern", mine, "--work", 2).stderr
