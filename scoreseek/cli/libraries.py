"""`scoreseek libraries`: the repertory that projects share."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from scoreseek.cli.common import (
    finish,
    json_option,
    print_json,
    print_table,
    project_argument,
    say,
    show_progress,
)
from scoreseek.engine.libraries import About, all_libraries, delete_library
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.errors import Failure, InputError


@click.group()
def libraries() -> None:
    """Repertory to identify music among, shared by all projects."""


@libraries.command("list")
@click.argument("project_path", metavar="[PROJECT]", required=False, type=click.Path(path_type=Path))
@json_option
def list_libraries(project_path: Path | None, as_json: bool) -> None:
    """List the libraries with their credit and terms, and which of them a project uses."""
    used = []
    if project_path:
        with Project(project_path) as project:
            used = project.libraries.names()
            warn_of_missing(project)
    found = all_libraries()
    if as_json:
        print_json([asdict(it) | {"built": bool(it.works), "on": it.name in used} for it in found])
        return
    rows = (
        (
            it.name,
            "on" if it.works and it.name in used else "built" if it.works else "not built",
            it.works or "",
            it.voices or "",
            it.title,
        )
        for it in found
    )
    print_table(("name", "state", "works", "voices", "title"), rows)
    for about in found:
        click.echo(f"\n{_notice(about)}")


@libraries.command()
@project_argument
@click.argument("sources", metavar="NAME_OR_FOLDER...", nargs=-1, required=True)
@click.option("--again", is_flag=True, help="Build it anew, even if it is there.")
def add(project_path: Path, sources: Sequence[str], again: bool) -> None:
    """Turn libraries on for a project, building them and creating the project if need be.

    Only jrp and 1520s are downloaded. A build that was stopped goes on from where it was.
    """
    added: list[About] = []
    failures: list[Failure] = []
    with Project(project_path, create=True) as project:
        for source in sources:
            try:
                built = project.libraries.add(source, show_progress, workers=CORES, again=again)
            except InputError as error:
                failures.append(Failure(source, str(error)))
                continue
            added.append(built.about)
            failures += built.failures
            say(_notice(built.about))
    print_table(("library", "works", "voices"), ((it.name, it.works, it.voices) for it in added))
    finish(failures)


@libraries.command()
@project_argument
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--delete", is_flag=True, help="Also delete it from this computer, and so from every project.")
def remove(project_path: Path, names: Sequence[str], delete: bool) -> None:
    """Turn libraries off for a project."""
    failures = []
    with Project(project_path) as project:
        for name in names:
            if not delete and name not in project.libraries.names():
                failures.append(Failure(name, "the project uses no library of that name"))
            project.libraries.turn_off(name)
            try:
                if delete:
                    delete_library(name)
            except InputError as error:
                failures.append(Failure(name, str(error)))
    finish(failures)


def warn_of_missing(project: Project) -> None:
    for name in project.libraries.missing():
        say(f"warning: the library “{name}” is not on this computer: see `scoreseek libraries add`")


def _notice(about: About) -> str:
    return "\n  ".join([about.name, *about.notice])
