import json
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pypdfium2
import pytest
from PIL import Image, TiffImagePlugin

from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources import PageSource, load_page, page_sources

PAGE = np.full((48, 80), 255, np.uint8)
PAGE[:16, :32] = 0
PAGE[32:, :16] = 128


def loaded(path):
    return [load_page(source, path.parent) for source in page_sources(path)]


def assert_shows(image, expected=PAGE, tolerance=0):
    assert image.dtype == np.uint8
    assert image.shape[:2] == expected.shape
    assert np.abs(np.atleast_3d(image).astype(int) - expected[..., None]).mean() <= tolerance


def test_a_folder_is_listed_in_natural_order_without_hidden_or_other_files(tmp_path):
    for name in ["f10.png", "f2v.PNG", "f2.png", "F1.jpg", "tomo é 2/a.tif", "._f1.png", ".old/b.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(PAGE).save(tmp_path / name)
    (tmp_path / "f2.agnostic").write_text("clef.C-L1")
    sources = page_sources(tmp_path)
    assert [source.name for source in sources] == ["F1", "f2", "f2v", "f10", "a"]
    assert sources[-1].book == "tomo é 2"
    assert_shows(load_page(PageSource(**json.loads(json.dumps(asdict(sources[-1])))), tmp_path))


@pytest.mark.parametrize(
    ("suffix", "options"), [("jpg", {}), ("png", {}), ("tif", {}), ("tif", {"compression": "tiff_lzw"})]
)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(tmp_path, suffix, options, orientation):
    turned = np.rot90(PAGE)
    stored = [
        PAGE,
        PAGE[:, ::-1],
        PAGE[::-1, ::-1],
        PAGE[::-1],
        PAGE.T,
        turned,
        turned[:, ::-1],
        turned[::-1, ::-1],
    ]
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored[orientation - 1]).save(tmp_path / f"a.{suffix}", exif=exif, **options)
    assert_shows(*loaded(tmp_path / f"a.{suffix}"), tolerance=1)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("little.tif", (PAGE * 257.0).astype("<u2")),
        ("big.tif", (PAGE * 257.0).astype(">u2")),
        ("twelve.tif", (PAGE * (4095 / 255)).round().astype("<u2")),
        ("float.tif", (PAGE / 255).astype(np.float32)),
        ("deep.png", (PAGE * 257.0).astype("<u2")),
        ("deep.jp2", (PAGE * 257.0).astype("<u2")),
    ],
)
def test_deep_grey_gives_the_eight_bit_page(tmp_path, name, values):
    Image.fromarray(values).save(tmp_path / name)
    assert_shows(*loaded(tmp_path / name))


def test_a_deep_tiff_may_store_white_as_zero(tmp_path):
    Image.fromarray(((255 - PAGE) * 257.0).astype("<u2")).save(tmp_path / "a.tif", tiffinfo={262: 0})
    assert_shows(*loaded(tmp_path / "a.tif"))


@pytest.mark.parametrize(
    ("mode", "suffix"), [("P", "png"), ("CMYK", "tif"), ("CMYK", "jpg"), ("RGB", "jp2"), ("RGB", "bmp")]
)
def test_colour_modes_give_the_same_page(tmp_path, mode, suffix):
    Image.fromarray(PAGE).convert(mode).save(tmp_path / f"a.{suffix}")
    assert_shows(*loaded(tmp_path / f"a.{suffix}"), tolerance=1)


def test_one_bit_pages_are_black_and_white(tmp_path):
    Image.fromarray(PAGE > 0).save(tmp_path / "a.tif", compression="group4")
    assert_shows(*loaded(tmp_path / "a.tif"), np.where(PAGE > 0, 255, 0))


@pytest.mark.parametrize("channels", [1, 3])
def test_transparency_shows_white_paper(tmp_path, channels):
    Image.fromarray(np.dstack([PAGE * 0] * channels + [255 - PAGE])).save(tmp_path / "a.png")
    assert_shows(*loaded(tmp_path / "a.png"))


@pytest.mark.parametrize("suffix", ["tif", "pdf"])
def test_pages_of_one_file_are_numbered_and_load_from_many_threads(tmp_path, suffix):
    pages, path = [PAGE, PAGE.T, 255 - PAGE], tmp_path / f"Cancionero ñ.{suffix}"
    first, *others = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=others, resolution=150)
    sources = page_sources(path)
    assert [source.name for source in sources] == ["Cancionero ñ/1", "Cancionero ñ/2", "Cancionero ñ/3"]
    with ThreadPoolExecutor(4) as pool:
        images = pool.map(load_page, sources * 10, [tmp_path] * 30)
    for image, page in zip(images, pages * 10, strict=True):
        assert_shows(image, page, tolerance=1)
    with pytest.raises(InputError, match="no page 4"):
        load_page(replace(sources[0], number=4), tmp_path)


