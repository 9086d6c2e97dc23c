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

from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.recogniser import load_recogniser
from scoreseek.manuscript.staff import grey
from tests.benchmarks.handwritten import labelled_staves
from tests.benchmarks.hmm import cut_pages, read_pages, report

SHIPPED = files("scoreseek") / "resources/models/neural.model"


def data_folder():
    return Path(os.environ["SCORESEEK_DATA"])


def pages_of(folder):
    return cut_pages((data_folder() / "manuscripts" / folder).glob("*.jpg"))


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
    guide, final = (
        [staff for staff in labelled_staves(data_folder(), half) if staff.hand == "duron"]
        for half in ("guide", "final")
    )
    learnt = taught(model, [(grey(staff.strip), staff.tokens) for staff in guide[::2] if staff.staff])
    for name, staves in (("other guide", guide[1::2]), ("final", final), ("both", guide[1::2] + final)):
        before, after = (evaluate(read_labelled(staves, reader)).symbol_error for reader in (model, learnt))
        print(f"{name}, {len(staves)} staves: symbol error {before:.2%} before, {after:.2%} after")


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
