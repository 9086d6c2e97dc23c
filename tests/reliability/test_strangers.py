"""What someone else's score, model or project must not be able to do."""

import io
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from scoreseek.melody.files import read_pieces
from tests.manuscript.sources.iiif.library import open_library
from tests.songbook import pixels

SCORES = {
    "a.musicxml": "<score-partwise><movement-title>{}</movement-title><part><measure><note><pitch>"
    "<step>C</step><octave>4</octave></pitch><duration>1</duration></note></measure></part></score-partwise>",
    "a.mei": "<mei><meiHead><fileDesc><titleStmt><title>{}</title></titleStmt></fileDesc></meiHead><music>"
    '<body><mdiv><score><section><measure><staff n="1"><layer><note pname="c" oct="4" dur="4"/></layer>'
    "</staff></measure></section></score></mdiv></body></music></mei>",
}


@pytest.fixture
def library():
    with open_library() as server:
        yield server


@pytest.mark.parametrize("name", SCORES)
def test_xml_entities_reach_no_file_or_host(tmp_path, library, name):
    def read(doctype, title):
        (tmp_path / name).write_text(f"<!DOCTYPE a {doctype}>" + SCORES[name].format(title))
        return str(read_pieces(tmp_path / name))

    assert "title='Ode'" in read('[<!ENTITY own "Ode">]', "&own;")
    (secret := tmp_path / "diary").write_text("SECRET")
    (definitions := tmp_path / "definitions").write_text('<!ENTITY other "SECRET">')
    served = library.serve("/diary", b"SECRET"), library.serve("/definitions", definitions.read_bytes())
    for text, dtd in ((secret.as_uri(), definitions.as_uri()), served):
        include = f'<include xmlns="http://www.w3.org/2001/XInclude" parse="text" href="{text}"/>'
        assert "SECRET" not in read(f'[<!ENTITY other SYSTEM "{text}">]', "&other;")
        assert "SECRET" not in read(f'[<!ENTITY % all SYSTEM "{dtd}"> %all;]', "&other;")
        assert "SECRET" not in read(f'SYSTEM "{dtd}"', "&other;")
        assert "SECRET" not in read("", include)
    assert library.requests == []


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def import_changed(project, key, files):
    model = project.models.load(key).model
    path = project.path.with_suffix(".model")
    path.write_bytes(replace(model, files={**model.files, **files}).to_bytes())
    project.models.import_file(path)


def test_a_pickle_in_a_model_is_never_loaded(saved, tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.save(array := io.BytesIO(), np.array([trap]), allow_pickle=True)
    with Project(saved) as project:
        for data in (array.getvalue(), pickle.dumps(trap)):
            with pytest.raises(InputError, match="damaged"):
                import_changed(project, "hmm", {"means.npy": data})
    assert not trap.path.exists()


def test_a_network_cannot_take_its_weights_from_a_local_file(saved, tmp_path, monkeypatch):
    onnx = pytest.importorskip("onnx", reason="needs the train extra")
    monkeypatch.chdir(tmp_path)
    with Project(saved) as project:
        graph = onnx.load_from_string(project.models.load("neural").model.files["network.onnx"])
        onnx.save(graph, "network.onnx", save_as_external_data=True, location="diary")
        with pytest.raises(InputError, match="refers to other files"):
            import_changed(project, "neural", {"network.onnx": Path("network.onnx").read_bytes()})


def test_a_model_from_a_newer_version_is_refused(monkeypatch):
    with monkeypatch.context() as future:
        future.setattr("scoreseek.manuscript.models.FORMAT_VERSION", 99)
        data = Model("hmm", (), {}, {}, {}).to_bytes()
    with pytest.raises(InputError, match="made by a newer scoreseek"):
        Model.from_bytes(data)


def answer(window, text):
    (box,) = [box for box in window.findChildren(QMessageBox, "download") if box.isVisible()]
    assert "2 pages" in box.text() and "127.0.0.1" in box.text()
    next(button for button in box.buttons() if button.text() == text).click()


def test_a_projects_addresses_are_fetched_only_once_the_user_agrees(
    saved, library, launch, settle, tmp_path, monkeypatch
):
    with Project(saved) as project:
        project.pages.add([library.serve_book([pixels("f1r"), pixels("f1v")])])
        project.searches.remember("note.minima")
        with project.database.transaction() as sql:
            sql.execute("UPDATE pages SET width = NULL, to_find = 1 WHERE id = 2")
    monkeypatch.setenv("SCORESEEK_HOME", str(tmp_path / "another laptop"))
    library.requests.clear()

    window = launch(saved)
    answer(window, "&Not now")
    window.go("manuscripts.browse")
    window.grab()
    settle(window)
    workspace = window.manuscripts.workspace
    assert workspace.results.count(0.5) == 4 and "not downloaded" in workspace.trouble
    assert library.requests == []

    window.manuscripts.intake.upkeep_actions[0].trigger()
    settle(window)
    answer(window, "&Download")
    settle(window)
    assert workspace.levels and window.project.pages.pending() == []


def test_a_manifest_that_the_user_adds_is_fetched_with_no_question(window, library, settle):
    window.manuscripts.intake.add([library.serve_book([pixels("f1r")])])
    settle(window)
    assert window.project.pages.written_staves() == 2
    assert not window.findChildren(QMessageBox, "download")
