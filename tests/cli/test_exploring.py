import json

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from tests.melody.tunes import SONGS, write_abc, write_songs


@pytest.fixture
def run(tmp_path):
    """Runs a command on a project of three songs."""

    def run(command, *arguments):
        words = ["melodies", command, tmp_path / "new.scoreseek", *arguments]
        return CliRunner().invoke(commands, [*map(str, words)], catch_exceptions=False)

    run("add", write_songs(tmp_path / "songs"))
    return run


def test_search_does_the_rest_when_a_query_is_wrong(run):
    result = run("search", "intervals(^ 1 +5)", "clef.F", "NOT contour(R)", "--json")
    first, last = json.loads(result.stdout)
    assert (result.exit_code, "have no clef.F" in result.stderr) == (1, True)
    assert first["hits"] == [
        {"id": id, "part": 1, "bar": 1, "note": 1, "length": 3, "exact": True} for id in (7, 9)
    ]
    assert last["hits"] == []
    assert run("search", "NOT pitches(c5)").stdout.splitlines()[1].split()[:3] == ["NOT", "pitches(c5)", "4"]
    assert "near" in run("search", "degrees(^ 1 2 4 1 1)", "--tolerant").stdout.split()


def test_families(run, tmp_path):
    assert [it["ids"] for it in json.loads(run("families", "--json").stdout)] == [
        [1, 2, 3],
        [4, 5, 6],
        [7, 8, 9],
    ]
    assert len(run("families", "--csv", tmp_path / "pairs.csv").stdout.splitlines()) == 10
    assert (tmp_path / "pairs.csv").exists()


def test_classify_cross_validates_or_guesses(run, tmp_path):
    assert json.loads(run("classify", "--by", "song", "--json").stdout)["accuracy"] == 1
    assert run("classify", "--by", "song").stdout.splitlines()[-1].split() == ["all", "9", "100.0%"]
    query = write_abc(tmp_path / "query.abc", SONGS["Joy"][0])
    (result,) = json.loads(run("classify", "--by", "song", query, "--json").stdout)
    assert (result["file"], result["candidates"][0]["value"]) == (str(query), "Joy")
    assert sum(it["probability"] for it in result["candidates"]) == pytest.approx(1)


def test_exported_labels_never_replace_a_file_unasked(run, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("mine")
    assert (run("export", "labels", labels).exit_code, labels.read_text()) == (1, "mine")
    run("export", "labels", labels, "--overwrite")
    assert labels.read_text(encoding="utf-8-sig").splitlines()[1].startswith("Jacques/")


def test_evaluate_gives_causes_and_significance(run, tmp_path):
    (tmp_path / "more/Joy").mkdir(parents=True)
    run("add", write_abc(tmp_path / "more/Joy/stray.abc", f"{SONGS['Twinkle'][0]} C:4").parents[1])
    *others, best = json.loads(run("evaluate", "--method", "all", "--causes", "--json").stdout)
    assert [(miss["name"], miss["cause"]) for miss in best["misses"]] == [("stray", "label")]
    assert others[0]["p_against_best"] == 1
