"""The Melodies tab."""
