"""Finding the staves of a page: seeds are traced into pieces, which the layout joins and orders."""

from scoreseek.manuscript.finder.boxed import fit_staff
from scoreseek.manuscript.finder.page import find_staves

__all__ = ["find_staves", "fit_staff"]
