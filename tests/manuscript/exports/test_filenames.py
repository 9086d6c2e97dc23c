import pytest

from scoreseek.manuscript.exports.filenames import distinct_paths


@pytest.mark.parametrize(
    ("pages", "paths"),
    [
        ([(1, "A", "f1.v2"), (2, "B", "scan/2")], ["f1.v2.x", "scan/2.x"]),
        ([(1, "A/B", "f1"), (2, "C", "F1"), (3, "C", "f1")], ["A_B/f1.x", "C/F1.x", "C (2)/f1.x"]),
        ([(1, "A", "f1"), (1, "A", "F1"), (1, "A", "f1 (2)")], ["f1.x", "F1 (3).x", "f1 (2).x"]),
        (
            [(1, "A", "../1"), (1, "A", "/2"), (1, "A", "C:\\a/3"), (1, "A", "nul")],
            ["_/1.x", "_/2.x", "C__a/3.x", "_nul.x"],
        ),
        ([(1, "A", "é" * 300)], ["é" * 100 + ".x"]),
    ],
)
def test_each_page_gets_a_file_of_its_own_inside_the_folder(pages, paths):
    assert [path.as_posix() for path in distinct_paths(pages, ".x")] == paths
