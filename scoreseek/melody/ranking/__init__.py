"""From melodies to ranked songs, with evaluations and explanations."""
