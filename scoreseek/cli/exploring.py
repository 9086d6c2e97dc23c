"""The commands of `scoreseek melodies` that explore a collection: list, search, families and classify."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from scoreseek.cli.common import (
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
from scoreseek.cli.melody_input import FILE, csv_option, k_option, read_melodies, top_option
from scoreseek.engine.exploring import METHODS, Classification, Found
from scoreseek.engine.melodies import Evaluation, export_outcomes
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.engine.queries import QueryError
from scoreseek.errors import Failure

_PLACE = "part", "bar", "note"
_PATTERNS = 3  # for each value, in a table


@click.command("list")
@project_argument
@click.option("--where", metavar="FIELD=TEXT", multiple=True, help="Only those whose field holds the text.")
@click.option("--sort", "order", metavar="FIELD", help="Sort by a field, and show it.")
@json_option
def list_melodies(project_path: Path, where: Sequence[str], order: str | None, as_json: bool) -> None:
    """List the melodies. A field is name, song, file, or one that a file or the labels give."""
    if not all("=" in test for test in where):
        raise click.UsageError("--where takes FIELD=TEXT")
    tests = [(field.strip(), text) for field, _, text in (test.partition("=") for test in where)]
    with Project(project_path) as project:
        catalogue = project.explore.catalogue(show_progress)
    for field in {field for field, _ in tests if field and not catalogue.has(field)}:
        say(f"warning: no melody has the field “{field}”")
    rows = catalogue.where(tests)
    records = [catalogue.records[row] for row in (catalogue.sorted(rows, order) if order else rows)]
    if as_json:
        keys = "id", "name", "song", "file", "metadata"
        print_json([{key: getattr(record, key) for key in keys} for record in records])
    else:
        fields = [
            *dict.fromkeys(filter(None, ["name", "song", *(it.casefold() for it, _ in tests), order, "file"]))
        ]
        print_table(("id", *fields), ([record.id, *map(record.text, fields)] for record in records))


@click.command()
@project_argument
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@tolerant_option
@json_option
def search(project_path: Path, queries: Sequence[str], tolerant: bool, as_json: bool) -> None:
    """Find every occurrence of a motif, in every part, such as "intervals(+2 +2 -3)" or "degrees(^ 5 1 3)".

    Parts, bars and notes count from 1. A melody that answers only by a NOT is listed with no place.
    """
    failures, results = [], []
    with Project(project_path) as project:
        for query in queries:
            try:
                results.append((query, _hits(project.explore.search(query, int(tolerant), show_progress))))
            except QueryError as error:
                failures.append(Failure(query, str(error)))
        names = {} if as_json else {it.id: it.name for it in project.melodies.variations()}
    if as_json:
        print_json([{"query": query, "hits": hits} for query, hits in results])
    else:
        rows = (
            (
                query,
                hit["id"],
                *(hit[key] or "" for key in _PLACE),
                *["exact" if hit["exact"] else "near"] * tolerant,
                names[hit["id"] or 0],
            )
            for query, hits in results
            for hit in hits
        )
        print_table(("query", "id", *_PLACE, *["match"] * tolerant, "name"), rows)
    finish(failures)


def _hits(found: Found) -> list[dict[str, int | None]]:
    bare = [
        {"id": id} | dict.fromkeys((*_PLACE, "length", "exact"))
        for id in found.ids[found.counts == 0].tolist()
    ]
    return sorted([*(hit._asdict() for hit in found.occurrences()), *bare], key=lambda hit: hit["id"])


@click.command()
@project_argument
@json_option
@click.option("--csv", "csv_path", type=FILE, help="Write the likeness of each like pair.")
def families(project_path: Path, as_json: bool, csv_path: Path | None) -> None:
    """Propose tune families and near-duplicates. Labels play no part, and nothing is changed."""
    if csv_path:
        check_output(csv_path, project_path)
    with Project(project_path) as project:
        proposal = project.explore.families(show_progress, CORES)
        named = list(zip(project.explore.names(proposal.families), proposal.families, strict=True))
        records = project.explore.catalogue().by_id
    if as_json:
        print_json(
            [
                {"ids": ids, "name": name, "near_duplicates": proposal.duplicates_in(ids)}
                for name, ids in named
            ]
        )
    else:
        rows = (
            (
                number,
                id,
                records[id].name,
                records[id].song or "",
                _first_copy(proposal.near_duplicates.get(id, (id,)), id),
            )
            for number, (_, ids) in enumerate(named, 1)
            for id in ids
        )
        print_table(("family", "id", "name", "song", "near-duplicate of"), rows)
        say(f"left alone: {len(records) - sum(map(len, proposal.families)):,} of {len(records):,}")
    if csv_path:
        proposal.export(csv_path, records)


def _first_copy(copies: Sequence[int], id: int) -> int | str:
    return "" if copies[0] == id else copies[0]


@click.command()
@project_argument
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=click.Path())
@click.option(
    "--by", "field", metavar="FIELD", required=True, help="The field whose values are to be told apart."
)
@click.option("--group", metavar="FIELD", help="Keep its equal values in one fold.  [default: tune families]")
@click.option("--method", type=click.Choice([method.value for method in METHODS]), default=METHODS[0].value)
@k_option
@top_option
@json_option
@csv_option
def classify(
    project_path: Path,
    paths: Sequence[str],
    field: str,
    group: str | None,
    method: str,
    k: int,
    top: int,
    as_json: bool,
    csv_path: Path | None,
) -> None:
    """Guess a field of each melody given. With none given, cross-validate that in five folds."""
    if csv_path and paths:
        raise click.UsageError("--csv writes the outcomes of a cross-validation, so it takes no PATH")
    if csv_path:
        check_output(csv_path, project_path)
    failures: list[Failure] = []
    with Project(project_path) as project:
        classification = project.explore.classification(field, group, show_progress, CORES)
        if classification.rare:
            say(f"warning: {classification.rare:,} left out: only the commonest values are told apart")
        if not paths:
            evaluation = classification.evaluate(method, k, show_progress)
            names = {it.id: it.name for it in project.melodies.variations()}
            _print_validation(classification, evaluation, names, as_json)
            if csv_path:
                export_outcomes(csv_path, evaluation, names)
            return
        read = list(read_melodies(paths, failures))
        guesses = classification.guess([opened for _, opened in read], method, k, show_progress)
    results = [
        (str(path), opened.title, its[:top]) for (path, opened), its in zip(read, guesses, strict=True)
    ]
    if as_json:
        print_json(
            [
                {"file": path, "title": title, "candidates": [it._asdict() for it in its]}
                for path, title, its in results
            ]
        )
    else:
        rows = (
            (path, title, f"{it.probability:.3f}", it.value) for path, title, its in results for it in its
        )
        print_table(("file", "title", "probability", field), rows)
    finish(failures)


def _print_validation(
    classification: Classification, evaluation: Evaluation, names: dict[int, str], as_json: bool
) -> None:
    if evaluation.untested:
        say(f"warning: {evaluation.untested:,} untested: no other fold holds the value")
    telling = classification.telling if evaluation.method is METHODS[0] else {}
    if as_json:
        misses = [
            {"id": it.id, "name": names[it.id], "value": it.song, "chosen": it.chosen}
            for it in evaluation.misses
        ]
        patterns = {value: [*map(asdict, its)] for value, its in telling.items()}
        totals = {"accuracy": evaluation.accuracy, "melodies": len(evaluation.outcomes)}
        print_json(totals | {"untested": evaluation.untested, "misses": misses, "patterns": patterns})
        return
    rows = [
        (
            value,
            count,
            f"{right / count:.1%}",
            "; ".join(it.name for it in telling.get(value, [])[:_PATTERNS]),
        )
        for value, (right, count) in evaluation.by_song.items()
    ]
    rows.append(("all", len(evaluation.outcomes), f"{evaluation.accuracy:.1%}", ""))
    print_table((classification.field, "melodies", "right", "patterns that speak for it"), rows)
