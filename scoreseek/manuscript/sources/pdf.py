"""PDF pages, rendered as a viewer shows them."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.source import check_size
from scoreseek.manuscript.staff import Image

_UNSCANNED_SIDE = 3500  # pixels along a page that is drawn, not scanned: A4 at 300 dots an inch
_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents


def page_labels(path: Path) -> list[str]:
    """One label a page, empty where the document gives none."""
    with _opened(path) as document:
        return [document.get_page_label(index) for index in range(len(document))]


def load(path: Path, number: int) -> Image:
    with _opened(path) as document:
        if not 1 <= number <= len(document):
            raise InputError(f"the file has no page {number}")
        page = document[number - 1]
        # Rendering rounds the size up, and one pixel too many would blur the whole scan.
        scale = _scale(page) * (1 - 1e-6)
        check_size(*(math.ceil(side * scale) for side in page.get_size()))
        with closing(page.render(scale, rev_byteorder=True)) as bitmap:
            return np.array(bitmap.to_numpy()[..., :3])


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pypdfium2

    try:
        with _LOCK, closing(pypdfium2.PdfDocument(path)) as document:
            yield document
    except (pypdfium2.PdfiumError, OSError) as error:
        raise InputError(f"the PDF cannot be read ({error})") from error


def _scale(page: Any) -> float:
    """Pixels to the point: those of the finest image that fills a good part of the page."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    scales = []
    for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
        matrix, form = image.get_matrix(), image.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        area = abs(matrix.a * matrix.d - matrix.b * matrix.c)
        if area > math.prod(page.get_size()) / 4:
            scales.append(math.sqrt(math.prod(image.get_px_size()) / area))
    return max(scales, default=_UNSCANNED_SIDE / max(page.get_size()))
