import gc
import hashlib
import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:  # every core already has a worker
    os.environ.update(
        dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    )

# The same examples on every run, however busy the machine.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection():
    gc.disable()  # importing leaves little garbage


def pytest_collection_finish():
    """Keeps the imported modules out of later collections, of which every window causes a full one."""
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Python 3.14 gets no hmmlearn. A test that then meets scoreseek's refusal to train HMMs is skipped."""
    report = yield
    if call.excinfo and "HMMs needs hmmlearn" in str(call.excinfo.value) and not find_spec("hmmlearn"):
        report.outcome, report.longrepr = "skipped", (*item.location[:2], "needs hmmlearn")
    return report


def once_per_image(function):
    results = {}

    def remembering(image):
        key = image.shape, hashlib.sha1(image.tobytes()).digest()
        if key not in results:
            results[key] = function(image)
        return results[key]

    return remembering


@pytest.fixture(scope="session", autouse=True)
def _scan_each_image_once():
    """Hundreds of tests add the same few pages, and both of these depend on nothing but the pixels.

    Worker processes, and the tests of the finder and the recognisers themselves, still compute them afresh.
    """
    if scanning := sys.modules.get("scoreseek.engine.pages.scanning"):
        from scoreseek.engine.pages.models import shipped

        network = shipped("neural").recogniser
        network.lattice, network.reading = map(once_per_image, (network.lattice, network.reading))
        scanning.find_staves = once_per_image(scanning.find_staves)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real test data, which is not part of the project."""
    folder = os.environ.get("SCORESEEK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set SCORESEEK_DATA")
    return Path(folder)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps tests away from the user's settings and demo."""
    monkeypatch.setenv("SCORESEEK_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def songbook(tmp_path):
    """A folder of two pages, the first of them transcribed."""
    from tests.songbook import write_songbook

    return write_songbook(tmp_path / "Cancionero de Durón", transcribed=["f1r"])


@pytest.fixture
def indexed(tmp_path, songbook):
    """A project that holds the songbook."""
    from scoreseek.engine.project import Project

    with Project(tmp_path / "songbook.scoreseek", create=True) as project:
        project.pages.add([songbook])
        yield project


@pytest.fixture(scope="session")
def _choirbook_file(tmp_path_factory):
    from scoreseek.engine.demo import draw_choirbook
    from scoreseek.engine.project import Project

    folder = tmp_path_factory.mktemp("choirbook")
    with Project(folder / "choirbook.scoreseek", create=True) as project:
        project.pages.add([draw_choirbook(folder / "Choirbook")])
    return project.path


@pytest.fixture
def choirbook(_choirbook_file, tmp_path):
    """A project with one simulated page, on which each of four voices has two staves."""
    from scoreseek.engine.project import Project

    with Project(shutil.copy(_choirbook_file, tmp_path)) as project:
        yield project
