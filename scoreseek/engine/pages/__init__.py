"""A project's manuscripts: their pages, staves, readings, models and searches."""
