"""The intermediate values of ranking, reading and searching, gathered for showing one at a time."""
