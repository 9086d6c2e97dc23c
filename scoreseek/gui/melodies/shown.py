"""The melody on show: a variation, a file, a typed tune, or a passage of a manuscript."""

from dataclasses import dataclass

from scoreseek.engine.melodies import Choices, Melodies, Melody, OpenMelody, Subject
from scoreseek.gui.engraving import Sheet


@dataclass(frozen=True)
class Request:
    """What to show. It is opened in a job, and again after each edit."""

    subject: Subject
    origin: str = ""  # where it is from, if not from the project
    choices: Choices | None = None

    @property
    def id(self) -> int | None:
        return self.subject if isinstance(self.subject, int) else None

    def load(self, melodies: Melodies) -> "Shown":
        opened = melodies.open(self.subject, self.choices)
        return Shown(self, opened, Sheet(opened.melody, opened.trees))


@dataclass(frozen=True)
class Shown:
    request: Request
    opened: OpenMelody
    sheet: Sheet

    @property
    def origin(self) -> str:
        song = self.opened.song
        return self.request.origin or (f"A variation of “{song}”" if song else "In no song")


def with_trees(melody: Melody) -> Sheet:
    return Sheet(melody, OpenMelody(melody, melody.title).trees)
