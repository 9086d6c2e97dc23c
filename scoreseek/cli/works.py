"""What `scoreseek pages works` prints, and the numbers that it gives the works."""

from collections.abc import Iterator, Mapping, Sequence

from scoreseek.engine.pages import PageStaff
from scoreseek.engine.works import Change, Clash, PageWork, ScoreVoice, WorkScore
from scoreseek.errors import InputError
from scoreseek.plurals import counted


def numbered(works: Sequence[PageWork], numbers: Sequence[int]) -> list[PageWork]:
    """With no numbers, all of them."""
    if unknown := set(numbers) - set(range(1, len(works) + 1)):
        raise InputError(f"there is no work {min(unknown)}: the project has {counted(len(works), 'work')}")
    return [work for number, work in enumerate(works, 1) if number in numbers or not numbers]


def work_rows(scores: Mapping[int, WorkScore]) -> Iterator[tuple[object, ...]]:
    for number, score in scores.items():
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
