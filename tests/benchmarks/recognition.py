"""The neural recogniser as shipped, on whole pages.

Every symbol of a missed staff, and on transcribed pages every symbol of a false one, is an error.
Only the `guide` half of the labelled staves may be used to improve a model.
"""

import csv
import os
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import click
import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from scoreseek.gui import theme
from scoreseek.gui.figures import draw_figure
from scoreseek.gui.plots import Plot
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.pairing import certain_reading
from scoreseek.manuscript.recogniser import load_recogniser
from scoreseek.metrics import edit_distance
from scoreseek.shipped import RESOURCES
from tests.benchmarks.handwritten import HANDWRITTEN, PRINTED, labelled_staves
from tests.benchmarks.hmm import cut_pages, read_pages, report

SHIPPED = RESOURCES / "models/neural.model"
HALVES = {"guide": ["guide"], "final": ["final"], "both": ["guide", "final"]}
WHITE, BLACK, DURON, PRINT = "White notation but Durón", "Black notation", "Durón", "Other printers"
GROUP_OF_HAND = {"duron": DURON, "fauvel": BLACK, "montpellier": BLACK}
MIN_RESAMPLED = 5  # fewer staves or sources give an interval that is far too narrow


def data_folder():
    return Path(os.environ["SCORESEEK_DATA"])


def pages_of(folder):
    return cut_pages((data_folder() / "manuscripts" / folder).glob("*.jpg"))


def staves_of(choice, labels):
    return [staff for half in HALVES[choice] for staff in labelled_staves(data_folder(), half, labels)]


def read_labelled(staves, model):
    recogniser = load_recogniser(model)
    return [
        (staff.tokens, None if staff.strip is None else recogniser.reading(staff.strip)) for staff in staves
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
@click.argument("half", type=click.Choice(HALVES))
@click.pass_obj
def handwritten(model, half):
    """Search and calibration on the handwritten staves, all hands pooled."""
    report(read_labelled(staves_of(half, HANDWRITTEN), model))


@main.command()
@click.argument("half", type=click.Choice(HALVES))
@click.option("--errors", is_flag=True, help="Also list the wrong symbols. For `guide` only.")
@click.pass_obj
def sources(model, half, errors):
    """Symbol error for each labelled source, and the mean over the sources of each group."""
    if errors and half != "guide":
        raise click.UsageError("only the errors of `guide` may be studied")
    groups = {name: {} for name in (WHITE, BLACK, DURON, PRINT)}
    for labels in (HANDWRITTEN, PRINTED):
        staves = staves_of(half, labels)
        for staff, (truth, reading) in zip(staves, read_labelled(staves, model), strict=True):
            group = PRINT if labels == PRINTED else GROUP_OF_HAND.get(staff.hand, WHITE)
            best = reading.best if reading else ()
            counts = edit_distance(truth, best), len(truth), reading is None
            groups[group].setdefault(staff.hand, []).append(counts)
            if errors:
                print_errors(staff, best)
    print("| Source | Staves | Missed | Symbols | Symbol error | 95% interval |\n|---|--:|--:|--:|--:|--:|")
    for name, group in groups.items():
        if len(group) > 1:
            for source, counts in group.items():
                print(table_row(source, [counts]))
        if group:
            print(table_row(f"**{name}**", list(group.values())))


@main.command()
@click.pass_obj
def details(model):
    """The first note of each labelled ligature, and the signs, none of which has a dot."""
    with HANDWRITTEN.with_name("ligatures.tsv").open(encoding="utf-8") as file:
        truths = {tuple(row[:3]): set(row[3].split()) for row in csv.reader(file, delimiter="\t")}
    staves, counts = staves_of("both", HANDWRITTEN) + staves_of("both", PRINTED), Counter()
    for staff, (tokens, reading) in zip(staves, read_labelled(staves, model), strict=True):
        read = {(slot.left, slot.right): slot for slot in reading.symbols}
        for number, true in enumerate(certain_reading(tokens, reading, staff.staff.width).slots, 1):
            slot = read.get((true.left, true.right))
            if drawn := truths.get((staff.page, str(staff.number), str(number))):
                found, group = bool(slot) and ".start" in slot.best, GROUP_OF_HAND.get(staff.hand, WHITE)
                seen = set(slot.details) - {"right"} or {"plain"} if found else set()
                counts[f"{group}: ligatures"] += 1
                counts[f"{group}: read as ligatures"] += found
                counts[f"{group}: with the right stem"] += found and not (seen ^ drawn) & {"up", "left"}
                counts[f"{group}: rightly oblique or not"] += found and "oblique" not in seen ^ drawn
            elif slot and slot.best == true.best and slot.best.startswith(("metersign.C-", "metersign.O-")):
                counts["Signs C and O read"] += 1
                counts["Signs C and O given a dot"] += "dotted" in slot.details
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")


def print_errors(staff, best):
    for kind, a, b, c, d in SequenceMatcher(None, staff.tokens, best, autojunk=False).get_opcodes():
        if kind != "equal":
            true, read = (" ".join(tokens) or "nothing" for tokens in (staff.tokens[a:b], best[c:d]))
            print(f"{staff.hand} {staff.page} staff {staff.number}, symbol {a + 1}: {true} read as {read}")


def table_row(name, sources):
    """Each source is a list of (edits, symbols, missed), one for each staff."""
    _, symbols, missed = np.vstack(sources).sum(axis=0)
    error, interval = mean_error([np.array(source) for source in sources])
    spread = "{:.1%} to {:.1%}".format(*interval) if interval else ""
    return f"| {name} | {sum(map(len, sources))} | {missed} | {symbols} | {error:.1%} | {spread} |"


def mean_error(sources):
    """The mean of the sources' symbol errors, and its 95% bootstrap interval.

    Several sources are resampled whole. A single one has its staves resampled, if it has enough of them.
    """
    if len(sources) > 1:
        parts = np.array([(source[:, 0].sum() / source[:, 1].sum(), 1) for source in sources])
    else:
        parts = sources[0][:, :2]
    error = parts[:, 0].sum() / parts[:, 1].sum()
    if len(parts) < MIN_RESAMPLED:
        return error, None
    draws = np.random.default_rng(0).choice(parts, (10_000, len(parts))).sum(axis=1)
    return error, tuple(np.quantile(draws[:, 0] / draws[:, 1], [0.025, 0.975]))


@main.command()
@click.argument("picture", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def reliability(model, picture):
    """Draw the reliability curves of seils/test and of the final handwritten half."""
    application = QApplication(["reliability", "-platform", "offscreen"])
    plot = Plot("Score", "How often such hits are right")
    plot.curve([0, 1], [0, 1], QColor("gray"), "Perfect", dashed=True)
    for name, colour, staves in (
        ("Handwriting", theme.BLUE, read_labelled(labelled_staves(data_folder(), "final"), model)),
        ("Print", theme.ORANGE, read_pages(pages_of("seils/test"), model)),
    ):
        bins = evaluate(staves).reliability
        plot.curve(bins.score, bins.right, colour, name, dots=True)
    plot.fix_range((0, 1), (0, 1))
    plot.resize(420, 380)
    plot.show()
    application.processEvents()
    draw_figure(plot, picture)()


if __name__ == "__main__":
    main()
