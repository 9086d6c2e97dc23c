"""What the commands on manuscripts all say about pages."""

from collections.abc import Sequence

from scoreseek.cli.common import say
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.plurals import counted


def page_places(project: Project) -> dict[int, dict[str, str]]:
    """By page id. A page's name alone is not enough: most books have an f1r."""
    titles = {book.id: book.title for book in project.pages.books()}
    return {page.id: {"book": titles[page.book], "page": page.name} for page in project.pages.all()}


def warn_of_gaps(project: Project) -> None:
    project.pages.restore_readings()
    if held_back := sum(page.held_back for page in project.pages.all()):
        say(f"warning: {counted(held_back, 'page')} cannot be read: see `scoreseek pages include`")
    if aside := len(project.pages.set_aside()):
        say(f"warning: work on {counted(aside, 'replaced page')} is set aside: see `scoreseek pages aside`")
    if pending := len(project.pages.pending()):
        say(f"warning: the model has not read {counted(pending, 'page')}: run `scoreseek pages index`")


def book_ids(project: Project, titles: Sequence[str]) -> list[int] | None:
    books = project.pages.books()
    if unknown := set(titles) - {book.title for book in books}:
        raise InputError(
            f"no book is called “{min(unknown)}”; there are: {', '.join(b.title for b in books)}"
        )
    return [book.id for book in books if book.title in titles] if titles else None
