"""`scoreseek pages`: the commands on manuscripts."""

from collections.abc import Sequence
from pathlib import Path

import click

from scoreseek.cli.common import (
    LazyGroup,
    check_output,
    finish,
    json_option,
    print_json,
    print_table,
    project_argument,
    say,
    show_progress,
    tolerant_option,
)
from scoreseek.cli.inventory import describe, foliate, pack
from scoreseek.cli.page_output import book_ids, page_places, warn_of_gaps
from scoreseek.cli.works import numbered, work_json, work_rows
from scoreseek.engine.pages import SearchQuality
from scoreseek.engine.pages.exports import FORMATS, Exported
from scoreseek.engine.pages.models import DEFAULT, SHIPPED
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.pages.searching import DEFAULT_THRESHOLD
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.engine.works.exports import SCORE_FORMATS, export_scores
from scoreseek.errors import Failure, InputError
from scoreseek.progress import tracked
from scoreseek.writing import write_file

threshold_option = click.option(
    "--threshold", type=click.FloatRange(0, 1), default=DEFAULT_THRESHOLD, metavar="P"
)
model_option = click.option(
    "--model", metavar="MODEL", help="A model file, or neural or hmm. The project goes on using it."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Read the pages on this Dask cluster. Its workers open the files."
)


@click.group(
    cls=LazyGroup,
    commands=[describe, foliate, pack],
    modules={"concordances": "identification", "identify": "identification"},
    context_settings={"show_default": True},
)
def pages() -> None:
    """Search images of manuscripts."""


@pages.command()
@project_argument
@click.argument("locations", metavar="PATH_OR_URL...", nargs=-1, required=True)
@model_option
@scheduler_option
def add(project_path: Path, locations: Sequence[str], model: str | None, scheduler: str | None) -> None:
    """Add images, PDFs, folders or IIIF manifests, creating the project if need be.

    Finds the staves, takes transcriptions from .agnostic files beside the images, and indexes.
    """
    with Project(project_path, create=True) as project:
        _use(project, model)
        added = project.pages.add(locations, show_progress, workers=CORES, scheduler=scheduler)
        counts = len(added.new), len(added.already_there), len(project.pages), project.pages.written_staves()
    for warning in added.warnings:
        say(f"warning: {warning}")
    print_table(("added", "already there", "pages", "written staves"), [counts])
    finish(added.failures)


@pages.command()
@project_argument
@model_option
@click.option("--find-staves", is_flag=True, help="Look for the staves again. Corrected ones are kept.")
@scheduler_option
def index(project_path: Path, model: str | None, find_staves: bool, scheduler: str | None) -> None:
    """Read the pages that the project's model has not read yet."""
    with Project(project_path) as project:
        _use(project, model)
        if find_staves:
            project.pages.forget_staves()
        pending = len({*project.pages.pending(), *project.pages.outdated()})
        failures = project.pages.index(show_progress, workers=CORES, scheduler=scheduler)
        counts = pending - len(failures), len(project.pages), project.pages.written_staves()
    print_table(("read", "pages", "written staves"), [counts])
    finish(failures)


@pages.command()
@project_argument
@json_option
def show(project_path: Path, as_json: bool) -> None:
    """List the staves and their best readings."""
    with Project(project_path) as project:
        warn_of_gaps(project)
        places = page_places(project)
        shown = [(page, project.pages.staves(page.id)) for page in project.pages.all()]
    if as_json:
        print_json(
            [
                {
                    **places[page.id],
                    "label": page.label,
                    "legible": bool(page.legible),
                    "staves": list(map(_staff_json, staves)),
                }
                for page, staves in shown
            ]
        )
    else:
        rows = (
            (*places[page.id].values(), staff.number, " ".join(staff.reading.best))
            for page, staves in shown
            for staff in staves
        )
        print_table(("book", "page", "staff", "symbols"), rows)


