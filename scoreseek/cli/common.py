"""What all commands share: the project argument, output, progress and exit status."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from scoreseek.errors import Failure

_CLEAR = "\x1b[K"  # erases the progress line; click drops it from a pipe

project_argument = click.argument("project_path", metavar="PROJECT", type=click.Path(path_type=Path))
tolerant_option = click.option("--tolerant", is_flag=True, help="Allow one changed, added or missing note.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


class LazyGroup(click.Group):
    """`modules` names further commands, each with the module of `cli` that is imported when it is called."""

    def __init__(self, *, modules: Mapping[str, str], **options: Any) -> None:
        super().__init__(**options)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *self._modules])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._modules:
            return getattr(import_module(f"scoreseek.cli.{self._modules[cmd_name]}"), cmd_name)
        return super().get_command(ctx, cmd_name)


def check_output(output: Path, project: Path) -> None:
    """Refuse a bad output path before any long work begins."""
    if not output.absolute().parent.is_dir():
        raise click.UsageError(f"there is no folder {output.parent}")
    if output.resolve() == project.resolve():
        raise click.UsageError("the output would replace the project")


def show_progress(done: int, total: int, activity: str) -> None:
    """A `Progress` that keeps to one line of a terminal, and stays out of logs."""
    if sys.stderr.isatty():
        click.echo(f"{_CLEAR}{activity} {done}/{total}\r", err=True, nl=False)


def say(message: str) -> None:
    """A remark for the user, apart from the results."""
    click.echo(f"{_CLEAR}{message}", err=True)


def print_json(value: object) -> None:
    # A measure with no data is NaN, which JSON cannot hold.
    strict = json.loads(json.dumps(value), parse_constant=lambda _: None)
    click.echo(json.dumps(strict, indent=1))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo(_CLEAR + "  ".join(map(str.ljust, row, widths)).rstrip())


def finish(failures: Sequence[Failure]) -> None:
    """Name each input that failed, and exit with status 1 if there was any."""
    for failure in failures:
        say(f"error: {failure}")
    if failures:
        sys.exit(1)
