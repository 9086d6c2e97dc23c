"""The neural recogniser on whole pages: as shipped, and after learning a hand or a notation.

Every symbol of a missed staff, and on transcribed pages every symbol of a false one, is an error.
"""

import math
import os
import random
import time
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import click

from scoreseek.manuscript.correction import confidence
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.recogniser import load_recogniser
from scoreseek.manuscript.sources import load_page, page_sources
from scoreseek.manuscript.staff import grey
from tests.benchmarks.handwritten import labelled_staves
from tests.benchmarks.hmm import cut_pages, read_pages, report

SHIPPED = files("scoreseek") / "resources/models/neural.model"


def data_folder():
    return Path(os.environ["SCORESEEK_DATA"])


def pages_of(folder):
    return cut_pages((data_folder() / "manuscripts" / folder).glob("*.jpg"))


def duron_staves(half):
    return [staff for staff in labelled_staves(data_folder(), half) if staff.hand == "duron"]


def read_labelled(staves, model):
    recogniser = load_recogniser(model)
    return [
        (staff.tokens, None if staff.strip is None else recogniser.lattice(grey(staff.strip)).reading())
        for staff in staves
    ]


def taught(model, samples):
    from scoreseek.manuscript.neural.training import Budget, learn

    wall, processor = time.monotonic(), time.process_time()
    # Without the default limit on time, so that the figures do not depend on how busy the machine is.
    model = learn(model, samples, budget=replace(Budget.suiting(len(samples)), seconds=math.inf))
    wall, processor = time.monotonic() - wall, time.process_time() - processor
    print(f"Learnt from {len(samples)} staves in {wall:.0f} s ({processor:.0f} s of processor time)")
    return model


@click.group(help=__doc__)
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped one.")
@click.pass_context
def main(context, model):
    context.obj = Model.from_bytes((model or SHIPPED).read_bytes())


@main.command()
@click.pass_obj
def printed(model):
    """Read seils/test."""
    report(read_pages(pages_of("seils/test"), model))


@main.command()
@click.argument("half", type=click.Choice(["guide", "final"]))
@click.pass_obj
def handwritten(model, half):
    """Read a half of the handwritten staves. Only `guide` may be used to improve the model."""
    staves = list(labelled_staves(data_folder(), half))
    readings = read_labelled(staves, model)
    report(readings)
    print("\n| Hand | Staves | Missed | Symbols | Symbol error | AP |\n|---|---:|---:|---:|---:|---:|")
    groups = {}
    for staff, reading in zip(staves, readings, strict=True):
        groups.setdefault(staff.hand, []).append(reading)
    groups["all but duron"] = [reading for hand in groups if hand != "duron" for reading in groups[hand]]
    for hand, group in groups.items():
        result = evaluate(group)
        figures = f"{result.symbols} | {result.symbol_error:.1%} | {result.searches[0].index.ap:.3f}"
        print(f"| {hand} | {result.staves} | {result.missed} | {figures} |")


@main.command()
@click.pass_obj
def duron(model):
    """Learn Durón's hand from every second guide staff, and read his other labelled staves."""
    guide, final = duron_staves("guide"), duron_staves("final")
    learnt = taught(model, [(grey(staff.strip), staff.tokens) for staff in guide[::2] if staff.staff])
    for name, staves in (("other guide", guide[1::2]), ("final", final), ("both", guide[1::2] + final)):
        before, after = (evaluate(read_labelled(staves, reader)).symbol_error for reader in (model, learnt))
        print(f"{name}, {len(staves)} staves: symbol error {before:.2%} before, {after:.2%} after")


@main.command("self-training")
@click.pass_obj
def self_training(model):
    """Learn from the model's own surest readings of Durón's unlabelled staves, and read his guide staves."""
    guide, final = duron_staves("guide"), duron_staves("final")
    labelled = {staff.staff for staff in guide + final}
    recogniser, read = load_recogniser(model), []
    for path in sorted((data_folder() / "manuscripts/duron").glob("*.jpg")):
        page = load_page(page_sources(path)[0], path.parent)
        for staff in find_staves(page):
            if staff.written and staff not in labelled:
                strip = staff.strip(grey(page))
                read.append((strip, recogniser.lattice(strip).reading()))
    read.sort(key=lambda pair: sum(1 - confidence(slot) for slot in pair[1].slots) / (1 + len(pair[1].best)))
    print(f"{len(read)} staves have no label")
    learnt = taught(model, [(strip, reading.best) for strip, reading in read[: len(read) * 2 // 3]])
    for name, reader in (("before", model), ("after", learnt)):
        result = evaluate(read_labelled(guide, reader))
        print(f"{name}: symbol error {result.symbol_error:.2%}, mAP {result.searches[0].index.mean_ap:.3f}")


@main.command()
@click.argument("book", type=click.Choice(["nevers", "cambrai"]))
@click.option("--staves", type=int, help="Learn from a random sample of this size.")
@click.pass_obj
def chant(model, book, staves):
    """Learn square notation from a book's training pages, and read its test pages."""
    pages = [
        (strips, lines) for strips, lines in pages_of(f"chant/{book}/train") if len(strips) == len(lines)
    ]
    samples = [sample for page in pages for sample in zip(*page, strict=True)]
    learnt = taught(model, random.Random(0).sample(samples, staves) if staves else samples)
    report(read_pages(pages_of(f"chant/{book}/test"), learnt))


if __name__ == "__main__":
    main()
