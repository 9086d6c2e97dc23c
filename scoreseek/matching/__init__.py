"""Finding a voice among many: lines of notes, their index, their alignment, and the odds of chance."""