@pages.command()
@project_argument
@json_option
def works(project_path: Path, as_json: bool) -> None:
    """List the works that the pages hold, with their voices scored up."""
    with Project(project_path) as project:
        warn_of_gaps(project)
        places, found = page_places(project), project.works.all(show_progress)
        scores, failures = {}, []
        for number, work in enumerate(tracked(found, show_progress, "Scoring up"), 1):
            try:
                scores[number] = project.works.score(work)
            except InputError as error:
                failures.append(Failure(work.name, str(error)))
        listed = [work_json(score, project.works.staves(score.work), places) for score in scores.values()]
    if as_json:
        print_json(listed)
    else:
        print_table(("work", "title", "voices", "notes", "changes", "clashes"), work_rows(scores))
    finish(failures)


@pages.command()
@project_argument
@json_option
def aside(project_path: Path, as_json: bool) -> None:
    """List the corrections, labels and notes that fit no page since an image was replaced."""
    with Project(project_path) as project:
        entries = project.pages.work_set_aside()
    if as_json:
        print_json(
            [
                {
                    "page": entry.page.name,
                    "label": entry.page.label,
                    "staves": list(map(_staff_json, entry.staves)),
                    "notes": [note.text for note in entry.notes],
                }
                for entry in entries
            ]
        )
    else:
        click.echo("\n\n".join(map(str, entries)))


@pages.command()
@project_argument
@click.argument("names", metavar="[PAGE]...", nargs=-1)
def include(project_path: Path, names: Sequence[str]) -> None:
    """Search these pages although their notation cannot be read. With no PAGE, list those held back."""
    with Project(project_path) as project:
        illegible, places = [page for page in project.pages.all() if not page.legible], page_places(project)
        for page in illegible:
            if page.name in names:
                project.pages.search_anyway(page.id)
    held_back = (page for page in illegible if page.held_back and page.name not in names)
    print_table(("book", "page held back"), ([*places[page.id].values()] for page in held_back))
    unknown = sorted({*names} - {page.name for page in illegible})
    finish([Failure(name, "no page of that name is held back") for name in unknown])


@pages.command()
@project_argument
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@threshold_option
@tolerant_option
@click.option("--book", "titles", multiple=True, metavar="TITLE", help="Search only this book; repeatable.")
@click.option("--count", is_flag=True, help="Also count the occurrences on each staff, which takes longer.")
@json_option
def search(
    project_path: Path,
    queries: Sequence[str],
    threshold: float,
    tolerant: bool,
    titles: Sequence[str],
    count: bool,
    as_json: bool,
) -> None:
    """List the staves whose score for each query reaches the threshold."""
    answers, failures = [], []
    with Project(project_path) as project:
        warn_of_gaps(project)
        places, books = page_places(project), book_ids(project, titles)
        for query in queries:
            try:
                results = project.search(query, int(tolerant), books, lowest=threshold)
            except InputError as error:
                failures.append(Failure(f"“{query[:80]}”", str(error)))
                continue
            found = [
                {**places[hit.page], "staff": hit.number, "probability": hit.probability}
                | ({"occurrences": len(results.explain(hit).occurrences())} if count else {})
                for hit in results.hits(threshold)
            ]
            answers.append((query, found))
    if as_json:
        print_json([{"query": query, "hits": hits} for query, hits in answers])
    elif answers:
        rows = (
            (
                query,
                hit["book"],
                hit["page"],
                hit["staff"],
                f"{hit['probability']:.3f}",
                hit.get("occurrences"),
            )[: 5 + count]
            for query, hits in answers
            for hit in hits
        )
        print_table(("query", "book", "page", "staff", "probability", "occurrences")[: 5 + count], rows)
    finish(failures)


@pages.command()
@project_argument
@click.option("--recogniser", type=click.Choice(list(SHIPPED)), default=DEFAULT)
@click.option("--output", required=True, metavar="MODEL", type=click.Path(dir_okay=False, path_type=Path))
def train(project_path: Path, recogniser: str, output: Path) -> None:
    """Train a model on the transcribed and confirmed staves. `pages index --model` puts it to use."""
    check_output(output, project_path)
    with Project(project_path) as project:
        warn_of_gaps(project)
        model = project.learning.train(recogniser, output.stem, show_progress)
    write_file(output, model.to_bytes())
    say(f"Wrote {output}, trained on {model.provenance['data']}.")


