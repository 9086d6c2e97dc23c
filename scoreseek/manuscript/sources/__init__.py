"""Where pages come from, and their pixels."""

from scoreseek.manuscript.sources.pages import SUFFIXES, load_page, page_sources
from scoreseek.manuscript.sources.source import MAX_PIXELS, PageSource, reading_order
from scoreseek.manuscript.sources.transcriptions import transcription_of

__all__ = [
    "MAX_PIXELS",
    "SUFFIXES",
    "PageSource",
    "load_page",
    "page_sources",
    "reading_order",
    "transcription_of",
]
