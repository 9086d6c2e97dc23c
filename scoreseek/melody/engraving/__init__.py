"""Modern notation: pitches are spelt, bars written out, and Verovio engraves one system at a time."""
