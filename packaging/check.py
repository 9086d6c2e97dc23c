"""Check an installed scoreseek from outside: each job gives right answers, in the window and as commands.

    python3 packaging/check.py PATH_TO_SCORESEEK [FOLDER_FOR_PICTURES]

The window stays off screen unless QT_QPA_PLATFORM says otherwise.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import wave
from array import array
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ODE_TO_JOY = "X:1\nM:4/4\nL:1/4\nK:D\nFFGA|AGFE|DDEF|F>EE2|FFGA|AGFE|DDEF|E>DD2|\n"
ITS_OPENING = "intervals(1 +2 +2 1 -2 -2 -2 -2 1 +2 +2)"
ITS_PAGES = {"simulated-1r", "simulated-2v"}
TIMEOUT = 1200  # seconds, for one run of the program

# What the window must show of the demo, by the stops of its tour.
SHOWN = {
    "start": "Teach a class",
    "manuscripts.browse": r"[1-9]\d* hits? in",
    "manuscripts.evaluate": "symbol error",
    "manuscripts.identify": r"staff 1\tGreensleeves",
    "manuscripts.concordances": "same piece",
    "manuscripts.inventory": "Ode to Joy",
    "manuscripts.score": "Voice 4",
    "melodies.identify": "Its own song .* comes first",
    "melodies.evaluate": r"Tree edit distance\t\d",
    "melodies.collection": r"\d{3} melodies",
    "melodies.families": r"Ode to Joy\t20",
    **{f"lesson.{chapter}": "Step 1 of" for chapter in range(1, 9)},
    "manual": "Before the class",
}
SCORES = {"musicxml": b"<score-partwise", "score-mei": b"<measure", "kern": b"**kern", "midi": b"MThd"}

Run = Callable[..., Any]


def expect(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"The check failed: {failure}")


def run_program(program: Path, home: Path, *arguments: str) -> Any:
    """With --json, what it prints."""
    done = subprocess.run([program, *arguments], cwd=home, capture_output=True, timeout=TIMEOUT)
    expect(not done.returncode, f"{' '.join(arguments)}:\n{done.stderr.decode(errors='replace')}")
    return json.loads(done.stdout) if "--json" in arguments else None


def check_window(run: Run, home: Path, pictures: Path) -> None:
    """The window makes the demo, which the commands then use."""
    run("--tour", str(pictures))
    log = (home / "scoreseek.log").read_text(encoding="utf-8")
    expect(not log, f"the window has logged an error:\n{log}")
    for stop, pattern in SHOWN.items():
        words = (pictures / f"{stop}.txt").read_text(encoding="utf-8")
        expect(re.search(pattern, words), f"{stop} does not show “{pattern}”, but:\n{words}")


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


def check_naming_a_tune(run: Run, home: Path) -> None:
    (home / "tune.abc").write_text(ODE_TO_JOY)
    write_whistling(home / "tune.wav")
    answers = run("melodies", "identify", "Demo.scoreseek", "tune.abc", "tune.wav", "--json")
    songs = [answer["candidates"][0]["song"] for answer in answers]
    expect(songs == ["Ode to Joy"] * 2, f"the file and the recording were taken for {songs}")


def check_exploring(run: Run, home: Path) -> None:
    melodies = run("melodies", "list", "Demo.scoreseek", "--where", "song=Ode to Joy", "--json")
    (answer,) = run("melodies", "search", "Demo.scoreseek", ITS_OPENING, "--json")
    found = {hit["id"] for hit in answer["hits"]}
    expect(found and found <= {melody["id"] for melody in melodies}, f"the motif was found in {found}")


def check_searching(run: Run, home: Path) -> None:
    run("pages", "add", "songs.scoreseek", "Simulated songbook")
    (answer,) = run("pages", "search", "songs.scoreseek", ITS_OPENING, "--tolerant", "--json")
    expect({hit["page"] for hit in answer["hits"]} == ITS_PAGES, f"the search found {answer['hits']}")

    run("pages", "index", "songs.scoreseek", "--model", "hmm")
    pages = run("pages", "show", "songs.scoreseek", "--json")
    expect(all(page["staves"][0]["symbols"] for page in pages), "the HMMs read nothing on a page")


def check_scoring(run: Run, home: Path) -> None:
    run("pages", "add", "mass.scoreseek", "Simulated choirbook")
    voices = [len(work["voices"]) for work in run("pages", "works", "mass.scoreseek", "--json")]
    expect(voices == [4], f"the Hosanna became works of {voices} voices")
    for form, mark in SCORES.items():
        run("pages", "export", "mass.scoreseek", form, form)
        (score,) = (home / form).iterdir()
        expect(mark in score.read_bytes(), f"{score.name} is no score")


def check_naming_a_piece(run: Run, home: Path) -> None:
    """It follows `check_scoring`."""
    run("libraries", "add", "mass.scoreseek", "palestrina")
    works = {library["name"]: library["works"] for library in run("libraries", "list", "--json")}
    expect(works["palestrina"] > 1000, f"the library of Palestrina has {works['palestrina']} works")
    names = [voice["candidates"][0]["song"] for voice in run("pages", "identify", "mass.scoreseek", "--json")]
    expect(sum("O Rex gloriae" in name for name in names) == 4, f"the voices were taken for {names}")
    run("pages", "export", "mass.scoreseek", "inventory", "inventory.csv")
    expect(b"O Rex gloriae" in (home / "inventory.csv").read_bytes(), "the inventory lacks the concordance")


def main(program: str, pictures: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCORESEEK_HOME"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        home = Path(scratch)
        run = partial(run_program, Path(program).absolute(), home)
        check_window(run, home, Path(pictures).absolute() if pictures else home / "tour")
        for check in (
            check_naming_a_tune,
            check_exploring,
            check_searching,
            check_scoring,
            check_naming_a_piece,
        ):
            check(run, home)
    print(f"{program} does all six jobs, and has its manual.")


if __name__ == "__main__":
    main(*sys.argv[1:])
