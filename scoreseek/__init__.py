"""Find the song behind a melody, and search images of mensural manuscripts.

The Python API begins at `scoreseek.engine.project.Project`.
"""
