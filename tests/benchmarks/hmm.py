"""The HMM recogniser on whole test pages, by the poster's measures.

    python -m tests.benchmarks.hmm                      the shipped model, on seils/test
    python -m tests.benchmarks.hmm --train chant/nevers trained on that collection's train folder
    python -m tests.benchmarks.hmm --train seils --output resources/models/hmm.model

Every symbol of a missed staff, and every symbol read on a staff that should not have been found, is an error.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from scoreseek.engine.pages.models import shipped
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.hmm import train_hmm
from scoreseek.manuscript.pairing import pair_page
from scoreseek.manuscript.recogniser import load_recogniser
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import grey
from scoreseek.manuscript.transcription import read_transcription
from scoreseek.metrics import edit_distance
from tests.benchmarks.spread import spread

SEILS_CREDIT = "Il Lauro Secco (1582), from the SEILS dataset by Parada-Cabaleiro et al."


def cut_pages(paths):
    """Each page's written strips and its transcription."""
    for path in sorted(paths):
        page = images.load(path, number=1)
        pixels = grey(page)
        strips = [staff.to_read(pixels) for staff in find_staves(page) if staff.written]
        yield strips, read_transcription(path.with_suffix(".agnostic"))


def trained_on(pages):
    """With no recogniser yet to pair them, only pages with as many staves as lines are used."""
    paired = [zip(strips, lines, strict=True) for strips, lines in pages if len(strips) == len(lines)]
    return train_hmm([sample for page in paired for sample in page])


def read_pages(pages, model):
    """(truth, reading) for every staff that was transcribed or found."""
    recogniser, staves = load_recogniser(model), []
    for strips, lines in pages:
        readings = [recogniser.reading(strip) for strip in strips]
        if len(readings) != len(lines):  # as in indexing
            readings = [reading for reading in readings if not reading.looks_blank]
        pairing = pair_page([reading.best for reading in readings], lines)
        staves += [(truth or (), reading) for truth, reading in zip(pairing.staves, readings, strict=True)]
        staves += [(line, None) for line in pairing.missed]
    return staves


def report(staves):
    result = evaluate(staves)
    false = sum(not truth for truth, _ in staves)
    print(f"{result.staves - false} staves ({result.missed} missed, {false} false), {result.symbols} symbols")
    edits = [edit_distance(truth, reading.best if reading else ()) for truth, reading in staves]
    margin = spread(edits, [len(truth) for truth, _ in staves])
    print(f"Symbol error {result.symbol_error:.2%} ± {100 * margin:.2f}\n")
    print("| Queries | Count | AP, index | AP, best reading | mAP, index | mAP, best reading | Gain in mAP |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for search in result.searches:
        figures = search.index.ap, search.best.ap, search.index.mean_ap, search.best.mean_ap
        cells = " | ".join(f"{figure:.3f}" for figure in figures)
        print(f"| {search.name} | {search.queries} | {cells} | {search.gain:.1%} |")
    print("\n| Mean score | Right | Entries |\n|---:|---:|---:|")
    bins = result.reliability
    for score, right, count in zip(bins.score, bins.right, bins.count, strict=True):
        print(f"| {score:.3f} | {right:.3f} | {count} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--train", metavar="COLLECTION")
    parser.add_argument("--output", type=Path, help="where to write the model trained on seils")
    arguments = parser.parse_args()
    if arguments.output and arguments.train != "seils":
        parser.error("--output needs --train seils: no other collection's terms allow shipping a model")
    folder = Path(os.environ["SCORESEEK_DATA"], "manuscripts", arguments.train or "seils")
    model = trained_on(cut_pages(folder.glob("train/*.jpg"))) if arguments.train else shipped("hmm").model
    if arguments.output:
        provenance = {
            **model.provenance,
            "data": f"{model.provenance['data']} of {SEILS_CREDIT}",
            "command": "python -m tests.benchmarks.hmm --train seils --output hmm.model",
            "licence": "CC BY-NC-SA 4.0",
        }
        arguments.output.write_bytes(replace(model, provenance=provenance).to_bytes())
    print(f"Trained on {model.provenance['data']}: {len(model.vocabulary)} symbols, {dict(model.settings)}")
    report(read_pages(cut_pages(folder.glob("test/*.jpg")), model))


if __name__ == "__main__":
    main()
