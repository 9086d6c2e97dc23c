"""Check an installed scoreseek from outside: it makes its demo, and both main jobs give right answers.

    python3 packaging/check.py PATH_TO_SCORESEEK

The window stays off screen unless QT_QPA_PLATFORM says otherwise.
"""

import json
import math
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import wave
from array import array
from contextlib import closing, suppress
from pathlib import Path

ODE_TO_JOY = "X:1\nM:4/4\nL:1/4\nK:D\nFFGA|AGFE|DDEF|F>EE2|FFGA|AGFE|DDEF|E>DD2|\n"
ITS_OPENING = "intervals(1 +2 +2 1 -2 -2 -2 -2 1 +2 +2)"
ITS_PAGES = {"simulated-1r", "simulated-2v"}
TIMEOUT = 600  # seconds


def expect(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"The check failed: {failure}")


def is_filled(demo: Path) -> bool:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{demo.as_uri()}?mode=ro", uri=True)) as project:
        return bool(project.execute("SELECT 1 FROM settings WHERE key = 'demo'").fetchone())
    return False


def check_window(program: Path, home: Path) -> None:
    deadline, log = time.monotonic() + TIMEOUT, home / "scoreseek.log"
    with subprocess.Popen([program], cwd=home) as window:
        try:
            while not is_filled(home / "Demo.scoreseek"):
                time.sleep(1)
                expect(window.poll() is None, "the window has closed")
                expect(not (log.exists() and log.read_bytes()), "the window has logged an error")
                expect(time.monotonic() < deadline, "the demo was not made in time")
        finally:
            window.kill()


def write_whistling(path: Path) -> None:
    """The opening of the Ode to Joy, in pure tones."""
    rate, length = 16_000, 6_000
    sound = [
        9_000 * math.sin(2 * math.pi * 440 * 2 ** (pitch / 12) * t / rate) * min(t, length - t, 600) / 600
        for pitch in (4, 4, 5, 7, 7, 5, 4, 2, 0, 0, 2, 4)
        for t in range(length)
    ]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(array("h", map(round, sound)))


def check_commands(program: Path, home: Path) -> None:
    def run(*arguments: str) -> str:
        return subprocess.check_output([program, *arguments], cwd=home, encoding="utf-8")

    (home / "tune.abc").write_text(ODE_TO_JOY)
    write_whistling(home / "tune.wav")
    for tune in ("tune.abc", "tune.wav"):
        (answer,) = json.loads(run("melodies", "identify", "Demo.scoreseek", tune, "--json"))
        first = answer["candidates"][0]
        expect(first["song"] == "Ode to Joy", f"{tune} was taken for {first}")

    run("pages", "add", "new.scoreseek", "Simulated songbook")
    (answer,) = json.loads(run("pages", "search", "new.scoreseek", ITS_OPENING, "--tolerant", "--json"))
    expect({hit["page"] for hit in answer["hits"]} == ITS_PAGES, f"the search found {answer['hits']}")

    run("pages", "index", "new.scoreseek", "--model", "hmm")
    pages = json.loads(run("pages", "show", "new.scoreseek", "--json"))
    expect(all(page["staves"][0]["symbols"] for page in pages), "the HMMs read nothing on a page")


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["SCORESEEK_HOME"] = home
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        check_window(Path(program).absolute(), Path(home))
        check_commands(Path(program).absolute(), Path(home))
    print(f"{program} makes its demo, identifies a melody and searches pages.")


if __name__ == "__main__":
    main(*sys.argv[1:])