def test_previews_are_not_pages(tmp_path):
    page, preview = Image.fromarray(PAGE), Image.fromarray(PAGE[::4, ::4])
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, reduced in [(preview, 1), (page, 0)]:
            image.save(file, "TIFF", tiffinfo={254: reduced})
            file.newFrame()
    page.save(tmp_path / "phone.jpg", "MPO", save_all=True, append_images=[preview])
    assert_shows(*loaded(tmp_path / "a.tif"))
    assert_shows(*loaded(tmp_path / "phone.jpg"), tolerance=1)


def test_a_pdf_image_stored_inverted_is_shown_as_a_viewer_does(tmp_path):
    Image.fromarray(255 - PAGE).save(tmp_path / "a.pdf")
    stored = (tmp_path / "a.pdf").read_bytes()
    (tmp_path / "a.pdf").write_bytes(stored.replace(b"/DeviceGray", b"/DeviceGray /Decode [1 0]"))
    assert_shows(*loaded(tmp_path / "a.pdf"), tolerance=1)


def test_a_scan_placed_on_another_pdf_page_keeps_its_pixels(tmp_path):
    Image.fromarray(PAGE).save(tmp_path / "scan.pdf")
    with pypdfium2.PdfDocument(tmp_path / "scan.pdf") as scan, pypdfium2.PdfDocument.new() as book:
        form, page = scan.page_as_xobject(0, book).as_pageobject(), book.new_page(320, 192)
        form.transform(pypdfium2.PdfMatrix().scale(4, 4))
        page.insert_obj(form)
        page.gen_content()
        book.new_page(100, 200)
        book.save(tmp_path / "book.pdf")
    scanned, drawn = loaded(tmp_path / "book.pdf")
    assert_shows(scanned, tolerance=1)
    assert drawn.shape == (3500, 1750, 3)


def test_the_real_inverted_pdf_has_white_paper(real_data):
    (page,) = loaded(real_data / "formats/pdf/macque_goditipur_A.pdf")
    assert page.shape[1] == 1200
    assert np.median(page[450:1100]) > 200


def test_bad_files_are_named_and_the_rest_is_listed(tmp_path):
    Image.fromarray(PAGE).save(tmp_path / "c.png")
    (tmp_path / "a.jpg").write_text("not an image")
    (tmp_path / "b.pdf").write_text("%PDF-1.4 and no more")
    image, pdf, good = page_sources(tmp_path)
    assert (image.source, image.cause[:16]) == (str(tmp_path / "a.jpg"), "not a JPEG, PNG,")
    assert "the PDF cannot be read" in pdf.cause
    assert good.name == "c"
    assert page_sources(tmp_path / "gone.png")[0].cause == "no such file"


def test_an_empty_folder_is_a_failure(tmp_path):
    assert page_sources(tmp_path) == [Failure(str(tmp_path), "the folder holds no images or PDFs")]


def test_a_truncated_image_is_refused_when_loaded(tmp_path):
    Image.effect_noise((200, 200), 50).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:3000])
    with pytest.raises(InputError, match="truncated"):
        loaded(tmp_path / "a.jpg")


def png_claiming(path, width, height):
    Image.fromarray(PAGE).save(path)
    stored = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + stored[24:29]
    path.write_bytes(stored[:12] + header + struct.pack(">I", zlib.crc32(header)) + stored[33:])
    return path


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("size", [(21_000, 20_000), (90_000, 90_000), (40_000, 10)])
def test_a_page_over_the_limit_is_refused_from_its_header(tmp_path, size):
    (failure,) = page_sources(png_claiming(tmp_path / "a.png", *size))
    assert "limit of 400 megapixels" in failure.cause


def test_a_very_large_scan_is_within_the_limit(tmp_path):
    assert page_sources(png_claiming(tmp_path / "a.png", 20_000, 15_000))[0].name == "a"


def test_a_folder_above_the_working_one_is_known_by_its_own_name(tmp_path, monkeypatch):
    (tmp_path / "Songbook" / "notes").mkdir(parents=True)
    Image.new("L", (8, 8)).save(image := tmp_path / "Songbook" / "f1r.png")
    monkeypatch.chdir(tmp_path / "Songbook" / "notes")
    for spelling in ("..", "../f1r.png"):
        (source,) = page_sources(spelling)
        assert (source.book, source.location) == ("Songbook", str(image))