@pages.command()
@project_argument
@json_option
def evaluate(project_path: Path, as_json: bool) -> None:
    """Measure the recogniser against the transcribed and confirmed staves."""
    with Project(project_path) as project:
        result = project.learning.evaluate(show_progress)
    for caveat in result.caveats:
        say(caveat)
    if as_json:
        counts = {
            name: getattr(result, name) for name in ("staves", "missed", "symbols", "symbol_error", "seen")
        }
        print_json(counts | {"searches": list(map(_search_json, result.searches))})
        return
    counts_row = result.staves, result.missed, result.symbols, f"{result.symbol_error:.2%}"
    print_table(("staves", "not found", "symbols", "symbol error"), [counts_row])
    click.echo()
    print_table(
        ("queries", "count", "AP", "mAP", "best reading AP", "mAP", "gain"), map(_row, result.searches)
    )


@pages.command()
@project_argument
@click.argument("form", metavar="FORMAT", type=click.Choice([*FORMATS, *SCORE_FORMATS, "inventory"]))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--query", help="The search whose hits are written.")
@threshold_option
@tolerant_option
@click.option(
    "--work", "numbers", type=int, multiple=True, metavar="N", help="Only this of `pages works`; repeatable."
)
@click.option(
    "--accepted", is_flag=True, help="Only the hits accepted in the window. Rejected ones never go."
)
@click.option("--overwrite", is_flag=True, help="Replace files that are already in the folder.")
def export(
    project_path: Path,
    form: str,
    output: Path,
    query: str | None,
    threshold: float,
    tolerant: bool,
    numbers: Sequence[int],
    accepted: bool,
    overwrite: bool,
) -> None:
    """Write hits (csv, html, iiif) or the inventory (as .csv or .html) to a file. Or write into a folder each
    hit's picture (crops), each page's reading (agnostic, mei) or each work's score (musicxml, score-mei,
    mensural-mei, kern, midi).
    """
    of_hits = form in FORMATS and FORMATS[form].of_hits
    if of_hits != (query is not None):
        raise click.UsageError(f"{form} {'needs' if of_hits else 'takes no'} --query")
    if numbers and form not in SCORE_FORMATS:
        raise click.UsageError(f"{form} takes no --work")
    check_output(output, project_path)
    with Project(project_path) as project:
        if form == "inventory":
            from scoreseek.engine.inventory import export_inventory  # which loads all of identification

            warn_of_gaps(project)
            export_inventory(entries := project.inventory.entries(show_progress), output)
            exported = Exported((output,), len(entries), ())
        elif form in SCORE_FORMATS:
            warn_of_gaps(project)
            chosen = numbered(project.works.all(show_progress), numbers)
            exported = export_scores(
                project.works, chosen, SCORE_FORMATS[form], output, show_progress, overwrite=overwrite
            )
        elif query is None:
            exported = FORMATS[form].write(project.pages, output, None, show_progress, overwrite=overwrite)
        else:
            results = project.search(query, int(tolerant), lowest=threshold)
            options = {"only_accepted": accepted} | ({} if FORMATS[form].suffix else {"overwrite": overwrite})
            exported = FORMATS[form].write(
                project.pages, output, results, threshold, show_progress, **options
            )
    unit = "hits" if of_hits else "pages" if form in FORMATS else "works"
    print_table((unit, "written to"), [(exported.count, output)])
    if exported.kept:
        say("warning: only --overwrite replaces files that are in the way")
    finish(exported.failures)


def _use(project: Project, model: str | None) -> None:
    if model:
        named = model in project.models.names() and not Path(model).is_file()
        project.models.use(model if named else project.models.import_file(Path(model)))


def _staff_json(staff: PageStaff) -> dict[str, object]:
    return {"box": staff.geometry.box, "symbols": staff.reading.best, "certain": staff.truth is not None}


def _search_json(search: SearchQuality) -> dict[str, object]:
    sides = {"index": search.index, "best_reading": search.best}
    measures = {name: {"ap": side.ap, "map": side.mean_ap} for name, side in sides.items()}
    return {"name": search.name, "queries": search.queries, **measures}


def _row(search: SearchQuality) -> tuple[object, ...]:
    figures = search.index.ap, search.index.mean_ap, search.best.ap, search.best.mean_ap
    return search.name, search.queries, *(f"{figure:.3f}" for figure in figures), f"{search.gain:+.1%}"
