import csv
import shutil
import zipfile
from itertools import islice

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.packing import pack_project
from scoreseek.engine.pages.foliation import labels_from
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript.exports.incipits import incipit_of
from scoreseek.melody.files import read_text
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.voices import notes_of
from tests.manuscript.sources.iiif.library import open_library
from tests.songbook import pixels
from tests.tunes import read_as, score, tokens, tune, write_scores


def run(project, command, *arguments):
    result = CliRunner().invoke(
        commands, ["pages", command, str(project.path), *map(str, arguments)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    "labels",
    [
        "1r 1v 2r",
        "9v 10r 10v",
        "008 009 010",
        "p.5 p.6 p.7",
        "iii iv v",
        "iv v vi",
        "ixr ixv xr",
        "2v–3r 3v–4r 4v–5r",
        "A-1r A-1v A-2r",
    ],
)
def test_labels_run_on(labels):
    assert " ".join(islice(labels_from(labels.split()[0]), 3)) == labels


@pytest.mark.parametrize("label", ["", "cover", "iiiii"])
def test_a_label_that_cannot_run_on_is_refused(label):
    with pytest.raises(InputError, match="is not a"):
        labels_from(label)


def test_an_incipit_is_read_back_as_its_notes():
    written = (
        "clef.F-L4 accidental.flat-L2 metersign.C/-L3 note.brevis-L2 rest.semibrevis-L3 note.minima-L6 "
        "dot-S6 accidental.sharp-L4 note.semiminima-L4 note.fusa-S3 note.fusa-L4 note.longa-S0"
    )
    events = interpret(symbols_of(written.split()))
    code = str(incipit_of(events))
    assert code == "%F+4$bB@c/ ,,9B1-'2.C,4xF8EnF,,0F"
    assert [(it.onset, it.pitch) for it in read_text(code).voices[0].notes] == [
        (it.onset, it.pitch) for it in notes_of(events)
    ]


def test_the_inventory_has_the_book_the_work_and_its_concordance(choirbook, tmp_path):
    read_as(choirbook, tokens(tune(1)))
    choirbook.libraries.add(write_scores(tmp_path / "motets", score("Ave Maria", 2, 1)))
    choirbook.works.describe(choirbook.works.all()[0], "=Canción <b>", "Durón", "Molinerito de amor")
    run(choirbook, "describe", "Choirbook", "--siglum", "E-Mn", "--shelfmark", "M/3880", "--rights", "CC0")
    run(choirbook, "foliate", "Choirbook", "12v")
    for name in "inventory.csv", "inventory.html":
        run(choirbook, "export", "inventory", tmp_path / name)
    with (tmp_path / "inventory.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    expected = {
        "Library siglum (852 $a)": "E-Mn",
        "Standardized title (240 $a)": "'=Canción <b>",
        "Text incipit (031 $t)": "Molinerito de amor",
        "Folios": "12v",
        "Concordances": "Ave Maria (motets)",
        "Clef (031 $g)": "C+1",
    }
    assert row.items() >= expected.items()
    assert len(read_text("%C+1 " + row["Music incipit (031 $p)"]).voices[0].notes) == 14
    page = (tmp_path / "inventory.html").read_text(encoding="utf-8")
    assert "Canción &lt;b&gt;" in page and "<b>" not in page and "M/3880" in page
    (entry,) = choirbook.inventory.entries()
    assert [entry.mentions(text) for text in ("duron MOLINERITO", "ave 3880", "kyrie")] == [True, True, False]


def test_a_packed_project_opens_elsewhere_and_names_no_folder(indexed, songbook, tmp_path, monkeypatch):
    with open_library() as library:
        indexed.pages.add([library.serve_book([pixels("f1r")])])
    indexed.melodies.add(write_scores(tmp_path / "tunes", score("Tune", 1)))
    first, second, downloaded = indexed.pages.all()
    (songbook / "f1v.png").unlink()
    assert [failure.source for failure in pack_project(indexed, tmp_path / "For Ana.zip")] == ["f1v"]
    with zipfile.ZipFile(tmp_path / "For Ana.zip") as archive:
        archive.extractall(tmp_path / "elsewhere")
    shutil.rmtree(songbook)
    monkeypatch.setenv("SCORESEEK_HOME", str(tmp_path / "another home"))
    path = tmp_path / "elsewhere/For Ana/songbook.scoreseek"
    assert tmp_path.name.encode() not in path.read_bytes()
    with Project(path) as project:
        assert (project.pages.image(first.id) == pixels("f1r")).all()
        assert project.pages.image(downloaded.id).shape[:2] == (downloaded.height, downloaded.width)
        assert (project.pages.missing(), len(project.melodies)) == ([second.id], 1)
