"""Taking scores away, a file for each work. `SCORE_FORMATS` lists the ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scoreseek.engine.pages.exports import Exported, write_files
from scoreseek.engine.pages.findings import leaf_of
from scoreseek.engine.works.records import PageWork
from scoreseek.engine.works.scores import WorkScore
from scoreseek.engine.works.works import Works
from scoreseek.errors import InputError
from scoreseek.manuscript.exports.filenames import distinct_paths
from scoreseek.manuscript.exports.work_mei import EditedVoice, work_mei
from scoreseek.melody.engraving.kern import kern_of
from scoreseek.melody.engraving.mei import Ensemble
from scoreseek.melody.streams import file_of
from scoreseek.progress import Progress, silent


@dataclass(frozen=True)
class ScoreFormat:
    caption: str
    suffix: str
    encode: Callable[[Works, WorkScore], bytes]


def _mensural(works: Works, score: WorkScore) -> bytes:
    staves = works.staves(score.work)
    leaves = {staff.page: leaf_of(works.pages, staff.page) for staff in staves.values()}
    voices = [
        EditedVoice(
            voice.music.name, voice.symbols, dict(zip(voice.sounding, voice.music.notes, strict=True))
        )
        for voice in score.voices
    ]
    placed = {id: (leaves[staff.page], staff.geometry) for id, staff in staves.items()}
    return work_mei(score.edition.title, score.work.composer, voices, score.changes, placed).encode()


SCORE_FORMATS = {
    "musicxml": ScoreFormat(
        "MusicXML", ".musicxml", lambda _, it: file_of(it.edition, "musicxml", sung=True)
    ),
    "score-mei": ScoreFormat("Modern MEI", ".mei", lambda _, it: Ensemble(it.edition).file().encode()),
    "mensural-mei": ScoreFormat("Mensural MEI", ".mei", _mensural),
    "kern": ScoreFormat("Humdrum **kern", ".krn", lambda _, it: kern_of(Ensemble(it.edition)).encode()),
    "midi": ScoreFormat("MIDI", ".mid", lambda _, it: file_of(it.edition, "midi")),
}


def export_scores(
    works: Works,
    chosen: Sequence[PageWork],
    form: ScoreFormat,
    output: Path,
    progress: Progress = silent,
    *,
    overwrite: bool = False,
) -> Exported:
    """Into a folder, under the works' names. One work goes into `output` itself, if that has the suffix.

    >>> export_scores(project.works, project.works.all(), SCORE_FORMATS["kern"], Path("scores"))
    """
    if not chosen:
        raise InputError("there is nothing to export: no note was read on the project's pages")
    is_file = len(chosen) == 1 and output.suffix.lower() in _suffixes(form) and not output.is_dir()

    def encode(work: PageWork) -> bytes:
        return form.encode(works, works.score(work))

    files = [
        (work.name, output if is_file else output / name, partial(encode, work))
        for work, name in zip(chosen, file_names(chosen, form), strict=True)
    ]
    return write_files(files, progress, "Writing scores", overwrite)


def file_names(works: Sequence[PageWork], form: ScoreFormat) -> list[Path]:
    return distinct_paths([(0, "", work.name.replace("/", "_")) for work in works], form.suffix)


def _suffixes(form: ScoreFormat) -> tuple[str, ...]:
    return form.suffix, *{".musicxml": [".xml"], ".mid": [".midi"], ".krn": [".kern"]}.get(form.suffix, [])
