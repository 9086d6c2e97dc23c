"""`.agnostic` transcriptions: one line of tokens for each written staff. `#` begins a remark.

An exported reading that nobody has checked ends in a remark with a checksum of its tokens. Such a line holds
its staff's place but is not truth, until the user changes a token or deletes the remark.
"""

import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

from scoreseek.errors import InputError
from scoreseek.notation.symbols import Clef, Custos, symbol_of
from scoreseek.notation.tokens import canonical_token
from scoreseek.text import decode

MAX_TRANSCRIPTION_BYTES = 200_000  # about 10,000 symbols; a full page has under 1,000

Tokens = tuple[str, ...]

_REMARK = re.compile(r"(?<!\S)#")


@dataclass(frozen=True)
class Transcription:
    """The lines of one page. `str` gives the text of a file that reads back the same.

    >>> Transcription.parse("clef.C-L3 note.half_up:S3  # the tenor").lines
    (('clef.C-L3', 'note.minima-S3'),)
    """

    lines: tuple[Tokens, ...]
    unchecked: frozenset[int] = frozenset()  # indices of the lines that are only a recogniser's readings

    @classmethod
    def from_bytes(cls, data: bytes) -> "Transcription":
        if len(data) > MAX_TRANSCRIPTION_BYTES:
            raise InputError(f"the transcription is larger than {MAX_TRANSCRIPTION_BYTES // 1000} kB")
        return cls.parse(decode(data))

    @classmethod
    def parse(cls, text: str) -> "Transcription":
        """A lone first line is a whole page, as in SEILS. An empty line before it keeps it one staff."""
        lines: list[Tokens] = []
        rows, unchecked = text.splitlines(), set()
        for number, row in enumerate(rows, 1):
            symbols, *remark = _REMARK.split(row, maxsplit=1)
            try:
                tokens = tuple(map(canonical_token, symbols.split()))
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            if tokens:
                if remark and _unchecked_mark(tokens) in " ".join(remark[0].split()):
                    unchecked.add(len(lines))
                lines.append(tokens)
        if len(lines) == 1 and rows[0].strip() and not unchecked:
            lines = _split_at_custodes(lines[0])
        return cls(tuple(lines), frozenset(unchecked))

    @property
    def checked(self) -> list[Tokens]:
        return [line for index, line in enumerate(self.lines) if index not in self.unchecked]

    def vouches_for(self, part: Tokens) -> bool:
        """Whether a run of tokens, which may be part of a line or several, lies within the checked lines."""
        return f" {' '.join(part)} " in f" {' '.join(chain.from_iterable(self.checked))} "

    def __str__(self) -> str:
        would_be_cut = len(self.lines) == 1 and len(_split_at_custodes(self.lines[0])) > 1
        return "\n" * would_be_cut + format_transcription(self.lines, self.unchecked)


def read_transcription(path: Path) -> list[Tokens]:
    """The tokens of each staff that the file vouches for."""
    with path.open("rb") as file:
        return Transcription.from_bytes(file.read(MAX_TRANSCRIPTION_BYTES + 1)).checked


def format_transcription(staves: Sequence[Sequence[str]], unchecked: Collection[int] = ()) -> str:
    rows = []
    for index, tokens in enumerate(staves):
        remark = f"  # {_unchecked_mark(tokens)}: correct this line, or delete this remark if it is right"
        rows += [" ".join(tokens) + remark * (index in unchecked) + "\n"] if tokens else []
    return "".join(rows)


def _unchecked_mark(tokens: Sequence[str]) -> str:
    return f"unchecked {zlib.crc32(' '.join(map(canonical_token, tokens)).encode()):08x}"


def _split_at_custodes(tokens: Tokens) -> list[Tokens]:
    """SEILS does not mark where a staff ends, but the next one begins wherever a clef follows a custos."""
    breaks = [
        index
        for index, (before, token) in enumerate(pairwise(tokens), 1)
        if isinstance(symbol_of(before), Custos) and isinstance(symbol_of(token), Clef)
    ]
    return [tokens[start:end] for start, end in pairwise([0, *breaks, len(tokens)])]
