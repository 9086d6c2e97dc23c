import pytest

from scoreseek.engine.project import Project
from scoreseek.errors import InputError

BOOK = """X:9\nT:Rising\nO:Wales\nL:1/4\nK:C\nCDEF|GABc|\nw:Hap-py days\n
X:10\nT:Falling\nO:North Wales\nL:1/4\nK:C\ncBAG|FEDC|\n
X:2\nT:Leaping\nL:1/4\nK:C\nCcCc|EeEe|\n"""


@pytest.fixture
def book(project, tmp_path):
    (path := tmp_path / "book.abc").write_text(BOOK)
    project.melodies.add(path)
    return path


def names(project, tests=(), order="name", descending=False):
    catalogue = project.explore.catalogue()
    return [
        catalogue.records[row].name for row in catalogue.sorted(catalogue.where(tests), order, descending)
    ]


def test_a_files_fields_and_words_are_listed_filtered_and_sorted(project, book):
    said = {"title": "Rising", "number": "9", "origin": "Wales", "words": "Happy days"}
    assert project.explore.catalogue().by_id[1].metadata == project.melodies.metadata(1) == said
    assert names(project, [("ORIGIN", "wales")]) == ["Falling", "Rising"]
    assert names(project, [("", "happy"), ("origin", "wales")]) == ["Rising"]
    assert names(project, order="number") == ["Leaping", "Rising", "Falling"]
    assert names(project, order="origin") == ["Falling", "Rising", "Leaping"]
    assert names(project, order="origin", descending=True) == ["Rising", "Falling", "Leaping"]


def test_edits_of_fields_are_undone_and_kept(project, book):
    project.melodies.set_field([1, 3], "Origin", "Kent")
    project.melodies.set_field([2], "origin", "")
    assert project.explore.catalogue().column("origin") == ["Kent", "", "Kent"]
    project.undo()
    with Project(project.path) as again:
        assert again.explore.catalogue().column("origin") == ["Kent", "North Wales", "Kent"]
    with pytest.raises(InputError, match="cannot be edited"):
        project.melodies.set_field([1], "file", "other.abc")


def test_only_a_changed_label_replaces_an_edit(project, book, tmp_path):
    def label(region):
        (labels := tmp_path / "labels.csv").write_text(f"file,region\nbook.abc#9,{region}\n")
        project.melodies.add(book, labels)
        return project.explore.catalogue().column("region")

    assert label("Gwent") == ["Gwent", "", ""]
    project.melodies.set_field([1], "region", "Powys")
    assert (label("Gwent")[0], label("Dyfed")[0]) == ("Powys", "Dyfed")


def test_exported_labels_rebuild_the_songs_and_fields_of_a_tunebook(project, book, tmp_path):
    project.melodies.move([1, 2], "Scale")
    project.melodies.set_field([3], "mood", "wild, loud")
    project.explore.catalogue().export_labels(tmp_path / "labels.csv")
    with Project(tmp_path / "other.scoreseek", create=True) as other:
        added = other.melodies.add(book, tmp_path / "labels.csv")
        assert (added.unmatched_labels, added.notices) == ((), ())
        assert other.explore.catalogue().records == project.explore.catalogue().records


def test_damaged_derived_rows_are_made_again(project, book):
    before = project.explore.catalogue().records, project.explore.search("contour(U)").occurrences()
    with project.database.transaction() as sql:
        sql.execute("UPDATE descriptions SET data = x'00'")
        sql.execute("UPDATE outlines SET data = 'text'")
    with Project(project.path) as again:
        assert (again.explore.catalogue().records, again.explore.search("contour(U)").occurrences()) == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("chants.volpiano", "Ave\n1---f--g--h---g--f\nAve\n1---d--f--e---c--d\n1---h--k--l---k--h\n"),
        ("tunes.abc", "".join(f"X:1\nT:Same\nK:C\n{notes}\n\n" for notes in ("CDEF", "GFED", "CEGc"))),
    ],
)
def test_exported_labels_name_each_piece_of_any_file(project, tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    project.melodies.add(path, no_songs=True)
    project.melodies.move([2], "Second")
    project.melodies.set_field([3], "mood", "bright")
    project.explore.catalogue().export_labels(tmp_path / "labels.csv")
    with Project(tmp_path / "other.scoreseek", create=True) as other:
        assert not other.melodies.add(path, tmp_path / "labels.csv", no_songs=True).unmatched_labels
        catalogue = other.explore.catalogue()
    assert (catalogue.column("song"), catalogue.column("mood")) == (["", "Second", ""], ["", "", "bright"])
