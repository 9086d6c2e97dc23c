"""A project's manuscripts, and the values that the engine takes and returns for them.

A `Staff` maps between page pixels and its strip. A strip is `STRIP_HEIGHT` rows high, its lines are `SPACING`
rows apart, `MARGIN` columns lie before and after them, and `row_of` gives the row of a line or a space.
"""

from scoreseek.engine.pages.records import Book, Checking, Page, PageStaff
from scoreseek.manuscript.decoding import Posteriorgram
from scoreseek.manuscript.evaluation import Evaluation, Retrieval, SearchQuality
from scoreseek.manuscript.lookalikes import Place
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.search.index import Evidence, Explanation, Mark
from scoreseek.manuscript.sources import SUFFIXES
from scoreseek.manuscript.staff import MARGIN, SPACING, STRIP_HEIGHT, Image, Staff, row_of

__all__ = [
    "MARGIN",
    "SPACING",
    "STRIP_HEIGHT",
    "SUFFIXES",
    "Book",
    "Checking",
    "Evaluation",
    "Evidence",
    "Explanation",
    "Image",
    "Mark",
    "Page",
    "PageStaff",
    "Place",
    "Posteriorgram",
    "Reading",
    "Retrieval",
    "SearchQuality",
    "Slot",
    "Staff",
    "row_of",
]
