"""Where pages come from, and their pixels."""

from scoreseek.manuscript.sources.pages import SUFFIXES, load_page, page_sources
from scoreseek.manuscript.sources.source import MAX_PIXELS, PageSource

__all__ = ["MAX_PIXELS", "SUFFIXES", "PageSource", "load_page", "page_sources"]
