"""`scoreseek melodies`: add, identify, evaluate, export, and show what a file is read as."""

from collections.abc import Sequence
from pathlib import Path

import click

from scoreseek.cli import exploring
from scoreseek.cli.common import (
    check_output,
    finish,
    json_option,
    print_json,
    print_table,
    project_argument,
    say,
    show_progress,
)
from scoreseek.cli.libraries import warn_of_missing
from scoreseek.cli.melody_input import FILE, csv_option, k_option, read_melodies, top_option
from scoreseek.cli.melody_output import (
    evaluation_json,
    evaluation_row,
    notes_json,
    notes_rows,
    ranking_json,
    ranking_rows,
)
from scoreseek.engine.exploring import cause_of
from scoreseek.engine.melodies import (
    DISCOUNT,
    DISCOUNTS,
    SCORE_FORMATS,
    FoldCount,
    Method,
    export_evaluations,
    export_rankings,
)
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.errors import Failure, InputError
from scoreseek.plurals import counted

_METHODS = [method.value for method in Method]

paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
stretch_option = click.option(
    "--seconds", type=(float, float), metavar="FROM TO", help="Take only this stretch of a recording."
)


@click.group(context_settings={"show_default": True})
def melodies() -> None:
    """Find the song that a melody is a variation of, and explore a collection."""


@melodies.command()
@project_argument
@paths_argument
@click.option("--labels", type=FILE, help="A CSV file with the columns file, song and, optionally, fold.")
@click.option("--no-songs", is_flag=True, help="Make no songs from folders or titles.")
def add(project_path: Path, paths: Sequence[str], labels: Path | None, no_songs: bool) -> None:
    """Add melody files or folders, creating the project if need be.

    Without --labels, each sub-folder is a song, and a loose file is filed under its title.
    """
    with Project(project_path, create=True) as project:
        added = project.melodies.add(
            map(Path, paths), labels, show_progress, no_songs=no_songs, workers=CORES
        )
        counts = len(added.ids), added.already_there, len(project.melodies), len(project.melodies.songs())
    for warning in (*added.warnings, *added.notices):
        say(f"warning: {warning}")
    for name in added.unmatched_labels:
        say(f"warning: the labels name “{name}”, which matches no file")
    if added.updated:
        say(f"updated from their files or labels: {len(added.updated):,} of those already there")
    print_table(("added", "already there", "melodies", "songs"), [counts])
    finish(added.failures)


@melodies.command()
@project_argument
@paths_argument
@click.option("--method", type=click.Choice(_METHODS), default=Method.BEST.value)
@k_option
@top_option
@json_option
@csv_option
@stretch_option
def identify(
    project_path: Path,
    paths: Sequence[str],
    method: str,
    k: int,
    top: int,
    as_json: bool,
    csv_path: Path | None,
    seconds: tuple[float, float] | None,
) -> None:
    """Rank the songs that each melody or recording may be a variation of."""
    if csv_path:
        check_output(csv_path, project_path)
    failures: list[Failure] = []
    with Project(project_path) as project:
        warn_of_missing(project)
        libraries = project.libraries.songs()
        results = [
            (path, project.melodies.identify(opened, method, k, libraries))
            for path, opened in read_melodies(paths, failures, seconds)
        ]
    for path, ranking in results:
        for warning in ranking.warnings:
            say(f"warning: {path}: {warning}")
    if as_json:
        print_json([ranking_json(path, ranking, top) for path, ranking in results])
    else:
        rows = (row for path, ranking in results for row in ranking_rows(path, ranking, top))
        print_table(("file", "title", "rank", "probability", "song"), rows)
    if csv_path:
        export_rankings(csv_path, (ranking for _, ranking in results))
    finish(failures)


@melodies.command()
@project_argument
@paths_argument
@top_option
@json_option
def similar(project_path: Path, paths: Sequence[str], top: int, as_json: bool) -> None:
    """List the single melodies most like each one given, whatever their songs."""
    failures: list[Failure] = []
    results = []
    with Project(project_path) as project:
        for path, melody in read_melodies(paths, failures):
            found = [
                {"name": project.melodies.variation(n.id).name, "song": n.song, "similarity": n.similarity}
                for n in project.melodies.more_like_this(melody, top)
            ]
            results.append((str(path), melody.title, found))
    if as_json:
        print_json([{"file": path, "title": title, "melodies": found} for path, title, found in results])
    else:
        rows = (
            (path, f"{n['similarity']:.3f}", n["name"], n["song"] or "")
            for path, _, found in results
            for n in found
        )
        print_table(("file", "similarity", "melody", "song"), rows)
    finish(failures)


def _fold_count(context: click.Context, option: click.Parameter, text: str | None) -> FoldCount:
    if text is None:
        return None
    return "loo" if text == "loo" else click.IntRange(2)(text, option, context)


