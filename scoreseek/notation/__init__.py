"""Written music, as both panels understand it: pitches, symbols, their meaning, and works with voices."""
