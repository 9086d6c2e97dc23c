"""What a project remembers about a page, and how large a page may be."""

from dataclasses import dataclass

from scoreseek.errors import InputError

MAX_PIXELS = 400_000_000
MAX_SIDE = 32_000  # OpenCV cannot resample beyond 16-bit coordinates


@dataclass(frozen=True)
class PageSource:
    """Enough to load one page again and to cite it. Every field is a plain string or integer."""

    name: str  # the file's stem, or "stem/2" in a file of several pages
    location: str  # an absolute path or an image address
    number: int = 1  # within the file, from 1
    label: str = ""  # the folio or page number that the source itself gives
    book: str = ""
    credit: str = ""
    rights: str = ""
    canvas: str = ""  # the IIIF canvas, whose units need not be pixels
    canvas_width: int = 0
    canvas_height: int = 0


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"the page is {width:,} × {height:,} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side"
        )
