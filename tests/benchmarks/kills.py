"""Kill a process that is working on a project, and see what is left.

    python -m tests.benchmarks.kills [--kills 200] [--seed 0] [--no-network]

Each kind of work is first done undisturbed, with a note of the project's contents after every commit. Then a
child does it again, reports each commit, and gets SIGKILL: at a random moment, or while it is writing. The
project must open, pass SQLite's checks and hold exactly the last reported commit or the next. Backups, scores
and libraries must be whole, and no older than that commit. Taking the work up again must end in the
undisturbed contents and files. Needs fork, so not on Windows.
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
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from scoreseek.engine import extras
from scoreseek.engine.demo import draw_choirbook
from scoreseek.engine.project import Project
from scoreseek.engine.works.exports import SCORE_FORMATS, export_scores
from scoreseek.manuscript import correction
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.search.packing import pack
from scoreseek.writing import write_file
from tests.songbook import PAGES, write_songbook

TUNES = ["CDEC CDEC|EFG2 EFG2|", "EEFG GFED|CCDE E3D|", "CCGG AAG2|FFEE DDC2|", "G2c2 B2A2|GABc d4|"]
SHARES = {"creation": 1, "import": 3, "indexing": 2, "correction": 3, "training": 2}
SHARES |= {"scoring-up": 3, "library": 3, "migration": 3}
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "version-1"
PROJECT = "killed.scoreseek"
PRODUCTS = "*backup*.scoreseek", "scores/[!.]*", "home/libraries/*.library"


def contents(project):
    tables = project.database.rows("SELECT name FROM sqlite_master WHERE sql LIKE '%id INTEGER PRIMARY KEY%'")
    return {table: list(map(tuple, project.database.rows(f"SELECT * FROM {table}"))) for (table,) in tables}


def products(folder):
    """The files that are made beside the project. Of a backup, not the header, which counts commits."""
    paths = (path for pattern in PRODUCTS for path in folder.glob(pattern))
    return {path.name: path.read_bytes()[100 * (path.suffix == ".scoreseek") :] for path in paths}


def write_tunes(folder, tunes):
    folder.mkdir(exist_ok=True)
    for number, tune in enumerate(tunes):
        (folder / f"{number}.abc").write_text(f"X:1\nT:Tune {number}\nM:4/4\nL:1/8\nK:C\n{tune}\n")
    return folder


def scoring_up(start, folder):
    """Of four voices, in which a semibreve is taken for a minim, for counterpoint to mend."""
    start.mkdir()
    with Project(start / PROJECT, create=True) as project:
        project.pages.add([draw_choirbook(start.with_name("choirbook"))])
        staff = project.pages.staves(1)[0]
        slots = list(staff.recognised.slots)
        at, right = next(
            (at, it.best) for at, it in enumerate(slots) if it.best.startswith("note.semibrevis")
        )
        wrong = right.replace("semibrevis", "minima")
        slots[at] = replace(slots[at], choices=((wrong, 0.6), (right, 0.4)), best=wrong)
        with project.database.transaction():
            project.pages.tables.readings.update(staff.id, recognised=pack(correction.of_slots(slots)))

    def work(project):
        return project.works.all()[0]

    def score(project):
        return project.works.score(work(project))

    def mend(project):
        score(project)
        assert project.database.rows("SELECT * FROM mendings"), "scoring up has nothing to store"

    def place(project):
        return project.works.opening(work(project).voices[0])

    def export(project):
        for form in ("mensural-mei", "kern"):
            export_scores(
                project.works, [work(project)], SCORE_FORMATS[form], folder / "scores", overwrite=True
            )

    return [
        mend,
        lambda project: project.works.describe(work(project), "Hosanna", "Palestrina"),
        export,
        lambda project: project.markings.set_words(place(project), "Ho-san-na"),
        lambda project: project.works.accept(score(project).changes[0]),
        score,  # as a step of its own, since a step's last commit is taken for its end
        export,
    ]


def library_building(folder, works=45):
    """A library of several batches is built, and then built again with more works."""

    def add(count):
        def step(project):
            editions = write_tunes(folder / "editions", islice(cycle(TUNES), count))
            assert project.libraries.add(editions).about.works == count

        return step

    return [add(works), add(2 * works)]


def migration(start):
    """Opening the project is the work. The edit shows that it can then be written to."""
    shutil.copytree(FORMAT_1, start, ignore=shutil.ignore_patterns("*.model"))
    (start / "project.scoreseek").rename(start / PROJECT)
    return [lambda project: project.searches.save("After the migration", "note.longa")]


def kinds_of_work(inputs, model_file, network):
    """Each as a list of steps that take the project. Each kind starts where the one before ends."""
    book = write_songbook(inputs / "songbook", transcribed=PAGES)
    write_tunes(inputs, TUNES)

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
        return self.folder / PROJECT

    def rehearse(self):
        """`history` holds the contents after each commit, with the first step that is then unfinished.

        `made` holds the files at the start, once the project is open, and after each step.
        """
        self._reset()
        self.made = [products(self.folder)]
        began = time.monotonic()
        with Project(self.path, create=True) as project:
            self.history = [(contents(project), 0)]
            self.made.append(products(self.folder))
            project.subscribe(lambda changes: self.history.append((contents(project), number)))
            for number, step in enumerate(self.steps):
                before = len(self.history)
                step(project)
                self.made.append(products(self.folder))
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
            self._await_write(child, chance.randrange(len(self.history) + 2 * len(self.made[-1])))
            time.sleep(chance.expovariate(2000))
        os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with os.fdopen(reading, "rb") as pipe:
            reported = len(pipe.read())
        assert status in (0, -signal.SIGKILL), f"the child failed with status {status}"
        return reported if status else None

    def is_writing(self):
        names = (name for _, _, names in os.walk(self.folder) for name in names)
        return any(name.endswith(("-journal", ".part")) for name in names)

    def check(self, reported):
        for model in self.folder.glob("*.model"):
            Model.from_bytes(model.read_bytes())
        left = products(self.folder)
        with Project(
            self.path, create=not reported and not (self.start / self.path.name).exists()
        ) as project:
            assert project.database.value("PRAGMA integrity_check") == "ok"
            assert not project.database.rows("PRAGMA foreign_key_check")
            found = contents(project)
            onward = [step for state, step in self.history[reported : reported + 2] if state == found]
            assert onward, f"the project holds neither commit {reported} nor the next"
            # With nothing committed, the project may not have been opened yet.
            possible = self.made[onward[-1] + bool(onward[-1]) :]
            for name in {*left, *possible[0]}:
                assert left.get(name) in (files.get(name) for files in possible), f"{name} is lost or damaged"
            for step in self.steps[onward[-1] :]:
                step(project)
            assert contents(project) == self.history[-1][0], "the resumed work ends differently"
        assert products(self.folder) == self.made[-1], "the resumed work ends with other files"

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


def all_work(root, network):
    """Each kind with its steps, and the folder as it finds it. Rehearse one before taking the next."""
    folder, start = root / "work", root / "start"
    start.mkdir()
    write_file(start / "scribe.model", Model("hmm", (), {}, {}, {}).to_bytes())
    for kind, steps in kinds_of_work(root, folder / "scribe.model", network).items():
        yield kind, Work(steps, start, folder)
        start = root / f"after {kind}"
    yield "scoring-up", Work(scoring_up(root / "parts", folder), root / "parts", folder)
    yield "library", Work(library_building(folder), root / "after import", folder)
    yield "migration", Work(migration(root / "format 1"), root / "format 1", folder)


def run(root, kills, seed, network):
    chance, total = random.Random(seed), Counter()
    os.environ["SCORESEEK_HOME"] = str(root / "work" / "home")
    print(f"{'work':12}{'kills':>6}{'while writing':>15}{'lost':>6}")
    for kind, work in all_work(root, network):
        counts = Counter()
        work.rehearse()  # imports and compiles, once for all the children
        work.rehearse()
        shutil.copytree(work.folder, root / f"after {kind}")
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
        network = extras.is_installed("train") and not options.no_network
        sys.exit(bool(run(Path(scratch), options.kills, options.seed, network)))
