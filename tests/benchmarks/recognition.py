"""The neural recogniser as shipped, on whole pages.

Every symbol of a missed staff, and on transcribed pages every symbol of a false one, is an error.
"""

import os
from importlib.resources import files
from pathlib import Path

import click
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from scoreseek.gui import theme
from scoreseek.gui.figures import save_figure
from scoreseek.gui.plots import Plot
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.recogniser import load_recogniser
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
        (staff.tokens, None if staff.strip is None else recogniser.lattice(staff.strip).reading())
        for staff in staves
    ]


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
@click.argument("picture", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def reliability(model, picture):
    """Draw the reliability curves of seils/test and of the final handwritten half."""
    application = QApplication(["reliability", "-platform", "offscreen"])
    plot = Plot("Score", "How often such hits are right", (10, 10))
    plot.curve([0, 1], [0, 1], QColor("gray"), "Perfect", dashed=True)
    for name, colour, staves in (
        ("Handwriting", theme.BLUE, read_labelled(labelled_staves(data_folder(), "final"), model)),
        ("Print", theme.ORANGE, read_pages(pages_of("seils/test"), model)),
    ):
        bins = evaluate(staves).reliability
        plot.curve(bins.score, bins.right, colour, name, dots=True)
    plot.fix_range((0, 1), (0, 1))
    plot.resize(420, 340)
    plot.show()
    application.processEvents()
    save_figure(plot, picture)


if __name__ == "__main__":
    main()
