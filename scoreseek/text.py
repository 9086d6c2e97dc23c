"""Turning the bytes of a user's file into text."""

import codecs
import re
import unicodedata

import chardet

from scoreseek.errors import InputError

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "gb18030")
# Windows writes its own larger code page under each of these names.
SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030"}
_CONTROLS = dict.fromkeys(range(32), " ")


def decode(data: bytes, declared: str = "utf-8") -> str:
    """The text of a file in Unicode or a common Windows code page, in NFC and without a byte-order mark.

    `declared` is the encoding that the file names for itself. Raises `InputError` if it is not text.

    >>> decode(b"T:M\\xfcllerin")
    'T:Müllerin'
    """
    # A title's few letters would be lost among the notes and tags, so only the lines beyond ASCII are judged.
    lines = b"" if data.isascii() else b"\n".join(line for line in data.splitlines() if not line.isascii())
    phrases = dict.fromkeys(re.split(rb"[\0-\x1f<>]", lines))
    sample = (
        data if b"\0" in data[:4] else b"".join(phrase + b"\n" for phrase in phrases if not phrase.isascii())
    )
    try:
        name = codecs.lookup(declared).name
        pages = CODE_PAGES if name.startswith(("utf", "ascii")) else (SUPERSETS.get(name, name),)
        encoding = chardet.detect(sample, include_encodings=UNICODE + pages, no_match_encoding=None)[
            "encoding"
        ]
        return unicodedata.normalize("NFC", data.decode(encoding or "utf-8").removeprefix("\ufeff"))
    except (LookupError, ValueError) as error:
        raise InputError("it is not text in a known encoding; save it as UTF-8") from error


def one_line(text: str) -> str:
    """With single spaces and composed accents, so that texts which look the same are equal."""
    return unicodedata.normalize("NFC", " ".join(text.translate(_CONTROLS).split()))