@melodies.command()
@project_argument
@click.option("--method", type=click.Choice([*_METHODS, "all"]), default=Method.BEST.value)
@k_option
@click.option(
    "--folds",
    metavar="N|loo",
    callback=_fold_count,
    help="A number of folds, or loo to leave one out.  [default: the labels' folds, else 3]",
)
@click.option(
    "--discount",
    type=click.FloatRange(*DISCOUNTS),
    default=DISCOUNT,
    help="What the methods paper and trees take off each count.",
)
@click.option(
    "--causes", is_flag=True, help="Test why each miss was missed. With all methods, those of best."
)
@json_option
@csv_option
def evaluate(
    project_path: Path,
    method: str,
    k: int,
    folds: FoldCount,
    discount: float,
    causes: bool,
    as_json: bool,
    csv_path: Path | None,
) -> None:
    """Cross-validate a method, or all of them, on the project's songs.

    Success and misses count first places. "None of these" counts abstentions, whichever song came first.
    With all methods, p is the chance of so great a difference from best if the two were equally good.
    """
    if csv_path:
        check_output(csv_path, project_path)
    with Project(project_path) as project:
        names = {v.id: v.name for v in project.melodies.variations()}
        if method == "all":
            table = project.melodies.evaluate_all(folds, show_progress, discount=discount)
        else:
            table = [project.melodies.evaluate(method, k, folds, show_progress, discount=discount)]
        found = {miss.id: cause_of(project.melodies, table[-1], miss) for miss in table[-1].misses if causes}
    if table[0].untested:
        say(f"warning: {counted(table[0].untested, 'variation')} untested: no other fold holds the song")
    if table[-1].joined:
        say(f"{counted(table[-1].joined, 'variation')} counted as right under another name of the same tune")
    if table[0].twins:
        say(f"warning: {counted(table[0].twins, 'variation')} tested without the twin that each has")
    if as_json:
        records = [evaluation_json(it, names, table[-1], found if it is table[-1] else {}) for it in table]
        print_json(records if method == "all" else records[0])
    else:
        header = "method", "success", "dispersion", "misses", "of", "none of these"
        if method == "all":
            print_table(
                (*header, "p"),
                (
                    (*evaluation_row(it), "" if it is table[-1] else f"{it.against(table[-1]).p:.2g}")
                    for it in table
                ),
            )
        else:
            print_table(header, map(evaluation_row, table))
        for id, cause in found.items():
            click.echo(f"\n{names[id]}: {cause.finding} {cause.advice}".rstrip())
    if csv_path:
        export_evaluations(csv_path, table)


@melodies.command()
@click.argument("file", type=FILE)
def tree(file: Path) -> None:
    """Print a melody's trees, one bar a line. A blank line parts the tunes of a tunebook."""
    failures: list[Failure] = []
    forests = ["\n".join(map(str, opened.trees)) for _, opened in read_melodies([str(file)], failures)]
    if forests:
        click.echo("\n\n".join(forests))
    finish(failures)


@melodies.command()
@click.argument("file", type=FILE)
@json_option
@stretch_option
def notes(file: Path, as_json: bool, seconds: tuple[float, float] | None) -> None:
    """Show what a file is read as: each piece's melody, and all its parts.

    Onsets and lengths are in quarter notes, and pitches are MIDI numbers. The melody's time counts from the
    start of its first bar, so a pickup begins after a rest.
    """
    failures: list[Failure] = []
    results = [opened for _, opened in read_melodies([str(file)], failures, seconds)]
    if as_json:
        print_json([notes_json(opened) for opened in results])
    elif results:
        rows = (row for opened in results for row in notes_rows(opened))
        print_table(("title", "part", "onset", "length", "pitch"), rows)
    finish(failures)


@melodies.command()
@project_argument
@click.argument("form", metavar="FORMAT", type=click.Choice([*SCORE_FORMATS, "labels"]))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--melody-only", is_flag=True, help="Write the melody as it is ranked, and not all the parts.")
@click.option("--overwrite", is_flag=True, help="Replace files that are already there.")
def export(project_path: Path, form: str, output: Path, melody_only: bool, overwrite: bool) -> None:
    """Write every melody as musicxml or midi into a folder, with a sub-folder for each song.

    With the format labels, write one CSV file of the songs and fields as they now stand.
    """
    check_output(output, project_path)
    if output.is_dir() if form == "labels" else output.is_file():
        raise click.UsageError(f"{output} is a {'folder' if output.is_dir() else 'file'}")
    if form == "labels" and output.exists() and not overwrite:
        raise InputError(f"{output} is there already, and was left as it is: give --overwrite to replace it")
    with Project(project_path) as project:
        if form == "labels":
            project.explore.catalogue(show_progress).export_labels(output)
            print_table(("melodies", "written to"), [(len(project.melodies), output)])
            return
        results = project.melodies.export(
            form, output, show_progress, melody_only=melody_only, overwrite=overwrite, workers=CORES
        )
    failures = [result for result in results if isinstance(result, Failure)]
    print_table(("melodies", "written to"), [(len(results) - len(failures), output)])
    finish(failures)


for command in (exploring.list_melodies, exploring.search, exploring.families, exploring.classify):
    melodies.add_command(command)
