"""What a book teaches without PyTorch, measured in a project that holds whole pages and no transcription.

Only `guide` may be used to choose settings. Its chant and SEILS pages come from the `train` folders.
"""

import pickle
import random
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from scoreseek.engine.pages.adapting import digest_of
from scoreseek.engine.project import Project
from scoreseek.manuscript import correction
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.neural.material import VALIDATION_MADRIGALS
from scoreseek.manuscript.pairing import certain_reading, pair_page
from scoreseek.manuscript.transcription import read_transcription
from scoreseek.metrics import edit_distance
from scoreseek.notation.tokens import GAP, shape_of
from tests.benchmarks.handwritten import HANDWRITTEN, PRINTED, matching_staff, read_labels
from tests.benchmarks.recognition import data_folder

CORRECTIONS = 10
FEWEST_ERRORS = 30  # with fewer, ten corrections remove a third by themselves
SLIPS = 0.05  # of the crops that the careful user misjudges, either way
BLINDLY = 5  # the first crops of each sheet, which the blind user accepts unseen
USERS = "plain", "careful", "blind"


def transcribed_books(half):
    manuscripts, part = data_folder() / "manuscripts", "train" if half == "guide" else "test"
    seils = sorted(manuscripts.glob(f"seils/{part}/*.jpg"))
    return {
        **{name: sorted(manuscripts.glob(f"chant/{name}/{part}/*.jpg")) for name in ("nevers", "cambrai")},
        "seils": [page for page in seils if half == "final" or page.stem.startswith(VALIDATION_MADRIGALS)],
    }


def make_project(path, half, model, transcribed):
    """Returns the truth of each labelled staff, by source and id. A source's pages are one book."""
    labels = {
        each: read_labels(each, HANDWRITTEN) + read_labels(each, PRINTED) for each in ("guide", "final")
    }
    images = {label.hand: set() for label in labels[half]}
    for label in labels["guide"] + labels["final"]:
        images.get(label.hand, set()).add(data_folder() / "manuscripts" / label.image)
    images |= {"duron": data_folder().glob("manuscripts/duron/*.jpg"), **transcribed}
    truths = defaultdict(dict)
    with Project(path, create=True) as project:
        if model:
            project.models.use(project.models.import_file(model))
        for source, pages in images.items():
            (folder := path.with_suffix("") / source).mkdir(parents=True)
            copies = {
                page: Path(shutil.copy(page, folder / f"{page.parent.name} {page.name}")) for page in pages
            }
            project.pages.add([folder])
            ids = {page.name: page.id for page in project.pages.all()}
            for page, copy in copies.items():
                staves = {
                    it.geometry: it for it in project.pages.staves(ids[copy.stem]) if it.geometry.written
                }
                if page.with_suffix(".agnostic").exists():
                    read = [unadapted(project, staff).best for staff in staves.values()]
                    lines = pair_page(read, read_transcription(page.with_suffix(".agnostic"))).staves
                    truths[source] |= {
                        it.id: line for it, line in zip(staves.values(), lines, strict=True) if line
                    }
                for label in labels[half]:
                    if page.match(label.image) and (staff := matching_staff(label.box, [*staves])):
                        truths[source][staves[staff].id] = label.tokens
    return dict(truths)


def kept_project(context, half, model, keep, transcribed):
    """A copy of the project in the folder `keep`, which is made if it is not there, and its truths."""
    scratch = Path(context.with_resource(tempfile.TemporaryDirectory()))
    path = (keep or scratch) / f"{half}.scoreseek"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".truth").write_bytes(pickle.dumps(make_project(path, half, model, transcribed)))
    project = context.with_resource(Project(shutil.copy(path, scratch / "copy.scoreseek")))
    return project, pickle.loads(path.with_suffix(".truth").read_bytes())


def unadapted(project, staff):
    return project.pages.unadapted(staff.id) or staff.recognised


