import pytest

from scoreseek.errors import InputError
from scoreseek.text import decode

TITLES = {
    "cp1252": ["Müllerin", "Skåne", "Niño", "Frère Jacques", "Paddy’s Jig", "Kyrie – Gloria"],
    "cp1250": ["Dvořák", "Płynie Wisła"],
    "cp1251": ["Катюша", "Рябина"],
    "cp932": ["故郷", "春の歌"],
    "gbk": ["茉莉花", "小河"],
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"], ("Plain", "é", "茉莉花")),
}
FILES = ["X:1\r\nT:{}\r\nK:C\r\nCDEF|\r\n", "file,song\na.abc,{}\n", "<title>{}</title>" + "<note/>" * 500]


@pytest.mark.parametrize(("encoding", "title"), [(e, title) for e in TITLES for title in TITLES[e]])
def test_one_short_title_tells_the_encoding(encoding, title):
    for text in (file.format(title) for file in FILES):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("title", "declared", "saved"),
    [
        ("Üsküdar’a gider iken ş", "windows-1254", "cp1254"),
        ("O’Neill’s", "ISO-8859-1", "cp1252"),
        ("Müllerin", "ISO-8859-1", "utf-8"),
        ("Müllerin", "UTF-8", "cp1252"),
    ],
)
def test_a_declared_encoding_holds_unless_the_bytes_contradict_it(title, declared, saved):
    assert decode(title.encode(saved), declared) == title


def test_accents_are_composed():
    assert decode("Mu\u0308llerin".encode()) == "M\u00fcllerin"


def test_bytes_that_are_not_text_are_refused():
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(b"\xff\xfeT\0\x00\xd8T")
