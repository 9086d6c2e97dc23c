"""From a file, or typed text, to works. Every reader is plain Python, so no file can crash the program."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import (
    abc,
    gabc,
    humdrum,
    markup,
    mei,
    midi,
    musicxml,
    plaine_easie,
    streams,
    volpiano,
)
from scoreseek.melody.files.writer import named
from scoreseek.melody.singing import audio
from scoreseek.melody.singing.transcript import Recording, Transcript
from scoreseek.notation.work import Work
from scoreseek.text import decode

MAX_MEGABYTES, MAX_XML_MEGABYTES = 10, 50
MAX_TYPED_CHARACTERS = 20_000
BOOKS = ".abc", ".pae", ".volpiano", ".vol"
"""The kinds of file that often hold hundreds of pieces."""

Item = tuple[str, Callable[[], Work]]  # a piece's name within its file, and how to read it


def read_pieces(path: Path) -> list[Work | Failure]:
    """Every piece in a file, with a `Failure` in place of each that cannot be read.

    A piece without a title takes the file's name. `read_pieces(Path("book.abc"))[0].voices[0].notes` are the
    notes of a tunebook's first tune, timed in quarter notes.
    """
    return [read() for read in piece_readers(path)]


def piece_readers(path: Path) -> list[Callable[[], Work | Failure]]:
    """`read_pieces`, one piece at a time. Those of the `BOOKS` can be sent to other processes."""
    try:
        with _causes_named():
            items = list(_items(path))
        if not items:
            raise InputError("it holds no music")
    except InputError as error:
        return [partial(Failure, str(path), str(error))]
    if len(items) == 1:
        return [partial(_piece, items[0][1], path.stem, str(path))]
    return [
        partial(_piece, read, f"{path.stem} {number}", f"{path}, {name}")
        for number, (name, read) in enumerate(items, 1)
    ]


def _piece(read: Callable[[], Work], untitled: str, source: str) -> Work | Failure:
    try:
        with _causes_named():
            piece = read()
        return named(piece, untitled)
    except InputError as error:
        return Failure(source, str(error))


def read_text(text: str) -> Work:
    """The first tune in typed ABC, whose headers are optional, or in Plaine & Easie code or Volpiano.

    >>> [note.pitch for note in read_text("K:G\\nGFG").voices[0].notes]
    [67, 66, 67]
    """
    if len(text) > MAX_TYPED_CHARACTERS:
        raise InputError(f"the text is longer than {MAX_TYPED_CHARACTERS:,} characters")
    items = (
        _chants if volpiano.OPENING.match(text) else _incipits if plaine_easie.OPENING.match(text) else _tunes
    )
    _, read = next(items(text), ("", None))
    if read is None:
        raise InputError("it has no pitched notes")
    with _causes_named():
        piece = read()
    return named(piece, "Typed melody")


@contextmanager
def _causes_named() -> Iterator[None]:
    """Turn what a reader raises on a value that its format forbids into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror})") from error
    except RecursionError as error:
        raise InputError("its elements are nested too deeply, or copy themselves") from error
    except (ArithmeticError, LookupError, ValueError) as error:
        raise InputError(f"it holds a value that its format does not allow ({error})") from error


def _items(path: Path) -> Iterator[Item]:
    reader = READERS.get(path.suffix.lower())
    if not reader:
        raise InputError(f"its name ends in none of {', '.join(SUFFIXES)}")
    limits: dict[object, int] = {_xml: MAX_XML_MEGABYTES, _recording: audio.MAX_MEGABYTES}
    limit = limits.get(reader, MAX_MEGABYTES)
    if path.stat().st_size > limit * 1_000_000:
        raise InputError(f"it is larger than {limit} MB")
    if not path.is_file():
        raise InputError("it is not a file")
    data = path.read_bytes()
    if not data.strip():
        raise InputError("it is empty")
    return reader(data)


def _tunes(text: str) -> Iterator[Item]:
    for name, lines in abc.split_tunebook(text):
        yield name, partial(abc.read_tune, lines)


def _incipits(text: str) -> Iterator[Item]:
    for number, code in enumerate(plaine_easie.split_incipits(text), 1):
        yield f"incipit {number}", partial(plaine_easie.read_incipit, code)


def _chants(text: str) -> Iterator[Item]:
    for number, (title, line) in enumerate(volpiano.split_chants(text), 1):
        yield f"chant {number}", partial(volpiano.read_volpiano, line, title)


def _humdrum(data: bytes) -> Iterator[Item]:
    for number, segment in enumerate(humdrum.split_segments(decode(data)), 1):
        yield f"piece {number}", partial(humdrum.read_humdrum, segment)


def _single(read: Callable[[bytes], Work]) -> Callable[[bytes], Iterator[Item]]:
    """For a format with one piece to a file."""
    return lambda data: iter([("", partial(read, data))])


def _recording(data: bytes) -> Iterator[Item]:
    yield "", lambda: Transcript.of(Recording.read(data))


def _xml(data: bytes) -> Iterator[Item]:
    root = markup.parse_archive(data) if data.startswith(b"PK") else markup.parse_xml(data)
    if root.tag in ("score-partwise", "score-timewise"):
        yield "", partial(musicxml.read_musicxml, root)
    elif root.tag in ("mei", "meiCorpus", "meiHead", "music") or root.find(".//staff/layer") is not None:
        for number, (header, content) in enumerate(mei.find_movements(root), 1):
            yield f"movement {number}", partial(mei.read_movement, header, content)
    else:
        raise InputError(f"it is XML, but neither MusicXML nor MEI: it starts with <{root.tag}>")


READERS: dict[str, Callable[[bytes], Iterator[Item]]] = {
    **dict.fromkeys((".mid", ".midi", ".kar", ".rmi"), _single(midi.read_midi)),
    **dict.fromkeys((".musicxml", ".mxl", ".xml", ".mei"), _xml),
    **dict.fromkeys((".krn", ".kern", ".mns", ".mens"), _humdrum),
    ".abc": lambda data: _tunes(abc.decode_tunebook(data)),
    ".pae": lambda data: _incipits(decode(data)),
    **dict.fromkeys((".musedata", ".msd", ".md2", ".md"), _single(streams.read_musedata)),
    **dict.fromkeys((".nwc", ".nwctxt"), _single(streams.read_noteworthy)),
    ".gabc": _single(lambda data: gabc.read_gabc(decode(data))),
    **dict.fromkeys((".volpiano", ".vol"), lambda data: _chants(decode(data))),
    ".capx": _single(streams.read_capella),
    **dict.fromkeys(audio.SUFFIXES, _recording),
}
SUFFIXES = tuple(suffix for suffix in READERS if suffix != ".md")  # which is more often Markdown


def is_melody_file(path: Path) -> bool:
    """Whether a file that is met in a folder is meant to be read."""
    if path.suffix.lower() != ".md":
        return path.suffix.lower() in SUFFIXES
    with suppress(OSError), path.open("rb") as file:
        return streams.MUSEDATA_MARK in file.read(10_000)
    return False
