"""Kill a process that is working on a project, and see what is left.

    python -m tests.benchmarks.kills [--kills 200] [--seed 0] [--no-network]

Each kind of work is first done undisturbed, with a note of the project's contents after every commit. Then a
child does it again, reports each commit, and gets SIGKILL: at a random moment, or while it is writing. The
project must open, pass SQLite's checks and hold exactly the last reported commit or the next. Taking the work
up again must end in the undisturbed contents. Needs fork, so not on Windows.
"""

import argparse
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from scoreseek.engine import extras
from scoreseek.engine.project import Project
from scoreseek.manuscript import correction
from scoreseek.manuscript.models import Model
from scoreseek.writing import write_file
from tests.songbook import PAGES, write_songbook

TUNES = ["CDEC CDEC|EFG2 EFG2|", "EEFG GFED|CCDE E3D|", "CCGG AAG2|FFEE DDC2|", "G2c2 B2A2|GABc d4|"]
SHARES = {"creation": 2, "import": 5, "indexing": 4, "correction": 6, "training": 3}


def contents(project):
    tables = project.database.rows("SELECT name FROM sqlite_master WHERE sql LIKE '%id INTEGER PRIMARY KEY%'")
    return {table: list(map(tuple, project.database.rows(f"SELECT * FROM {table}"))) for (table,) in tables}


def kinds_of_work(inputs, model_file, network):
    """Each as a list of steps that take the project. Each kind starts where the one before ends."""
    book = write_songbook(inputs / "songbook", transcribed=PAGES)
    for number, tune in enumerate(TUNES):
        (inputs / f"{number}.abc").write_text(f"X:1\nT:Tune {number}\nM:4/4\nL:1/8\nK:C\n{tune}\n")

    def correct(project):
        reading = correction.choose(project.pages.staff(1).reading, 2, "note.brevis-S1")
        project.staves.correct(1, reading)

    def relabel_and_undo(project):
        project.pages.relabel(1, "12r")
        project.pages.relabel(1, "13r")
        project.undo()

    def train_hmm(project):
        project.models.export_file(model_file, project.models.keep(project.learning.train("hmm", "Scribe")))

    def train_network(project):
        from scoreseek.manuscript.neural.training import learn

        samples = [(project.pages.strip(staff), staff.truth) for staff in project.pages.known_staves()]
        model = learn(project.models.load("neural").model, samples, steps=2)
        write_file(model_file, model.to_bytes())

    return {
        "creation": [lambda project: project.searches.save("Breves", "note.brevis")],
        "import": [
            *(
                lambda project, tune=tune: project.melodies.add([tune])
                for tune in sorted(inputs.glob("*.abc"))
            ),
            lambda project: project.pages.add([book]),
        ],
        "indexing": [lambda project: project.models.use("hmm"), lambda project: project.pages.index()],
        "correction": [
            correct,
            lambda project: project.staves.confirm(2),
            lambda project: project.notes.add(1, (10, 10, 90, 60), "A stain"),
            relabel_and_undo,
            lambda project: project.melodies.move([1], "Tune 1"),
            lambda project: project.melodies.delete([3]),
        ],
        "training": [train_hmm, *[train_network] * network],
    }


@dataclass
class Work:
    steps: list
    start: Path  # the folder as the work finds it
    folder: Path

    @property
    def path(self):
        return self.folder / "killed.scoreseek"

    def rehearse(self):
        """`history` holds the contents after each commit, with the first step that is then unfinished."""
        self._reset()
        began = time.monotonic()
        with Project(self.path, create=True) as project:
            self.history = [(contents(project), 0)]
            project.subscribe(lambda changes: self.history.append((contents(project), number)))
            for number, step in enumerate(self.steps):
                before = len(self.history)
                step(project)
                if len(self.history) > before:
                    self.history[-1] = contents(project), number + 1
        self.seconds = time.monotonic() - began

    def kill(self, chance):
        """How many commits the child reported, or None if it finished first."""
        self._reset()
        reading, writing = os.pipe()
        child = os.fork()
        if not child:
            self._work_and_exit(writing)
        os.close(writing)
        if chance.random() < 0.5:
            time.sleep(chance.uniform(0, self.seconds))
        else:
            self._await_write(child, chance.randrange(len(self.history)))
            time.sleep(chance.expovariate(2000))
        os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with os.fdopen(reading, "rb") as pipe:
            reported = len(pipe.read())
        assert status in (0, -signal.SIGKILL), f"the child failed with status {status}"
        return reported if status else None

    def is_writing(self):
        return any(name.endswith(("-journal", ".part")) for name in os.listdir(self.folder))  # noqa: PTH208

    def check(self, reported):
        for model in self.folder.glob("*.model"):
            Model.from_bytes(model.read_bytes())
        with Project(
            self.path, create=not reported and not (self.start / self.path.name).exists()
        ) as project:
            assert project.database.value("PRAGMA integrity_check") == "ok"
            assert not project.database.rows("PRAGMA foreign_key_check")
            found = contents(project)
            onward = [step for state, step in self.history[reported : reported + 2] if state == found]
            assert onward, f"the project holds neither commit {reported} nor the next"
            for step in self.steps[onward[-1] :]:
                step(project)
            assert contents(project) == self.history[-1][0], "the resumed work ends differently"

    def _reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.start, self.folder)

    def _work_and_exit(self, pipe):
        try:
            project = Project(self.path, create=True)
            project.subscribe(lambda changes: os.write(pipe, b"."))
            for step in self.steps:
                step(project)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def _await_write(self, child, passed):
        """Until the child is seen writing, after `passed` earlier writes, or has ended."""
        was_writing = False
        while not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            writing = self.is_writing()
            passed -= writing and not was_writing
            if passed < 0:
                return
            was_writing = writing
            time.sleep(0.0002)


def run(root, kills, seed, network):
    chance, folder, start = random.Random(seed), root / "work", root / "start"
    start.mkdir()
    write_file(start / "scribe.model", Model("hmm", (), {}, {}, {}).to_bytes())
    print(f"{'work':12}{'kills':>6}{'while writing':>15}{'lost':>6}")
    total = Counter()
    for kind, steps in kinds_of_work(root, folder / "scribe.model", network).items():
        work, counts = Work(steps, start, folder), Counter()
        work.rehearse()  # imports and compiles, once for all the children
        work.rehearse()
        start = Path(shutil.copytree(folder, root / f"after {kind}"))
        while counts["kills"] < kills * SHARES[kind] / sum(SHARES.values()):
            if (reported := work.kill(chance)) is not None:
                counts.update(kills=1, writing=work.is_writing())
                try:
                    work.check(reported)
                except Exception:
                    traceback.print_exc()
                    counts["lost"] += 1
        total += counts
        print(f"{kind:12}{counts['kills']:6}{counts['writing']:15}{counts['lost']:6}", flush=True)
    print(f"{'all':12}{total['kills']:6}{total['writing']:15}{total['lost']:6}")
    return total["lost"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-network", action="store_true", help="train only the HMMs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCORESEEK_HOME"] = scratch
        network = extras.is_installed("train") and not options.no_network
        sys.exit(bool(run(Path(scratch), options.kills, options.seed, network)))
