"""From a file, or typed text, to pieces."""

from dataclasses import replace
from pathlib import Path

from scoreseek.errors import Failure, InputError
from scoreseek.melody.files.humdrum import read_humdrum
from scoreseek.melody.files.midi import read_midi
from scoreseek.melody.piece import Piece

SUFFIXES = (".krn", ".mid", ".midi", ".mns")


def read_pieces(path: Path) -> list[Piece | Failure]:
    """Every piece in a file, with a `Failure` in place of each that cannot be read."""
    try:
        data = path.read_bytes()
        piece = read_midi(data) if data.startswith(b"MThd") else read_humdrum(data.decode(errors="replace"))
    except (InputError, OSError) as error:
        return [Failure(str(path), str(error))]
    return [replace(piece, title=piece.title or path.stem)]
