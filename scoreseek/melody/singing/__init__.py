"""From a recording of one voice or instrument to its notes, and to the melodies that it fits."""
