"""Singing a query, and looking at a recording."""
