"""Teaching the shipped model, with the product's own settings."""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import click

from scoreseek.engine.pages.models import shipped
from scoreseek.engine.project import Project
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.neural.suggestions import worth_correcting
from scoreseek.manuscript.neural.training import learn
from scoreseek.manuscript.pairing import certain_reading
from tests.benchmarks.handwritten import labelled_staves
from tests.benchmarks.hmm import read_pages
from tests.benchmarks.recognition import data_folder, pages_of, read_labelled


@contextmanager
def timed(work):
    started = time.monotonic()
    yield
    print(f"{work} took {time.monotonic() - started:.0f} s")


def figures(staves):
    result = evaluate(staves)
    singles = result.searches[0].index
    return f"symbol error {result.symbol_error:.2%}, AP {singles.ap:.3f}, mAP {singles.mean_ap:.3f}"


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.option("--seed", default=0, help="Which ten of the guide staves are confirmed.")
@click.option("--confirm/--no-confirm", default=True, help="Ten staves, or none.")
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped one.")
def duron(seed, confirm, model):
    """Press "Learn this hand" on Durón, and read his other labelled staves, which are out of the project."""
    guide, final = (
        [staff for staff in labelled_staves(data_folder(), half) if staff.hand == "duron"]
        for half in ("guide", "final")
    )
    truths = {staff.staff: staff.tokens for staff in random.Random(seed).sample(guide, 10 * confirm)}
    guide = [staff for staff in guide if staff.staff not in truths]
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder, "duron"), create=True) as project:
        if model:
            project.models.use(project.models.import_file(model))
        project.pages.add([data_folder() / "manuscripts/duron"])
        for staff in map(project.pages.staff, project.pages.unknown_staves()):
            if tokens := truths.get(staff.geometry):
                project.staves.correct(staff.id, certain_reading(tokens, staff.reading, staff.geometry.width))
                project.staves.confirm(staff.id)
            elif any(staff.geometry == other.staff for other in guide + final):
                project.staves.delete(staff.id)
        before = project.models.load()
        with timed("Learning"):
            print(learnt := project.learning.learn_hand())
        after = project.models.load(learnt.key or learnt.unmeasured)
    for name, staves in (("guide", guide), ("final", final), ("both", guide + final)):
        for when, loaded in {"before": before, "after": after}.items():
            print(f"{name}, {len(staves)} staves, {when}: {figures(read_labelled(staves, loaded.model))}")


@main.command()
@click.argument("book", type=click.Choice(["nevers", "cambrai"]))
def chant(book):
    """Run `pages train` on a book's training pages, and `pages evaluate` on its test pages."""
    pages = data_folder() / "manuscripts/chant" / book
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            subprocess.run([sys.executable, "-m", "scoreseek", "pages", *arguments], cwd=folder, check=True)

        with timed("Adding and training"):
            run("add", "train.scoreseek", pages / "train")
            run("train", "train.scoreseek", "--output", "chant.model")
        run("add", "test.scoreseek", pages / "test")
        run("evaluate", "test.scoreseek")
        run("index", "test.scoreseek", "--model", "chant.model")
        run("evaluate", "test.scoreseek")


@main.command()
@click.argument("count", type=int)
@click.option("--suggested", is_flag=True, help="The staves most worth correcting, rather than any.")
def nevers(count, suggested):
    """Learn from COUNT of Nevers's training staves. With 0, learn from 120 without their transcriptions."""
    base = shipped("neural")
    pages = [page for page in pages_of("chant/nevers/train") if len(page[0]) == len(page[1])]
    staves = [staff for page in pages for staff in zip(*page, strict=True)]
    random.Random(0).shuffle(staves)
    if suggested:
        readings = [base.recogniser.reading(strip) for strip, _ in staves]
        staves = [staves[index] for index in worth_correcting(readings, count)]
    with timed("Learning"):
        model = learn(
            base.model, staves[:count], unlabelled=[strip for strip, _ in staves[:120] if not count]
        )
    print(figures(read_pages(pages_of("chant/nevers/test"), model)))


if __name__ == "__main__":
    main()
