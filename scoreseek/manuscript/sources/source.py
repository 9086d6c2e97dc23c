"""What a project remembers about a page, and how large a page may be."""

from dataclasses import dataclass
from pathlib import PurePath

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.names import NaturalKey, is_address, natural

MAX_PIXELS = 400_000_000
MAX_SIDE = 32_000  # OpenCV cannot resample beyond 16-bit coordinates


@dataclass(frozen=True)
class PageSource:
    """Enough to load one page again and to cite it.

    Every field is a plain string or integer. A field added later has a default, so older projects load.
    """

    name: str  # the file's stem; "stem/2" in a file of several pages; "stem/f2r" in a zip
    location: str  # an absolute path or an image address
    number: int = 1  # the page's place in its file, zip or manifest, from 1
    label: str = ""  # the folio or page number that the source itself gives
    book: str = ""
    credit: str = ""
    rights: str = ""
    canvas: str = ""  # the IIIF canvas, whose units need not be pixels
    canvas_width: int = 0
    canvas_height: int = 0
    manifest: str = ""  # the IIIF manifest's address or path
    fallback: str = ""  # the image's own address, if `location` is a request to its service
    rotation: str = ""  # as the Image API writes it, such as "90" or "!180", if the canvas turns its image
    member: str = ""  # the file inside a zip
    member_number: int = 1  # the page's place in that file

    @property
    def origin(self) -> str:
        """What holds the page's book: the folder of a lone page, else its file, zip or manifest.

        It is empty for a IIIF page stored in format 1, which did not record the manifest.

        >>> PurePath(PageSource("f2r", "/scans/Missal/f2r.jpg").origin).name
        'Missal'
        """
        if is_address(self.location):
            return self.manifest
        return self.location if "/" in self.name else str(PurePath(self.location).parent)


def reading_order(source: PageSource) -> tuple[NaturalKey, str, int]:
    """A sort key for the pages of one book: by file name (f2, f2v, f10), then by place in the file."""
    file = PurePath("" if is_address(source.location) else source.location)
    return natural(file.stem), file.name, source.number


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"the page is {width:,} × {height:,} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side"
        )
