import pytest

from scoreseek.errors import InputError
from scoreseek.spreadsheet import write_csv


def test_a_table_never_takes_the_place_of_a_workbook(tmp_path):
    (path := tmp_path / "Inventory.XLSX").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"end the name in \.csv"):
        write_csv(path, ["title"], [["Ave"]])
    assert path.read_bytes() == b"PK"
