"""Every likely source of pages is read or named."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.sources import load_page, page_sources
from scoreseek.manuscript.staff import grey
from tests.manuscript.sources.test_pages import PAGE, assert_shows, loaded

CASES = Path(__file__).parents[2] / "cases/pages"


def saved(page=PAGE, format="PNG", **options):
    Image.fromarray(page).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def failures(path):
    return {Path(item.source).name: item.cause for item in page_sources(path) if isinstance(item, Failure)}


def test_a_layered_pdf_is_rendered_at_its_sharpest_layer():
    (page,) = loaded(CASES / "layered.pdf")
    assert page.shape == (765, 1440, 3)
    assert len(find_staves(grey(page))) == 3


def test_a_png_with_a_large_colour_profile_is_read():
    assert failures(CASES / "large-profile.png") == {}
    (page,) = loaded(CASES / "large-profile.png")
    assert len(find_staves(grey(page))) == 3


def test_a_phones_heic_is_read_beside_its_jpeg():
    assert [page.shape for page in loaded(CASES / "phone-photos")] == [(576, 1440, 3), (765, 1440, 3)]


@pytest.mark.parametrize(
    ("name", "format"), [("a.jfif", "JPEG"), ("a.GIF", "GIF"), ("a.avif", "AVIF"), ("a.pgm", "PPM")]
)
def test_other_kinds_of_image_in_a_folder_are_read(tmp_path, name, format):
    (tmp_path / name).write_bytes(saved(format=format))
    assert failures(tmp_path) == {}
    assert_shows(*loaded(tmp_path), tolerance=1)


def test_a_heic_is_turned_once(tmp_path):
    from pillow_heif import from_pillow

    exif = Image.Exif()
    exif[0x0112] = 6
    from_pillow(Image.fromarray(np.rot90(PAGE))).save(tmp_path / "a.heic", exif=exif.tobytes(), quality=95)
    assert failures(tmp_path) == {}
    assert_shows(*loaded(tmp_path), tolerance=1)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("f2.NEF", saved(format="TIFF"), "raw file"),
        ("f2.jxl", b"\xff\x0a", "convert it to JPEG"),
        ("book.djvu", b"AT&TFORM", "convert it to PDF"),
        ("book.tar.gz", b"\x1f\x8b", "unpack it"),
        ("book.zip", b"PK\x03\x04", "the zip cannot be read"),
        ("default", saved(format="JPEG"), "give it its suffix"),
        ("Ms. 12", saved(format="PDF"), "give it its suffix"),
        ("f2.agnostic", b"clef.C-L1", "no page has its name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_likely_source_that_is_not_read_is_named(tmp_path, name, data, cause):
    files = {"f1.png": saved(), "notes.txt": b"Seen in May", "Thumbs.db": b"\xd0\xcf", name: data}
    for file, content in files.items():
        (tmp_path / file).write_bytes(content)
    assert list(failures(tmp_path)) == [name]
    assert cause in failures(tmp_path)[name]
    assert list(failures(write_zip(tmp_path / "all.zip", files))) == [name]


def test_a_raw_file_is_not_mistaken_for_its_thumbnail(tmp_path):
    (tmp_path / "a.dng").write_bytes(saved(format="TIFF"))
    assert "raw file" in failures(tmp_path / "a.dng").get("a.dng", "")


def test_a_linked_folder_is_read_once(tmp_path):
    for folder in ("book", "elsewhere"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{folder}.png").write_bytes(saved())
    for name, target in (("a", "elsewhere"), ("b", "elsewhere"), ("loop", "book"), ("up", ".")):
        (tmp_path / "book" / name).symlink_to(tmp_path / target)
    assert [source.name for source in page_sources(tmp_path / "book")] == ["elsewhere", "book"]


def test_a_zip_is_one_book_in_natural_order(tmp_path):
    two_pages = saved(format="TIFF", save_all=True, append_images=[Image.fromarray(PAGE.T)])
    files = {
        "Missal/": b"",
        "Missal/f10.png": saved(255 - PAGE),
        "Missal/f2.PNG": saved(),
        "Missal/part 2\\leaves.tif": two_pages,
        "Missal/z.pdf": saved(format="PDF"),
        "Missal/.DS_Store": b"",
        "__MACOSX/Missal/._f2.PNG": b"\0\5\x16\7",
    }
    path = write_zip(tmp_path / "scans.zip", files)
    assert failures(path) == {}
    sources = page_sources(path)
    labels = ["f2", "f10", "part 2/leaves/1", "part 2/leaves/2", "z"]
    assert [(source.name, source.label) for source in sources] == [(f"scans/{name}", name) for name in labels]
    assert [source.number for source in sources] == [1, 2, 3, 4, 5]
    assert {(source.location, source.origin, source.book) for source in sources} == {
        (str(path), str(path), "scans")
    }
    for image, page in zip(loaded(path), [PAGE, 255 - PAGE, PAGE, PAGE.T, PAGE], strict=True):
        assert_shows(image, page, tolerance=1)
    assert page_sources(tmp_path) == sources


@pytest.mark.parametrize(("page", "names"), [(PAGE, ["f1"]), (PAGE[::-1], ["book/f1", "f1"])])
def test_a_zip_that_lies_beside_its_own_files_is_not_read_again(tmp_path, page, names):
    write_zip(tmp_path / "book.zip", {"scans/f1.bmp": saved(format="BMP")})
    (tmp_path / "f1.bmp").write_bytes(saved(page, "BMP"))
    assert [source.name for source in page_sources(tmp_path)] == names


def test_a_zips_names_may_be_utf_8_without_saying_so(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"Dur__n.png": saved()})
    path.write_bytes(path.read_bytes().replace(b"Dur__n", "Durón".encode()))
    assert [source.label for source in page_sources(path)] == ["Durón"]
    assert_shows(*loaded(path))


def test_a_page_of_a_zip_is_found_by_its_name_after_the_zip_has_changed(tmp_path):
    (source,) = page_sources(write_zip(tmp_path / "a.zip", {"f2.png": saved()}))
    write_zip(tmp_path / "a.zip", {"f1.png": saved(255 - PAGE), "f2.png": saved()})
    assert_shows(load_page(source, tmp_path))
    write_zip(tmp_path / "a.zip", {"f1.png": saved()})
    with pytest.raises(InputError, match=r"no longer holds f2\.png"):
        load_page(source, tmp_path)


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (24, (500_000_001).to_bytes(4, "little"), "limit of 500 MB"),
        (8, b"\1", "password"),
        (10, b"\x09", "method"),
    ],
)
def test_a_file_in_a_zip_is_refused_from_the_directory_and_the_rest_is_listed(tmp_path, offset, patch, cause):
    path = write_zip(tmp_path / "a.zip", {"f1.png": saved(), "f2.png": saved()})
    data = bytearray(path.read_bytes())
    start = data.index(b"PK\1\2") + offset
    data[start : start + len(patch)] = patch
    path.write_bytes(data)
    page, failure = page_sources(path)
    assert (page.name, failure.source) == ("a/f2", str(path / "f1.png"))
    assert cause in failure.cause


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_TOTAL_BYTES"])
def test_a_zip_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"scoreseek.manuscript.sources.archive.{limit}", 1)
    path = write_zip(tmp_path / "a.zip", {"f1.png": saved(), "f2.png": saved()})
    assert "over the limit" in failures(path)["a.zip"]


def test_a_zip_without_pages_is_named(tmp_path):
    assert failures(write_zip(tmp_path / "a.zip", {"a.txt": b""})) == {
        "a.zip": "the zip holds no images or PDFs"
    }
