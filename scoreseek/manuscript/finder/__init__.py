"""Finding the staves of a page."""

from scoreseek.manuscript.finder.page import find_staves

__all__ = ["find_staves"]
