from datetime import date

import openpyxl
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
        ("file,song\na,#N/A", "line 2 has the spreadsheet's error #N/A"),
        ("file,song,Song\na,b,c", "two columns are named “song”"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "save it as .xlsx or CSV"),
    ],
)
def test_mistakes_are_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        labels_in(tmp_path, content)


@pytest.mark.parametrize(
    ("song", "encoding"),
    [("Müllerin", "cp1252"), ("Катюша", "cp1251"), ("Dvořák", "utf-16"), ("故郷", "cp932")],
)
def test_any_common_encoding(tmp_path, song, encoding):
    assert labels_in(tmp_path, f"file\tsong\r\na\t{song}\r\n".encode(encoding)) == [Label("a", song)]


def test_accents_are_composed(tmp_path):
    assert labels_in(tmp_path, "file,song\na,Mu\u0308ller") == [Label("a", "M\u00fcller")]


def test_a_workbook_with_a_cover_sheet_numbers_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["My tunes"])
    sheet = book.create_sheet()
    for row in [[], ["File", "Song", "Fold", "Heard"], [7, "Été", 1.0, date(1950, 3, 1)], ["b.mid", None, 2]]:
        sheet.append(row)
    sheet.merge_cells("B3:B4")
    book.save(tmp_path / "labels.xlsx")
    labels = read_labels(tmp_path / "labels.xlsx")
    assert labels == [Label("7", "Été", 1), Label("b.mid", "Été", 2)]
    assert labels[0].fields == {"Heard": "1950-03-01"}


def test_other_columns_are_kept_and_need_no_song(tmp_path):
    (label,) = labels_in(tmp_path, "file;Region;;singer\na;Wales, north;x;\n")
    assert (label.song, label.fields, label.has_fold) == ("", {"Region": "Wales, north"}, False)


def test_an_empty_fold_is_told_from_a_missing_column(tmp_path):
    (label,) = labels_in(tmp_path, "file,song,fold\na,b,\n")
    assert (label.fold, label.has_fold) == (None, True)
