"""Voices read together: how well they fit, and the reading of their symbols in which they fit best."""
