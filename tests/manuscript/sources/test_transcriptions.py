"""Which book a page is in, where in it, and which file transcribes it."""

import os
from dataclasses import asdict

import pytest
from PIL import Image

from scoreseek.manuscript import sources
from scoreseek.manuscript.sources import PageSource, page_sources
from tests.manuscript.sources.test_kinds import failures, saved, write_zip
from tests.manuscript.sources.test_pages import PAGE

TWO_PAGES = saved(format="TIFF", save_all=True, append_images=[Image.fromarray(PAGE.T)])


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("image", "name"),
    [
        ("k.png", "k.agnostic"),
        ("k.png", "K.AGNOSTIC"),
        ("h.png", "h.agnostic.txt"),
        ("h.png", "h.png.agnostic"),
        ("f. 1.png", "f. 1.agnostic.agnostic"),
        ("Dur\u00f3n.png", "Duro\u0301n.agnostic"),
        ("scan.tif", "Scan/2.Agnostic"),
    ],
)
def test_a_transcription_is_found_however_its_name_is_spelt(tmp_path, zipped, image, name):
    files = {f"book/{image}": TWO_PAGES if "tif" in image else saved(), f"book/{name}": b"clef.C-L1"}
    place = write_zip(tmp_path / "a.zip", files) if zipped else write(tmp_path, files)
    *others, page = page_sources(place)
    assert sources.transcription_of(page) == (b"clef.C-L1", str(place / "book" / name))
    assert not any(map(sources.transcription_of, others))


def test_a_transcription_exported_beside_a_zip_is_found(tmp_path):
    (page,) = page_sources(write_zip(tmp_path / "a.zip", {"book/f1.png": saved()}))
    assert sources.transcription_of(page) is None
    write(tmp_path, {f"{page.name}.agnostic": b"dot-S1"})
    assert sources.transcription_of(page) == (b"dot-S1", str(tmp_path / "a/f1.agnostic"))


def test_the_exact_name_wins_and_the_other_is_named(tmp_path):
    write(tmp_path, {"f1.png": saved(), "f1.agnostic.txt": b"old", "f1.agnostic": b"new"})
    assert list(failures(tmp_path)) == ["f1.agnostic.txt"]
    assert sources.transcription_of(page_sources(tmp_path)[0])[0] == b"new"


def test_pages_that_differ_only_in_case_do_not_share_a_transcription(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"A.png": saved(), "a.png": saved(), "a.agnostic": b"dot-S1"})
    assert [bool(sources.transcription_of(page)) for page in page_sources(path)] == [False, True]


def test_a_deleted_transcription_is_gone_at_once(tmp_path):
    write(tmp_path, {"f1.png": saved(), "f1.agnostic": b"dot-S1"})
    os.utime(tmp_path, (0, 0))
    (page,) = page_sources(tmp_path)
    assert sources.transcription_of(page)
    (tmp_path / "f1.agnostic").unlink()
    assert sources.transcription_of(page) is None


def test_origin_and_order(tmp_path):
    write(tmp_path, {"f10.png": saved(), "F2v.png": saved(), "f2.png": saved(), "scan.tif": TWO_PAGES})
    pages = page_sources(tmp_path)
    assert [page.origin for page in pages] == [str(tmp_path)] * 3 + [str(tmp_path / "scan.tif")] * 2
    names = [page.name for page in sorted(set(pages), key=sources.reading_order)]
    assert names == ["f2", "F2v", "f10", "scan/1", "scan/2"]


def test_a_source_stored_in_format_1_loads(tmp_path):
    (page,) = page_sources(write(tmp_path, {"f1.png": saved()}))
    old = "name location number label book credit rights canvas canvas_width canvas_height"
    assert PageSource(**{field: asdict(page)[field] for field in old.split()}) == page
