"""Running scoreseek in a child process, under limits that the tests' own process must not have."""

import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS = 24, 1  # PR_CAPBSET_DROP and CAP_DAC_OVERRIDE

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's limits on a child")


def python(*arguments, **limits):
    """`limits` are named after RLIMIT_*. The child obeys permissions, even as root."""
    import resource

    libc = ctypes.CDLL(None)

    def restrict():
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))
        if os.geteuid() == 0:
            libc.prctl(_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS, 0, 0, 0)

    # A limit on file size would cut Python's caches short, and every thread counts against the memory.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=ROOT, env=environment, preexec_fn=restrict, capture_output=True, text=True
    )


def refusal(*arguments, **limits):
    """What a command that must fail says."""
    done = python("-m", "scoreseek", *arguments, **limits)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def window_after(project, *dropped, **limits):
    """The project's name and the banner, once the window has opened and taken the dropped melody files."""
    done = python("-m", "tests.reliability.children", project, *dropped, **limits)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def _drive_window(project, *dropped):
    from PySide6.QtWidgets import QApplication

    from scoreseek.engine import demo
    from scoreseek.gui.application import start

    demo.fill = lambda project, progress: None  # slow, and not what is tested
    application = QApplication([])
    window = start(project)
    if dropped:
        window.melodies.add(dropped)
    application.processEvents()
    while not window.settled:
        time.sleep(0.01)  # `QTest.qWait` would keep the interpreter's lock from the jobs
        application.processEvents()
    print(json.dumps([window.project.path.stem, window.banner.message.text()]))
    window.close()
    application.shutdown()


if __name__ == "__main__":
    _drive_window(*map(Path, sys.argv[1:]))
