"""Building a query: as text, as a tree of terms, and as glyphs on a staff."""
