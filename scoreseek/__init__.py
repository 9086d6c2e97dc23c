"""Find the song behind a melody, and search images of mensural manuscripts."""
