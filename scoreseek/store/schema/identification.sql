-- The libraries that the project has turned on. They themselves are in the user's data folder.
CREATE TABLE libraries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE
);

-- Every part of a melody's work, as it is indexed. Derived.
CREATE TABLE lines (
    id INTEGER PRIMARY KEY REFERENCES melodies ON DELETE CASCADE,
    checksum INTEGER NOT NULL,  -- of the piece that they were made from, of the code's version, and of themselves
    parts INTEGER NOT NULL,
    data BLOB NOT NULL
);