@click.group(help=__doc__, chain=True)
@click.argument("half", type=click.Choice(["guide", "final"]))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped one.")
@click.option(
    "--keep", type=click.Path(path_type=Path), help="A folder in which to keep the project for next time."
)
@click.pass_context
def main(context, half, model, keep):
    project, truths = kept_project(context, half, model, keep, transcribed_books(half))
    project.pages.index()
    context.obj = project, truths


@main.command()
@click.pass_obj
def adapting(obj):
    """Symbol error and calibration, as the network reads and as the book adapts that."""
    project, truths = obj
    pooled, errors = ([], []), []
    print("| Source | Symbols | Network | Adapted |\n|---|--:|--:|--:|")
    for source, its in truths.items():
        staves = [project.pages.staff(id) for id in its]
        both = (
            [(its[it.id], unadapted(project, it)) for it in staves],
            [(its[it.id], it.recognised) for it in staves],
        )
        symbols = sum(map(len, its.values()))
        errors.append([sum(edit_distance(truth, it.best) for truth, it in pairs) / symbols for pairs in both])
        adapted = f"{errors[-1][1]:.1%}" if both[0] != both[1] else "left as it is"
        print(f"| {source} | {symbols:,} | {errors[-1][0]:.1%} | {adapted} |")
        for pool, pairs in zip(pooled, both, strict=True):
            pool += pairs * (both[0] != both[1])
    print("| Mean over sources | | {:.1%} | {:.1%} |".format(*np.mean(errors, axis=0)))
    for name, result in zip(("Network", "Adapted"), map(evaluate, pooled), strict=True):
        bins, singles = result.reliability, result.searches[0].index
        shares = ", ".join(
            f"{score:.2f}: {right:.2f}" for score, right in zip(bins.score, bins.right, strict=True)
        )
        print(
            f"{name}, on the books adapted: AP {singles.ap:.3f}, mAP {singles.mean_ap:.3f}, right at {shares}"
        )


def true_tokens(staff, truth):
    """By the columns of the staff's slots. Where none is given, nothing is written."""
    return {
        (it.left, it.right): it.best
        for it in certain_reading(truth, staff.reading, staff.geometry.width).slots
    }


def correct_one(project, truths, true, chance):
    """Correct one error, chosen at random. Returns its staff and slot, or None if there is none."""
    wrong = [
        (staff, index)
        for staff in map(project.pages.staff, truths)
        for index, slot in enumerate(staff.reading.slots)
        if slot.best != true[staff.id].get((slot.left, slot.right), GAP)
    ]
    if not wrong:
        return None
    staff, index = chance.choice(wrong)
    slot = staff.reading.slots[index]
    token = true[staff.id].get((slot.left, slot.right), GAP)
    project.staves.correct(staff.id, correction.choose(staff.reading, index, token))
    return staff.id, slot


def simulate(project, truths, user, seed):
    """Counts for one sitting, which is then undone."""
    chance, counts = random.Random(seed), Counter()
    true = {id: true_tokens(project.pages.staff(id), truth) for id, truth in truths.items()}
    project.symbols = type(project.symbols)(project.pages)  # forgets what was rejected
    project.database.forget_edits()
    for _ in range(CORRECTIONS):
        if (corrected := correct_one(project, truths, true, chance)) and user != "plain":
            sheet = project.symbols.look_alikes(*corrected)
            judged = [place for place in sheet if place.staff in true]
            right = {it: it.token == true[it.staff].get((it.slot.left, it.slot.right), GAP) for it in judged}
            careful = [it for it in judged if right[it] != (chance.random() < SLIPS)]
            accepted = careful if user == "careful" else [it for it in sheet[:BLINDLY] if it in right]
            project.symbols.fix(accepted, {*sheet} - {*accepted})
            counts.update(
                seen=len(judged), accepted=len(accepted), wrong=sum(not right[it] for it in accepted)
            )
    counts["left"] = errors_in(project, truths)
    while project.undo_label:
        project.undo()
    return counts


