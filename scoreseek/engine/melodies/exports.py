"""Melodies as MusicXML and MIDI, and rankings and evaluations as CSV."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from math import isnan
from pathlib import Path

from scoreseek.engine.melodies.records import unpack_choices
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.exports.filenames import distinct_paths
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.evaluation import Evaluation
from scoreseek.melody.ranking.methods import Ranking
from scoreseek.melody.ranking.neighbours import Neighbour
from scoreseek.melody.streams import file_of
from scoreseek.notation.work import Work
from scoreseek.spreadsheet import write_csv
from scoreseek.writing import write_file

SCORE_FORMATS = {"musicxml": ".musicxml", "midi": ".mid"}


def export_score(path: Path, music: Work | Melody) -> None:
    """As MIDI if the path ends in .mid or .midi, and else as MusicXML. A missing folder is made."""
    data = file_of(music, "midi" if path.suffix.lower() in (".mid", ".midi") else "musicxml")
    with suppress(OSError):  # writing names the cause
        path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, data)


def export_stored(path: Path, piece: bytes, choices: str | None, overwrite: bool) -> Path | Failure:
    """A packed work, or with packed choices its melody alone."""
    try:
        if path.exists() and not overwrite:
            raise InputError("the file is there already, and was left as it is")
        work = Work.from_bytes(piece)
        export_score(path, work if choices is None else interpret(work, unpack_choices(choices)))
    except InputError as error:
        return Failure(str(path), str(error))
    return path


def score_paths(folder: Path, melodies: Iterable[tuple[str | None, str]], format: str) -> list[Path]:
    """A distinct path inside the folder for each (song, name)."""
    names = ("/".join(part.replace("/", "_") for part in melody if part) for melody in melodies)
    return [
        folder / path for path in distinct_paths([(0, "", name) for name in names], SCORE_FORMATS[format])
    ]


def export_rankings(path: Path, rankings: Iterable[Ranking]) -> None:
    """One row a candidate song."""
    rows = (
        (
            r.query.title,
            r.method.caption(r.k),
            place,
            c.song,
            c.probability,
            c.score,
            r.none_probability,
            r.none_of_these,
        )
        for r in rankings
        for place, c in enumerate(r.candidates, 1)
    )
    write_csv(
        path,
        ("query", "method", "rank", "song", "probability", "score", "none_probability", "none_of_these"),
        rows,
    )


def export_neighbours(
    path: Path, query: str, neighbours: Iterable[Neighbour], names: Mapping[int, str]
) -> None:
    """One row a similar melody. `query` is the query's title, and `names` gives the melodies' names by id."""
    rows = (
        (query, place, names.get(n.id, ""), n.song, n.similarity) for place, n in enumerate(neighbours, 1)
    )
    write_csv(path, ("query", "rank", "melody", "song", "similarity"), rows)


def export_evaluations(path: Path, evaluations: Iterable[Evaluation]) -> None:
    """One row a method, with its success within the first 1 to 5 songs."""
    places = range(1, 6)
    rows = (
        (
            e.caption,
            len(e.outcomes),
            e.success,
            "" if isnan(e.dispersion) else e.dispersion,
            *(e.top_n[min(n, len(e.songs)) - 1] for n in places),
            len(e.misses),
            len(e.abstentions),
        )
        for e in evaluations
    )
    tops = (f"top_{n}" for n in places)
    write_csv(path, ("method", "variations", "success", "dispersion", *tops, "misses", "none_of_these"), rows)


def export_outcomes(path: Path, evaluation: Evaluation, names: Mapping[int, str]) -> None:
    """One row a variation. `names` gives the variations' names by id."""
    rows = (
        (
            names.get(o.id, ""),
            o.song,
            o.chosen,
            o.rank,
            o.probability,
            o.fold,
            o.none_probability,
            o.none_of_these,
        )
        for o in evaluation.outcomes
    )
    header = "variation", "song", "chosen", "rank_of_song", "probability_of_chosen", "fold"
    write_csv(path, (*header, "none_probability", "none_of_these"), rows)
