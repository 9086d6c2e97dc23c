"""The file formats in which hits and readings leave the program."""
