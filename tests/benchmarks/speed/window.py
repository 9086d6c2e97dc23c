"""The window's launch, and the longest that each view leaves a user waiting.

Each measurement runs in a process of its own, on the screen if there is one.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from scoreseek.engine.project import Project
from scoreseek.gui.tasks import VIEWS
from tests.benchmarks.speed.projects import many_tunes, seils, simulated_project, tunes, untranscribed
from tests.benchmarks.speed.rows import Row

_RUNS = 3
_LAUNCHES = 3
_GESTURES = "tests.benchmarks.speed.gestures"
_STALL = 0.1  # seconds

# Both print the time of day at each stage, and leave without tidying up.
_EMPTY_WINDOW = """
import os, time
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


def prepare(folder):
    """For each kind of work: the project, the seconds to wait for a view's work, the views, images to add."""
    with Project(tunes(folder)) as project:  # as a collection that has been used before
        project.explore.catalogue()
        project.explore.search("intervals(+2 +2)")
    pages, melodies = (
        [name for name in VIEWS if not name.startswith(it)] for it in ("melodies", "manuscripts")
    )
    more = untranscribed(seils("train")[:12], folder / "more pages")
    scan = Path(os.environ["SCORESEEK_DATA"], "manuscripts/hands/fauvel-page.jpg")
    return {
        "100,000 staves": (simulated_project(folder, 100_000), 4, pages, more),
        "a 42-megapixel page": (None, 1, pages[:2], [scan]),
        "10,000 melodies": (tunes(folder), 4, melodies, []),
        "100,000 melodies": (many_tunes(folder), 4, ["melodies.collection"], []),
    }


def rows(folder):
    cases = prepare(folder)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        home = Path(scratch)
        environment = os.environ | {"SCORESEEK_HOME": scratch}
        if environment.pop("PYTHONDONTWRITEBYTECODE", None):  # a second start has its byte code
            environment["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        if sys.platform == "linux" and not environment.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            environment["QT_QPA_PLATFORM"] = "offscreen"

        def run(*arguments, **more):
            for settings in home.glob("scoreseek/*.ini"):  # or the window would open where it was left
                settings.unlink()
            command = [sys.executable, *map(str, arguments)]
            return subprocess.run(command, env=environment | more, stdout=subprocess.PIPE, check=True).stdout

        def stalls(case, project, patience, views, images, **more):
            """Each view's longest: its seconds, and when."""
            added = ["--add", *images] if images else []
            longest = json.loads(run("-m", _GESTURES, project, patience, *views, *added, **more))
            return {
                view: max((gap, f"{case}, {doing}") for doing, gap in gaps.items())
                for view, gaps in longest.items()
            }

        demo, uncompiled = home / "Demo.scoreseek", str(home / "compiled")
        first = stalls("the demo", demo, 5, ["melodies.identify"], [], NUMBA_CACHE_DIR=uncompiled)
        yield _stall("The first launch, while loops compile", [max(first.values())])
        yield from _launches(run)
        longest = defaultdict(lambda: [(0, "")] * _RUNS)
        for number in range(_RUNS):
            for case, (source, *how) in {"the demo": (demo, 1, list(VIEWS), []), **cases}.items():
                project = source if source == demo else _copy(source, home / "copy.scoreseek")
                for view, stall in stalls(case, project, *how).items():
                    longest[view][number] = max(longest[view][number], stall)
        for view, runs in longest.items():
            yield _stall(f"Longest stall: {view}", runs)


def _launches(run):
    def launch(script):
        started = time.time()
        return [float(stamp) - started for stamp in run("-c", script).split()]

    launch(_DEMO)
    times = [launch(_EMPTY_WINDOW) + launch(_DEMO) for _ in range(_LAUNCHES)]
    empty, *stages = map(median, zip(*times, strict=True))
    names = "the first screen", "the demo's songs and score", "its first ranking"
    for name, taken in zip(names, stages, strict=True):
        goal = ("at most 2×", taken <= 2 * empty) if name == names[0] else ()
        baseline, ratio = f"{empty:.2f} s, empty window", f"{taken / empty:.1f}× as long"
        yield Row(f"Launch to {name}", f"{taken:.2f} s", baseline, ratio, *goal)


def _stall(work, runs):
    gap, when = max(runs)
    ours = f"{', '.join(f'{1000 * gap:.0f}' for gap, _ in runs)} ms ({when})"
    return Row(work, ours, "", "", "at most 100 ms", gap <= _STALL)


def _copy(source, path):
    """The views write to a project. Without a source, the window makes a new one."""
    for old in path.parent.glob(f"{path.name}*"):
        old.unlink()
    if source:
        with Path(shutil.copy(source, path)).open("r+b") as copy:
            os.fsync(copy.fileno())  # or the first edit would have to write all of it to the disk
    return path
