"""`scoreseek pages describe`, `pages foliate` and `pages pack`."""

from pathlib import Path

import click

from scoreseek.cli.common import check_output, finish, print_table, project_argument, say, show_progress
from scoreseek.cli.page_output import book_ids
from scoreseek.engine.packing import pack_project
from scoreseek.engine.pages.records import BOOK_DETAILS
from scoreseek.engine.project import Project
from scoreseek.errors import InputError


@click.command()
@project_argument
@click.argument("book")
@click.option("--library")
@click.option("--siglum", help="The library's, in RISM.")
@click.option("--shelfmark")
@click.option("--credit")
@click.option("--rights")
def describe(project_path: Path, book: str, **details: str | None) -> None:
    """Set, or show, where a book is kept and on what terms its images may be used."""
    with Project(project_path) as project:
        id = _only(project, book)
        if given := {name: text for name, text in details.items() if text is not None}:
            project.pages.describe_book(id, **given)
        print_table(BOOK_DETAILS, [[getattr(project.pages.book(id), name) for name in BOOK_DETAILS]])


@click.command()
@project_argument
@click.argument("book")
@click.argument("label")
@click.option("--from", "first", metavar="PAGE", help="The page that gets LABEL; by default the first.")
@click.option("--to", "last", metavar="PAGE", help="The last page to label.")
def foliate(project_path: Path, book: str, label: str, first: str | None, last: str | None) -> None:
    """Label a book's pages in order from LABEL on: 12r, p. 5, iii, or for openings 12v-13r."""
    with Project(project_path) as project:
        id = _only(project, book)
        pages = [page for page in project.pages.all() if page.book == id]
        names = [page.name for page in pages]
        for unknown in (name for name in (first, last) if name and name not in names):
            raise InputError(f"that book has no page called “{unknown}”")
        chosen = pages[names.index(first) if first else 0 : names.index(last) + 1 if last else None]
        project.pages.foliate([page.id for page in chosen], label)
        print_table(("page", "label"), [(page.name, project.pages.page(page.id).label) for page in chosen])


@click.command()
@project_argument
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
def pack(project_path: Path, output: Path) -> None:
    """Write the project and its images into one zip file."""
    check_output(output, project_path)
    with Project(project_path) as project:
        failures = pack_project(project, output, show_progress)
    say(f"Wrote {output}.")
    finish(failures)


def _only(project: Project, title: str) -> int:
    id, *others = book_ids(project, [title]) or []
    if others:
        raise InputError(f"several books are called “{title}”: rename one in the window")
    return id
