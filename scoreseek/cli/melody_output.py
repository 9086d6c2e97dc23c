"""The results of `scoreseek melodies` as JSON records and table rows."""

from collections.abc import Iterator, Sequence
from math import isnan
from pathlib import Path

from scoreseek.engine.exploring import Cause
from scoreseek.engine.melodies import (
    Evaluation,
    OpenMelody,
    Outcome,
    Ranking,
)
from scoreseek.notation.work import Note


def _numbers(notes: Sequence[Note]) -> list[tuple[float, float, int]]:
    return [(float(note.onset), float(note.duration), note.pitch) for note in notes]


def _parts(opened: OpenMelody) -> list[tuple[str, Sequence[Note]]]:
    assert opened.work
    return [
        (name, voice.notes) for name, voice in zip(opened.work.voice_names, opened.work.voices, strict=True)
    ]


def notes_json(opened: OpenMelody) -> dict[str, object]:
    return {
        "title": opened.title,
        "melody": _numbers(opened.melody.notes),
        "parts": [{"name": name, "notes": _numbers(notes)} for name, notes in _parts(opened)],
    }


def notes_rows(opened: OpenMelody) -> Iterator[tuple[object, ...]]:
    for name, notes in [("melody", opened.melody.notes), *_parts(opened)]:
        for index, note in enumerate(notes):
            yield *(("", "") if index else (opened.title, name)), note.onset, note.duration, note.pitch


def ranking_json(path: Path, ranking: Ranking, top: int) -> dict[str, object]:
    return {
        "file": str(path),
        "title": ranking.query.title,
        "none_of_these": ranking.none_of_these,
        "none_probability": ranking.none_probability,
        "candidates": [vars(candidate) for candidate in ranking.candidates[:top]],
    }


def ranking_rows(path: Path, ranking: Ranking, top: int) -> Iterator[tuple[object, ...]]:
    rows = [row for row in ranking.table(top) if row[1] or ranking.none_of_these]
    for index, (place, song, probability) in enumerate(rows):
        query = ("", "") if index else (path, ranking.query.title)
        yield *query, place or "-", f"{probability:.3f}", song or "none of these"


def evaluation_json(
    evaluation: Evaluation, names: dict[int, str], best: Evaluation, causes: dict[int, Cause]
) -> dict[str, object]:
    why = {id: {"cause": it.kind, "finding": it.finding, "advice": it.advice} for id, it in causes.items()}
    return {
        "method": evaluation.method,
        "k": evaluation.k if evaluation.method.uses_k else None,
        "folds": "loo" if evaluation.leave_one_out else len(evaluation.folds),
        "variations": len(evaluation.outcomes),
        "success": evaluation.success,
        "dispersion": evaluation.dispersion,
        "top_n": evaluation.top_n.tolist(),
        "twins": evaluation.twins,
        "joined": evaluation.joined,
        "p_against_best": None if evaluation is best else evaluation.against(best).p,
        "misses": [_outcome_json(outcome, names) | why.get(outcome.id, {}) for outcome in evaluation.misses],
        "abstentions": [_outcome_json(outcome, names) for outcome in evaluation.abstentions],
    }


def _outcome_json(outcome: Outcome, names: dict[int, str]) -> dict[str, object]:
    fields = "song", "chosen", "rank", "fold", "probability", "none_probability", "none_of_these"
    return {"name": names[outcome.id]} | {field: getattr(outcome, field) for field in fields}


def evaluation_row(evaluation: Evaluation) -> tuple[object, ...]:
    dispersion = "" if isnan(evaluation.dispersion) else f"± {100 * evaluation.dispersion:.1f}"
    counts = len(evaluation.misses), len(evaluation.outcomes), len(evaluation.abstentions)
    return evaluation.caption, f"{evaluation.success:.1%}", dispersion, *counts
