"""Whatever can stand for a melody, and how it becomes one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from scoreseek.engine.melodies.folders import find_files
from scoreseek.engine.melodies.importing import read_melodies
from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import read_text
from scoreseek.melody.files.streams import Stream, is_stream, work_of
from scoreseek.melody.interpret import NO_CHOICES, alternatives
from scoreseek.melody.model import Choices, Melody
from scoreseek.melody.streams import work_of_melody
from scoreseek.melody.trees import BarTrees, bar_trees
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked

_MUSIC = re.compile(r"[|\n]|^(%[CFG][-+]\d|\$[xb][A-G]|@(\d+/\d|[co]/? ))")  # or a Plaine & Easie opening
_ENDING = re.compile(r"\.(abc|[a-z]*[h-w]\w*)$", re.IGNORECASE)  # the letters h to w are not notes


class Typed(str):
    """ABC or Plaine & Easie that is never taken for a path."""


@dataclass(frozen=True, repr=False)
class OpenMelody:
    """A melody with what it was made from, as `Melodies.open` gives it."""

    melody: Melody
    title: str
    work: Work | None = None  # None if it came as a melody, whose part, key and bars are settled
    choices: Choices = NO_CHOICES
    id: int | None = None  # if it is in the project
    song: str | None = None
    readings: Sequence[tuple[float, Melody]] = ()  # of a manuscript's staff, with weights, likeliest first

    @classmethod
    def of_readings(cls, readings: Iterable[tuple[float, Melody]]) -> "OpenMelody":
        """A passage known only as (weight, melody) alternatives. All are ranked; the heaviest is shown."""
        usable = sorted((r for r in readings if r[0] > 0 and r[1].notes), key=lambda reading: -reading[0])
        if not usable:
            raise InputError("no notes were read there")
        return cls(usable[0][1], usable[0][1].title, readings=usable)

    @cached_property
    def trees(self) -> BarTrees:
        """One for each bar. A notebook draws them."""
        return bar_trees(self.melody)

    def __repr__(self) -> str:
        return f"<OpenMelody {self.title!r}>"


Subject = int | str | PathLike[str] | Work | Melody | OpenMelody | Stream
"""A variation's id, a file, typed ABC or Plaine & Easie, a music21 stream, a work or a melody."""


def is_path(subject: Subject, in_doubt: bool = False) -> bool:
    """Text is a path if it names a file or folder, or ends as a file's name does.

    With `in_doubt`, so is any other text without a bar line, a line break or a sign of Plaine & Easie.
    """
    if isinstance(subject, Typed) or not isinstance(subject, str):
        return isinstance(subject, PathLike)
    if not _MUSIC.search(subject) and (in_doubt or _ENDING.search(subject)):
        return True
    try:
        return bool(subject) and Path(subject).exists()
    except OSError:  # too long for a name
        return False


def as_work(subject: Subject) -> Work:
    """Of a file that holds one piece, or of typed text, a stream or a melody."""
    if isinstance(subject, Work):
        return subject
    if isinstance(subject, Melody):
        return work_of_melody(subject)
    if is_stream(subject):
        return work_of(subject)
    if is_path(subject):
        pieces = read_melodies(Path(subject))  # type: ignore[arg-type]
        if len(pieces) > 1:
            raise InputError(
                f"{subject} holds {len(pieces)} melodies: take one of those that `open_files` gives"
            )
        if isinstance(pieces[0], Failure):
            raise InputError(str(pieces[0]))
        return pieces[0][0]
    if isinstance(subject, str):
        return read_text(subject)
    raise InputError(f"a melody cannot be made of a value of type {type(subject).__name__}")


def open_files(
    paths: Iterable[str | Path], progress: Progress = silent
) -> Iterator[tuple[Path, OpenMelody] | Failure]:
    """Every melody in these files and folders with its file, or why there is none. No project is needed.

    >>> [str(item) for item in open_files(["absent.mid"])]
    ['absent.mid: there is no such file or folder']
    """
    files, failures = find_files(paths)
    yield from failures
    for file in tracked(files, progress, "Reading melodies"):
        for item in read_melodies(file.path):
            yield (
                item
                if isinstance(item, Failure)
                else (file.path, OpenMelody(item[1], item[0].title, item[0]))
            )


def other_barrings(work: Work, choices: Choices = NO_CHOICES) -> list[Melody]:
    """The melody's notes under the metres and pickups that are plausible but not the likeliest.

    Chant has none: its bars are only a device, which helps most if it is the same for query and song.
    """
    if choices.metre is None and all(voice.unmeasured for voice in work.voices):
        return []
    melody, *others = alternatives(work, choices)
    return [other for other in others if other.key == melody.key]
