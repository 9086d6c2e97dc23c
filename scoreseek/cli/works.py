"""What `scoreseek pages works` prints."""

from collections.abc import Iterator, Mapping, Sequence

from scoreseek.engine.pages import PageStaff
from scoreseek.engine.works import Change, Clash, ScoreVoice, WorkScore


def work_rows(scores: Sequence[WorkScore]) -> Iterator[tuple[object, ...]]:
    for number, score in enumerate(scores, 1):
        notes = sum(len(voice.music.notes) for voice in score.voices)
        yield number, score.work.name, len(score.voices), notes, len(score.changes), len(score.clashes)


def work_json(
    score: WorkScore, staves: Mapping[int, PageStaff], pages: Mapping[int, Mapping[str, str]]
) -> dict[str, object]:
    """`pages` holds the keys that name each page, by its id."""
    work = score.work

    def staff_json(id: int) -> dict[str, object]:
        return {**pages[staves[id].page], "staff": staves[id].number}

    def voice_json(voice: ScoreVoice) -> dict[str, object]:
        ids = dict.fromkeys(span.staff for span in work.voices[voice.number].spans if span.staff in staves)
        notes = [[float(note.onset), float(note.duration), note.pitch] for note in voice.music.notes]
        return {"name": voice.music.name, "staves": list(map(staff_json, ids)), "notes": notes}

    def place_json(issue: Change | Clash) -> dict[str, object]:
        staff, left, right = issue.place
        where = {"voice": issue.voice + 1, "onset": float(issue.onset), **staff_json(staff)}
        return where | {"box": staves[staff].geometry.region(left, right), "reason": issue.reason}

    return {
        "title": work.name,
        "composer": work.composer,
        "proposed": work.id is None,
        "voices": list(map(voice_json, score.voices)),
        "changes": [{**place_json(it), "before": it.before, "after": it.after} for it in score.changes],
        "clashes": list(map(place_json, score.clashes)),
    }