def errors_in(project, truths):
    return sum(edit_distance(truth, project.pages.staff(id).reading.best) for id, truth in truths.items())


@main.command()
@click.option("--seeds", default=3, show_default=True)
@click.pass_obj
def fixing(obj, seeds):
    """The share of a book's errors that ten corrections remove, alone and with their look-alikes."""
    project, truths = obj
    print("| Source | Errors | Plain | Careful | Seen, accepted, wrongly | Blind | Accepted, wrongly |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for source, its in truths.items():
        if (errors := errors_in(project, its)) >= FEWEST_ERRORS:
            cells = [source, errors]
            for user, shown in zip(
                USERS, ((), ("seen", "accepted", "wrong"), ("accepted", "wrong")), strict=True
            ):
                runs = [simulate(project, its, user, seed) for seed in range(seeds)]
                cells.append(f"{1 - fmean(run['left'] for run in runs) / errors:.0%}")
                cells += [", ".join(f"{fmean(run[name] for run in runs):.0f}" for name in shown)] * bool(
                    shown
                )
            print("|", " | ".join(map(str, cells)), "|", flush=True)


@main.command()
@click.pass_obj
def browsing(obj):
    """The share of the wrongly read symbols that come in the first fifth of their shape's crops."""
    project, truths = obj
    for source, its in truths.items():
        staves = [project.pages.staff(id) for id in its]
        true, book = (
            {it.id: true_tokens(it, its[it.id]) for it in staves},
            project.pages.page(staves[0].page).book,
        )
        ranks = [
            (rank + 0.5) / count
            for shape, count in project.symbols.shapes(book).items()
            for rank, it in enumerate(project.symbols.browse(book, shape, count))
            if it.staff in true and shape_of(true[it.staff].get((it.slot.left, it.slot.right), GAP)) != shape
        ]
        if len(ranks) >= FEWEST_ERRORS // 2:
            print(f"{source}: {fmean(rank <= 0.2 for rank in ranks):.0%} of {len(ranks)} of the wrong shape")


@main.command()
@click.pass_obj
def speed(obj):
    """Processor time in a book of 200 pages or more: the Nevers pages, over and over. Give it last."""
    project, truths = obj
    tables, book = (
        project.pages.tables,
        project.pages.page(project.pages.staff(min(truths["nevers"])).page).book,
    )
    pages = tables.pages.ids(book=book)
    with project.database.transaction() as sql:

        def copy(table, id, /, **changes):
            row = sql.execute(f"SELECT * FROM {table} WHERE id = ?", [id]).fetchone()
            return row and getattr(tables, table).insert(**{**row, "id": None, **changes})

        for number in range(len(pages), 200):
            page = copy("pages", original := pages[number % len(pages)], position=number)
            for staff in tables.staves.ids(page=original):
                copy("readings", staff, id=(id := copy("staves", staff, page=page)))
                copy("tracings", staff, id=id, digest=digest_of(b"%d" % id), adapted_to="")

    def seconds(work, *arguments):
        started = time.process_time()
        return work(*arguments), round(time.process_time() - started, 2)

    print(f"{len(tables.staves.ids(book=book))} staves. Adapting all: {seconds(project.pages.index)[1]} s")
    print(f"Comparing their symbols, once: {seconds(project.symbols.shapes, book)[1]} s")
    print(f"Browsing the commonest shape: {seconds(project.symbols.browse, book, 'note.square')[1]} s")
    true = {id: true_tokens(project.pages.staff(id), truth) for id, truth in truths["nevers"].items()}
    for seed in range(CORRECTIONS):
        corrected = correct_one(project, truths["nevers"], true, random.Random(seed))
        sheet, finding = seconds(project.symbols.look_alikes, *corrected)
        print(
            f"{len(sheet)} look-alikes: {finding} s. Fixing all: {seconds(project.symbols.fix, sheet)[1]} s"
        )


if __name__ == "__main__":
    main()
