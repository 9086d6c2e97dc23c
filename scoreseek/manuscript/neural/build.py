"""Train the shipped model from nothing: `python -m scoreseek.manuscript.neural.build DATA OUTPUT`."""

from pathlib import Path
from random import Random
from statistics import fmean

import click
import torch

from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.network import Network, model_of, network_of
from scoreseek.manuscript.neural.trainer import Trainer
from scoreseek.manuscript.neural.training import symbol_error
from scoreseek.manuscript.neural.vocabulary import Vocabulary
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import grey, unzoomed
from scoreseek.manuscript.synthesis import Sample, Synthesiser, music
from scoreseek.manuscript.synthesis.specimens import read_specimens
from scoreseek.manuscript.transcription import read_transcription

VALIDATION_MADRIGALS = ("eremita_merpur", "porta_lopensai")
SETTINGS = {"temperature": 1.0}

_WIDTH = 496  # holds a SEILS staff
_RATE = 0.002  # at first; it falls evenly to nothing
_SIMULATED, _PRINTED = 8, 2  # staves in a batch


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--steps", default=50_000, type=click.IntRange(1), show_default=True)
@click.option(
    "--start", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Go on from a model."
)
@click.option(
    "--done", default=0, type=click.IntRange(0), help="Steps that an interrupted run gave that model."
)
@click.option("--seed", default=0, show_default=True)
def build(data: Path, output: Path, steps: int, start: Path | None, done: int, seed: int) -> None:
    """Train on simulated staves and on DATA/manuscripts/seils/train, with pen shapes from DATA/glyphs."""
    printed: list[Sample] = []
    validation: list[Sample] = []
    for page in sorted((data / "manuscripts/seils/train").glob("*.jpg")):
        (validation if page.stem.startswith(VALIDATION_MADRIGALS) else printed).extend(_staves_of(page))
    if not printed or not validation:
        raise click.UsageError(f"{data} lacks the pages of manuscripts/seils/train")
    writers = read_specimens(data / "glyphs/muscima-pp-v2.0.tar.gz")
    synthesiser = Synthesiser(_WIDTH - 16, seed, music.read_repertory(), writers)

    torch.manual_seed(seed)
    base = Model.from_bytes(start.read_bytes()) if start else None
    vocabulary = Vocabulary(base.vocabulary if base else music.vocabulary())
    vocabulary = vocabulary.grown(token for staff in printed for token in staff.tokens)
    trainer = Trainer(network_of(base, vocabulary) if base else Network(vocabulary), memory=500, seed=seed)
    provenance = {
        "name": "Neural network",
        "data": "simulated handwriting with MUSCIMA++ pen shapes, and the SEILS training pages",
        "command": f"python -m {__spec__.name} DATA OUTPUT --steps {steps} --seed {seed}"
        + f" --start MODEL --done {done}" * bool(start),
        "licence": "CC BY-NC-SA 4.0",
    }
    losses, chance = [], Random(seed)
    for step in range(done + 1, steps + 1):
        batch = [synthesiser.sample(widen=True) for _ in range(_SIMULATED)] + chance.sample(printed, _PRINTED)
        rate = _RATE * min((step - done) / 100, (steps - step + 1) / steps)
        losses.append(trainer.step(batch, _WIDTH, rate))
        if step % 2000 == 0 or step == steps:
            model = model_of(trainer.average, SETTINGS, provenance)
            output.write_bytes(model.to_bytes())
            error = symbol_error(model, [(staff.strip, staff.tokens) for staff in validation])
            click.echo(f"step {step}: loss {fmean(losses):.3f}, symbol error on validation pages {error:.2%}")
            losses = []


def _staves_of(path: Path) -> list[Sample]:
    """The page's staves, or none where their number is not that of the transcription."""
    page = images.load(path, number=1)
    pixels = grey(page)
    found = [staff for staff in find_staves(page) if staff.written]
    lines = read_transcription(path.with_suffix(".agnostic"))
    if len(found) != len(lines):
        return []
    return [
        Sample(unzoomed(staff.to_read(pixels)), tokens) for staff, tokens in zip(found, lines, strict=True)
    ]


if __name__ == "__main__":
    build()
