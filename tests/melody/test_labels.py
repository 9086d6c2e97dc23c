import pytest

from scoreseek.errors import InputError
from scoreseek.melody.labels import Label, read_labels


def labels_in(folder, content):
    (path := folder / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(path)


@pytest.mark.parametrize(
    "content",
    [
        'file,song,fold\na b.mid,"Été, été",1\n007,Ode,\n',
        "\ufeffMy tunes;;\r\n;;\r\n Song ;FILE;Fold;\r\nÉté, été;a b.mid;1,0;\r\n\r\n;;;\r\nOde;007\r\n",
        "sep=\t\nid\tfile\tsong\tfold\n1\ta\u00a0b.mid\t Été, été \t1.0\n"
        "id\tfile\tsong\tfold\n2\t007\tOde\t\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, content):
    assert labels_in(tmp_path, content) == [Label("a b.mid", "Été, été", 1), Label("007", "Ode")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,tune\na,b", "no row names the columns"),
        ("file,song\n", "no row under the header"),
        ("file,song,fold\na,b,first", "line 2 has the fold “first”"),
        ("file,song\na,b\na,c", "line 3 gives “a” a second song"),
        ("file,song\na,Night, holy", "line 2 has more cells"),
        ("file,song\na,Été".encode("cp1252"), "Save it as “CSV UTF-8”"),
    ],
)
def test_mistakes_are_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        labels_in(tmp_path, content)
