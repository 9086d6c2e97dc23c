"""The options that the commands of `scoreseek melodies` share, and their reading of files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from scoreseek.cli.common import say, show_progress
from scoreseek.engine.melodies import DEFAULT_K, ORDERS, OpenMelody, open_files
from scoreseek.engine.singing import stretch_of
from scoreseek.errors import Failure, InputError

FILE = click.Path(dir_okay=False, path_type=Path)

k_option = click.option(
    "--k", type=click.IntRange(ORDERS[0], ORDERS[-1]), default=DEFAULT_K, help="Order of the tree models."
)
top_option = click.option("--top", type=click.IntRange(1), default=10, help="How many to list.")
csv_option = click.option("--csv", "csv_path", type=FILE, help="Also write the results to this file.")


def read_melodies(
    paths: Sequence[str], failures: list[Failure], seconds: tuple[float, float] | None = None
) -> Iterator[tuple[Path, OpenMelody]]:
    for item in open_files(paths, show_progress):
        if isinstance(item, Failure):
            failures.append(item)
            continue
        path, opened = item
        try:
            opened = stretch_of(opened, *seconds) if seconds else opened
        except InputError as error:
            failures.append(Failure(str(path), str(error)))
            continue
        for warning in opened.melody.warnings:
            say(f"warning: {path}: {warning}")
        yield path, opened
