import io
import json
import zipfile

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine.folders import data_folder
from scoreseek.engine.libraries import (
    all_libraries,
    build_library,
    building,
    delete_library,
    downloads,
    sources,
)
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.progress import Cancelled
from tests.manuscript.sources.iiif.library import open_library, reply
from tests.tunes import score, write_scores

KERN = "!!!COM: Anon.\n!!!OTL: {}\n**kern\n2c\n2e\n1g\n*-\n"
JRP, OTHER = "/josquin-research-project", "/benory/1520s-project-scores"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for every publisher, so that no test can reach a real one."""
    with open_library() as server:
        for name in "ARCHIVES", "FILES", "LISTINGS":
            monkeypatch.setattr(downloads, name, server.url(""))
        yield server


@pytest.fixture
def scores(tmp_path):
    return write_scores(
        tmp_path / "My scores", score("Kyrie", 1, 2), score("Gloria", 3, 4), score("Credo", 5)
    )


def run(*arguments):
    return CliRunner().invoke(commands, [*map(str, arguments)], catch_exceptions=False)


def built():
    return {about.name: about.works for about in all_libraries() if about.works}


def archive(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as made:
        for title, name in files.items():
            made.writestr(name, KERN.format(title))
    return data.getvalue()


def test_a_library_is_shared_and_used_only_where_it_is_turned_on(scores, tmp_path, server):
    one, other = tmp_path / "one.scoreseek", tmp_path / "other.scoreseek"
    query = write_scores(tmp_path / "query", score("What", 4, up=3))
    assert run("libraries", "add", one, scores).stdout.split()[-3:] == ["my-scores", "3", "5"]
    Project(other, create=True).close()
    assert "no melodies to compare with" in run("melodies", "identify", other, query).stderr

    for path in scores.iterdir():
        path.unlink()
    assert run("libraries", "add", other, "my-scores").exit_code == 0
    (answer,) = json.loads(run("melodies", "identify", other, query, "--json").stdout)
    assert (answer["candidates"][0]["song"], answer["none_of_these"]) == ("Gloria", False)

    assert run("libraries", "remove", one, "my-scores").exit_code == 0
    for project, on in (one, []), (other, ["my-scores"]):
        listed = json.loads(run("libraries", "list", project, "--json").stdout)
        assert [library["name"] for library in listed if library["on"]] == on
    assert run("libraries", "remove", one, "my-scores", "--delete").exit_code == 0
    assert "“my-scores” is not on this computer" in run("libraries", "list", other).stderr
    assert server.requests == []


def test_every_known_library_has_credit_and_terms():
    assert [(bool(about.credit), bool(about.terms), about.works) for about in all_libraries()] == [
        (True, True, 0)
    ] * 7


@pytest.mark.parametrize("name", ["palestrina", "bach", "essen", "tunebooks"])
def test_music21_has_the_files_of_its_libraries(name, tmp_path):
    batches, failures = sources.KNOWN[name].gather(tmp_path, None)
    assert (sum(len(batch.items) for batch in batches) > 30, failures) == (True, [])


def test_folders_of_one_name_make_two_libraries_and_neither_takes_a_known_name(tmp_path):
    folders = [write_scores(tmp_path / place / "Bach", score("Chorale", 1)) for place in "ab"]
    assert [build_library(folder).about.name for folder in [*folders, folders[0]]] == [
        "bach-2",
        "bach-3",
        "bach-2",
    ]


def test_a_bad_file_is_named_and_the_rest_is_built(scores, tmp_path):
    (scores / "torn.mid").write_bytes(b"MThd")
    result = run("libraries", "add", tmp_path / "p.scoreseek", scores, "absent")
    assert (result.exit_code, built()) == (1, {"my-scores": 3})
    assert (
        "torn.mid" in result.stderr
        and "absent: it is neither a folder nor one of palestrina" in result.stderr
    )


def test_a_stopped_build_leaves_the_old_library_and_goes_on_from_where_it_was(scores, monkeypatch):
    build_library(scores)
    write_scores(scores, score("Sanctus", 6))
    read, real = [], sources.read_pieces
    monkeypatch.setattr(sources, "read_pieces", lambda path: read.append(path.stem) or real(path))
    monkeypatch.setattr(sources, "_FILES_AT_ONCE", 1)

    def stop(done, total, activity):
        if done == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        build_library(scores, stop)
    assert built() == {"my-scores": 3}
    workshop = building.workshop_of(data_folder() / "libraries/my-scores")
    next(workshop.iterdir()).write_bytes(b'{"failures": [], "arr')  # as a disk may leave it
    build_library(scores)
    assert (built(), len(read), workshop.exists()) == ({"my-scores": 4}, 5, False)


def test_a_damaged_library_is_named_and_can_be_built_again(scores, tmp_path):
    with Project(tmp_path / "p.scoreseek", create=True) as project:
        project.libraries.add(scores)
        path = data_folder() / "libraries/my-scores.library"
        path.write_bytes(path.read_bytes()[:5000])
        with pytest.raises(InputError, match="“my-scores” is damaged"):
            project.libraries.in_use()
        project.libraries.add("my-scores", again=True)
        assert project.libraries.in_use()[0].work(0).title == "Credo"


def test_a_name_is_never_taken_for_a_path(tmp_path):
    (outside := data_folder() / "kept.library").write_text("mine")
    with pytest.raises(InputError, match="no library called"):
        delete_library("../kept")
    assert outside.exists()


def test_chants_come_from_pycantus_by_their_cantus_id(tmp_path, monkeypatch):
    table = tmp_path / "pycantus/dataset_files/cantuscorpus_v1.0/chants.csv"
    table.parent.mkdir(parents=True)
    (tmp_path / "pycantus/__init__.py").write_text("raise ImportError")
    table.write_text(
        "incipit,cantus_id,melody\nAve,001,1---f--g---h\nAve,001,1---f--gh\nLost,002,1---6---6\nText,003,\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with Project(tmp_path / "p.scoreseek", create=True) as project:
        project.libraries.add("chants")
        (library,) = project.libraries.in_use()
    assert (library.shelf.kins.tolist(), library.entry(1).song, library.entry(1).title) == (
        [0, 0],
        "001",
        "Ave",
    )


def test_a_download_that_fails_keeps_what_has_come_and_fetches_only_the_rest(server):
    server.serve(f"{JRP}/jrp-scores/HEAD/.gitmodules", f"url = h{JRP}/Agr.git\nurl = h{JRP}/Jos\n".encode())
    server.serve(f"{JRP}/Agr/archive/HEAD.zip", archive(One="Agr-main/one.krn", Two="../../../two.krn"))
    whole = archive(Three="Jos-main/three.krn", Notes="Jos-main/README.md")
    server.serve(f"{JRP}/Jos/archive/HEAD.zip", reply(status=404), whole[:-30], whole)
    for cause in "404", "not a whole zip":
        with pytest.raises(InputError, match=cause):
            build_library("jrp")
        assert built() == {}
    assert build_library("jrp").about.works == 3
    assert server.requests.count(f"{JRP}/Agr/archive/HEAD.zip") == 1
    assert [path.name for path in data_folder().rglob("*.*")] == ["jrp.library"]


def test_the_1520s_project_is_fetched_score_by_score(server):
    paths = ["humdrum/Mou/é 1.krn", "humdrum/Mou/2.krn", "pdf/Mou/2.pdf"]
    listing = f"/repos{OTHER}/git/trees/HEAD?recursive=1"
    server.serve(listing, b"<html>", {"tree": [{"path": path} for path in paths]})
    server.serve(f"{OTHER}/HEAD/humdrum/Mou/%C3%A9%201.krn", KERN.format("One").encode())
    server.serve(f"{OTHER}/HEAD/{paths[1]}", reply(status=403), KERN.format("Two").encode())
    for cause in "not as expected", "403":
        with pytest.raises(InputError, match=cause):
            build_library("1520s")
    assert build_library("1520s").about.works == 2
    assert len([path for path in server.requests if path != listing]) == 3
