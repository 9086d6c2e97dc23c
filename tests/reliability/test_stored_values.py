"""A project or a model with one stored value spoiled either works or says that it is damaged."""

import io
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript.models import Model
from tests.fixtures import VERSIONS
from tests.reliability.damage import damaged, damaged_json

FIXTURES = VERSIONS[-1]


def use_melodies(project):
    project.melodies.melody(1)
    for method in ("best", "trees", "edit"):
        project.melodies.identify(2, method)


def use_readings(project):
    project.pages.staff(3).reading.best  # noqa: B018
    for query in ("note.*", "intervals(+2 +2 +3)"):
        results = project.search(query, 1)
        results.explain(results.hit(0))


def use_page(project):
    project.pages.strip(project.pages.staves(2)[0])
    project.notes.all()


def damaged_text(text):
    return damaged(text.encode()).map(lambda data: data.decode(errors="replace"))


def damaged_packed_json(data):
    return damaged(data) | damaged_json(zlib.decompress(data)).map(lambda text: zlib.compress(text.encode()))


VALUES = {
    "melodies.piece": (1, damaged_packed_json, use_melodies),
    "melodies.choices": (1, damaged_json, use_melodies),
    "features.forest": (1, damaged_text, use_melodies),
    "features.traits": (1, damaged, use_melodies),
    "staves.corrected": (4, damaged, use_readings),
    "staves.path": (4, damaged_packed_json, use_page),
    "pages.source": (2, damaged_json, use_page),
    "notes.box": (1, damaged_json, use_page),
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    path = shutil.copytree(FIXTURES, tmp_path_factory.mktemp("spoiled") / "copy") / "project.scoreseek"
    with Project(path) as project:  # brings it, and what is derived in it, up to date
        use_melodies(project)
    shutil.copy(path, path.with_stem("sound"))
    return path


def store(copy, place, row, spoil):
    table, column = place.split(".")
    shutil.copy(copy.with_stem("sound"), copy)
    with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
        (value,) = connection.execute(f"SELECT {column} FROM {table} WHERE id = ?", [row]).fetchone()
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", [spoil(value), row])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("place", VALUES)
@settings(max_examples=60)
@given(data=st.data())
def test_a_spoiled_value_in_a_project(copy, place, data):
    row, strategy, use = VALUES[place]
    store(copy, place, row, lambda value: data.draw(strategy(value)))
    with Project(copy) as project, suppress(InputError):
        use(project)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("melodies.piece", zlib.compress(b"[" * 10**6)),
        ("staves.path", zlib.compress(b"[[0, 0, 0.001], [900000, 0, 0.001]]")),
        ("pages.width", 10**9),
    ],
    ids=range(3),
)
def test_sizes_that_would_exhaust_or_overrun_memory_are_refused(copy, place, value):
    row, _, use = VALUES.get(place, VALUES["pages.source"])
    store(copy, place, row, lambda old: value)
    with Project(copy) as project, pytest.raises(InputError, match=r"damaged|over the limit"):
        use(project)


@st.composite
def damaged_model(draw, sound):
    with zipfile.ZipFile(io.BytesIO(sound)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = draw(st.sampled_from(list(files)))
    head, rest = files[name][:200], files[name][200:]  # which is where shapes and types are
    files[name] = draw(damaged_json(files[name])) if name == "model.json" else draw(damaged(head)) + rest
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["hmm", "neural"])
@settings(max_examples=60)
@given(data=st.data())
def test_a_spoiled_model(copy, kind, data):
    sound = (FIXTURES / f"{kind}.model").read_bytes()
    shutil.copy(copy.with_stem("sound"), copy)
    with Project(copy) as project, suppress(InputError):
        key = project.models.keep(Model.from_bytes(data.draw(damaged_model(sound))))
        project.pages.lattice(project.pages.staff(1), key).reading()


def test_a_network_that_gives_no_numbers_is_refused(copy):
    model = Model.from_bytes((FIXTURES / "neural.model").read_bytes())
    with Project(copy) as project, pytest.raises(InputError, match="network is damaged"):
        project.models.keep(replace(model, settings={"temperature": float("nan")}))
