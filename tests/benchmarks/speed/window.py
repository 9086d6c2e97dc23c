"""The window's launch, and the longest that it leaves a user waiting.

`python -m tests.benchmarks.speed.window FOLDER` prints these rows alone. Each measurement runs in
a process of its own, on the screen if there is one.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from scoreseek.engine.project import Project
from scoreseek.melody.demo import demo_pieces
from tests.benchmarks.speed.projects import seils, simulated_project, untranscribed
from tests.benchmarks.speed.rows import Row

_LAUNCHES = 5
_STALL = 0.1  # seconds

# Both print the time of day at each stage, and leave without tidying up.
_EMPTY_WINDOW = """
import os, time, pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.resize(1280, 720)
window.show()
while not window.windowHandle().isExposed():
    application.processEvents()
print(time.time(), flush=True)
os._exit(0)
"""
_DEMO = """
import os, time, scoreseek.__main__
from PySide6.QtWidgets import QApplication
def watch(application):
    (window,) = (w for w in application.topLevelWidgets() if hasattr(w, "stage"))
    for reached in (
        lambda: window.windowHandle().isExposed(),
        lambda: window.stage.panel and window.melodies.identify.shown,
        lambda: window.melodies.identify.candidates.ranking,
    ):
        while not reached():
            application.processEvents()
            time.sleep(0.002)
        print(time.time(), flush=True)
        if not window.view:
            window.go("melodies.identify")
    os._exit(0)
QApplication.exec = watch
scoreseek.__main__.main()
"""


def rows(folder):
    home = folder / "window"
    home.mkdir(exist_ok=True)
    environment = os.environ | {"SCORESEEK_HOME": str(home)}
    if environment.pop("PYTHONDONTWRITEBYTECODE", None):  # a second start has its byte code
        environment["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    if sys.platform == "linux" and not environment.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        environment["QT_QPA_PLATFORM"] = "offscreen"

    def run(*arguments, **more):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=environment | more, stdout=subprocess.PIPE, check=True).stdout

    def stalls(work, *arguments, **more):
        longest = json.loads(run("-m", "tests.benchmarks.speed.gestures", *arguments, **more))
        gesture = max(longest, key=longest.get)
        ours = f"{1000 * longest[gesture]:.0f} ms ({gesture})"
        return Row(work, ours, "17 ms, one frame", "", "at most 100 ms", longest[gesture] <= _STALL)

    def launch(script, **more):
        started = time.time()
        return [float(stamp) - started for stamp in run("-c", script, **more).split()]

    for path in [*home.glob("Demo.*"), *home.glob("scoreseek/*.ini")]:
        path.unlink()
    uncompiled = {"NUMBA_CACHE_DIR": str(folder / f"kernels-{time.time_ns()}")}
    yield stalls("Longest stall on the first launch, while kernels compile", "first", **uncompiled)

    launch(_EMPTY_WINDOW)
    times = [launch(_EMPTY_WINDOW) + launch(_DEMO, **uncompiled) for _ in range(_LAUNCHES)]
    empty, usable, shown, ranked = map(median, zip(*times, strict=True))
    baseline, ratio = f"{empty:.2f} s, empty window", f"{usable / empty:.1f}× as long"
    yield Row(
        "Launch to the first screen",
        f"{usable:.2f} s",
        baseline,
        ratio,
        "at most 2×",
        usable <= 2 * empty,
    )
    yield Row(
        "Launch to the demo's songs and score", f"{shown:.2f} s", baseline, f"{shown / empty:.1f}× as long"
    )
    yield Row("Launch to its first ranking", f"{ranked:.2f} s", baseline, f"{ranked / empty:.1f}× as long")

    large = simulated_project(folder, 100_000)
    yield stalls("Longest stall on 100,000 staves", "staves", large, **uncompiled)
    pages = untranscribed(seils("train")[:40], folder / "more pages")
    yield stalls("The same while indexing", "indexing", large, *pages, **uncompiled)
    scan = Path(os.environ["SCORESEEK_DATA"], "manuscripts/hands/fauvel-page.jpg")
    yield stalls("Longest stall on a 42-megapixel page", "scan", home / "scan.scoreseek", scan, **uncompiled)
    yield stalls("Longest stall on 10,000 melodies", "melodies", _many_melodies(folder), **uncompiled)


def _many_melodies(folder):
    """The demo's 400 simulated performances, copied into 25 times as many songs."""
    path = folder / "10000-performances.scoreseek"
    if not path.exists():
        with Project(path, create=True) as project:
            project.melodies.add_pieces(demo_pieces())
            with project.database.transaction() as sql:
                for copy in range(1, 25):
                    _copy_rows(sql, "melodies", copy, song=f"song || ' {copy}'")
                    _copy_rows(sql, "features", copy)
    return path


def _copy_rows(sql, table, copy, **changed):
    changed["id"] = f"id + 400 * {copy}"
    columns = [changed.get(name, name) for _, name, *_ in sql.execute(f"PRAGMA table_info({table})")]
    sql.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE id <= 400")


if __name__ == "__main__":
    for row in rows(Path(sys.argv[1])):
        print(row)
