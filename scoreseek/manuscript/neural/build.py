"""Train a model like the shipped one: `python -m scoreseek.manuscript.neural.build DATA OUTPUT`."""

import io
import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

import click
import numpy as np
import torch

from scoreseek.errors import InputError
from scoreseek.manuscript.fingerprints import fingerprints, with_record
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.batches import aged
from scoreseek.manuscript.neural.material import Material, read_material
from scoreseek.manuscript.neural.network import Network, Sizes, model_of, network_of
from scoreseek.manuscript.neural.quantising import quantised
from scoreseek.manuscript.neural.recogniser import NeuralRecogniser
from scoreseek.manuscript.neural.trainer import Trainer
from scoreseek.manuscript.neural.training import surest, symbol_error
from scoreseek.manuscript.neural.vocabulary import Vocabulary
from scoreseek.manuscript.staff import unzoomed
from scoreseek.manuscript.synthesis import Sample, Synthesiser, music
from scoreseek.writing import write_file

SETTINGS = {"temperature": 1.0, "details": True}

_WIDTH = 496  # holds a SEILS staff
_RATE = 0.0015
_COOLING = 0.6  # the last share of the budget, in which the rate falls evenly to nothing
_SIMULATED, _COPIED, _REAL = 9, 1, 2  # staves in a batch
_ROUND = 2500  # batches between checkpoints
_FIT_TO_TEACH = 0.03  # symbol error on the validation pages, below which a model's own readings are used
_SIZE = click.IntRange(1)


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever runs out first."""

    steps: int
    seconds: float

    def spent(self, steps: int, seconds: float) -> float:
        """The share, from 0 to 1, that is gone after so many steps and seconds."""
        return min(max(steps / self.steps, seconds / self.seconds), 1)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--steps", default=100_000, type=click.IntRange(1), show_default=True, help="Batches.")
@click.option("--hours", default=math.inf, type=click.FloatRange(0, min_open=True), help="End by then.")
@click.option(
    "--start", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Go on from a model."
)
@click.option("--zoom", type=click.IntRange(1, 2), help="1 for 8 pixels a staff space, 2 for 16.")
@click.option("--depth", type=click.IntRange(0), help="Residual blocks at each of three scales.")
@click.option("--channels", type=(_SIZE, _SIZE, _SIZE), help="At the three scales, such as 64 96 240.")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
def build(
    data: Path,
    output: Path,
    steps: int,
    hours: float,
    start: Path | None,
    zoom: int | None,
    depth: int | None,
    channels: tuple[int, int, int] | None,
    seed: int,
) -> None:
    """Train on simulated staves and on the prints in DATA. The same command resumes a stopped run."""
    asked = {"zoom": zoom, "depth": depth} | dict(
        zip(("fine", "coarse", "column"), channels or (), strict=False)
    )
    try:
        base = Model.from_bytes(start.read_bytes()) if start else None
        sizes = _sizes(base, {name: size for name, size in asked.items() if size is not None})
        for line in train(read_material(data), output, Budget(steps, 3600 * hours), sizes, base, seed):
            click.echo(line)
        write_file(output, quantised(Model.from_bytes(output.read_bytes())).to_bytes())
    except InputError as error:
        raise click.ClickException(str(error)) from None


def train(
    material: Material, output: Path, budget: Budget, sizes: Sizes, base: Model | None = None, seed: int = 0
) -> Iterator[str]:
    """Write the model and a checkpoint beside it after each round, and yield a line that tells of it."""
    torch.manual_seed(seed)
    vocabulary = Vocabulary(tuple(dict.fromkeys([*(base.vocabulary if base else ()), *music.vocabulary()])))
    vocabulary = vocabulary.grown(token for _, tokens in material.transcribed for token in tokens)
    network = network_of(base, vocabulary, sizes) if base else Network(vocabulary, sizes)
    trainer, seconds = Trainer(network, memory=500, seed=seed), 0.0
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    run = {"sizes": asdict(sizes), "vocabulary": vocabulary.tokens, "seed": seed}
    learnt = {mark for _, tokens in material.transcribed for mark in fingerprints(tokens)}
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        if state["run"] != run:
            raise InputError(
                f"{checkpoint} is of a run with other sizes, symbols or seed: choose another name"
            )
        trainer.restore(state["trainer"])
        seconds = state["seconds"]

    def save() -> tuple[Model, float]:
        model = model_of(trainer.average, SETTINGS, _provenance(trainer.steps, sizes, base, seed))
        write_file(output, with_record(model, learnt).to_bytes())
        return model, symbol_error(model, material.validation)

    started = time.monotonic() - seconds
    model, error = save()
    while (spent := budget.spent(trainer.steps, seconds)) < 1:
        teacher, losses = model if error < _FIT_TO_TEACH else None, []
        for batch in _round(material, teacher, sizes.zoom, (seed, trainer.steps)):
            rate = _RATE * min((trainer.steps + 1) / 200, 1, (1 - spent) / _COOLING)
            losses.append(trainer.step(batch, _WIDTH, rate))
            if (spent := budget.spent(trainer.steps, seconds := time.monotonic() - started)) == 1:
                break
        torch.save({"run": run, "trainer": trainer.state(), "seconds": seconds}, saved := io.BytesIO())
        write_file(checkpoint, saved.getvalue())
        model, error = save()
        yield f"{spent:.0%}, batch {trainer.steps}: loss {fmean(losses):.3f}, validation error {error:.2%}"


def _round(
    material: Material, teacher: Model | None, zoom: int, seed: tuple[int, int]
) -> Iterator[list[Sample]]:
    """Batches that depend on nothing earlier, with the teacher's surest readings of each book."""
    noise, staves = np.random.default_rng(seed), list(material.transcribed)
    if teacher:
        reader = NeuralRecogniser(teacher)
        staves += (staff for book in material.books for staff in surest(book, reader))
    real = [Sample(unzoomed(strip, 1, zoom), tuple(tokens)) for strip, tokens in staves]
    synthesiser = Synthesiser(
        _WIDTH - 16, int(noise.integers(2**32)), material.repertory, material.writers, zoom
    )
    for _ in range(_ROUND):
        leaves = [(real[front], real[back]) for front, back in noise.integers(len(real), size=(_REAL, 2))]
        batch = [replace(front, strip=aged(front.strip, back.strip, noise)) for front, back in leaves]
        copied = synthesiser.chance.sample(material.autographs, _COPIED)
        yield [*batch, *map(synthesiser.copy, copied)] + [
            synthesiser.sample(widen=True) for _ in range(_SIMULATED)
        ]


def _sizes(base: Model | None, asked: dict[str, int]) -> Sizes:
    own = Sizes.of(base) if base else Sizes(depth=1)
    sizes = replace(own, **asked)
    if base and sizes != replace(own, zoom=max(own.zoom, sizes.zoom), depth=max(own.depth, sizes.depth)):
        raise InputError("a trained network can only gain depth and zoom: leave out --start for other sizes")
    return sizes


def _provenance(steps: int, sizes: Sizes, base: Model | None, seed: int) -> dict[str, str]:
    options = (
        f"--zoom {sizes.zoom} --depth {sizes.depth} --channels {sizes.fine} {sizes.coarse} {sizes.column}"
    )
    return {
        "name": "Neural network",
        "data": "simulated staves, MUSCIMA++, the SEILS training pages, and its own "
        "readings of Italian partbooks and the Brucena choirbook",
        "command": f"python -m {__spec__.name} DATA OUTPUT --steps {steps} {options} --seed {seed}"
        + " --start MODEL" * bool(base),
        "licence": "CC BY-NC-SA 4.0",
    }


if __name__ == "__main__":
    build()
