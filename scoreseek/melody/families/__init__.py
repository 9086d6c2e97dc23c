"""Tune families: finding them without labels, and setting their members side by side."""
