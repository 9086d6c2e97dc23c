import json
import subprocess
import sys

import PIL.Image
import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from tests.songbook import PAGES, TUNE, pixels


def pages(*arguments):
    return CliRunner().invoke(commands, ["pages", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def project(indexed):
    return indexed.path


def test_add_creates_the_project_and_does_the_rest_when_an_input_fails(tmp_path, songbook):
    result = pages("add", tmp_path / "new.scoreseek", songbook, tmp_path / "absent.png")
    assert result.exit_code == 1
    assert "absent.png: no such file" in result.stderr
    assert result.stdout.splitlines()[1].split() == ["2", "0", "2", "4"]


def test_show_gives_boxes_and_symbols(project):
    first, second = json.loads(pages("show", project, "--json").stdout)
    assert (first["page"], second["page"]) == ("f1r", "f1v")
    assert [staff["symbols"] for staff in first["staves"]] == [*map(list, PAGES["f1r"]), []]
    assert first["staves"][1]["box"] == pytest.approx([126, 315, 1314, 387], abs=12)


def test_search_answers_the_good_queries_and_names_the_bad(project):
    result = pages("search", project, TUNE, "note.minma", "(dot", "--json")
    (answer,) = json.loads(result.stdout)
    assert [(hit["page"], hit["staff"]) for hit in answer["hits"]] == [("f1r", 1), ("f1v", 1)]
    assert result.exit_code == 1
    assert "note.minima" in result.stderr
    assert "“(dot”" in result.stderr


def test_pages_of_one_name_are_told_apart_by_their_books(project, tmp_path, songbook):
    (other := tmp_path / "Other").mkdir()
    PIL.Image.fromarray(pixels("f1v")).save(other / "f1r.png", compress_level=1)
    pages("add", project, other)
    (answer,) = json.loads(pages("search", project, TUNE, "--json").stdout)
    assert {hit["book"] for hit in answer["hits"] if hit["page"] == "f1r"} == {songbook.name, "Other"}
    for table in (pages("search", project, TUNE), pages("show", project)):
        assert "Other f1r 1 " in " ".join(table.stdout.split())


def test_a_trained_model_is_used_and_evaluated(project, tmp_path):
    pytest.importorskip("hmmlearn")
    model = tmp_path / "scribe.model"
    assert pages("train", project, "--recogniser", "hmm", "--output", model).exit_code == 0
    assert pages("index", project, "--model", model).stdout.splitlines()[1].split() == ["2", "2", "4"]
    report = json.loads(pages("evaluate", project, "--json").stdout)
    assert (report["staves"], report["symbols"]) == (2, sum(map(len, PAGES["f1r"])))
    assert "never" in pages("search", project, "clef.G").stderr


def test_export_writes_hits_and_readings(project, tmp_path):
    assert pages("export", project, "csv", tmp_path / "hits.csv", "--query", TUNE).exit_code == 0
    assert len((tmp_path / "hits.csv").read_text(encoding="utf-8-sig").splitlines()) == 3
    assert pages("export", project, "agnostic", tmp_path / "out").exit_code == 0
    assert next((tmp_path / "out").rglob("f1r.agnostic")).read_text().split()[:2] == list(PAGES["f1r"][0][:2])


def test_a_file_in_the_way_is_kept_and_named_once(project, tmp_path):
    (own := tmp_path / "f1r.agnostic").write_text("dot-S1")
    result = pages("export", project, "agnostic", tmp_path)
    assert (result.exit_code, result.stderr.count(own.name), own.read_text()) == (1, 1, "dot-S1")
    assert "--overwrite" in result.stderr


@pytest.mark.parametrize(
    "arguments", [["search"], ["search", "dot", "--threshold", "2"], ["train"], ["export", "csv", "hits.csv"]]
)
def test_a_wrong_call_has_status_two(tmp_path, arguments):
    assert pages(arguments[0], tmp_path / "p.scoreseek", *arguments[1:]).exit_code == 2


def test_a_missing_project_is_not_created_by_looking(tmp_path):
    result = pages("show", tmp_path / "absent.scoreseek")
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "there is no project" in result.stderr


def test_commands_load_neither_qt_nor_torch(tmp_path, songbook):
    call = [sys.executable, "-X", "importtime", "-m", "scoreseek", "pages", "add", tmp_path / "p", songbook]
    imported = subprocess.run(call, capture_output=True, text=True, check=True).stderr.split()
    assert "onnxruntime" in imported
    assert not {"PySide6", "torch"} & set(imported)
