"""The figures of docs/accuracy/identification.md.

python -m tests.benchmarks.identification pages|chants develop|final
python -m tests.benchmarks.identification chance|concordances|scale|book|kills

Libraries and projects are kept in the folder that SCORESEEK_HOME names, so only the first run reads the
repertory and the pages. `chants` and `scale` need the package pycantus.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tarfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import PIL.Image

from scoreseek.engine.folders import data_folder
from scoreseek.engine.libraries import About, build_library, delete_library
from scoreseek.engine.libraries.building import workshop_of
from scoreseek.engine.libraries.library import Packed, library_file
from scoreseek.engine.project import Project
from scoreseek.engine.works import Span
from scoreseek.manuscript import correction
from scoreseek.manuscript.doubtful_notes import doubtful_notes
from scoreseek.manuscript.reading import Slot
from scoreseek.matching import chance
from scoreseek.matching.lines import pack_lines
from scoreseek.matching.search import Searcher
from scoreseek.matching.shelf import Shelf
from scoreseek.matching.sought import Sought
from scoreseek.notation.tokens import GAP

DATA = Path(os.environ["SCORESEEK_DATA"])
PAGES = DATA / "manuscripts"
HOME = Path(os.environ["SCORESEEK_HOME"])
LEVELS = 0.5, 0.1, 0.01, 0.001
DANCES_TO_DEVELOP_ON = {"02", "03", "09", "12", "17", "21", "27", "32", "36", "41"}


def piece_of(name):
    """A pavane and its galliard share their pages, so they count as one."""
    return name[:2] if name[:2].isdigit() else re.sub("_[A-Z]$", "", name)


def images(split):
    """A page that two dances share is taken once."""
    if split == "others":
        return sorted(path for path in PAGES.glob("partbooks/*/*") if path.suffix in (".jpg", ".png"))
    dances = [path for path in sorted(PAGES.glob("gervaise/*/*.png")) if "_2_" not in path.name]
    chosen = [path for path in dances if (path.name[:2] in DANCES_TO_DEVELOP_ON) == (split == "develop")]
    return sorted(PAGES.glob(f"seils/{'train' if split == 'develop' else 'test'}/*.jpg")) + chosen


def library(project, name):
    folder = HOME / name
    if name == "repertory" and not folder.exists():
        for archive in (DATA / "melodies/repertory").glob("*.tar.xz"):
            with tarfile.open(archive) as opened:
                opened.extractall(folder, filter="data")
    if name == "editions" and not folder.exists():
        folder.mkdir()
        for path in [*PAGES.glob("seils/editions/*.krn"), *PAGES.glob("gervaise/*/*.mid")]:
            shutil.copy(path, folder)
    built = (data_folder() / f"libraries/{name}.library").exists()
    project.libraries.add(folder if folder.exists() and not built else name)


def read(split):
    """From the images alone: their transcriptions are left behind."""
    folder = HOME / split
    folder.mkdir(parents=True, exist_ok=True)
    for path in images(split):
        shutil.copy(path, folder / f"{path.parent.name + '-' if split == 'others' else ''}{path.name}")
    project = Project(HOME / f"{split}.scoreseek", create=True)
    project.pages.add([folder])
    for name in "repertory", "editions":
        library(project, name)
    return project


def corrupted(slots, pool, random, rate=0.15):
    """Each symbol that is hit is lost, followed by another, or replaced, and with no doubt about it."""
    result = []
    for slot in slots:
        other = Slot(slot.left, slot.right, ((token := random.choice(pool), 1.0),), token)
        hit = slot.best != GAP and random.random() < rate
        result += random.choice([[], [slot, other], [other]]) if hit else [slot]
    return result


def report(title, outcomes):
    for source in dict.fromkeys(source for source, _ in outcomes):
        own = [outcome for its, outcome in outcomes if its == source]
        print(f"{title}, {source}: {sum(own)} of {len(own)}")
    print(f"{title}, all: {np.mean([outcome for _, outcome in outcomes]):.1%}")


def pages(split):
    project = read(split)
    identifier, names = project.identifier, {page.id: page.name for page in project.pages.all()}

    def page_of(found):
        return names[found.voices[0].staves[0].page]

    def judged(found, first_only=False):
        name, best = page_of(found), found.candidates[0] if first_only else found.answer
        right = bool(best) and piece_of(best.entry.song) == piece_of(name)
        if not right and split == "develop":
            print(
                "   ",
                name,
                found.voices[0].staves[0].number,
                [(it.entry.song, it.notes) for it in found.candidates[:2]],
            )
        return "gervaise" if name[0].isdigit() else "seils", right

    voices = identifier.voices()
    report("Voices named", [judged(found) for found in voices])
    staves = [staff for page in names for staff in project.pages.staves(page)]
    alone = [
        identifier.passage([Span(it.id)], 2)
        for it in staves
        if len(identifier.written([Span(it.id)]).line) >= 12
    ]
    report("Staves named", [judged(found) for found in alone])
    report("Staves whose work comes first", [judged(found, first_only=True) for found in alone])

    random, pool = Random(0), [token for staff in staves for token in staff.reading.best]
    with project.database.transaction("Corrupt"):
        for staff in (staff for staff in staves if staff.reading.best):
            project.staves.correct(
                staff.id, correction.of_slots(corrupted(staff.reading.slots, pool, random))
            )
    report("Corrupted voices named", [judged(identifier.passage(it.voices[0].spans, 2)) for it in voices])
    project.undo()

    project.libraries.turn_off("editions")
    absent = [identifier.passage(found.voices[0].spans, 1) for found in (*voices, *alone)]
    outcomes = [("gervaise" if page_of(it)[0].isdigit() else "seils", it.none_of_these) for it in absent]
    report("None of these, voices", outcomes[: len(voices)])
    report("None of these, staves", outcomes[len(voices) :])
    for level in LEVELS:
        share = np.mean([it.candidates[0].chance < level for it in absent])
        print(f"Without the editions, a chance under {level}: {share:.3f}")


def check_chance():
    """Madrigals that have no edition: among all the repertory, and among the few editions of other pieces."""
    project = read("others")
    voices = project.works.voices()
    passages = [it.spans for it in voices] + [[span] for it in voices for span in it.spans[1::2]]
    passages = [spans for spans in passages if len(project.identifier.written(spans).line) >= 12]
    for _ in range(2):
        found = [project.identifier.passage(spans, 1) for spans in passages]
        shares = {level: np.mean([it.candidates[0].chance < level for it in found]) for level in LEVELS}
        print(f"{len(found)} searches among {project.identifier.repertory().voices} voices")
        print("   ", *(f"under {level}: {share:.3f}" for level, share in shares.items()))
        print(f"    none of these: {np.mean([it.none_of_these for it in found]):.1%}")
        project.libraries.turn_off("repertory")


def concordances():
    """The madrigal and dance pages against each other share no piece. Then each edition is sought in them."""
    project = read("develop")
    found = project.identifier.concordances()
    print(len(project.works.all()), "works:", Counter(it.kind for it in found))
    for it in found[:8]:
        print(
            "   ", it.work.name, "|", it.other.name, it.kind, it.candidate.notes, it.candidate.chance_in_words
        )
    names, kinds = {page.id: page.name for page in project.pages.all()}, Counter()
    for path in sorted((HOME / "editions").iterdir()):
        for it in project.identifier.find(path):
            page = names[it.candidate.links[0].written.staves[0].page]
            kinds["own piece" if piece_of(page) == piece_of(path.stem) else "other piece", it.kind] += 1
            if it.is_same_piece and piece_of(page) != piece_of(path.stem):
                print("   ", path.stem, *it.cells)
    print(sorted(kinds.items()))


def chants(split, count=500):
    """Chants of 20 notes or more whose ID has five such copies. The queries are all left out."""
    with Project(HOME / "chants.scoreseek", create=True) as project:
        project.libraries.add("chants")
        (whole,) = project.libraries.in_use()
    sizes = np.diff(whole.shelf.index.starts)
    ids = {
        n: entry.song for n in np.flatnonzero(sizes >= 20) if (entry := whole.entry(n)).song != entry.title
    }
    copies = Counter(ids.values())
    chosen = [number for number, id in ids.items() if copies[id] >= 5]
    odd = [n for n in chosen if int("0" + "".join(re.findall(r"\d+", ids[n])[:1])) % 2 == (split == "final")]
    queries = Random(0).sample(odd, int(count))
    kept = sorted({*chosen} - {*queries})
    searcher = Searcher([Shelf.of([[whole.shelf.index.line(n)] for n in kept], [ids[n] for n in kept])])
    print(f"{count} queries among {len(kept)}")
    for title, words in ("Notes alone", False), ("With Volpiano's spacing", True):
        right, sure = [], []
        for number in queries:
            line = whole.shelf.index.line(number)
            line = line if words else replace(line, words=b"")
            matches = searcher.search(Sought.certain(line))
            right.append([ids[kept[match.line]] == ids[number] for match in matches][:5])
            sure.append(chance.probabilities(chance.shares([match.evidence for match in matches]))[0][0])
        first = np.mean([own[0] for own in right])
        five, said = np.mean([*map(any, right)]), np.mean(sure)
        print(f"{title}: first {first:.1%}, in five {five:.1%}, mean probability {said:.1%}")
    lines = (whole.shelf.index.line(number) for number in queries[:200])
    inverted = (Sought.certain(replace(line, degrees=64 - line.degrees, words=b"")) for line in lines)
    none = [max(match.evidence.log_odds for match in searcher.search(it)) < 0 for it in inverted]
    print(f"None of these, for {len(none)} of the chants upside down: {np.mean(none):.1%}")


def large(project, voices=100_000):
    """Real voices, made up to the number by simulated ones: those of the repertory backwards or inverted."""
    for name in "repertory", "editions", "chants", "palestrina":
        library(project, name)
    path, real = (
        data_folder() / "libraries/simulated.library",
        [it for it in project.libraries.in_use() if it.about.name != "simulated"],
    )
    if not path.exists():
        (source,) = (it.shelf.index for it in real if it.about.name == "repertory")
        made, entry = [], Packed.of(real[0].work(0), "")
        for number in range(voices - sum(it.about.voices for it in real)):
            kind, line = number // len(source), source.line(number % len(source))
            degrees = line.degrees[:: -1 if kind % 2 == 0 else 1] * (-1 if kind in (1, 2) else 1)
            lengths = line.lengths if kind % 2 else line.lengths[::-1]
            made.append(
                entry._replace(
                    lines=pack_lines([replace(line, degrees=np.roll(degrees, kind // 3), lengths=lengths)]),
                    work=b"",
                )
            )
        path.write_bytes(library_file(About("simulated", "Simulated voices"), made))
    project.libraries.turn_on(["simulated"])
    print({it.about.name: it.about.voices for it in project.libraries.in_use()})


def shrink(project):
    for name in "chants", "palestrina", "simulated":
        project.libraries.turn_off(name)


def scale(count=100):
    """Times are of the processor. Memory is the peak of a process of its own."""
    project = read("final")
    large(project)
    code = f"from tests.benchmarks.identification import timed; timed({str(project.path)!r})"
    subprocess.run([sys.executable, "-c", code], check=True)
    searcher, random = project.identifier.repertory().searcher, Random(0)
    staves = [
        it
        for page in project.pages.all()
        for it in project.pages.staves(page.id)
        if len(it.reading.best) > 18
    ]
    pool, same = [token for staff in staves for token in staff.reading.best], []
    for number, staff in enumerate(random.sample(staves, count)):
        sought = doubtful_notes(corrupted(staff.reading.slots, pool, random, 0.15 * (number % 2))).sought
        quick, full = (searcher.search(sought, whole=whole)[0] for whole in (False, True))
        same.append((quick.evidence.score >= full.evidence.score, full.evidence.log_odds > 0))
    shrink(project)
    print(f"As a full alignment of {searcher.notes:,} notes: {sum(it for it, _ in same)} of {count}")
    print(f"Of the {sum(named for _, named in same)} that it names: {sum(map(all, same))}")


def timed(path):
    with Project(path) as project:
        voices = project.works.voices()
        start = time.process_time()
        project.identifier.repertory()
        print(f"Opening the libraries: {time.process_time() - start:.3f} s")
        assert project.identifier.passage(voices[0].spans[:1]).candidates[0].notes  # loads the compiled loops
        times = []
        for voice in voices[1:]:
            start = time.process_time()
            assert project.identifier.passage(voice.spans).candidates[0].notes
            times.append(time.process_time() - start)
        print(f"A voice: median {np.median(times):.3f} s, longest {max(times):.3f} s")
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(f"Peak memory: {int(peak) / 1000:.0f} MB")


def book(count=200):
    """The pages of both splits, with some a second time as smaller images."""
    folder, paths = HOME / "book", images("develop") + images("final")
    if not folder.exists():
        folder.mkdir()
        for number, path in enumerate((paths * 2)[:count]):
            image = PIL.Image.open(path).convert("L")
            size = [round(side * (0.95 if number >= len(paths) else 1)) for side in image.size]
            image.resize(size).save(folder / f"{number:03}.jpg", quality=92)
    with Project(HOME / "book.scoreseek", create=True) as project:
        project.pages.add([folder])
        large(project)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "scoreseek", "pages", "identify", project.path, "--json"]
    voices = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    named = sum(not voice["none_of_these"] for voice in voices)
    print(
        f"{named} of {len(voices)} voices named in {sum(after[:2]) - sum(before[:2]):.0f} s of processor time"
    )


def kills():
    """Kills a build whenever it has kept another batch, until it ends. It must give the undisturbed file."""
    folder = HOME / "repertory/jrp/Bus"
    path = data_folder() / "libraries/bus.library"
    build_library(folder)
    whole, killed = path.read_bytes(), 0
    code = f"from scoreseek.engine.libraries import build_library; build_library({str(folder)!r})"
    while True:
        kept = {*workshop_of(path).glob("[!.]*")}
        with subprocess.Popen([sys.executable, "-c", code]) as process:
            while process.poll() is None and not {*workshop_of(path).glob("[!.]*")} - kept:
                time.sleep(0.001)
            process.kill()
        assert path.read_bytes() == whole
        if not workshop_of(path).exists():
            break
        killed += 1
    delete_library("bus")
    print(f"Killed {killed} times; the library was whole after each, and the same at the end")


if __name__ == "__main__":
    what, *arguments = sys.argv[1:]
    {
        "pages": pages,
        "chants": chants,
        "chance": check_chance,
        "concordances": concordances,
        "scale": scale,
        "book": book,
        "kills": kills,
    }[what](*arguments)
