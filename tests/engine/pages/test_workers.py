"""Threads, worker processes and a Dask cluster all give the same index."""

import json
import multiprocessing
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from scoreseek.engine import extras
from scoreseek.engine.pages import workers
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.progress import Cancelled
from tests.songbook import write_songbook

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    """A scheduler and two workers. They are slow to start, so a test gets those that are still running."""

    def __init__(self, folder):
        self.folder, self.scheduler, self.workers = folder, None, []

    def complete(self):
        from distributed import Client

        note = self.folder / "scheduler.json"
        if self.scheduler is None or self.scheduler.poll() is not None:
            self.stop()
            note.unlink(missing_ok=True)
            self.scheduler = self._start("scheduler", "--port", "0")
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            options = "--no-nanny", "--nthreads", "1", "--local-directory", self.folder
            self.workers.append(self._start("worker", *options))
        while not (note.exists() and note.read_text().rstrip().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(note.read_text())["address"]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

    def stop(self):
        for process in filter(None, [self.scheduler, *self.workers]):
            process.kill()
            process.wait()

    def _start(self, program, *options):
        line = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--scheduler-file", "scheduler.json"]
        return subprocess.Popen([*line, *LOOPBACK, *options], cwd=self.folder, stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """Twelve pages, one of them transcribed, and a damaged file."""
    folder = write_songbook(tmp_path_factory.mktemp("workers") / "book", transcribed=["f1r"])
    for leaf in range(2, 7):
        for side in "rv":
            shutil.copy(folder / f"f1{side}.png", folder / f"f{leaf}{side}.png")
    (folder / "cut.png").write_bytes((folder / "f1r.png").read_bytes()[:5000])
    return folder


@pytest.fixture(scope="module")
def local_index(book):
    with Project(book.parent / "local.scoreseek", create=True) as project:
        project.pages.add([book])
        assert project.pages.written_staves() == 24
        return index_of(project)


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "book.scoreseek", create=True) as project:
        yield project


@pytest.fixture(scope="module")
def _cluster(tmp_path_factory):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    yield (cluster := Cluster(tmp_path_factory.mktemp("cluster")))
    cluster.stop()


@pytest.fixture
def cluster(_cluster):
    _cluster.complete()
    return _cluster


def index_of(project):
    tables = "pages", "staves", "readings"
    rows = {table: project.database.rows(f"SELECT * FROM {table}") for table in tables}
    return {table: [dict(row, nearby=None) for row in rows[table]] for table in tables}


def after(pages, act):
    """A `Progress` that acts once, when that many pages are done."""
    return lambda done, total, activity: act() if (done, activity) == (pages, "Reading pages") else None


def scoreseek(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


def test_worker_processes_give_the_same_index_and_then_end(project, book, local_index):
    seen = []
    added = project.pages.add(
        [book], after(1, lambda: seen.extend(multiprocessing.active_children())), workers=2
    )
    assert index_of(project) == local_index
    assert [failure.source for failure in added.failures] == [str(book / "cut.png")]
    assert len(seen) == 2 and not any(process.is_alive() for process in seen)


def test_a_killed_process_is_reported_and_the_rest_can_be_read_later(project, book, local_index):
    with pytest.raises(InputError, match="a worker process ended early"):
        project.pages.add([book], after(2, lambda: multiprocessing.active_children()[0].kill()), workers=2)
    assert project.pages.written_staves() >= 2
    project.pages.add([book])
    assert index_of(project)["readings"] == local_index["readings"]


def test_the_commands_give_the_same_index_on_a_cluster(project, book, local_index, cluster):
    from distributed import Client

    def tasks_run():
        with Client(cluster.address, set_as_default=False) as client:
            return Counter(client.run(lambda dask_worker: dask_worker.state.executed_count))

    before = tasks_run()
    added = scoreseek("pages", "add", project.path, book, "--scheduler", cluster.address)
    assert added.exit_code == 1 and "cut.png" in added.stderr
    assert index_of(project) == local_index
    again = scoreseek("pages", "index", project.path, "--find-staves", "--scheduler", cluster.address)
    assert again.stdout.split()[-3:] == ["12", "12", "24"]
    assert index_of(project) == local_index
    tasks = tasks_run() - before
    assert len(tasks) == 2 and min(tasks.values()) > 2 and tasks.total() >= 25


def test_the_index_is_the_same_when_a_worker_is_stopped_half_way(project, book, local_index, cluster):
    project.pages.add([book], after(4, cluster.workers[0].kill), scheduler=cluster.address)
    assert cluster.workers[0].poll() is not None
    assert index_of(project) == local_index


def test_cancelling_or_losing_the_scheduler_keeps_the_pages_that_are_done(
    project, book, cluster, monkeypatch
):
    def cancel():
        raise Cancelled

    def lose_the_scheduler():
        cluster.scheduler.kill()
        cluster.scheduler.wait()

    monkeypatch.setattr(workers, "CONNECT_SECONDS", 3)
    with pytest.raises(Cancelled):
        project.pages.add([book], after(2, cancel), scheduler=cluster.address)
    monkeypatch.setattr(workers, "_AHEAD_ON_A_CLUSTER", 1)  # or every page may be done before the kill
    with pytest.raises(InputError, match="stopped working"):
        project.pages.index(after(2, lose_the_scheduler), scheduler=cluster.address)
    assert 4 <= project.pages.written_staves() < 24


def test_a_scheduler_that_is_not_there_is_named(project, monkeypatch):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (
            f"tcp://127.0.0.1:{deaf.getsockname()[1]}",
            "127.0.0.1:port",
            "pigeon://127.0.0.1:1",
        ):
            result = scoreseek("pages", "index", project.path, "--scheduler", address)
            assert result.exit_code == 1
            assert f"no Dask scheduler can be reached at “{address}”" in result.stderr


def test_a_missing_extra_is_named(project, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = scoreseek("pages", "index", project.path, "--scheduler", "tcp://127.0.0.1:1")
    assert result.exit_code == 1 and "needs the cluster extra" in result.stderr
