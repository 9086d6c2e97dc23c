"""Manuscripts: from page images to staves, symbol lattices and a probabilistic index."""
