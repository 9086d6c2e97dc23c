"""`scoreseek pages identify` and `pages concordances`."""

from collections.abc import Mapping
from math import log
from pathlib import Path

import click

from scoreseek.cli.common import json_option, print_json, print_table, project_argument, say, show_progress
from scoreseek.cli.libraries import warn_of_missing
from scoreseek.cli.page_output import page_places, warn_of_gaps
from scoreseek.engine.identification import Candidate, Identification
from scoreseek.engine.identification.identifier import TOP
from scoreseek.engine.project import Project

Places = Mapping[int, Mapping[str, str]]


@click.command()
@project_argument
@click.option("--top", type=click.IntRange(1), default=TOP, help="How many candidates the JSON lists.")
@json_option
def identify(project_path: Path, top: int, as_json: bool) -> None:
    """Name each voice among the project's melodies and libraries."""
    with Project(project_path) as project:
        warn_of_gaps(project)
        warn_of_missing(project)
        if not project.identifier.repertory(show_progress).voices:
            say("warning: there is nothing to compare with: run `scoreseek libraries add` or `melodies add`")
        found, places = project.identifier.voices(show_progress, top if as_json else 1), page_places(project)
    if as_json:
        print_json([_voice_json(voice, places) for voice in found])
        return
    header = "book", "page", "staff", "probability", "by chance", "composer", "title", "voice", "bars"
    print_table(header, ((*_staves(voice, places)[0].values(), *_answer(voice)) for voice in found))


@click.command()
@project_argument
@click.option("--between-books", is_flag=True, help="Leave out pairs within one book.")
@json_option
def concordances(project_path: Path, between_books: bool, as_json: bool) -> None:
    """List the pairs of works that share music, the least likely by chance first."""
    with Project(project_path) as project:
        warn_of_gaps(project)
        found = project.identifier.concordances(None, show_progress, between_books=between_books)
    rows = [concordance.cells for concordance in found]
    if as_json:
        keys = "work", "other", "kind", "agreeing"
        print_json(
            [
                dict(zip(keys, row, strict=False), **_chance(it.candidate), accepted=it.accepted)
                for row, it in zip(rows, found, strict=True)
            ]
        )
    else:
        header = "work", "other", "kind", "notes agreeing", "by chance", "verdict"
        print_table(header, [(*row, it.verdict) for row, it in zip(rows, found, strict=True)])


def _staves(voice: Identification, places: Places) -> list[dict[str, object]]:
    return [{**places[staff.page], "staff": staff.number} for staff in dict.fromkeys(voice.voices[0].staves)]


def _answer(voice: Identification) -> tuple[str, ...]:
    if not (it := voice.answer):
        return f"{voice.none_probability:.3f}", "", "", "none of these", "", ""
    return f"{it.probability:.3f}", it.chance_in_words, it.entry.composer, it.entry.title, it.voices, it.bars


def _chance(candidate: Candidate) -> dict[str, float]:
    return {"chance": candidate.chance, "log10_expected": candidate.log_chance / log(10)}


def _voice_json(voice: Identification, places: Places) -> dict[str, object]:
    candidates = [
        {
            "song": it.entry.song,
            "part": it.links[0].edition.part,
            "probability": it.probability,
            **_chance(it),
            "composer": it.entry.composer,
            "title": it.entry.title,
            "voice": it.voices,
            "bars": it.links[0].bars,
            "agreeing": it.links[0].agreeing,
            "file": it.entry.file,
            "library": it.origin or None,
        }
        for it in voice.candidates
    ]
    return {
        "staves": _staves(voice, places),
        "notes": len(voice.voices[0].line),
        "none_of_these": voice.none_of_these,
        "none_probability": voice.none_probability,
        "candidates": candidates,
    }
