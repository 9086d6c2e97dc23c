"""The lesson: the methods, one step at a time, on the project's own melodies and staves."""
