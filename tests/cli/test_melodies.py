import json

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from tests.melody.tunes import SONGS, STRANGER, write_abc, write_songs


def melodies(*arguments):
    return CliRunner().invoke(commands, ["melodies", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def project(tmp_path):
    result = melodies("add", tmp_path / "new.scoreseek", write_songs(tmp_path / "songs"))
    assert (result.exit_code, result.stdout.splitlines()[1].split()) == (0, ["9", "0", "9", "3"])
    return tmp_path / "new.scoreseek"


def test_identify_prints_only_json_and_does_the_rest_when_an_input_fails(project, tmp_path):
    known, unknown = write_abc(tmp_path / "a.abc", SONGS["Joy"][1]), write_abc(tmp_path / "b.abc", STRANGER)
    result = melodies("identify", project, known, tmp_path / "absent.mid", unknown, "--top", 2, "--json")
    first, second = json.loads(result.stdout)
    assert result.exit_code == 1
    assert "absent.mid" in result.stderr
    assert (first["file"], first["candidates"][0]["song"], first["none_of_these"]) == (
        str(known),
        "Joy",
        False,
    )
    assert first["candidates"][0]["probability"] > 0.99
    assert (second["none_of_these"], len(second["candidates"])) == (True, 2)


def test_identify_as_a_table_says_none_of_these(project, tmp_path):
    result = melodies(
        "identify", project, write_abc(tmp_path / "b.abc", STRANGER), "--csv", tmp_path / "out.csv"
    )
    assert result.stdout.splitlines()[1].endswith("none of these")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 4


def test_a_csv_file_never_replaces_the_project(project, tmp_path):
    before = project.read_bytes()
    for call in (["identify", project, tmp_path / "songs"], ["evaluate", project]):
        assert melodies(*call, "--csv", project).exit_code == 2
    assert project.read_bytes() == before


def test_similar(project, tmp_path):
    (result,) = json.loads(
        melodies("similar", project, tmp_path / "songs/Joy/joy2.abc", "--top", 3, "--json").stdout
    )
    assert sorted(found["name"] for found in result["melodies"]) == ["joy1", "joy2", "joy3"]


def test_evaluate(project):
    result = json.loads(
        melodies("evaluate", project, "--method", "trees", "--k", 2, "--folds", "loo", "--json").stdout
    )
    assert (result["success"], result["dispersion"], result["variations"], result["k"]) == (1, None, 9, 2)
    table = melodies("evaluate", project, "--method", "all").stdout.splitlines()
    assert (len(table), table[-1].split()) == (9, ["Best", "100.0%", "±", "0.0", "0", "9", "0"])


def test_tree(tmp_path):
    result = melodies("tree", write_abc(tmp_path / "a.abc", "C:2 E G C:4 F E C:2"))
    assert result.stdout == "0(0 4(4 7))\n0\n4(4(5 4) 0)\n"


def test_notes(tmp_path):
    path = tmp_path / "duet.abc"
    path.write_text("X:1\nT:Duet\nM:2/4\nL:1/4\nK:C\nV:1\nc e-|e/ d/ c|\nV:2\nC2|G,2|\n")
    upper = [[0, 1, 72], [1, 1.5, 76], [2.5, 0.5, 74], [3, 1, 72]]
    (piece,) = json.loads(melodies("notes", path, "--json").stdout)
    assert (piece["title"], piece["melody"]) == ("Duet", upper)
    assert [part["notes"] for part in piece["parts"]] == [upper, [[0, 2, 60], [2, 2, 55]]]
    assert melodies("notes", path).stdout.splitlines()[2].split() == ["1", "3/2", "76"]


def test_labels_that_match_no_file_are_reported(project, tmp_path):
    (tmp_path / "labels.csv").write_text("file,song\nlost,Lost\n")
    assert (
        "“lost”" in melodies("add", project, tmp_path / "songs", "--labels", tmp_path / "labels.csv").stderr
    )


@pytest.mark.parametrize(
    "option", [("--folds", "1"), ("--folds", "many"), ("--k", "7"), ("--method", "magic")]
)
def test_a_wrong_call_has_status_two(tmp_path, option):
    assert melodies("evaluate", tmp_path / "any.scoreseek", *option).exit_code == 2


def test_list_gives_the_labels_other_columns(project, tmp_path):
    for text in ("file,Region\njoy1,Drenthe\njoy2,Utrecht\n", "file,year\njoy1,1950\n"):
        (tmp_path / "labels.csv").write_text(text)
        melodies("add", project, tmp_path / "songs", "--labels", tmp_path / "labels.csv")
    (found,) = json.loads(melodies("list", project, "--where", "region=drent", "--json").stdout)
    assert (found["name"], found["song"], found["metadata"]["year"]) == ("joy1", "Joy", "1950")
    assert len(melodies("list", project, "--where", "song=joy").stdout.splitlines()) == 4


def test_export_replaces_files_only_when_told_to(project, tmp_path):
    calls = [
        melodies("export", project, "midi", tmp_path / "out", *more) for more in ([], [], ["--overwrite"])
    ]
    assert [call.exit_code for call in calls] == [0, 1, 0]
    assert len(list((tmp_path / "out").glob("*/*.mid"))) == 9


def test_evaluate_counts_abstentions_apart(project, tmp_path):
    melodies("add", project, write_abc(tmp_path / "more/Joy/stranger.abc", STRANGER).parents[1])
    result = json.loads(melodies("evaluate", project, "--json").stdout)
    assert [outcome["name"] for outcome in result.get("abstentions", ())] == ["stranger"]
    assert melodies("evaluate", project).stdout.split()[-2:] == ["10", "1"]
