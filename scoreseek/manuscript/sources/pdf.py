"""PDF pages, rendered as a viewer shows them."""

import io
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.source import check_size
from scoreseek.manuscript.staff import Image

SUFFIX = ".pdf"

Size = tuple[int, int]

_UNSCANNED_SIDE = 3500  # pixels along a page that is drawn, not scanned: A4 at 300 dots an inch
_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents


def looks_like_pdf(start: bytes) -> bool:
    return start.startswith(b"%PDF-")


def page_labels(file: Path | IO[bytes]) -> list[str]:
    """One label a page, empty where the document gives none."""
    with _opened(file) as document:
        return [document.get_page_label(index) for index in range(len(document))]


def load(file: Path | IO[bytes], number: int) -> Image:
    with _opened(file) as document:
        if not 1 <= number <= len(document):
            raise InputError(f"the file has no page {number}")
        page = document[number - 1]
        # Rendering rounds the size up, and one pixel too many would blur the whole scan.
        scale = _scale(page, partial(_masks, document, number - 1)) * (1 - 1e-6)
        check_size(*(math.ceil(side * scale) for side in page.get_size()))
        with closing(page.render(scale, rev_byteorder=True)) as bitmap:
            return np.array(bitmap.to_numpy()[..., :3])


@contextmanager
def _opened(file: Path | IO[bytes]) -> Iterator[Any]:
    import pypdfium2

    try:
        with (
            _LOCK,
            closing(pypdfium2.PdfDocument(file if isinstance(file, Path) else file.read())) as document,
        ):
            yield document
    except (pypdfium2.PdfiumError, OSError) as error:
        raise InputError(f"the PDF cannot be read ({error})") from error


def _scale(page: Any, masks: Callable[[], dict[Size, Size]]) -> float:
    """Pixels to the point: those of the sharpest images that together fill a good part of the page."""
    placed = list(_placed_images(page))
    scale = _sharpest(placed, page.get_size())
    if placed and (len(placed) > 1 or scale * max(page.get_size()) < _UNSCANNED_SIDE):
        sharper = masks()
        scale = _sharpest([(sharper.get(size, size), area) for size, area in placed], page.get_size())
    return scale


def _sharpest(placed: list[tuple[Size, float]], page_size: tuple[float, float]) -> float:
    covered = 0.0
    for scale, area in sorted(
        ((math.sqrt(math.prod(size) / area), area) for size, area in placed), reverse=True
    ):
        covered += area
        if covered > math.prod(page_size) / 4:
            return scale
    return _UNSCANNED_SIDE / max(page_size)


def _placed_images(page: Any) -> Iterator[tuple[Size, float]]:
    """Each image's size in pixels, and its area in square points."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
        matrix, form = image.get_matrix(), image.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        if area := abs(matrix.a * matrix.d - matrix.b * matrix.c):
            yield image.get_px_size(), area


def _masks(document: Any, index: int) -> dict[Size, Size]:
    """For each size of image on the page, that of its mask where the mask is larger.

    A compressed scan keeps its ink in a sharp mask over blurred colours. PDFium draws masks but does not
    describe them, so pypdf reads a copy of the one page, which PDFium has decrypted and repaired.
    """
    import pypdf
    import pypdfium2

    with closing(pypdfium2.PdfDocument.new()) as copy:
        copy.import_pages(document, [index])
        copy.save(saved := io.BytesIO())
    masks: dict[Size, Size] = {}
    with suppress(pypdf.errors.PyPdfError, LookupError, TypeError, ValueError):
        reader = pypdf.PdfReader(saved)
        for image in (reader.get_object(number) for number in list(reader.xref[0])):
            if not isinstance(image, dict) or "/Width" not in image:
                continue
            for mask in (image[key] for key in ("/Mask", "/SMask") if key in image):
                if isinstance(mask, dict):  # a list would be a range of transparent colours
                    size, mask_size = ((int(item["/Width"]), int(item["/Height"])) for item in (image, mask))
                    masks[size] = max(masks.get(size, size), mask_size, key=math.prod)
    return masks
